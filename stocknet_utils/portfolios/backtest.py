"""Walk portfolio strategies forward through a history, choosing from the past alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from skfolio.optimization import EqualWeighted
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline, make_pipeline

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import expect
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import as_history, too_few_stocks, window_ends
from stocknet_utils.portfolios.accounting import Ledger, check_frictions, trade
from stocknet_utils.portfolios.allocators import Markowitz, RiskParityTree
from stocknet_utils.portfolios.eligible import eligible_past, span_and_step
from stocknet_utils.portfolios.pickers import (
    NETWORKS,
    SelectAcrossClusters,
    SelectByCentrality,
    portfolio_size,
)
from stocknet_utils.portfolios.track_record import MIN_ROWS, compare_strategies, performance

EQUAL_WEIGHT = "Equal weight"
RANDOM_PICKS = "Random picks"


def standard_strategies(*, holdings: int | None = None, seed: int = 0) -> dict[str, BaseEstimator]:
    """The book's strategies, by name, as skfolio estimators.

    The seven that pick stocks give them equal weights. The four others weigh all the stocks.

    Examples
    --------
    >>> list(standard_strategies())[:3]
    ['MST central', 'MST peripheral', 'PMFG central']
    """
    pickers: dict[str, BaseEstimator] = {
        f"{network.upper()} {place}": SelectByCentrality(
            network, central=place == "central", holdings=holdings
        )
        for network in NETWORKS
        for place in ("central", "peripheral")
    }
    pickers["Embedding clusters"] = SelectAcrossClusters(holdings=holdings, seed=seed)
    return {
        **{
            name: make_pipeline(picker, EqualWeighted()).set_output(transform="pandas")
            for name, picker in pickers.items()
        },
        "Minimum variance": Markowitz("variance"),
        "Maximum Sharpe": Markowitz("sharpe"),
        "Hierarchical risk parity": RiskParityTree(),
        EQUAL_WEIGHT: EqualWeighted(),
    }


@dataclass(frozen=True, eq=False, repr=False)
class Backtest(Result):
    """The result of :func:`walk_forward`.

    Attributes
    ----------
    weights : DataFrame
        Target weights, by rebalance ``date`` and ``strategy``, a column a ticker.
    random_picks : DataFrame
        Which stocks each random portfolio holds, by ``date`` and ``draw``, as booleans.
    eligible : DataFrame
        Which stocks could be chosen at each date, as booleans.
    history : History
    span, step, cost, delisting_return
        As given to :func:`walk_forward`.
    """

    weights: pd.DataFrame
    random_picks: pd.DataFrame
    eligible: pd.DataFrame
    history: History
    span: int
    step: int
    cost: float
    delisting_return: float

    def __repr__(self) -> str:
        strategies = len(self.weights.index.unique("strategy"))
        return f"Backtest({strategies} strategies, {len(self.eligible)} rebalances)"

    @cached_property
    def ledger(self) -> Ledger:
        """Returns, turnover and delistings. Every random portfolio is named "Random picks"."""
        prices = self.history.prices.where(self.history.traded)
        random = self.random_picks.div(self.random_picks.sum(axis=1), axis=0)
        weights = pd.concat([self.weights, random])
        ledger = trade(prices, weights, cost=self.cost, delisting_return=self.delisting_return)
        names = dict.fromkeys(random.index.unique("draw"), RANDOM_PICKS)
        return Ledger(
            ledger.returns.rename(columns=names).rename_axis(columns="strategy"),
            ledger.turnover.rename(columns=names).rename_axis(columns="strategy"),
            ledger.delistings.rename(names).rename_axis("strategy"),
        )

    @cached_property
    def measures(self) -> pd.DataFrame:
        """A row a portfolio, each random one too, with its ``performance``, and its trading.

        ``turnover`` is the share that changes hands in a year, the first purchase aside;
        ``holdings`` is the mean number of stocks; ``delistings`` counts those lost while held.
        """
        rows_per_year, ledger = self.history.rows_per_year, self.ledger
        later = ledger.turnover.iloc[1:]
        dates = self.history.prices.index.get_indexer(ledger.turnover.index)
        held = [
            (table > 1e-6).sum(axis=1).groupby(level=1, sort=False).mean()
            for table in (self.weights, self.random_picks)
        ]
        return performance(ledger.returns, rows_per_year=rows_per_year).assign(
            turnover=later.sum().to_numpy() * rows_per_year / (dates[-1] - dates[0]),
            holdings=np.concatenate(held),
            delistings=ledger.delistings.to_numpy(),
        )

    @property
    def summary(self) -> pd.DataFrame:
        """:attr:`measures`, with the mean of the random portfolios as one row."""
        return self.measures.groupby(level="strategy", sort=False).mean()

    @property
    def wealth(self) -> pd.DataFrame:
        """What 1 at the first rebalance is worth on each later row, after costs."""
        return self.ledger.wealth

    def with_frictions(
        self, *, cost: float | None = None, delisting_return: float | None = None
    ) -> Self:
        """The same choices under another cost or delisting return. Nothing is fitted again."""
        cost = self.cost if cost is None else cost
        delisting_return = self.delisting_return if delisting_return is None else delisting_return
        check_frictions(cost, delisting_return)
        return replace(self, cost=cost, delisting_return=delisting_return)

    def compare(self, **options: Any) -> pd.DataFrame:
        """Test differences between strategies, with the options of ``compare_strategies``.

        Name the ``pairs`` in advance: a correction for every pair can see little.
        """
        return compare_strategies(
            self.ledger.returns, rows_per_year=self.history.rows_per_year, **options
        )


def walk_forward(
    history: History | Panel,
    strategies: Mapping[str, BaseEstimator] | None = None,
    *,
    span: int | None = None,
    step: int | None = None,
    holdings: int | None = None,
    cost: float = 10.0,
    delisting_return: float = 0.0,
    membership: bool = True,
    draws: int = 200,
    seed: int = 0,
    jobs: int = 1,
) -> Backtest:
    """Fit each strategy on a trailing window, hold its choice until the next, and repeat.

    A stock is eligible when it passes the checks of that window, and has a quote and is a member
    on its last row. Where too few are, the rebalance is skipped. :func:`trade` keeps the
    accounts: skfolio's own cost is a rate charged on every row, and knows no delisting loss.

    Parameters
    ----------
    history : History
        From ``load_history``. Answering a jump with "drop" ends its stock's prices just before the
        move, so no holder suffers it: for a backtest, keep real moves and splice false ones.
    strategies : mapping of name to estimator, optional
        Any long-only skfolio optimizer, or a pipeline of selectors that ends in one. Each is fitted
        on simple returns. By default :func:`standard_strategies`.
    span : int, optional
        Returns in a window. By default a year's, and at least 36.
    step : int, optional
        Rows between rebalances. By default a quarter's.
    holdings : int, optional
        Stocks in each random portfolio and each standard strategy that picks. By default a fifth
        of those eligible, from 2 to 30.
    cost : float
        Basis points of every purchase and sale.
    delisting_return : float
        What a holding earns when its prices end: 0 sells it at its last price, -1 loses it all.
    membership : bool
        Buy a stock only while it is a member, where the table of stocks gives dates of joining
        and leaving. False shows the bias of buying today's members before they joined.
    draws : int
        Portfolios of random picks, each drawn anew at each rebalance.
    seed, jobs : int

    Returns
    -------
    Backtest

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> backtest = walk_forward(load_history(end="2019-12-31"), {"Safe": Markowitz()}, draws=20)
    >>> backtest.summary["volatility"].idxmin()
    'Safe'
    """
    history = as_history(history)
    check_frictions(cost, delisting_return)
    if strategies is None:
        strategies = standard_strategies(holdings=holdings, seed=seed)
    expect(strategies, Mapping, "strategies")  # type: ignore[type-abstract]
    if not strategies or RANDOM_PICKS in strategies or draws < 0:
        raise InputError(
            f"Give one strategy or more, none named {RANDOM_PICKS!r}, and 0 draws or more."
        )
    span, step = span_and_step(history, span, step)
    purpose = "A backtest"
    ends = window_ends(history, span, step, needed=span + max(2 * step, MIN_ROWS), purpose=purpose)
    rows = [end for end in ends if end < len(history.prices) - 1]
    shared = (history, membership, span, dict(strategies), holdings, draws)
    chosen = map_seeded(_rebalance, shared, rows, seed=seed, jobs=jobs, label="Rebalances")
    kept = {row: choice for row, choice in zip(rows, chosen, strict=True) if choice}
    if len(kept) < 2:
        raise too_few_stocks(purpose, 2)

    dates, tickers = history.prices.index[list(kept)], history.prices.columns
    weights, picks, eligible = (np.vstack(part) for part in zip(*kept.values(), strict=True))
    by_strategy = pd.MultiIndex.from_product([dates, list(strategies)], names=["date", "strategy"])
    by_draw = pd.MultiIndex.from_product([dates, range(draws)], names=["date", "draw"])
    return Backtest(
        weights=pd.DataFrame(weights, by_strategy, tickers),
        random_picks=pd.DataFrame(picks, by_draw, tickers),
        eligible=pd.DataFrame(eligible, dates, tickers),
        history=history,
        span=span,
        step=step,
        cost=cost,
        delisting_return=delisting_return,
    )


def _rebalance(
    shared: tuple[History, bool, int, dict[str, BaseEstimator], int | None, int],
    end: int,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    history, membership, span, strategies, holdings, draws = shared
    if (found := eligible_past(history, end, span, membership=membership)) is None:
        return None
    places, returns = found
    # scikit-learn goes through the tickers at each step, which Arrow's strings make slow.
    returns.columns = returns.columns.astype(object)
    eligible = np.isin(np.arange(history.prices.shape[1]), places)
    weights = np.zeros((len(strategies), len(eligible)))
    weights[:, places] = [_fitted_weights(*named, returns) for named in strategies.items()]
    picks = np.zeros((draws, len(eligible)), dtype=bool)
    for pick in picks:
        pick[rng.choice(places, portfolio_size(len(places), holdings), replace=False)] = True
    return weights, picks, eligible


def _fitted_weights(name: str, strategy: BaseEstimator, returns: pd.DataFrame) -> np.ndarray:
    fitted, tickers = clone(strategy).fit(returns), returns.columns
    if isinstance(fitted, Pipeline):
        if len(fitted) > 1:
            tickers = fitted[:-1].get_feature_names_out()
        fitted = fitted[-1]
    weights = np.asarray(getattr(fitted, "weights_", None))
    if weights.shape != (len(tickers),):
        raise InputError(
            f"{name} gave no single set of weights on {returns.index[-1]:%Y-%m-%d}. "
            "A strategy is a skfolio optimizer, or a pipeline that ends in one."
        )
    held = pd.Series(weights, pd.Index(tickers, object))
    return held.reindex(returns.columns, fill_value=0.0).to_numpy()
