"""The networks of one window after another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import (
    MIN_STOCKS,
    USUAL_MIN_SPAN,
    as_history,
    rows_in,
    too_few_stocks,
    window_ends,
)
from stocknet_utils.networks.filtered import link_distances, mst_edges
from stocknet_utils.networks.lasso import lasso_network, network_and_correlations
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.networks.transforms import Factors, remove_factors
from stocknet_utils.structure.groups import purity_of_pairs
from stocknet_utils.structure.links import negative_share
from stocknet_utils.structure.trees import mst_measures
from stocknet_utils.studies.null_models import market_only
from stocknet_utils.studies.nulls import informative_balance
from stocknet_utils.studies.window_stocks import (
    WindowStocks,
    market_volatility,
    seniority,
    stocks_at,
)

_GRAPHS = ("lasso", "mst", "chance", "mst_chance")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One window: its first and last date, its LASSO ``network`` and its ``tree``.

    ``tree`` has a row an MST link, with ``source``, ``target``, ``weight`` and ``distance``.
    ``network.tickers`` are the window's stocks. Both hold them all, whereas ``measures`` are of
    a fixed number of them.
    """

    start: pd.Timestamp
    end: pd.Timestamp
    network: SignedNetwork
    tree: pd.DataFrame
    measures: dict[str, float]
    _measured: np.ndarray  # among all N tickers, whether each was measured
    _pairs: dict[str, np.ndarray]  # by kind of graph, its links as i * N + j with i < j


