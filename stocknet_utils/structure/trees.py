"""The shape of a spanning tree."""

import networkx as nx

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.signed import as_undirected
from stocknet_utils.structure.centrality import hub_share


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
