"""Node2Vec's biased second-order random walks."""

from collections.abc import Hashable

import networkx as nx
import numpy as np
import pandas as pd
from numba import njit
from scipy import sparse

from stocknet_utils.data.errors import InputError
from stocknet_utils.embedding.graphs import IsolatedRule, NegativeRule, walk_graph
from stocknet_utils.embedding.hyperparameters import check_settings

MAX_WALK_NODES = 500_000_000  # 2 GB
# A node with d links needs d tables of d entries. Above this degree we propose and reject instead.
_MAX_TABLED_DEGREE = 64
# Walkers advance in groups, so that the processor overlaps their memory reads.
_GROUP = 32


def random_walks(
    graph: nx.Graph,
    *,
    walk_length: int = 100,
    walks_per_node: int = 50,
    p: float = 2.0,
    q: float = 0.5,
    seed: int = 0,
    negative: NegativeRule = "raise",
    isolated: IsolatedRule = "raise",
) -> pd.DataFrame:
    """Sample the "sentences" that `node2vec` learns from, given the same arguments.

    A walker that came from t to v moves to a neighbour x of v with probability proportional to
    the link's weight times 1/p if x is t, 1 if x is a neighbour of t, and 1/q otherwise. The first
    step uses the weights alone.

    Parameters
    ----------
    graph, walk_length, walks_per_node, p, q, seed, negative, isolated
        As in `node2vec`.

    Returns
    -------
    DataFrame of shape (n_nodes * walks_per_node, walk_length)
        One walk a row. Column 0 holds the node that it starts from.

    Examples
    --------
    >>> import networkx as nx
    >>> random_walks(nx.Graph([("A", "B")]), walk_length=3, walks_per_node=1).to_numpy().tolist()
    [['A', 'B', 'A'], ['B', 'A', 'B']]
    """
    checked = walk_graph(graph, negative=negative, isolated=isolated)
    walks = sample_walks(checked.weights, walk_length, walks_per_node, p, q, seed)
    names = checked.nodes.to_numpy(dtype=object)
    return pd.DataFrame(names[walks], dtype=object).rename_axis(index="walk", columns="step")


def step_probabilities(
    graph: nx.Graph, previous: Hashable, current: Hashable, *, p: float = 2.0, q: float = 0.5
) -> pd.Series:
    """Return the exact chance of each next node, for a walker that went previous -> current.

    Examples
    --------
    >>> import networkx as nx
    >>> step_probabilities(nx.path_graph("ABC"), "A", "B", p=2, q=0.5).to_dict()
    {'A': 0.2, 'C': 0.8}
    """
    check_settings(p=p, q=q)
    checked = walk_graph(graph, isolated="drop")
    before, here = checked.nodes.get_indexer([previous, current])
    if min(before, here) < 0 or checked.weights[before, here] == 0:
        raise InputError(f"There is no link between {previous} and {current}.")
    weights_before, weights = checked.weights[[before, here]].toarray()
    bias = np.where(weights_before > 0, 1, 1 / q)
    bias[before] = 1 / p
    odds = pd.Series(weights * bias, checked.nodes, name="probability")[weights > 0]
    return odds / odds.sum()


def sample_walks(
    weights: sparse.csr_array, walk_length: int, walks_per_node: int, p: float, q: float, seed: int
) -> np.ndarray:
    """Sample walks as rows of node numbers; row k starts at node k modulo the number of nodes."""
    check_settings(walk_length=walk_length, walks_per_node=walks_per_node, p=p, q=q, seed=seed)
    n_nodes = weights.shape[0]
    n_walks = n_nodes * int(walks_per_node)
    if n_walks * int(walk_length) > MAX_WALK_NODES:
        raise InputError(
            f"{n_walks:,} walks of {walk_length:,} nodes exceed the limit of {MAX_WALK_NODES:,} "
            "nodes in all. Lower walks_per_node or walk_length."
        )

    # A walker's state is the directed link it last crossed, or n_links + node before it has moved.
    starts, heads = weights.indptr.astype(np.int64), weights.indices.astype(np.int64)
    degree = np.diff(starts)
    current = np.concatenate([heads, np.arange(n_nodes)])
    previous = np.concatenate([np.repeat(np.arange(n_nodes), degree), np.full(n_nodes, -1)])
    sizes = np.where((degree[current] <= _MAX_TABLED_DEGREE) | (previous < 0), degree[current], 0)
    states = np.column_stack([sizes.cumsum() - sizes, sizes, current, previous])
    biases = np.array([1 / p, 1, 1 / q], dtype=float)

    tables = np.empty((sizes.sum(), 3), np.uint32)
    _fill_alias_tables(tables, states, starts, heads, weights.data, biases, np.empty(n_nodes))
    walks = np.empty((n_walks, walk_length), np.int32)
    key = np.random.SeedSequence(int(seed)).generate_state(1, np.uint64)[0]
    _walk(walks, tables, states, starts, heads, biases / biases.max(), key)
    return walks