@dataclass(frozen=True, eq=False, repr=False)
class RollingNetworks(Result):
    """The result of :func:`rolling_networks`.

    Attributes
    ----------
    snapshots : tuple of Snapshot
        In order of time. Windows with too few stocks are absent.
    tickers : Index
        Every stock of the history.
    span, step : int
    penalty : float
        The same in every window.
    n_stocks : int
        The number of stocks on which every window is measured.
    row_name : str
        What ``span`` and ``step`` count, such as "trading day".
    """

    snapshots: tuple[Snapshot, ...]
    tickers: pd.Index
    span: int
    step: int
    penalty: float
    n_stocks: int
    row_name: str
    _rows: tuple[int, ...]

    @property
    def summary(self) -> pd.DataFrame:
        """The same as :attr:`measures`."""
        return self.measures

    def __repr__(self) -> str:
        return f"RollingNetworks({len(self.snapshots)} windows of {self.span} rows)"

    @cached_property
    def measures(self) -> pd.DataFrame:
        """A row a window, by its last date.

        ``stocks`` counts all the window's stocks. The rest is measured on ``n_stocks`` of them,
        and is missing where there are fewer: the market's yearly ``volatility``; the LASSO
        network's ``density``, ``negative_share``, ``balance`` (of triangles, if any has a negative
        link) and ``sector_share``; the MST's :func:`tree_measures` and ``tree_sector_share``; and
        ``survival`` and ``tree_survival``, the share of links left from the latest window that
        has no return in common with this one.

        ``negative_chance``, ``sector_chance`` and ``survival_chance`` are the LASSO network's
        shares in the window's market-only twin.
        """
        table = pd.DataFrame([snapshot.measures for snapshot in self.snapshots], self.dates)
        kept = self._survival(-(-self.span // self.step))
        return table.assign(
            survival=kept["lasso"], tree_survival=kept["mst"], survival_chance=kept["chance"]
        )

    @property
    def dates(self) -> pd.DatetimeIndex:
        """Each window's last date."""
        return pd.DatetimeIndex([snapshot.end for snapshot in self.snapshots], name="date")

    @property
    def links(self) -> pd.DataFrame:
        """All windows' tables of :attr:`SignedNetwork.links`, with each window's ``date``."""
        tables = [snapshot.network.links for snapshot in self.snapshots]
        return pd.concat(tables, keys=self.dates).reset_index(0).reset_index(drop=True)

    def survival(self, *, spans: int = 6) -> pd.DataFrame:
        """Mean share of links that are there again, by the rows between two windows.

        Only links between stocks that are measured in both windows count, in either direction and
        of either sign. The columns are ``lasso`` and ``mst``, and for the market-only twins,
        ``chance`` and ``mst_chance``.

        Parameters
        ----------
        spans : int
            How far ahead to look, in windows' lengths. Past half the history, too few pairs remain.
        """
        farthest = min(spans * self.span, (self._rows[-1] - self._rows[0]) // 2) // self.step
        lags = np.unique(np.geomspace(1, max(farthest, 1), 16).round().astype(int))
        lags = np.union1d(lags, -(-self.span // self.step))
        rows = pd.Index(lags * self.step, name="rows apart")
        return pd.DataFrame([self._survival(lag).mean() for lag in lags], rows)

    def _survival(self, lag: int) -> pd.DataFrame:
        earlier = pd.Index(self._rows).get_indexer(np.array(self._rows) - lag * self.step)
        shares = np.full((len(earlier), len(_GRAPHS)), np.nan)
        for row in np.flatnonzero(earlier >= 0):
            now = self.snapshots[row]
            for graph, before in self.snapshots[earlier[row]]._pairs.items():
                first, second = np.divmod(before, len(self.tickers))
                possible = before[now._measured[first] & now._measured[second]]
                if len(possible):
                    again = np.intersect1d(possible, now._pairs[graph], assume_unique=True)
                    shares[row, _GRAPHS.index(graph)] = len(again) / len(possible)
        return pd.DataFrame(shares, self.dates, list(_GRAPHS))


def rolling_networks(
    history: History | Panel,
    *,
    span: int | None = None,
    step: int | None = None,
    penalty: float | None = None,
    factors: Factors = None,
    without_market: bool = False,
    n_stocks: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> RollingNetworks:
    """Fit the LASSO network and the MST to each window of log returns, and measure them.

    Each window has its own stocks, and uses no return after its last date. Density, tree length
    and the other measures depend on a network's size, so they are taken on the same number of
    stocks in every window, those listed longest.

    Each window also has a twin from the "market" null of :func:`null_prices`, fitted with as many
    links. It shows what the market factor alone gives. Trees through time go back to Onnela et al.
    (2003).

    Parameters
    ----------
    history : History
        From ``load_history``. It must hold two windows that do not overlap.
    span : int, optional
        Returns in a window. By default half a year's, and at least 36.
    step : int, optional
        Rows from one window to the next. By default a month's.
    penalty : float, optional
        Under standard scaling. By default that of ``lasso_network`` on the first window measured.
    factors : "market", int, DataFrame or Series, optional
        Removed from each window's returns first, as by :func:`remove_factors`.
    without_market : bool
        Short for ``factors="market"``.
    n_stocks : int, optional
        The stocks to measure. By default as many as the smallest window has, among those with at
        least a quarter as many as the median window.
    seed : int
        Of the twins.
    jobs : int

    Returns
    -------
    RollingNetworks

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> rolling = rolling_networks(load_history(end="2018-12-31"), span=100, step=50)
    >>> rolling
    RollingNetworks(4 windows of 100 rows)
    >>> rolling.measures["survival"].notna().tolist()
    [False, False, True, True]
    """
    history = as_history(history)
    if without_market and factors is not None:
        raise InputError("Give factors or without_market, not both.")
    factors = "market" if without_market else factors
    span = rows_in(history, months=6, least=USUAL_MIN_SPAN) if span is None else span
    step = rows_in(history, months=1) if step is None else step
    purpose = "Following a network through time"
    needed = span + step * -(-span // max(step, 1))
    ends = window_ends(history, span, step, needed=needed, purpose=purpose)
    found = {end: stocks for end in ends if (stocks := stocks_at(history, end, span))}
    sizes = pd.Series({end: len(stocks.places) for end, stocks in found.items()})
    if len(sizes) < 2:
        raise too_few_stocks(purpose, 2)
    if n_stocks is None:
        n_stocks = int(sizes[4 * sizes >= sizes.median()].min())
    checked_count("n_stocks", n_stocks, least=MIN_STOCKS)
    if n_stocks > sizes.max():
        raise InputError(f"n_stocks is {n_stocks:,}, but the largest window has {sizes.max():,}.")

    # One sign for each stock and date, so that twins overlap as their windows do.
    flipped = np.random.default_rng(seed).integers(2, size=history.prices.shape, dtype=bool)
    sectors, _ = pd.factorize(pd.Series(history.sectors).reindex(history.prices.columns))
    windows = _Windows(history, factors, n_stocks, seniority(history), sectors, flipped)
    if penalty is None:
        first = found[(sizes >= n_stocks).idxmax()].longest_listed(windows.ranks, n_stocks)
        penalty = lasso_network(windows.prepared(first.returns(history))).penalty
    tasks = list(found.values())
    snapshots = map_seeded(_snapshot, (windows, penalty), tasks, jobs=jobs, label="Networks")
    settings = span, step, float(penalty), n_stocks, history.row_name
    return RollingNetworks(tuple(snapshots), history.prices.columns, *settings, tuple(found))


class _Fit(NamedTuple):
    network: SignedNetwork
    corr: np.ndarray
    tree: np.ndarray

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """The two ends of each arrow, and of each link of the tree."""
        return np.array(self.network.matrix.nonzero()), self.tree.T

    def sector_shares(self, sectors: np.ndarray) -> tuple[float, float]:
        """Those of the network and of the tree."""
        linked = self.network.signs.nonzero(), self.tree.T
        lasso, tree = (purity_of_pairs(sectors[one], sectors[other]) for one, other in linked)
        return lasso, tree

    def tree_table(self) -> pd.DataFrame:
        first, second = self.tree[self.tree[:, 0].argsort(kind="stable")].T
        tickers, weights = self.network.tickers, self.corr[first, second]
        ends = {"source": tickers[first], "target": tickers[second]}
        return pd.DataFrame(ends | {"weight": weights, "distance": link_distances(weights)})


@dataclass(frozen=True)
class _Windows:
    history: History
    factors: Factors
    n_stocks: int
    ranks: np.ndarray
    sectors: np.ndarray  # as codes, -1 where unknown
    flipped: np.ndarray

    def prepared(self, returns: pd.DataFrame) -> pd.DataFrame:
        return returns if self.factors is None else remove_factors(returns, self.factors)

    def fit(self, returns: pd.DataFrame, **size: Any) -> _Fit:
        network, corr = network_and_correlations(self.prepared(returns), **size)
        return _Fit(network, corr, mst_edges(corr))


def _snapshot(shared: tuple[_Windows, float], stocks: WindowStocks, _: object) -> Snapshot:
    windows, penalty = shared
    history, n_tickers, size = windows.history, len(windows.ranks), len(stocks.places)
    real = windows.fit(stocks.returns(history), penalty=penalty)
    start, end = history.prices.index[[stocks.rows.start, stocks.rows.stop]]
    whole, measured = (start, end, real.network, real.tree_table()), np.zeros(n_tickers, bool)
    if size < windows.n_stocks:
        return Snapshot(*whole, {"stocks": size}, measured, {})

    sample = stocks.longest_listed(windows.ranks, windows.n_stocks)
    returns, measured[sample.places] = sample.returns(history), True
    if size > windows.n_stocks:
        real = windows.fit(returns, penalty=penalty)
    twin_returns = market_only(returns, windows.flipped[stocks.rows, measured])
    twin = windows.fit(twin_returns, links=real.network.n_links)
    sector_share, tree_sector_share = real.sector_shares(windows.sectors[measured])
    measures = {
        "stocks": size,
        "volatility": market_volatility(returns, history.rows_per_year),
        "density": real.network.density,
        "negative_share": negative_share(real.network),
        "negative_chance": negative_share(twin.network),
        "balance": informative_balance(real.network),
        "sector_share": sector_share,
        "sector_chance": twin.sector_shares(windows.sectors[measured])[0],
        **mst_measures(real.tree, real.corr),
        "tree_sector_share": tree_sector_share,
    }
    pairs = {
        graph: np.unique([n_tickers, 1] @ np.sort(sample.places[ends], axis=0))
        for graph, ends in zip(_GRAPHS, (*real.pairs(), *twin.pairs()), strict=True)
    }
    return Snapshot(*whole, measures, measured, pairs)
