"""Did the network change between two periods: at all, between which sectors, in which links?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.linalg.blas import dsyrk

from stocknet_utils.common.blocks import block_of_a_half, block_subsample
from stocknet_utils.common.inputs import (
    Data,
    Labels,
    Market,
    as_returns,
    as_sectors,
    checked_count,
    standardise,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.data.windows import MIN_STOCKS, ShortHistoryError
from stocknet_utils.networks.pair_scores import (
    FEWEST_TEST_ROWS,
    NodewiseFit,
    PairScores,
    Shocks,
    is_estimated,
    own_shocks,
)
from stocknet_utils.networks.significance import checked_fdr, discoveries
from stocknet_utils.networks.transforms import Factors, factor_returns
from stocknet_utils.studies.nulls import p_value
from stocknet_utils.studies.sector_pairs import SectorPairs, corrected_p_values


@dataclass(frozen=True, eq=False, repr=False)
class NetworkDifference(Result):
    """The result of :func:`network_difference`.

    Attributes
    ----------
    distance : float
        The root mean square change in the correlations of what the factors leave.
    draws : ndarray
        The same, with the days dealt out between the periods at random.
    links : DataFrame
        A row for each pair whose partial correlation changed, the surest first: ``source``,
        ``target``, ``before``, ``after``, ``change``, ``p_value`` and ``q_value``.
    sectors : DataFrame
        By ``sector`` and ``other``: the mean correlation ``before`` and ``after``, the
        ``distance``, its mean by ``chance``, and a ``p_value`` that is corrected for looking at
        every pair of sectors. Without labels it has no row.
    tickers, left_out : Index
        The stocks that were compared, and those that lack returns in either period.
    """

    distance: float
    draws: NDArray
    links: pd.DataFrame
    sectors: pd.DataFrame
    tickers: pd.Index
    left_out: pd.Index

    def __repr__(self) -> str:
        changed = f"{len(self.links):,} changed links"
        return f"NetworkDifference({len(self.tickers):,} stocks, p = {self.p_value:.3g}, {changed})"

    @property
    def p_value(self) -> float:
        """How often chance gives such a ``distance``. The least is 1 / (draws + 1)."""
        return p_value(self.distance, self.draws, side="high")

    @property
    def change(self) -> float:
        """The size of the change: the part of ``distance`` that is beyond chance's."""
        return float(np.sqrt(max(self.distance**2 - np.mean(self.draws**2), 0)))

    @property
    def summary(self) -> pd.DataFrame:
        """One row: ``stocks``, ``distance``, ``chance``, ``change``, ``p_value`` and ``links``."""
        row = {
            "stocks": len(self.tickers),
            "distance": self.distance,
            "chance": np.sqrt(np.mean(self.draws**2)),
            "change": self.change,
            "p_value": self.p_value,
            "links": len(self.links),
        }
        return pd.DataFrame([row])


