"""A few positions that cancel as much as they can of one stock's risk."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import Data, as_returns, check_ticker, checked_count, stocks_of
from stocknet_utils.common.results import Result
from stocknet_utils.portfolios.risk import network_covariance

_BLOCK = 32  # stocks hedged at once, so that their tables stay in the processor's cache


@dataclass(frozen=True, eq=False, repr=False)
class Hedge(Result):
    """The result of :func:`hedge`.

    Attributes
    ----------
    ticker : str
        The stock that is held.
    summary : DataFrame
        By ticker, in the order chosen: the ``weight``, and the share of the variance ``removed``
        by the best hedge in the stocks up to this one. A panel adds each ``name``.
    """

    ticker: Hashable
    summary: pd.DataFrame

    def __repr__(self) -> str:
        basket = f"{len(self.summary)} stocks"
        return f"Hedge({self.ticker}, {basket}, should remove {self.removed:.0%} of the variance)"

    @property
    def weights(self) -> pd.Series:
        """The money in each stock for 1 in the stock that is held. Negative is sold short."""
        return self.summary["weight"]

    @property
    def removed(self) -> float:
        """The share of the stock's variance that the risk model expects the basket to remove."""
        return float(self.summary["removed"].iloc[-1])


def hedge(returns: Data, ticker: Hashable, n: int = 5) -> Hedge:
    """Find a small basket that cancels most of a stock's variance.

    Stocks join one at a time, each the one that removes most of the variance left, according to
    :func:`network_covariance`. The weights are those of the regression that this matrix implies.
    It understates the closest pairs, such as two classes of one company's shares.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_rows, n_stocks)
        The stock and all that may hedge it, in one unit.
    ticker : str
        The stock that is held; in an array, its column's number.
    n : int
        Stocks in the basket, or all the others where those are fewer.

    Returns
    -------
    Hedge

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> basket = hedge(sn.load(), "FIN01", n=3)
    >>> bool((basket.weights < 0).all()), 0 < basket.removed < 1
    (True, True)
    """
    stocks, returns = stocks_of(returns), as_returns(returns)
    n = min(checked_count("n", n), returns.shape[1] - 1)
    check_ticker(ticker, returns.columns)
    covariance, stock = network_covariance(returns).to_numpy(), returns.columns.get_loc(ticker)
    held = np.array([stock])
    [basket], [removed] = best_baskets(covariance, held, n)
    [weights] = basket_weights(covariance, held, basket[None])
    summary = pd.DataFrame(
        {"weight": weights, "removed": removed},
        returns.columns[basket].rename("ticker"),
    )
    if stocks is not None:
        summary.insert(0, "name", stocks["name"])
    return Hedge(ticker, summary)


def best_baskets(covariance: np.ndarray, held: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each stock held, the ``n`` chosen in turn, and the share of variance removed so far."""
    if len(held) > _BLOCK:
        blocks = np.split(held, range(_BLOCK, len(held), _BLOCK))
        chosen, removed = zip(*(best_baskets(covariance, each, n) for each in blocks), strict=True)
        return np.vstack(chosen), np.vstack(removed)
    rows, variances = np.arange(len(held)), covariance.diagonal().copy()
    # What each candidate shares with the stock, and its own variance, beyond the basket so far.
    shared, own = covariance[held], np.tile(variances, (len(held), 1))
    own[rows, held] = np.inf
    explained = np.zeros((n, *shared.shape))
    baskets, gains = np.empty((len(held), n), dtype=int), np.empty((len(held), n))
    for step in range(n):
        gain = np.where(np.isinf(own), -1, shared**2 / own)
        best = baskets[:, step] = gain.argmax(axis=1)
        gains[:, step] = gain[rows, best]
        earlier = np.einsum("kh,khj->hj", explained[:step, rows, best], explained[:step])
        explained[step] = (covariance[best] - earlier) / np.sqrt(own[rows, best, None])
        shared -= explained[step, rows, held, None] * explained[step]
        own -= explained[step] ** 2
        own[rows, best] = np.inf
    return baskets, gains.cumsum(axis=1) / variances[held, None]


def basket_weights(covariance: np.ndarray, held: np.ndarray, baskets: np.ndarray) -> np.ndarray:
    """For each stock held, the positions in its basket that leave 1 in it the least variance."""
    among = covariance[baskets[:, :, None], baskets[:, None, :]]
    return -np.linalg.solve(among, covariance[baskets, held[:, None], None])[..., 0]
