"""The shape of a spanning tree."""

import networkx as nx
import numpy as np

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.filtered import link_distances
from stocknet_utils.networks.signed import as_undirected
from stocknet_utils.structure.centrality import top_share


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
    place = {stock: i for i, stock in enumerate(tree)}
    edges = np.array([(place[a], place[b]) for a, b in nx.bfs_edges(tree, next(iter(tree)))])
    return _measures(edges, tree.size(weight="distance") / len(edges))


def mst_measures(edges: np.ndarray, corr: np.ndarray) -> dict[str, float]:
    """:func:`tree_measures` of the ``mst_edges`` of these correlations, with no graph built."""
    return _measures(edges, float(link_distances(corr[tuple(edges.T)]).mean()))


def _measures(edges: np.ndarray, length: float) -> dict[str, float]:
    """Each link after the first must join a new stock to those before it."""
    n, degrees = len(edges) + 1, np.bincount(edges.ravel())
    links_left, below, steps = degrees.tolist(), [1] * n, 0
    # Pluck the leaves in turn. A link lies on the path of every pair that it separates.
    for a, b in edges[::-1].tolist():
        leaf, parent = (a, b) if links_left[a] == 1 else (b, a)
        links_left[parent] -= 1
        below[parent] += below[leaf]
        steps += below[leaf] * (n - below[leaf])
    return {
        "tree_length": length,
        "hub_share": top_share(degrees),
        "tree_steps": steps / (n * (n - 1) / 2),
    }
