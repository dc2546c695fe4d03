"""Node2Vec's biased second-order random walks."""

from collections.abc import Hashable

import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_sectors, expect
from stocknet_utils.embedding._walker import GROUP, fill_alias_tables, walk
from stocknet_utils.embedding.graphs import IsolatedRule, NegativeRule, walk_graph
from stocknet_utils.embedding.hyperparameters import check_settings
from stocknet_utils.networks.signed import Network

MAX_WALK_NODES = 500_000_000  # 2 GB
# A node with d links needs d tables of d entries. Above this degree we propose and reject instead.
_MAX_TABLED_DEGREE = 64


def random_walks(
    graph: Network,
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

    A walker that came from t to v moves to a neighbour x of v with probability proportional to the
    link's weight times 1/p if x is t, 1 if x is a neighbour of t, and 1/q otherwise. The first step
    uses the weights alone. The bias is that of Grover and Leskovec (2016).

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
    graph: Network, previous: Hashable, current: Hashable, *, p: float = 2.0, q: float = 0.5
) -> pd.Series:
    """Return the exact chance of each next node, for a walker that went previous -> current.

    Parameters
    ----------
    graph, p, q
        As in `node2vec`.
    previous, current : ticker

    Returns
    -------
    Series
        By ticker, for the neighbours of ``current``.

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
    starts, heads = weights.indptr.astype(np.int64), weights.indices.astype(np.int32)
    degree = np.diff(starts)
    current = np.concatenate([heads, np.arange(n_nodes)])
    previous = np.concatenate([np.repeat(np.arange(n_nodes), degree), np.full(n_nodes, -1)])
    sizes = np.where((degree[current] <= _MAX_TABLED_DEGREE) | (previous < 0), degree[current], 0)
    states = np.column_stack([sizes.cumsum() - sizes, sizes, current, previous])
    biases = np.array([1 / p, 1, 1 / q], dtype=float)

    tables = np.empty((sizes.sum(), 3), np.uint32)
    fill_alias_tables(tables, states, starts, heads, weights.data, biases, np.empty(n_nodes))
    walks = np.empty((n_walks, walk_length), np.int32)
    key = np.random.SeedSequence(int(seed)).generate_state(1, np.uint64)[0]
    work = np.empty((3, GROUP), np.int64)
    walk(walks, tables, states, starts, heads, biases / biases.max(), key, work)
    return walks


def walk_reach(walks: pd.DataFrame, labels: Labels | None = None) -> pd.DataFrame:
    """Measure how far walks have strayed after each step.

    Parameters
    ----------
    walks : DataFrame
        From :func:`random_walks`.
    labels : Series, DataFrame or Panel, optional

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
    walks, labels = expect(walks, pd.DataFrame, "walks", "random_walks"), as_sectors(labels)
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
