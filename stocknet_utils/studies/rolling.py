"""Networks and embeddings of one window after another."""

from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import (
    USUAL_MIN_SPAN,
    as_history,
    rows_in,
    too_few_stocks,
    window_at,
    window_ends,
)
from stocknet_utils.embedding.alignment import align_periods
from stocknet_utils.embedding.stock_vectors import embed_stocks
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import mst
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import SignedNetwork, as_undirected
from stocknet_utils.networks.transforms import remove_market
from stocknet_utils.structure.centrality import hub_share
from stocknet_utils.structure.cliques import count_triangles
from stocknet_utils.structure.groups import chance_purity, sector_purity
from stocknet_utils.structure.links import count_links


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One window: its first and last date, its LASSO ``network`` and its ``tree``.

    ``tree`` has a row an MST link, with ``source``, ``target``, ``weight`` and ``distance``.
    ``network.tickers`` are the window's stocks.
    """

    start: pd.Timestamp
    end: pd.Timestamp
    network: SignedNetwork
    tree: pd.DataFrame
    measures: dict[str, float]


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
    """

    snapshots: tuple[Snapshot, ...]
    tickers: pd.Index
    span: int
    step: int
    penalty: float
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

        ``stocks``, the market's yearly ``volatility``; the LASSO network's ``density``,
        ``negative_share``, ``balance`` (of triangles) and ``sector_share``, with its
        ``sector_chance``; the MST's :func:`tree_measures` and ``tree_sector_share``; and
        ``survival`` and ``tree_survival``, the share of links left from the latest window that
        has no return in common with this one.
        """
        table = pd.DataFrame([snapshot.measures for snapshot in self.snapshots], self.dates)
        kept = self._survival(-(-self.span // self.step))
        return table.assign(survival=kept["lasso"], tree_survival=kept["mst"])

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

        Only links between stocks that are in both windows count, in either direction and of either
        sign. ``chance`` is the share of all pairs that the LASSO links.

        Parameters
        ----------
        spans : int
            How far ahead to look, in windows' lengths. Past half the history, too few pairs remain.
        """
        farthest = min(spans * self.span, (self._rows[-1] - self._rows[0]) // 2) // self.step
        lags = np.unique(np.geomspace(1, max(farthest, 1), 16).round().astype(int))
        lags = np.union1d(lags, -(-self.span // self.step))
        rows = pd.Index(lags * self.step, name="rows apart")
        table = pd.DataFrame([self._survival(lag).mean() for lag in lags], rows)
        sizes = self.measures["stocks"]
        chance = [len(pairs) for pairs in self._pairs["lasso"]] / (sizes * (sizes - 1) / 2)
        return table.assign(chance=chance.mean())

    @cached_property
    def _pairs(self) -> dict[str, list[np.ndarray]]:
        """Each window's linked pairs, as ``i * N + j`` with ``i < j`` among all N tickers."""

        def codes(links: pd.DataFrame) -> np.ndarray:
            ends = np.sort(
                [self.tickers.get_indexer(links[end]) for end in ("source", "target")], 0
            )
            return np.unique(ends[0] * len(self.tickers) + ends[1])

        return {
            "lasso": [codes(snapshot.network.links) for snapshot in self.snapshots],
            "mst": [codes(snapshot.tree) for snapshot in self.snapshots],
        }

    @cached_property
    def _present(self) -> list[np.ndarray]:
        return [self.tickers.isin(snapshot.network.tickers) for snapshot in self.snapshots]

    def _survival(self, lag: int) -> pd.DataFrame:
        earlier = pd.Index(self._rows).get_indexer(np.array(self._rows) - lag * self.step)
        shares = np.full((len(earlier), len(self._pairs)), np.nan)
        for now in np.flatnonzero(earlier >= 0):
            for column, pairs in enumerate(self._pairs.values()):
                before = pairs[earlier[now]]
                first, second = np.divmod(before, len(self.tickers))
                possible = before[self._present[now][first] & self._present[now][second]]
                if len(possible):
                    shares[now, column] = np.isin(possible, pairs[now], assume_unique=True).mean()
        return pd.DataFrame(shares, self.dates, list(self._pairs))


def rolling_networks(
    history: History | Panel,
    *,
    span: int | None = None,
    step: int | None = None,
    penalty: float | None = None,
    without_market: bool = False,
    jobs: int = 1,
) -> RollingNetworks:
    """Fit the LASSO network and the MST to each window of log returns, and measure them.

    Each window has its own stocks, and uses nothing after its last date.

    Parameters
    ----------
    history : History
        From ``load_history``. It must hold two windows that do not overlap.
    span : int, optional
        Returns in a window. By default half a year's, and at least 36.
    step : int, optional
        Rows from one window to the next. By default a month's.
    penalty : float, optional
        Under standard scaling. By default that of ``lasso_network`` on the first window.
    without_market : bool
        Remove the market's move from each window's returns first.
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
    span = rows_in(history, months=6, least=USUAL_MIN_SPAN) if span is None else span
    step = rows_in(history, months=1) if step is None else step
    purpose = "Following a network through time"
    needed = span + step * -(-span // max(step, 1))
    ends = window_ends(history, span, step, needed=needed, purpose=purpose)
    opening = (_snapshot((history, span, penalty, without_market), end) for end in ends)
    first = next(filter(None, opening), None)
    if first is None:
        raise too_few_stocks(purpose, 2)
    penalty = first.network.penalty
    shared = (history, span, penalty, without_market)
    found = map_seeded(_snapshot, shared, ends, jobs=jobs, label="Windows")
    kept = {end: snapshot for end, snapshot in zip(ends, found, strict=True) if snapshot}
    if len(kept) < 2:
        raise too_few_stocks(purpose, 2)
    tickers = history.prices.columns
    return RollingNetworks(tuple(kept.values()), tickers, span, step, penalty, tuple(kept))


def rolling_embeddings(
    history: History | Panel, *, span: int | None = None, seed: int = 0, jobs: int = 1
) -> pd.DataFrame:
    """Embed the stocks in windows that do not overlap, and align the embeddings.

    Parameters
    ----------
    history : History
    span : int, optional
        Returns in a window. By default the history is cut into equal parts of about a year, or
        into four if it is shorter than four years, each of at least 36 returns.
    seed, jobs : int

    Returns
    -------
    DataFrame
        Unit vectors, indexed by ``period`` (the window's last date) and ``ticker``.

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> aligned = rolling_embeddings(load_history(end="2018-12-31"), span=130)
    >>> len(aligned.index.unique("period"))
    2
    """
    history = as_history(history)
    if span is None:
        n_returns = len(history.prices) - 1
        parts = max(4, round(n_returns / history.rows_per_year))
        span = max(USUAL_MIN_SPAN, n_returns // parts)
    purpose = "Aligning embeddings"
    ends = window_ends(history, span, span, needed=2 * span, purpose=purpose)
    found = map_seeded(_embed, (history, span), ends, seed=seed, jobs=jobs, label="Embeddings")
    kept = {end: vectors for end, vectors in zip(ends, found, strict=True) if vectors is not None}
    if len(kept) < 2:
        raise too_few_stocks(purpose, 2)
    return align_periods(list(kept.values()), list(history.prices.index[list(kept)]))


def tree_measures(tree: nx.Graph) -> dict[str, float]:
    """Three measures of how concentrated a spanning tree is.

    Parameters
    ----------
    tree : networkx.Graph

    Returns
    -------
    dict
        ``tree_length``, the mean ``distance`` of its links; ``hub_share``, the share of link ends
        at the best-linked 5% of the stocks; and ``tree_steps``, the mean number of links between
        two stocks.

    Examples
    --------
    >>> star = nx.star_graph(3)
    >>> nx.set_edge_attributes(star, 0.8, "distance")
    >>> {name: round(value, 2) for name, value in tree_measures(star).items()}
    {'tree_length': 0.8, 'hub_share': 0.5, 'tree_steps': 1.5}
    """
    tree = as_undirected(tree)
    if len(tree) < 2 or not nx.is_tree(tree):
        raise InputError("These measures need a tree, such as mst(correlations).")
    n, steps = len(tree), 0
    below = dict.fromkeys(tree, 1)
    # A link lies on the path of every pair that it separates.
    for parent, child in reversed(list(nx.bfs_edges(tree, next(iter(tree))))):
        below[parent] += below[child]
        steps += below[child] * (n - below[child])
    return {
        "tree_length": tree.size(weight="distance") / (n - 1),
        "hub_share": hub_share(tree),
        "tree_steps": steps / (n * (n - 1) / 2),
    }


def market_volatility(returns: pd.DataFrame, rows_per_year: float) -> float:
    """Yearly standard deviation of the stocks' mean return."""
    return float(returns.to_numpy().mean(axis=1).std(ddof=1) * rows_per_year**0.5)


def _snapshot(
    shared: tuple[History, int, float | None, bool], end: int, _: object = None
) -> Snapshot | None:
    history, span, penalty, without_market = shared
    panel = window_at(history, end, span)
    if panel is None:
        return None
    returns = remove_market(panel.returns) if without_market else panel.returns
    network, tree = lasso_network(returns, penalty), mst(correlation(returns))
    counts = count_links(network)
    sectors = pd.Series(panel.sectors)
    measures = {
        "stocks": len(tree),
        "volatility": market_volatility(panel.returns, history.rows_per_year),
        "density": network.density,
        "negative_share": counts.negative / counts.links if counts.links else np.nan,
        "balance": count_triangles(network.signs).balanced_share,
        "sector_share": sector_purity(network, sectors),
        "sector_chance": chance_purity(sectors),
        **tree_measures(tree),
        "tree_sector_share": sector_purity(tree, sectors),
    }
    dates = panel.prices.index
    links = nx.to_pandas_edgelist(tree)[["source", "target", "weight", "distance"]]
    return Snapshot(dates[0], dates[-1], network, links, measures)


def _embed(shared: tuple[History, int], end: int, rng: np.random.Generator) -> pd.DataFrame | None:
    history, span = shared
    panel = window_at(history, end, span)
    if panel is None:
        return None
    return embed_stocks(panel.returns, seed=int(rng.integers(2**31))).vectors
