"""Louvain's method on arrays. It makes networkx's moves in networkx's order, many times faster."""

import numpy as np
from networkx.utils import create_py_random_state
from scipy import sparse

from stocknet_utils.common.compiled import kernel

_LEAST_GAIN = 1e-7  # of modularity, from one level to the next


def louvain(links: sparse.csr_array, resolution: float, seed: int) -> np.ndarray:
    """Each node's group, from a symmetric table of ones. Groups merge level by level."""
    n_nodes, total = links.shape[0], links.nnz / 2
    pairs = sparse.triu(links.sorted_indices()).tocoo()
    ends, weights = np.column_stack([pairs.row, pairs.col]).astype(np.int64), np.ones(pairs.nnz)
    groups, best, rng = np.arange(n_nodes), -np.inf, create_py_random_state(seed)
    while total:
        degrees = np.bincount(ends.ravel(), weights.repeat(2), n_nodes)
        inside = ends[:, 0] == ends[:, 1]
        quality = weights[inside].sum() / total - resolution * degrees @ degrees / (2 * total) ** 2
        if quality - best <= _LEAST_GAIN:
            break
        best, visits = quality, list(range(n_nodes))
        rng.shuffle(visits)
        homes = _settled(ends[~inside], weights[~inside], degrees, visits, resolution)
        groups, n_nodes = homes[groups], homes.max() + 1
        by_node = ends[:, 0].argsort(kind="stable")
        ends, weights = _merged(np.sort(homes[ends[by_node]]), weights[by_node], n_nodes)
    return groups


def _settled(
    ends: np.ndarray, weights: np.ndarray, degrees: np.ndarray, visits: list[int], resolution: float
) -> np.ndarray:
    """The groups, numbered from 0, once no node gains by moving."""
    n_nodes, order = len(degrees), ends.ravel().argsort(kind="stable")
    starts = ends.ravel()[order].searchsorted(np.arange(n_nodes + 1))
    graph = starts, ends[:, ::-1].ravel()[order], weights[order // 2], degrees
    homes, work = np.arange(n_nodes), (degrees.copy(), np.zeros(n_nodes), np.empty(n_nodes, int))
    _move(homes, graph, np.array(visits), degrees.sum() / 2, float(resolution), work)
    return np.unique(homes, return_inverse=True)[1]


def _merged(ends: np.ndarray, weights: np.ndarray, n_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Sum repeated links. They stay in the order first met, which settles later ties."""
    _, first, link = np.unique(ends @ [n_nodes, 1], return_index=True, return_inverse=True)
    order = first.argsort()
    return ends[first[order]], np.bincount(link, weights)[order]


@kernel()
def _move(
    homes: np.ndarray,
    graph: tuple[np.ndarray, ...],
    visits: np.ndarray,
    total: float,
    resolution: float,
    work: tuple[np.ndarray, ...],
) -> None:
    """Move each node to the neighbouring group that raises modularity most, until none moves."""
    starts, neighbours, weights, degrees = graph
    group_degrees, ties, near = work
    moved = True
    while moved:
        moved = False
        for node in visits:
            n_near = 0
            for link in range(starts[node], starts[node + 1]):
                group = homes[neighbours[link]]
                if ties[group] == 0:
                    near[n_near] = group
                    n_near += 1
                ties[group] += weights[link]
            home, degree, best = homes[node], degrees[node], 0.0
            group_degrees[home] -= degree
            scale = 2 * total * total
            leaving = resolution * (group_degrees[home] * degree) / scale - ties[home] / total
            for group in near[:n_near]:
                by_chance = resolution * (group_degrees[group] * degree) / scale
                gain = leaving + ties[group] / total - by_chance
                if gain > best:
                    best, home = gain, group
                ties[group] = 0
            group_degrees[home] += degree
            moved |= home != homes[node]
            homes[node] = home
