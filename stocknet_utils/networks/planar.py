"""The planar maximally filtered graph, exactly, and without a planarity test.

Three facts make it fast. The MST is part of the answer, and starting from it changes no decision,
since a link of the tree that comes later in the order joins two parts that nothing else joins yet.
Whether a link fits can be read from the graph's faces (:mod:`stocknet_utils.networks.faces`).
And a pair that does not fit now never will, so one failed search rules out, for good and in bulk,
every pair that it shows to be impossible. Most pairs are ruled out before their turn, and so are
never sorted.
"""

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

_FIRST_BATCH = 4  # pairs a stock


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
    refused, size, count = graph.refused, planar_size(n), _FIRST_BATCH * n
    while len(batch := ranked_pairs(matrix, count, graph.open_pairs())):
        for a, b in zip(*batch.T.tolist(), strict=True):
            if not (refused[a] >> b & 1 or refused[b] >> a & 1):
                graph.add_if_planar(a, b)
                if len(graph.edges) == size:
                    return graph_of(np.array(graph.edges), matrix, corr.columns)
        count *= 2
    raise AssertionError("a planar graph with fewer than 3N - 6 links has room for another")


class _PlanarGraph:
    """A spanning tree and the edges added to it. The tree keeps track of the graph's blocks.

    A set of vertices is a whole number, with a bit for each.
    """

    def __init__(self, tree: np.ndarray) -> None:
        n = len(tree) + 1
        self.edges = [(a, b) for a, b in tree.tolist()]
        self.refused = [0] * n  # for each vertex, those not worth another look
        self._all = (1 << n) - 1
        self._faces = Faces(n, self.edges)
        self._parent, self._depth = [0] * n, [0] * n
        children = []
        for a, b in self.edges:  # in Prim's order, so one end is in the tree already
            parent, child = (a, b) if a == 0 or self._depth[a] else (b, a)
            self._parent[child], self._depth[child] = parent, self._depth[parent] + 1
            self.refused[a] |= 1 << b
            children.append(child)
        # The block of the edge from each vertex to its parent, named after a highest such vertex.
        self._block, self._members = list(range(n)), [[vertex] for vertex in range(n)]
        # What a vertex cuts off from that block, itself included; and all that is under a block.
        self._hanging = [1 << vertex for vertex in range(n)]
        for child in reversed(children):
            self._hanging[self._parent[child]] |= self._hanging[child]
        self._under = self._hanging.copy()

    def open_pairs(self) -> np.ndarray:
        """A table that is true for each pair that is still worth a look."""
        n = len(self.refused)
        packed = b"".join((self._all ^ row).to_bytes(-(-n // 8), "little") for row in self.refused)
        rows = np.frombuffer(packed, np.uint8).reshape(n, -1)
        return np.unpackbits(rows, axis=1, count=n, bitorder="little").view(bool)

    def add_if_planar(self, a: int, b: int) -> None:
        corners, blocks = self._blocks_between(a, b)
        routes = []
        for step, block in enumerate(blocks):
            found = self._faces.route(corners[step], corners[step + 1])
            if not isinstance(found, Route):
                self._refuse(block, found)
                return
            routes.append(found)
        self._faces.add_edge(corners, routes)
        self.edges.append((a, b))
        self.refused[a] |= 1 << b
        if len(blocks) > 1:
            self._merge(corners, blocks)

    def _merge(self, corners: list[int], blocks: list[int]) -> None:
        for step in range(1, len(blocks)):
            corner, one, other = corners[step], blocks[step - 1], blocks[step]
            if self._block[corner] in (one, other):
                self._hanging[corner] &= ~self._under[other if self._block[corner] == one else one]
        highest = min(blocks, key=self._depth.__getitem__)
        for block in blocks:
            if block != highest:
                self._under[highest] |= self._under[block]
                self._members[highest] += self._members[block]
                for vertex in self._members[block]:
                    self._block[vertex] = highest
                self._members[block] = []

    def _blocks_between(self, a: int, b: int) -> tuple[list[int], list[int]]:
        """The blocks that every path from a to b crosses, and where it enters and leaves them."""
        corners, far_corners = [a], [b]
        blocks: list[int] = []
        far_blocks: list[int] = []
        while a != b:
            block, far_block = self._block[a], self._block[b]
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
        top, above = self._parent[block], self._all ^ self._under[block]
        for start, reachable in reach.items():
            beyond = self._under[block] if top in reachable else self._all
            for vertex in reachable:
                if self._block[vertex] == block:
                    beyond ^= self._hanging[vertex]
            shut_in = above if start == top else self._hanging[start]
            while shut_in:
                vertex = shut_in.bit_length() - 1
                shut_in ^= 1 << vertex
                self.refused[vertex] |= beyond