def network_difference(
    before: Data,
    after: Data,
    *,
    factors: Factors = "market",
    labels: Labels | None = None,
    fdr: float = 0.1,
    draws: int = 200,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> NetworkDifference:
    """Test whether two periods have the same network.

    Correlations rise with the market's volatility even if nothing else changes (Forbes and
    Rigobon, 2002). So within each period the factors are removed and the days scaled, as in
    :func:`significant_links`. Blocks of days are then dealt out between the periods at random,
    which tests the whole and each pair of sectors. Single links are tested by the difference of
    their partial correlations, after Xia, Cai and Cai (2015).

    A new beta is no change. A factor that is left in, and whose volatility changes, is one.

    Parameters
    ----------
    before, after : Panel, DataFrame or array of shape (n_days, n_stocks)
        Returns of two periods that do not overlap, each of at least 30 rows. Their lengths and
        stocks may differ: the stocks that have every return in both are compared.
    factors : "market", int, DataFrame, Series or None
        As for :func:`remove_factors`. A table needs dates, and must cover both periods.
    labels : Series, DataFrame or Panel, optional
        By ticker. By default those of ``after``, if it is a panel.
    fdr : float
        The false discovery rate among the changed links.
    draws : int
        Deals of the days.
    block : int, optional
        Consecutive rows that stay together; by default the cube root of the shorter period's.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    NetworkDifference

    Raises
    ------
    ShortHistoryError
        If there are too few rows, or too few stocks in both periods.

    Examples
    --------
    >>> before, after = np.random.default_rng(0).normal(0, 0.01, (2, 250, 20))
    >>> network_difference(before, 3 * after).p_value > 0.05
    True
    >>> after[:, 1] += 2 * after[:, 0]
    >>> network_difference(before, after).links.loc[0, ["source", "target"]].tolist()
    [0, 1]
    """
    labels = after if labels is None and isinstance(after, Market) else labels
    periods, left_out = _common_stocks(as_returns(before, "before"), as_returns(after, "after"))
    tickers, shorter = periods[0].columns, min(map(len, periods))
    pairs, fdr = SectorPairs(as_sectors(labels, tickers), tickers), checked_fdr(fdr)
    checked_count("draws", draws, least=2)
    block = block_of_a_half(shorter, block)
    with one_thread():
        shocks = _shocks(periods, factors)
        links = _changed_links(shocks, tickers, fdr)
        first, second = map(_free_rows, shocks)
        means = [pairs.sums(_correlations(rows)) / pairs.n_pairs for rows in (first, second)]
        observed = _distances(first, second, pairs)
    shared = np.vstack([first, second]), len(first), block, pairs
    dealt = np.array(map_seeded(_deal, shared, draws, seed=seed, jobs=jobs, label="Days dealt"))
    sectors = {
        "before": means[0],
        "after": means[1],
        "distance": observed[1:],
        "chance": dealt[:, 1:].mean(axis=0),
        "p_value": corrected_p_values(np.vstack([observed, dealt])[:, 1:]),
    }
    table = pd.DataFrame(sectors, pairs.index)
    return NetworkDifference(float(observed[0]), dealt[:, 0], links, table, tickers, left_out)


def _common_stocks(
    before: pd.DataFrame, after: pd.DataFrame
) -> tuple[list[pd.DataFrame], pd.Index]:
    if (shorter := min(len(before), len(after))) < FEWEST_TEST_ROWS:
        raise ShortHistoryError(
            f"Comparing networks needs {FEWEST_TEST_ROWS} rows of returns in each period; one of "
            f"these has {shorter}."
        )
    whole = [period.dropna(axis=1).columns for period in (before, after)]
    if len(tickers := whole[0].intersection(whole[1])) < MIN_STOCKS:
        raise ShortHistoryError(
            f"Comparing networks needs {MIN_STOCKS} stocks with every return in both periods; "
            f"these data have {len(tickers)}."
        )
    everyone = before.columns.union(after.columns, sort=False)
    return [before[tickers], after[tickers]], everyone.difference(tickers, sort=False)


def _shocks(periods: list[pd.DataFrame], factors: Factors) -> list[Shocks]:
    if not (is_estimated(factors) and factors):
        return [own_shocks(period, factors) for period in periods]
    # One mixture for both periods: two estimates of a weak component would pass for a change.
    parts = map(standardise, periods)
    pooled = np.vstack([values * sizes / np.median(sizes) for values, sizes in parts])
    series = np.split(factor_returns(pooled, factors).to_numpy(), [len(periods[0])])
    return [own_shocks(*each, estimated=True) for each in zip(periods, series, strict=True)]


def _changed_links(shocks: list[Shocks], tickers: pd.Index, fdr: float) -> pd.DataFrame:
    n_stocks, upper = len(tickers), np.triu_indices(len(tickers), 1)
    before, after = sizes = np.zeros((2, n_stocks, n_stocks))
    for size, period in zip(sizes, shocks, strict=True):
        size[upper] = PairScores(NodewiseFit.of(period)).fisher(*upper)
    error = sum(1 / period.freedom for period in shocks) ** 0.5
    i, j, p_values, q_values = discoveries((after - before) / error, fdr)
    was, now = np.tanh(sizes[:, i, j])
    columns = {"source": tickers[i], "target": tickers[j], "before": was, "after": now}
    return pd.DataFrame(columns).assign(change=now - was, p_value=p_values, q_value=q_values)


def _free_rows(shocks: Shocks) -> NDArray:
    """Reflect the rows so that the first few hold all that the regression fixed, and drop those.

    A period's residuals are slightly dependent, which among hundreds of stocks is enough to tell
    the true split from a random one. These rows are not, and each stays close to its own day.
    """
    rows = np.hstack([shocks.design, shocks.values])
    for _ in range(shocks.design.shape[1]):
        mirror = rows[:, 0].copy()
        mirror[0] += np.copysign(np.linalg.norm(mirror), mirror[0])
        rows = (rows - np.outer(mirror, mirror @ rows) * 2 / (mirror @ mirror or 1))[1:, 1:]
    return rows / np.sqrt(np.mean(rows**2, axis=0))


def _unit(rows: NDArray) -> NDArray:
    return rows / np.sqrt(np.einsum("ti,ti->i", rows, rows))


def _correlations(rows: NDArray) -> NDArray:
    """About a mean of zero, and with a zero diagonal."""
    unit = _unit(rows)
    matrix = unit.T @ unit
    np.fill_diagonal(matrix, 0)
    return matrix


def _distances(first: NDArray, second: NDArray, pairs: SectorPairs) -> NDArray:
    """The root mean square change of all correlations, then of each pair of sectors'."""
    n_stocks, n_rows = first.shape[1], len(first) + len(second)
    if (len(pairs.names) + 1) * n_rows**2 < 2 * n_stocks**2:
        whole, sums = _squared_changes_by_days(first, second, pairs)
    else:
        # One triangle of the change, in one table: BLAS subtracts as it multiplies.
        change = dsyrk(-1.0, _unit(second).T, beta=1.0, c=dsyrk(1.0, _unit(first).T), overwrite_c=1)
        np.fill_diagonal(change, 0)
        change *= change
        half = pairs.members.T @ change @ pairs.members
        whole, sums = 2 * change.sum(), pairs.of_table(half + half.T)
    return np.sqrt(np.r_[whole / (n_stocks**2 - n_stocks), sums / pairs.n_pairs].clip(0))


def _squared_changes_by_days(
    first: NDArray, second: NDArray, pairs: SectorPairs
) -> tuple[float, NDArray]:
    """The same sums from a table of days by days for each sector: less, in a large market."""
    unit = np.vstack([_unit(first), _unit(second)])
    groups = np.c_[pairs.members, ~pairs.members.any(axis=1)].T.astype(bool)
    tables = np.array([(days @ days.T).ravel() for days in (unit[:, group] for group in groups)])
    period = np.repeat([1.0, -1.0], [len(first), len(second)])
    sums = (tables * np.outer(period, period).ravel()) @ tables.T
    return sums.sum(), pairs.of_table(sums)


def _deal(
    shared: tuple[NDArray, int, int, SectorPairs], _: int, rng: np.random.Generator
) -> NDArray:
    rows, n_first, block, pairs = shared
    order = block_subsample(len(rows), len(rows), block, rng)
    return _distances(rows[order[:n_first]], rows[order[n_first:]], pairs)
