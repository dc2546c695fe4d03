"""Filtered graphs: keep a few of the strongest pairs of a correlation matrix.

Every filter takes a symmetric table with ones on its diagonal and entries in [-1, 1], so any
matrix from :mod:`stocknet_utils.networks.similarities` will do. It returns an undirected graph of
all the stocks, in the table's order. A link's ``weight`` is the table's entry, a similarity, and
its ``distance`` is ``sqrt(2 * (1 - weight))``.

Of two equally correlated pairs, the one that comes first when the upper triangle is read row by
row counts as the stronger.
"""

import heapq
from itertools import combinations, combinations_with_replacement

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, checked_count
from stocknet_utils.common.wording import listed
from stocknet_utils.networks._prim import grow_tree
from stocknet_utils.networks.correlations import as_correlations

_ROUNDING = 1e-6  # leaves room for correlations computed in single precision


def checked_matrix(corr: pd.DataFrame) -> np.ndarray:
    """The table as an exactly symmetric array, or an error that says what is wrong with it.

    It may share the table's memory, so it is not to be written to.
    """
    if corr.columns.has_duplicates:
        repeated = corr.columns[corr.columns.duplicated()][0]
        raise InputError(f"The correlation table holds {repeated} more than once.")
    try:
        matrix = corr.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"The correlation table must hold numbers only: {error}.") from None
    low, high = matrix.min(), matrix.max()
    if not np.isfinite([low, high]).all():
        missing = (~np.isfinite(matrix)).sum(axis=1)
        names = listed(corr.index[missing == missing.max()], 10)
        raise InputError(
            f"Correlations are missing for {names}. A constant series has none, nor has one with "
            "too few values: leave such stocks out."
        )
    if max(high, -low) > 1 + _ROUNDING or matrix.diagonal().min() < 1 - _ROUNDING:
        raise InputError(
            "Expected correlations, with ones on the diagonal and every entry between -1 and 1. "
            "Covariances and distances will not do."
        )
    if not _is_symmetric(matrix):
        if np.abs(matrix - matrix.T).max() > _ROUNDING:
            raise InputError("The correlation table is not symmetric.")
        matrix = np.triu(matrix) + np.triu(matrix, 1).T
    if max(high, -low) > 1:
        matrix = np.clip(matrix, -1, 1)
    return np.ascontiguousarray(matrix.T if matrix.flags.f_contiguous else matrix)


def _is_symmetric(matrix: np.ndarray, side: int = 256) -> bool:
    """Square by square, since a whole column does not fit in the processor's cache."""
    cuts = [slice(start, start + side) for start in range(0, len(matrix), side)]
    squares = combinations_with_replacement(cuts, 2)
    return all(np.array_equal(matrix[one, other], matrix[other, one].T) for one, other in squares)


def link_distances(weights: np.ndarray) -> np.ndarray:
    """Mantegna's distance between two stocks with each of these correlations."""
    return np.sqrt(2 * (1 - weights))


def graph_of(edges: np.ndarray, matrix: np.ndarray, tickers: pd.Index) -> nx.Graph:
    """The graph whose links are the given pairs of positions, weighted by the matrix."""
    names = tickers.tolist()
    weights = matrix[edges[:, 0], edges[:, 1]]
    distances = link_distances(weights)
    graph = nx.Graph()
    graph.add_nodes_from(names)
    graph.add_edges_from(
        (names[i], names[j], {"weight": weight, "distance": distance})
        for (i, j), weight, distance in zip(
            edges.tolist(), weights.tolist(), distances.tolist(), strict=True
        )
    )
    return graph


def pairs_or_links(pairs: int | None, links: int | None) -> int | None:
    """The size asked of an undirected graph, under either name."""
    if pairs is not None and links is not None:
        raise InputError("In a graph with no arrows, pairs and links are the same: give one.")
    return links if pairs is None else pairs


