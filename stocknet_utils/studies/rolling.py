"""The networks of one window after another."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import networkx as nx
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
    window_at,
    window_ends,
)
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import mst
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.networks.transforms import Factors, remove_factors
from stocknet_utils.structure.groups import sector_purity
from stocknet_utils.structure.links import negative_share
from stocknet_utils.structure.trees import tree_measures
from stocknet_utils.studies.nulls import informative_balance, market_only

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
                    again = np.isin(possible, now._pairs[graph], assume_unique=True)
                    shares[row, _GRAPHS.index(graph)] = again.mean()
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
    counts = map_seeded(_count_stocks, (history, span), ends, jobs=jobs, label="Windows")
    sizes = pd.Series(counts, ends).loc[lambda size: size > 0]
    if len(sizes) < 2:
        raise too_few_stocks(purpose, 2)
    if n_stocks is None:
        n_stocks = int(sizes[4 * sizes >= sizes.median()].min())
    checked_count("n_stocks", n_stocks, least=MIN_STOCKS)
    if n_stocks > sizes.max():
        raise InputError(f"n_stocks is {n_stocks:,}, but the largest window has {sizes.max():,}.")

    # One sign for each stock and date, so that twins overlap as their windows do.
    flipped = np.random.default_rng(seed).integers(2, size=history.prices.shape, dtype=bool)
    windows = _Windows(history, span, factors, n_stocks, seniority(history), flipped)
    if penalty is None:
        first = windows.sample(windows.panel((sizes >= n_stocks).idxmax()))
        penalty = lasso_network(windows.prepared(first)).penalty
    rows = sizes.index.tolist()
    snapshots = map_seeded(_snapshot, (windows, penalty), rows, jobs=jobs, label="Networks")
    settings = span, step, float(penalty), n_stocks, history.row_name
    return RollingNetworks(tuple(snapshots), history.prices.columns, *settings, tuple(rows))


def market_volatility(returns: pd.DataFrame, rows_per_year: float) -> float:
    """Yearly standard deviation of the stocks' mean return."""
    return float(returns.to_numpy().mean(axis=1).std(ddof=1) * rows_per_year**0.5)


def seniority(history: History) -> pd.Series:
    """Each ticker's rank by its first quote. Ties fall at random, since files are often sorted."""
    first_rows = history.traded.to_numpy().argmax(axis=0)
    ties = np.random.default_rng(0).random(len(first_rows))
    return pd.Series(first_rows + ties, history.prices.columns).rank()


@dataclass(frozen=True)
class _Windows:
    history: History
    span: int
    factors: Factors
    n_stocks: int
    ranks: pd.Series
    flipped: np.ndarray

    def panel(self, end: int) -> Panel:
        panel = window_at(self.history, end, self.span)
        assert panel is not None
        return panel

    def sample(self, panel: Panel) -> pd.DataFrame:
        return panel.returns.loc[:, self.ranks[panel.returns.columns].rank() <= self.n_stocks]

    def prepared(self, returns: pd.DataFrame) -> pd.DataFrame:
        return returns if self.factors is None else remove_factors(returns, self.factors)

    def fit(self, returns: pd.DataFrame, **size: Any) -> tuple[SignedNetwork, nx.Graph]:
        returns = self.prepared(returns)
        return lasso_network(returns, **size), mst(correlation(returns))

    def codes(self, graph: SignedNetwork | nx.Graph) -> np.ndarray:
        links = graph.links if isinstance(graph, SignedNetwork) else nx.to_pandas_edgelist(graph)
        tickers = self.ranks.index
        ends = np.sort([tickers.get_indexer(links[end]) for end in ("source", "target")], 0)
        return np.unique(ends[0] * len(tickers) + ends[1])


def _count_stocks(shared: tuple[History, int], end: int, _: object) -> int:
    history, span = shared
    panel = window_at(history, end, span)
    return len(panel.stocks) if panel else 0


def _snapshot(shared: tuple[_Windows, float], end: int, _: object) -> Snapshot:
    windows, penalty = shared
    panel = windows.panel(end)
    network, tree = windows.fit(panel.returns, penalty=penalty)
    start, last = panel.prices.index[[0, -1]]
    links = nx.to_pandas_edgelist(tree)[["source", "target", "weight", "distance"]]
    whole = partial(Snapshot, start, last, network, links)
    if len(tree) < windows.n_stocks:
        return whole({"stocks": len(tree)}, np.zeros(len(windows.ranks), bool), {})

    sample = windows.sample(panel)
    if len(tree) > windows.n_stocks:
        network, tree = windows.fit(sample, penalty=penalty)
    measured = windows.ranks.index.isin(sample.columns)
    twin = market_only(sample, windows.flipped[end - windows.span : end, measured])
    twin_network, twin_tree = windows.fit(twin, links=network.n_links)
    sectors = pd.Series(panel.sectors).reindex(sample.columns)
    measures = {
        "stocks": len(panel.stocks),
        "volatility": market_volatility(sample, windows.history.rows_per_year),
        "density": network.density,
        "negative_share": negative_share(network),
        "negative_chance": negative_share(twin_network),
        "balance": informative_balance(network),
        "sector_share": sector_purity(network, sectors),
        "sector_chance": sector_purity(twin_network, sectors),
        **tree_measures(tree),
        "tree_sector_share": sector_purity(tree, sectors),
    }
    pairs = map(windows.codes, (network, tree, twin_network, twin_tree))
    return whole(measures, measured, dict(zip(_GRAPHS, pairs, strict=True)))