def walk_reach(walks: pd.DataFrame, labels: pd.Series | None = None) -> pd.DataFrame:
    """Measure how far walks have strayed after each step.

    Returns
    -------
    DataFrame
        By step: ``visited``, the mean number of different nodes so far, and with `labels`,
        ``at_home``, the share of walks at a node with the label that they started from.

    Examples
    --------
    >>> walk_reach(pd.DataFrame([list("ABAC")]))["visited"].tolist()
    [1.0, 2.0, 2.0, 3.0]
    """
    codes, nodes = pd.factorize(walks.to_numpy().ravel())
    codes = codes.reshape(walks.shape)
    visits = codes + len(nodes) * np.arange(len(walks))[:, None]
    first_steps = np.unique(visits, return_index=True)[1] % walks.shape[1]
    new = np.bincount(first_steps, minlength=walks.shape[1])
    reach = pd.DataFrame({"visited": new.cumsum() / len(walks)}, walks.columns)
    if labels is not None:
        classes = pd.factorize(labels.reindex(nodes))[0][codes]
        classes = classes[classes[:, 0] >= 0]
        reach["at_home"] = pd.DataFrame(classes == classes[:, :1]).mean()
    return reach


@njit(cache=True, nogil=True)
def _hops(starts: np.ndarray, heads: np.ndarray, previous: int, node: int) -> int:
    """Return 0 for a step back, 1 for a neighbour of the previous node, 2 for a step onward."""
    if node == previous:
        return 0
    low, high = starts[previous], starts[previous + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        if heads[middle] <= node:
            low = middle
        else:
            high = middle
    return 1 if heads[low] == node else 2


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_alias_tables(
    tables: np.ndarray,
    states: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    weights: np.ndarray,
    biases: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Walker's alias method: equally likely slots of (threshold, link if below, link if not)."""
    for state in range(len(states)):
        offset, size, previous = states[state, 0], states[state, 1], states[state, 3]
        first = starts[states[state, 2]]
        total = 0.0
        for k in range(size):
            mass[k] = weights[first + k]
            if previous >= 0:
                mass[k] *= biases[_hops(starts, heads, previous, heads[first + k])]
            total += mass[k]
        for k in range(size):
            mass[k] = mass[k] / total * size
            tables[offset + k, 0] = 0
            tables[offset + k, 1] = tables[offset + k, 2] = first + k
        donor = 0
        for k in range(size):
            slot = k
            while mass[slot] < 1:
                while donor < size and mass[donor] < 1:
                    donor += 1
                if donor == size:  # only rounding error is left
                    break
                tables[offset + slot, 0] = int(mass[slot] * 2.0**32)
                tables[offset + slot, 2] = first + donor
                mass[donor] -= 1 - mass[slot]
                if donor > k:  # the outer loop has yet to reach it
                    break
                slot = donor


@njit(cache=True, nogil=True)
def split_mix(key: np.uint64) -> tuple[np.uint64, int, int]:
    """Advance the SplitMix64 generator; return its state and two 32-bit draws."""
    key += np.uint64(0x9E3779B97F4A7C15)
    bits = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return key, np.int64(bits >> np.uint64(32)), np.int64(np.uint32(bits))  # type: ignore[return-value]


@njit(cache=True, nogil=True)
def _walk(
    walks: np.ndarray,
    tables: np.ndarray,
    states: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    acceptance: np.ndarray,
    key: np.uint64,
) -> None:
    n_nodes, n_links = len(starts) - 1, len(heads)
    at = np.empty(_GROUP, np.uint32)
    for first in range(0, len(walks), _GROUP):
        group = walks[first : first + _GROUP]
        for walker in range(len(group)):
            group[walker, 0] = (first + walker) % n_nodes
            at[walker] = n_links + group[walker, 0]
        for step in range(1, walks.shape[1]):
            for walker in range(len(group)):
                state = at[walker]
                if states[state, 1] > 0:
                    key, pick, coin = split_mix(key)
                    slot = np.uint64(states[state, 0] + (pick * states[state, 1] >> 32))
                    link = tables[slot, 1 + (coin >= tables[slot, 0])]
                else:
                    unbiased = n_links + states[state, 2]
                    while True:
                        key, pick, coin = split_mix(key)
                        slot = np.uint64(states[unbiased, 0] + (pick * states[unbiased, 1] >> 32))
                        link = tables[slot, 1 + (coin >= tables[slot, 0])]
                        key, _, coin = split_mix(key)
                        hops = _hops(starts, heads, states[state, 3], heads[link])
                        if coin < acceptance[hops] * 2.0**32:
                            break
                at[walker] = link
                group[walker, step] = heads[link]
