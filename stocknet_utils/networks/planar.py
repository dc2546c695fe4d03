"""The planar maximally filtered graph, exactly, and without a planarity test.

Three facts make it fast. The MST is part of the answer, and starting from it changes no decision,
since a link of the tree that comes later in the order joins two parts that nothing else joins yet.
Whether a link fits can be read from the graph's faces (:mod:`stocknet_utils.networks.faces`).
And a pair that does not fit now never will, so one failed search rules out, for good and in bulk,
every pair that it shows to be impossible.
"""

from itertools import pairwise

import networkx as nx
import numpy as np

from stocknet_utils.common.inputs import Data
from stocknet_utils.networks.correlations import as_correlations
from stocknet_utils.networks.faces import Faces, Route
from stocknet_utils.networks.filtered import (
    checked_matrix,
    graph_of,
    mst_edges,
    planar_size,
    ranked_pairs,
)


def pmfg(corr: Data) -> nx.Graph:
    """Planar maximally filtered graph: the strongest links that can be drawn without a crossing.

    Pairs are taken in order of falling correlation, and each is kept if the graph stays planar. Of
    two equal pairs, the first in the upper triangle, read row by row, goes first. It is due to
    Tumminello et al. (2005).

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel. Pass ``corr.abs()`` to rank pairs by size, whatever their sign.

    Returns
    -------
    networkx.Graph
        It has 3N - 6 links (for three stocks or more) and contains the MST. A link's ``weight`` is
        its correlation and its ``distance`` is ``sqrt(2 * (1 - weight))``.

    Examples
    --------
    >>> corr = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8))).corr()
    >>> graph = pmfg(corr)
    >>> graph.number_of_edges(), nx.is_planar(graph)
    (18, True)
    """
    corr = as_correlations(corr)
    matrix = checked_matrix(corr)
    n = len(matrix)
    if n <= 4:
        return graph_of(ranked_pairs(matrix), matrix, corr.columns)
    graph = _PlanarGraph(mst_edges(matrix))
    refused = graph.refused
    for batch in np.array_split(ranked_pairs(matrix), n // 2):
        i, j = batch.T
        for a, b in batch[~(refused[i, j] | refused[j, i])].tolist():
            if not (refused[a, b] or refused[b, a]):
                graph.add_if_planar(a, b)
        if len(graph.edges) == planar_size(n):
            break
    return graph_of(np.array(graph.edges), matrix, corr.columns)


class _PlanarGraph:
    """A spanning tree and the edges added to it. The tree keeps track of the graph's blocks."""

    def __init__(self, tree: np.ndarray) -> None:
        n = len(tree) + 1
        self.edges = [(a, b) for a, b in tree.tolist()]
        self.refused = np.zeros((n, n), dtype=bool)  # [a, b] or [b, a]: not worth another look
        self.refused[tree[:, 0], tree[:, 1]] = True
        self._faces = Faces(n, self.edges)
        self._parent, self._depth = [0] * n, [0] * n
        for parent, child in nx.bfs_edges(nx.Graph(self.edges), 0):
            self._parent[child], self._depth[child] = parent, self._depth[parent] + 1
        self._parents = np.array(self._parent)
        self._strides = max(self._depth).bit_length()
        # The block of the edge from each vertex to its parent, named after its highest such vertex.
        self._block = np.arange(n)

    def add_if_planar(self, a: int, b: int) -> None:
        corners, blocks = self._blocks_between(a, b)
        routes = []
        for block, (start, end) in zip(blocks, pairwise(corners), strict=True):
            found = self._faces.route(start, end)
            if not isinstance(found, Route):
                self._refuse(block, found)
                return
            routes.append(found)
        self._faces.add_edge(corners, routes)
        self.edges.append((a, b))
        highest = min(blocks, key=self._depth.__getitem__)
        for block in blocks:
            if block != highest:
                self._block[self._block == block] = highest

    def _blocks_between(self, a: int, b: int) -> tuple[list[int], list[int]]:
        """The blocks that every path from a to b crosses, and where it enters and leaves them."""
        corners, far_corners = [a], [b]
        blocks: list[int] = []
        far_blocks: list[int] = []
        while a != b:
            block, far_block = self._block.item(a), self._block.item(b)
            if block == far_block:
                return corners + far_corners[::-1], [*blocks, block, *far_blocks[::-1]]
            if self._depth[block] >= self._depth[far_block]:
                a = self._parent[block]
                corners.append(a)
                blocks.append(block)
            else:
                b = self._parent[far_block]
                far_corners.append(b)
                far_blocks.append(far_block)
        return corners + far_corners[-2::-1], blocks + far_blocks[::-1]

    def _refuse(self, block: int, reach: dict[int, set[int]]) -> None:
        """Rule out all that hangs from a vertex with all that hangs from beyond its reach."""
        # Climb the tree, in doubling strides, to the block's vertex that each one hangs from.
        anchor = np.where(self._block == block, np.arange(len(self._block)), self._parents)
        for _ in range(self._strides):
            anchor = anchor[anchor]
        anchor[anchor == 0] = self._parent[block]
        for start, reachable in reach.items():
            beyond = np.ones(len(anchor), dtype=bool)
            beyond[list(reachable)] = False
            self.refused[anchor == start] |= beyond[anchor]
