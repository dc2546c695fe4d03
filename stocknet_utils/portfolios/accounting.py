"""What target weights earn: drift between rebalances, trading costs, halts and delistings."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_prices, expect
from stocknet_utils.common.results import Result

BASIS_POINT = 1e-4
MAX_COST = 1000


@dataclass(frozen=True, eq=False)
class Ledger(Result):
    """The record of some portfolios, a column each.

    Attributes
    ----------
    returns : DataFrame
        Simple returns after costs, on every row after the first rebalance.
    turnover : DataFrame
        At each rebalance, the share of the portfolio that changed hands: the larger of what was
        bought and what was sold. The first is 1, since the portfolio is bought from cash.
    delistings : Series
        How many holdings stopped trading for good while held.
    """

    returns: pd.DataFrame
    turnover: pd.DataFrame
    delistings: pd.Series

    def __repr__(self) -> str:
        return f"Ledger({self.returns.shape[1]} portfolios, {len(self.turnover)} rebalances)"

    @property
    def wealth(self) -> pd.DataFrame:
        """What 1 at the first rebalance is worth on each later row, after costs."""
        start = pd.DataFrame(1.0, self.turnover.index[:1], self.returns.columns)
        return pd.concat([start, (1 + self.returns).cumprod()])

    @property
    def summary(self) -> pd.DataFrame:
        """By portfolio: the ``growth`` of 1, the total ``turnover`` and the ``delistings``."""
        return pd.DataFrame(
            {
                "growth": (1 + self.returns).prod(),
                "turnover": self.turnover.sum(),
                "delistings": self.delistings,
            }
        )


def check_frictions(cost: float, delisting_return: float) -> None:
    """Refuse a cost or a delisting return that is out of range."""
    if not 0 <= cost <= MAX_COST:
        raise InputError(
            f"cost is in basis points of the amount traded, from 0 to {MAX_COST}, not {cost}."
        )
    if not -1 <= delisting_return <= 1:
        raise InputError(
            f"delisting_return is a fraction from -1 (a total loss) to 1, not {delisting_return}."
        )


def trade(
    prices: Data,
    weights: pd.DataFrame,
    *,
    cost: float = 10.0,
    delisting_return: float = 0.0,
) -> Ledger:
    """Trade to the target weights at each rebalance, and hold the shares until the next.

    Trades are made at the close of the rebalance date, and their cost comes out of the next row's
    return. A halted holding keeps its last price and cannot be sold: it stays through a rebalance
    and takes the move with which it reopens. A holding whose prices end earns
    ``delisting_return`` once, and is then cash, which earns nothing, until the next rebalance.

    Parameters
    ----------
    prices : Panel, History or DataFrame of shape (n_rows, n_stocks)
        NaN where a stock has no price.
    weights : DataFrame
        Indexed by rebalance date and portfolio, a column a ticker. Long only; what a row leaves
        short of 1 is cash.
    cost : float
        Paid on every purchase and sale, in basis points (hundredths of a percent) of its value.
    delisting_return : float
        0 is a sale at the last price, as in a takeover; -1 is a total loss.

    Returns
    -------
    Ledger

    Examples
    --------
    >>> prices = pd.DataFrame({"A": [10.0, 20, 10], "B": [10.0, 10, 10]})
    >>> weights = pd.DataFrame({"A": 0.5, "B": 0.5}, pd.MultiIndex.from_tuples([(0, "half")]))
    >>> trade(prices, weights, cost=0).returns["half"].round(3).tolist()
    [0.5, -0.333]
    """
    prices = as_prices(prices)
    if expect(weights, pd.DataFrame, "weights").index.nlevels != 2:
        raise InputError("weights must be indexed by rebalance date and portfolio.")
    check_frictions(cost, delisting_return)
    dates, names = weights.index.unique(0).sort_values(), weights.index.unique(1)
    rows = _checked_rows(prices, weights, dates)
    prices = prices[weights.columns]
    quoted, latest = prices.notna().to_numpy(), prices.ffill().to_numpy()
    gone = ~np.logical_or.accumulate(quoted[::-1])[::-1] & ~np.isnan(latest)
    worth = np.where(np.isnan(latest), 1, latest) * np.where(gone, 1 + delisting_return, 1)
    every = pd.MultiIndex.from_product([dates, names])
    targets = weights.to_numpy(float)[weights.index.get_indexer(every).reshape(len(dates), -1)]

    held = np.zeros((len(names), prices.shape[1]))
    solvent = np.ones(len(names), dtype=bool)
    delistings = np.zeros(len(names), dtype=int)
    returns, turnover = [], []
    for target, first, last in zip(targets, rows, [*rows[1:], len(prices) - 1], strict=True):
        if (unpriced := target.any(axis=0) & ~quoted[first]).any():
            ticker, date = prices.columns[unpriced.argmax()], prices.index[first]
            raise InputError(f"{ticker} has a weight on {date}, but no price to buy it at.")
        halted = held * ~quoted[first]
        target = (target * (1 - halted.sum(axis=1, keepdims=True)) + halted) * solvent[:, None]
        bought = np.clip(target - held, 0, None).sum(axis=1)
        sold = np.clip(held - target, 0, None).sum(axis=1)

        growth = _ratio(worth[first + 1 : last + 1], worth[first])
        cash = np.round(1 - target.sum(axis=1), 12)  # so that a total loss leaves exactly nothing
        value = growth @ target.T + cash
        fees = cost * BASIS_POINT * (bought + sold)
        path = np.vstack([np.ones(len(names)), value * (1 - fees)])
        returns.append(_ratio(path[1:], path[:-1]) - 1)
        turnover.append(np.maximum(bought, sold))
        delistings += ((target > 0) & gone[last]).sum(axis=1)
        held = _ratio(target * growth[-1], value[-1][:, None], otherwise=0) * ~gone[last]
        solvent &= value[-1] > 0

    return Ledger(
        returns=pd.DataFrame(np.vstack(returns), prices.index[rows[0] + 1 :], names),
        turnover=pd.DataFrame(turnover, dates, names),
        delistings=pd.Series(delistings, names),
    )


def _checked_rows(prices: pd.DataFrame, weights: pd.DataFrame, dates: pd.Index) -> np.ndarray:
    rows = prices.index.get_indexer(dates)
    if rows.min() < 0 or rows.max() == len(prices) - 1:
        raise InputError("Each rebalance date must be a row of the prices, and not the last one.")
    unknown = weights.columns.difference(prices.columns)
    if len(unknown):
        raise InputError(f"{unknown[0]} has weights but no prices.")
    if weights.index.has_duplicates or len(weights) < len(dates) * len(weights.index.unique(1)):
        raise InputError("weights needs one row for each portfolio on each rebalance date.")
    # The tolerance admits the rounding of an iterative solver.
    valid = (weights >= -1e-6).all(axis=1) & (weights.sum(axis=1) <= 1 + 1e-6)
    if not valid.all():
        date, name = valid.idxmin()
        raise InputError(
            f"The weights of {name} on {date} must be numbers of 0 or more that sum to at most 1."
        )
    return rows


def _ratio(top: np.ndarray, bottom: np.ndarray, otherwise: float = 1) -> np.ndarray:
    return np.divide(top, bottom, out=np.full(top.shape, float(otherwise)), where=bottom > 0)
