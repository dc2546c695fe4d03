"""Where each stock of a network goes on the page. The same graph always gets the same layout."""

from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse import csgraph
from scipy.spatial.distance import squareform

from stocknet_utils.common.inputs import Labels, check_choice
from stocknet_utils.networks.signed import Network, as_graph
from stocknet_utils.plots.arguments import sectors_of

Kind = Literal["auto", "ring", "spread"]

_GAP = 0.008  # between two sectors, as a share of the ring
_PAIR_UPDATES = 150_000_000  # the work that one spread layout may take
_PAIRS_AT_ONCE = 50_000  # so many stay in the processor's cache


def layout(network: Network, sectors: Labels | None = None, *, kind: Kind = "auto") -> pd.DataFrame:
    """Place the stocks of any graph, directed or not, in the unit disc.

    Parameters
    ----------
    network : SignedNetwork or networkx graph
        Only which pairs are linked matters, not weights or signs.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker; by default the network's own. Missing ones form a group.
    kind : {"auto", "ring", "spread"}
        "ring" puts the stocks on a circle, with the sectors clockwise in alphabetical order and
        the linked stocks of a sector close together. "spread" makes distances on the page follow
        the number of links between stocks, and ignores the sectors. "auto" spreads a tree and
        puts any other graph on the ring.

    Returns
    -------
    DataFrame
        ``x`` and ``y`` by ticker, in the graph's order.

    Examples
    --------
    >>> layout(nx.cycle_graph("ABCD")).pow(2).sum(axis=1).round(6).tolist()
    [1.0, 1.0, 1.0, 1.0]
    """
    check_choice("kind", kind, Kind)
    graph = as_graph(network)
    sectors = sectors_of(network, sectors, graph)
    tickers = pd.Index(list(graph), name="ticker")
    arrows = nx.to_scipy_sparse_array(graph, weight=None, dtype=float)
    linked = (arrows + arrows.T).sign()
    if kind == "spread" or (kind == "auto" and not graph.is_directed() and nx.is_tree(graph)):
        points = _spread(linked)
    else:
        labels = pd.Series(np.nan, tickers) if sectors is None else sectors.reindex(tickers)
        points = _ring(linked, pd.factorize(labels, sort=True, use_na_sentinel=False)[0])
    return pd.DataFrame(points, index=tickers, columns=["x", "y"])


def _ring(linked: sparse.csr_array, groups: NDArray) -> NDArray:
    n_stocks, n_groups = len(groups), groups.max() + 1
    gap = min(_GAP, 0.15 / n_groups) if n_groups > 1 else 0
    step = (1 - gap * n_groups) / n_stocks
    turns, start = np.empty(n_stocks), gap / 2
    for group in range(n_groups):
        members = np.flatnonzero(groups == group)
        inside = linked[members][:, members]
        # Shared neighbours break the many ties between linked pairs.
        order = _chain((2 * inside + linked[members] @ linked[members].T).toarray())
        turns[members[order]] = start + step * (np.arange(len(members)) + 0.5)
        start += step * len(members) + gap
    return np.column_stack([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns)])


def _chain(affinity: NDArray) -> NDArray:
    """An order in which items with a high affinity tend to be neighbours."""
    if len(affinity) < 3:
        return np.arange(len(affinity))
    distances = affinity.max() - squareform(affinity, checks=False)
    return leaves_list(linkage(distances, "average", optimal_ordering=len(affinity) <= 100))


def _spread(linked: sparse.csr_array) -> NDArray:
    """Draw each connected piece by itself, and set the pieces in rows, the deepest first."""
    n_pieces, piece_of = csgraph.connected_components(linked)
    pieces = [np.flatnonzero(piece_of == piece) for piece in range(n_pieces)]
    drawings = [_untangle(linked[members][:, members]) for members in pieces]
    boxes = np.array([np.ptp(drawing, axis=0) + 1 for drawing in drawings])
    row_width = max(boxes[:, 0].max(), 1.3 * np.sqrt(boxes.prod(axis=1).sum()))
    points, left, top, bottom = np.empty((len(piece_of), 2)), 0.0, 0.0, 0.0
    for piece in np.argsort(-boxes[:, 1], kind="stable"):
        width, depth = boxes[piece]
        if left + width > row_width:
            left, top = 0.0, bottom
        points[pieces[piece]] = drawings[piece] - drawings[piece].min(axis=0) + (left, top - depth)
        left, bottom = left + width, min(bottom, top - depth)
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    # Just inside the unit circle, which is kept for rings.
    return 0.99 * points / (np.linalg.norm(points, axis=1).max() or 1)


def _untangle(linked: sparse.csr_array) -> NDArray:
    """Stress majorization of one piece, started from a radial drawing of a spanning tree."""
    n_stocks = linked.shape[0]
    if n_stocks <= 2:
        return np.column_stack([np.arange(n_stocks), np.zeros(n_stocks)])
    hops = _hops(linked)
    points = _radial(linked, hops).astype(np.float32)
    np.fill_diagonal(hops, np.inf)
    weights, reach = hops**-2, 1 / hops
    total = weights.sum(axis=1, keepdims=True)
    target, block = np.empty_like(points), max(1, _PAIRS_AT_ONCE // n_stocks)
    for _ in range(min(150, _PAIR_UPDATES // n_stocks**2)):
        x, y = points.T.copy()
        for rows in (slice(first, first + block) for first in range(0, n_stocks, block)):
            push = reach[rows] / np.sqrt((x[rows, None] - x) ** 2 + (y[rows, None] - y) ** 2 + 1e-6)
            target[rows] = (weights[rows] - push) @ points
            target[rows] += push.sum(axis=1, keepdims=True) * points[rows]
        points += 0.9 * (target / total - points)  # a full step can swing back and forth
    points = points - points.mean(axis=0)
    return points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]  # the long axis lies flat


def _hops(linked: sparse.csr_array) -> NDArray:
    """The number of links between each two stocks of one piece."""
    n_stocks = linked.shape[0]
    if linked.nnz != 2 * (n_stocks - 1):
        return csgraph.shortest_path(linked, unweighted=True).astype(np.float32)
    # In a tree, a stock is one link further than its parent from all that were reached before it.
    order, parents = csgraph.breadth_first_order(linked, 0)
    places, hops = np.argsort(order), np.zeros(linked.shape, np.float32)
    for k, parent in enumerate(places[parents[order[1:]]], 1):
        hops[k, :k] = hops[:k, k] = hops[parent, :k] + 1
    return hops[np.ix_(places, places)]


def _radial(linked: sparse.csr_array, hops: NDArray) -> NDArray:
    """Give each branch a wedge in proportion to its stocks, so that no two branches cross."""
    n_stocks = linked.shape[0]
    root = int(hops.sum(axis=1).argmin())
    order, parents = csgraph.breadth_first_order(linked, root)
    sizes = np.ones(n_stocks)
    for stock in order[:0:-1]:
        sizes[parents[stock]] += sizes[stock]
    free, points = np.zeros(n_stocks), np.zeros((n_stocks, 2))
    for stock in order[1:]:
        parent, wedge = parents[stock], 2 * np.pi * sizes[stock] / n_stocks
        free[stock] = free[parent]
        free[parent] += wedge
        angle = free[stock] + wedge / 2
        points[stock] = points[parent] + hops[parent, stock] * np.array(
            [np.cos(angle), np.sin(angle)]
        )
    return points
