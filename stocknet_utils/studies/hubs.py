"""Which stocks and sectors are central, and how sure each rank is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.blocks import block_indices, block_of_a_half
from stocknet_utils.common.inputs import (
    Data,
    Labels,
    as_returns,
    as_sectors,
    check_choice,
    checked_count,
    standardise,
    stocks_of,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.pair_scores import NodewiseFit, own_shocks
from stocknet_utils.networks.transforms import Factors
from stocknet_utils.studies.sector_pairs import SectorPairs

# What each measure counts of a stock's positive weights, and of the sizes of its negative ones.
_MEASURES = {"strength": (1, 1), "positive": (1, 0), "negative": (0, 1), "signed_strength": (1, -1)}


@dataclass(frozen=True, eq=False, repr=False)
class HubRanks(Result):
    """The result of :func:`hub_ranks`.

    Attributes
    ----------
    summary : DataFrame
        By ticker, the most central first: its ``strength``, which is the sum of its ``positive``
        weights and the sizes of its ``negative`` ones; their difference, ``signed_strength``;
        its ``rank``; and the ends ``low`` and ``high`` of a 95% interval for that rank.
    sectors : DataFrame
        The same for the mean stock of each sector. Without labels it has no row.
    by : str
        The column that is ranked.
    penalty : float
    stocks : DataFrame or None
        Names and labels by ticker, if the returns came from a panel.
    """

    summary: pd.DataFrame
    sectors: pd.DataFrame
    by: str
    penalty: float
    stocks: pd.DataFrame | None

    def __repr__(self) -> str:
        contenders = f"{(self.summary['low'] == 1).sum():,} of {len(self.summary):,} stocks"
        return f"HubRanks(by {self.by}, {contenders} could be first)"


def hub_ranks(
    returns: Data,
    *,
    by: str = "strength",
    factors: Factors = "market",
    labels: Labels | None = None,
    penalty: float | None = None,
    draws: int = 200,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> HubRanks:
    """Rank stocks and sectors by the weight of their links, with an interval for each rank.

    The returns are prepared as in :func:`significant_links`. A link's weight is the mean of its
    two standardised LASSO coefficients. A block bootstrap shows which stocks are surely above a
    given one and which surely below, and its interval is the ranks that these leave. The spread
    of its ranks over the samples would be narrower, and would flatter whichever came out first.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
        At least 30 rows and 5 stocks.
    by : {"strength", "positive", "negative", "signed_strength"}
        See :class:`HubRanks`.
    factors : "market", int, DataFrame, Series or None
        As for :func:`remove_factors`. With None, the hubs are mostly stand-ins for the index.
    labels : Series, DataFrame or Panel, optional
        By ticker. By default the panel's.
    penalty : float, optional
        Held fixed in every sample. By default the one that gives paper 1's 2(3N − 6) arrows.
    draws : int
        Bootstrap samples.
    block : int, optional
        Consecutive rows that stay together; by default the cube root of their number.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    HubRanks

    Raises
    ------
    ShortHistoryError
        If there are too few rows or stocks.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, 0.01, (500, 20))
    >>> returns[:, 1:7] += returns[:, :1]
    >>> hub_ranks(returns, factors=None).summary.loc[0, ["rank", "low", "high"]].tolist()
    [1, 1, 1]
    """
    stocks, returns = stocks_of(returns), as_returns(returns)
    check_choice("by", by, _MEASURES)
    checked_count("draws", draws, least=20)
    tickers = returns.columns
    groups = SectorPairs(as_sectors(stocks if labels is None else labels, tickers), tickers)
    with one_thread():
        fit = NodewiseFit.of(own_shocks(returns, factors))
        penalty = lasso_network(pd.DataFrame(fit.standardised), penalty).penalty
        observed = _weights(fit.standardised, penalty)
    shared = fit.rows, fit.padding, block_of_a_half(len(returns), block), penalty
    samples = np.array(map_seeded(_sample, shared, draws, seed=seed, jobs=jobs, label="Bootstrap"))
    shares = groups.members / groups.sizes
    with one_thread():
        by_stock = _ranked(observed, samples, by, tickers)
        by_sector = _ranked(observed @ shares, samples @ shares, by, groups.names.rename("sector"))
    return HubRanks(by_stock, by_sector, by, penalty, stocks)


def _weights(rows: NDArray, penalty: float) -> NDArray:
    """Each stock's positive weights summed, and below them the sizes of its negative ones."""
    matrix = lasso_network(pd.DataFrame(rows, copy=False), penalty, threads=1).matrix
    pairs = (matrix + matrix.T) / 2
    return np.array([pairs.maximum(0).sum(axis=1), abs(pairs.minimum(0)).sum(axis=1)])


def _sample(
    shared: tuple[NDArray, NDArray, int, float], _: int, rng: np.random.Generator
) -> NDArray:
    rows, padding, block, penalty = shared
    sample = np.vstack([rows[block_indices(len(rows), block, rng)], padding])
    return _weights(standardise(pd.DataFrame(sample, copy=False))[0], penalty)


def _ranked(observed: NDArray, samples: NDArray, by: str, names: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame({name: mix @ observed for name, mix in _MEASURES.items()}, names)
    values, errors = table[by].to_numpy(), _MEASURES[by] @ samples
    errors -= errors.mean(axis=0)
    ends = np.empty((len(values), 2), int)
    for one, value in enumerate(values):
        gaps = errors - errors[:, [one]]
        spread = np.sqrt(np.mean(gaps**2, axis=0)) + 1e-12
        # One margin for all of its comparisons, so that they hold together 95 times in 100.
        margin = spread * np.quantile(np.abs(gaps / spread).max(axis=1), 0.95)
        ends[one] = 1 + np.sum(values - margin > value), np.sum(values + margin >= value)
    table["rank"] = table[by].rank(method="min", ascending=False).astype(int)
    return table.assign(low=ends[:, 0], high=ends[:, 1]).sort_values("rank", kind="stable")
