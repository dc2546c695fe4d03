"""The frustration index: the fewest links whose removal leaves a signed network balanced.

The problem is NP-hard, so it is squeezed from both sides. Any split into two camps gives an
upper bound; negative cycles, each of which must lose a link, give a lower one.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.sparse import csgraph

from stocknet_utils.common.results import Result, counts_table
from stocknet_utils.structure._camps import anneal, pack_cycles

# Work is capped by counts, never by the clock, so that every machine gives the same bounds.
MAX_LINKS_LINEAR = 3000
MAX_LINKS_INTEGER = 150
MAX_CYCLES = 2500
MAX_BRANCHES = 500
_TOLERANCE = 1e-6
_SWEEPS = 150
_HOPELESS = 12  # temperatures; a move that costs so much is not tried


@dataclass(frozen=True)
class Frustration(Result):
    """Proven bounds on the frustration index.

    Attributes
    ----------
    lower, upper : int
        The index lies between these, ends included.
    camps : ndarray of shape (n_stocks,)
        +1 or -1 for each stock, in the network's order: a split that `upper` links break.
    """

    lower: int
    upper: int
    camps: NDArray[np.int64]

    def __repr__(self) -> str:
        return f"Frustration({self})"

    @property
    def summary(self) -> pd.DataFrame:
        """The two bounds, as a ``count`` of links."""
        return counts_table({"lower bound": self.lower, "upper bound": self.upper})

    @property
    def exact(self) -> bool:
        """Whether the bounds meet."""
        return self.lower == self.upper

    def __str__(self) -> str:
        return f"{self.upper:,}" if self.exact else f"between {self.lower:,} and {self.upper:,}"


@dataclass(frozen=True)
class Links:
    """Each undirected link of a signed network once."""

    first: NDArray[np.int64]
    second: NDArray[np.int64]
    sign: NDArray[np.int64]
    numbers: sparse.csr_array  # each link's number, at both of its places

    @classmethod
    def of(cls, signs: sparse.csr_array) -> "Links":
        """The links of what ``sign_matrix`` gave."""
        above = sparse.triu(signs, 1, format="coo")
        first, second, sign = (part.astype(np.int64) for part in (*above.coords, above.data))
        # The only kind of position that older SciPy's spanning tree takes.
        ends = np.array([np.r_[first, second], np.r_[second, first]], np.int32)
        numbers = np.tile(np.arange(len(sign)), 2)
        return cls(first, second, sign, sparse.csr_array((numbers, tuple(ends)), signs.shape))

    @property
    def n_nodes(self) -> int:
        return int(self.numbers.shape[0])

    def shuffled(self, rng: np.random.Generator) -> "Links":
        """The same signs, dealt out again over the same links."""
        return replace(self, sign=rng.permutation(self.sign))

    def broken_by(self, camps: NDArray[np.int64]) -> NDArray[np.bool_]:
        return camps[self.first] * camps[self.second] != self.sign

    def matrix(self, values: NDArray) -> sparse.csr_array:
        """A symmetric table with a value for each link."""
        places = self.numbers
        return sparse.csr_array((values[places.data], places.indices, places.indptr), places.shape)

    def double_cover(
        self, lengths: NDArray, kept: NDArray | slice = slice(None)
    ) -> sparse.csr_array:
        """Two copies of the ``kept`` links, with negative ones crossing between the copies.

        A path from a node to its own copy is a cycle with an odd number of negative links.
        """
        n, first, second = self.n_nodes, self.first[kept], self.second[kept]
        cross = n * (self.sign[kept] < 0)
        ends = np.append(first, first + n), np.append(second + cross, second + n - cross)
        return sparse.csr_array((np.append(lengths, lengths), ends), shape=(2 * n, 2 * n))


def bound_frustration(links: Links, *, refine: bool, rng: np.random.Generator) -> Frustration:
    """Bound the index; see ``balance.frustration_index``."""
    n_links, numbers = len(links.sign), links.numbers
    graph = numbers.indptr.astype(np.uint32), numbers.indices.astype(np.uint32)
    camps = _annealed(links, graph, rng)
    broken = links.broken_by(camps)
    room = np.array([broken, broken]), np.zeros((4, links.n_nodes), np.int64)
    lower = pack_cycles(*graph, numbers.data, links.first, links.second, *room)

    if refine and lower < broken.sum() and n_links <= MAX_LINKS_LINEAR:
        lower, camps, cycles = _linear_bound(links, lower, camps)
        if lower < links.broken_by(camps).sum() and n_links <= MAX_LINKS_INTEGER:
            lower, camps = _integer_bound(links, lower, camps, cycles)
    return Frustration(int(lower), int(links.broken_by(camps).sum()), camps)


def _annealed(
    links: Links, graph: tuple[NDArray, NDArray], rng: np.random.Generator
) -> NDArray[np.int64]:
    """The better split of two runs. The cool one keeps a good start; the hot escapes a bad one."""
    start = _camps_along_tree(links, (links.sign < 0).astype(float))
    signs, runs = links.matrix(links.sign), []
    draws = rng.random(2 * _SWEEPS * links.n_nodes)
    for heat in (0.4, np.sqrt(2 * len(links.sign) / links.n_nodes)):
        temperatures = heat * (1 - np.arange(_SWEEPS)[:, None] / _SWEEPS)
        costs = np.arange(int(np.ceil(_HOPELESS * heat)))
        chances = np.exp(-costs / temperatures) * (costs < _HOPELESS * temperatures)
        state = np.array([start, start, signs @ start], np.int64)
        draws = draws[anneal(*graph, signs.data, chances, draws, state) :]
        runs.append(state[1])
    return _best(links, *runs)


def _best(links: Links, *splits: NDArray[np.int64]) -> NDArray[np.int64]:
    return min(splits, key=lambda camps: links.broken_by(camps).sum())


def _camps_along_tree(links: Links, doubt: NDArray) -> NDArray[np.int64]:
    """Return the split that breaks no link of the spanning forest with the least doubt."""
    cheapest_first = np.argsort(doubt, kind="stable")
    rank = np.argsort(cheapest_first) + 1.0
    forest = csgraph.minimum_spanning_tree(links.matrix(rank))
    kept = cheapest_first[forest.data.astype(int) - 1]
    _, label = csgraph.connected_components(
        links.double_cover(np.ones(len(kept)), kept), directed=False
    )
    return np.where(label[: links.n_nodes] < label[links.n_nodes :], 1, -1)


def _linear_bound(
    links: Links, lower: int, camps: NDArray[np.int64]
) -> tuple[int, NDArray[np.int64], sparse.csr_array]:
    """Remove fractions of links so that each negative cycle loses one in all, as few as can be."""
    n_links = len(links.sign)
    removed = np.zeros(n_links)
    cycles = sparse.csr_array((0, n_links))
    while lower < links.broken_by(camps).sum() and cycles.shape[0] < MAX_CYCLES:
        spared = _spared_cycles(links, removed)
        if spared.shape[0] == 0:
            break
        cycles = sparse.vstack([cycles, spared], format="csr")
        solution = optimize.milp(np.ones(n_links), constraints=(cycles, 1, np.inf))
        removed = np.maximum(solution.x, 0)
        lower = max(lower, int(np.ceil(solution.fun - _TOLERANCE)))
        camps = _best(links, camps, _camps_along_tree(links, removed))
    return lower, camps, cycles


def _spared_cycles(links: Links, removed: NDArray) -> sparse.csr_array:
    """Return negative cycles that lose less than one link, as a cycles x links table of counts."""
    n = links.n_nodes
    # Every negative cycle passes through the first end of some negative link.
    sources = np.unique(links.first[links.sign < 0])
    # The small addition prefers short cycles, and keeps links of length zero in the graph.
    cover = links.double_cover(removed + _TOLERANCE)
    length, previous = csgraph.dijkstra(
        cover, directed=False, indices=sources, return_predecessors=True, limit=1
    )
    number = {}
    for link, (i, j) in enumerate(zip(links.first.tolist(), links.second.tolist(), strict=True)):
        number[i, j] = number[j, i] = link
    found = set()
    for row, source in enumerate(sources):
        if length[row, source + n] < 1:
            node, cycle = source + n, []
            while node != source:
                cycle.append(number[node % n, previous[row, node] % n])
                node = previous[row, node]
            found.add(tuple(sorted(cycle)))
    rows = [row for row, cycle in enumerate(sorted(found)) for _ in cycle]
    columns = [link for cycle in sorted(found) for link in cycle]
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(found), len(removed)))


def _integer_bound(
    links: Links, lower: int, camps: NDArray[np.int64], cycles: sparse.csr_array
) -> tuple[int, NDArray[np.int64]]:
    """Branch and bound, with a 0/1 camp for each node and a 'broken' variable for each link."""
    n, n_links = links.n_nodes, len(links.sign)
    nodes = sparse.eye_array(n, format="csr")
    # A link is whole when camp[first] - sign * camp[second] equals 0 (positive) or 1 (negative).
    gap = nodes[links.first] - sparse.diags_array(links.sign.astype(float)) @ nodes[links.second]
    whole = (links.sign < 0).astype(float)
    broken = sparse.eye_array(n_links)
    rows = sparse.block_array([[gap, broken], [-gap, broken], [None, cycles]])
    is_node = np.r_[np.ones(n), np.zeros(n_links)]
    solution = optimize.milp(
        1 - is_node,
        integrality=is_node,
        bounds=(0, 1),
        constraints=(rows, np.r_[whole, -whole, np.ones(cycles.shape[0])], np.inf),
        options={"node_limit": MAX_BRANCHES},
    )
    if solution.x is None:
        return lower, camps
    lower = max(lower, int(np.ceil(solution.mip_dual_bound - 1e-4)))
    return lower, _best(links, camps, np.where(solution.x[:n] > 0.5, 1, -1))