def ranked_pairs(
    matrix: np.ndarray, count: int | None = None, among: np.ndarray | None = None
) -> np.ndarray:
    """Positions ``(i, j)``, ``i < j``, of the ``count`` strongest pairs (or all), best first.

    ``among`` leaves out each pair for which it is false on either side of the diagonal.
    """
    n = len(matrix)
    among = np.ones((n, n), dtype=bool) if among is None else among
    # Only the pairs above a bar are sorted, and a sample of the rows shows where to set it.
    stride = 4 + n // 200
    sample = matrix[::stride][among[::stride] & among.T[::stride]]
    count = n * n if count is None else count
    rank = (5 * count // 2 + n) // stride + 1
    while True:
        bar = np.partition(sample, -rank)[-rank] if rank < len(sample) else -np.inf
        i, j = np.divmod(np.flatnonzero((matrix >= bar) & among), n)
        kept = (i < j) & among[j, i]
        i, j = i[kept], j[kept]
        if len(i) >= count or rank >= len(sample):
            order = np.argsort(-matrix[i, j], kind="stable")[:count]
            return np.column_stack([i[order], j[order]])
        rank *= 3


def mst(corr: Data, *, absolute: bool = False) -> nx.Graph:
    """Minimum spanning tree: the N - 1 links of least total distance that join all stocks.

    Mantegna (1999) brought it to stocks.

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns.
    absolute : bool
        Use the size of each correlation, whatever its sign. ``weight`` is then that size.

    Returns
    -------
    networkx.Graph
        A link's ``weight`` is its correlation, and its ``distance`` is ``sqrt(2 * (1 - weight))``.

    Examples
    --------
    >>> corr = pd.DataFrame([[1, 0.8, -0.9], [0.8, 1, -0.7], [-0.9, -0.7, 1]], [*"ABC"], [*"ABC"])
    >>> sorted(mst(corr).edges), sorted(mst(corr, absolute=True).edges)
    ([('A', 'B'), ('B', 'C')], [('A', 'B'), ('A', 'C')])
    """
    corr = as_correlations(corr)
    matrix = checked_matrix(corr)
    if absolute:
        matrix = np.abs(matrix)
    return graph_of(mst_edges(matrix), matrix, corr.columns)


def mst_edges(matrix: np.ndarray) -> np.ndarray:
    """The tree of :func:`mst` as positions, with no checks.

    Parameters
    ----------
    matrix : ndarray of shape (n_stocks, n_stocks)
        Symmetric, finite similarities on any scale. Any further columns are ignored.

    Returns
    -------
    ndarray of shape (n_stocks - 1, 2)
        One row ``(i, j)`` a link, with ``i < j``.

    Examples
    --------
    >>> mst_edges(np.array([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]])).tolist()
    [[0, 1], [1, 2]]
    """
    matrix = np.ascontiguousarray(matrix, dtype=float).view()
    matrix.flags.writeable = False  # one type of array, so that the kernel is compiled once
    n = len(matrix)
    room = np.arange(n, dtype=np.uint32), np.full(n, -np.inf), np.zeros(n, np.int64)
    edges = np.empty(n - 1, np.int64)
    grow_tree(matrix, *room, edges)
    return np.column_stack(np.divmod(edges, n))


def planar_size(n_stocks: int) -> int:
    """The number of links in a PMFG or TMFG: 3N - 6, or fewer if there are not that many pairs."""
    return max(3 * n_stocks - 6, n_stocks - 1)


def tmfg(corr: Data) -> nx.Graph:
    """Triangulated maximally filtered graph: a planar graph of 3N - 6 links, grown greedily.

    It starts from the four stocks with the largest sum of above-average correlations, all linked.
    Each step puts one more stock inside a triangle and links it to the three corners, choosing the
    stock and triangle that add most correlation. Unlike the PMFG, it need not contain the MST. It
    is due to Massara et al. (2016).

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns.

    Returns
    -------
    networkx.Graph
        A link's ``weight`` is its correlation, and its ``distance`` is ``sqrt(2 * (1 - weight))``.

    Examples
    --------
    >>> corr = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8))).corr()
    >>> tmfg(corr).number_of_edges()
    18
    """
    corr = as_correlations(corr)
    matrix = checked_matrix(corr)
    n = len(matrix)
    if n <= 4:
        return graph_of(ranked_pairs(matrix), matrix, corr.columns)
    strong = (matrix > (matrix.sum() - n) / (n * (n - 1))) & ~np.eye(n, dtype=bool)
    start = np.argsort(-matrix.sum(axis=1, where=strong), kind="stable")[:4].tolist()
    edges = list(combinations(start, 2))
    placed = np.zeros(n)  # minus infinity once placed, so that adding it hides the stock
    placed[start] = -np.inf
    offers: list[tuple[float, int, tuple[int, int, int]]] = []

    def offer(a: int, b: int, c: int) -> None:
        gains = matrix[a] + matrix[b] + matrix[c] + placed
        stock = int(gains.argmax())
        heapq.heappush(offers, (-float(gains[stock]), stock, (a, b, c)))

    for corners in combinations(start, 3):
        offer(*corners)
    while len(edges) < planar_size(n):
        _, stock, corners = heapq.heappop(offers)
        if placed[stock]:  # a triangle's gain only falls, so it is renewed when it reaches the top
            offer(*corners)
            continue
        placed[stock] = -np.inf
        edges += [(corner, stock) for corner in corners]
        for a, b in combinations(corners, 2):
            offer(a, b, stock)
    return graph_of(np.array(edges), matrix, corr.columns)


def threshold_graph(
    corr: Data,
    *,
    threshold: float | None = None,
    pairs: int | None = None,
    links: int | None = None,
) -> nx.Graph:
    """Threshold graph, or asset graph: the strongest pairs, wherever they lie.

    See Onnela et al. (2003).

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns.
    threshold : float, optional
        Keep every pair whose correlation is at least this.
    pairs, links : int, optional
        Or keep this many pairs. A link has no direction here, so the two mean the same.

    Returns
    -------
    networkx.Graph
        A link's ``weight`` is its correlation, and its ``distance`` is ``sqrt(2 * (1 - weight))``.

    Examples
    --------
    >>> corr = pd.DataFrame([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]], [*"ABC"], [*"ABC"])
    >>> list(threshold_graph(corr, threshold=0.5).edges)
    [('A', 'B')]
    """
    corr, links = as_correlations(corr), pairs_or_links(pairs, links)
    matrix = checked_matrix(corr)
    if (threshold is None) == (links is None):
        raise InputError("Give either threshold or pairs, and not both.")
    if threshold is not None:
        if not -1 <= threshold <= 1:
            raise InputError(f"threshold must lie between -1 and 1, not {threshold}.")
        links = int(np.triu(matrix >= threshold, 1).sum())
    count = checked_count("links", links, least=0, most=len(matrix) * (len(matrix) - 1) // 2)
    return graph_of(ranked_pairs(matrix, count), matrix, corr.columns)


def knn_graph(
    corr: Data, *, k: int | None = None, pairs: int | None = None, links: int | None = None
) -> nx.Graph:
    """Nearest-neighbour graph: each stock is linked to the k most correlated with it.

    A link needs one of its ends to choose the other, so a stock can have more than k.

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns.
    k : int, optional
    pairs, links : int, optional
        Or keep this many pairs: all first choices, then all second choices, and so on, the
        strongest first in the last round. With no arrows, the two mean the same.

    Returns
    -------
    networkx.Graph
        A link's ``weight`` is its correlation, and its ``distance`` is ``sqrt(2 * (1 - weight))``.

    Examples
    --------
    >>> corr = pd.DataFrame([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]], [*"ABC"], [*"ABC"])
    >>> list(knn_graph(corr, k=1).edges)
    [('A', 'B'), ('B', 'C')]
    """
    corr, links = as_correlations(corr), pairs_or_links(pairs, links)
    matrix = checked_matrix(corr)
    n = len(matrix)
    if (k is None) == (links is None):
        raise InputError("Give either k or pairs, and not both.")
    if links is None:
        rounds = checked_count("k", k, least=0, most=n - 1)
    else:  # k rounds give at least n * k / 2 links
        rounds = -(-2 * checked_count("links", links, least=0, most=n * (n - 1) // 2) // n)
    chosen = np.concatenate([_nearest(matrix, stock, rounds) for stock in range(n)])
    chooser, turn = np.repeat(np.arange(n), rounds), np.tile(np.arange(rounds), n)
    codes = np.minimum(chooser, chosen) * n + np.maximum(chooser, chosen)
    codes = pd.unique(codes[np.lexsort((codes, -matrix[chooser, chosen], turn))])[:links]
    return graph_of(np.column_stack(np.divmod(codes, n)), matrix, corr.columns)


def _nearest(matrix: np.ndarray, stock: int, count: int) -> np.ndarray:
    """The others that are most like a stock, best first, with no sort of the rest."""
    row = matrix[stock]
    close = np.flatnonzero(row >= np.partition(row, -count - 1)[-count - 1])
    close = close[close != stock]
    return close[np.argsort(-row[close], kind="stable")[:count]]
