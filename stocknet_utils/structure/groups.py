"""Groups in a network: whether links stay inside sectors, and which groups the links form.

Every function takes any networkx graph and ignores directions, signs and weights.
"""

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.structure.centrality import link_matrix


def linked_pairs(graph: nx.Graph) -> set[frozenset]:
    """The pairs of stocks that are linked, in either direction."""
    return {frozenset(pair) for pair in graph.edges() if pair[0] != pair[1]}


def link_overlap(first: nx.Graph, second: nx.Graph) -> float:
    """Jaccard index: of the pairs linked in either graph, the share linked in both.

    It is NaN if neither has a link.

    Examples
    --------
    >>> link_overlap(nx.Graph(["AB", "BC", "CD"]), nx.Graph(["BA", "BC", "AD"]))
    0.5
    """
    ours, theirs = linked_pairs(first), linked_pairs(second)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else np.nan


def sector_purity(graph: nx.Graph | SignedNetwork, labels: pd.Series) -> float:
    """Share of the linked pairs whose two stocks have the same label.

    Pairs with an unlabelled stock are left out, and the share is NaN if none remains.

    Examples
    --------
    >>> sector_purity(nx.path_graph("ABC"), pd.Series({"A": "Banks", "B": "Banks", "C": "Mines"}))
    0.5
    """
    if isinstance(graph, SignedNetwork):  # spares the null models a networkx graph a draw
        links, tickers = graph.signs.tocoo(), graph.tickers
    else:
        links, tickers = link_matrix(graph).tocoo(), list(graph)
    codes, _ = pd.factorize(labels.reindex(tickers))
    first, second = codes[links.row], codes[links.col]
    same = (first == second)[(first >= 0) & (second >= 0)]
    return float(same.mean()) if len(same) else np.nan


def chance_purity(labels: pd.Series) -> float:
    """The :func:`sector_purity` of links drawn at random: the share of pairs with one label.

    Examples
    --------
    >>> chance_purity(pd.Series(["Banks", "Banks", "Banks", "Mines"]))
    0.5
    """
    sizes = labels.value_counts().to_numpy()
    n = sizes.sum()
    return float((sizes * (sizes - 1)).sum() / (n * (n - 1))) if n > 1 else np.nan


def communities(graph: nx.Graph, *, resolution: float = 1.0, seed: int = 0) -> pd.Series:
    """Split the stocks into groups with many links inside and few between (Louvain's method).

    Parameters
    ----------
    graph : networkx.Graph
    resolution : float
        Above 1 gives more and smaller groups.
    seed : int

    Returns
    -------
    Series by ticker
        The group's number, 0 for the largest. A stock with no link is a group of its own.

    Examples
    --------
    >>> communities(nx.barbell_graph(3, 0)).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    # Numbered nodes, because the order of a set of tickers changes with the hash seed.
    numbered = nx.from_scipy_sparse_array(link_matrix(graph))
    groups = nx.community.louvain_communities(numbered, resolution=resolution, seed=seed)
    numbers = np.empty(len(graph), dtype=int)
    for number, group in enumerate(sorted(groups, key=lambda group: (-len(group), min(group)))):
        numbers[list(group)] = number
    return pd.Series(numbers, list(graph), name="community")


def modularity(graph: nx.Graph, groups: pd.Series) -> float:
    """Share of links inside groups, less the share if stocks chose their partners at random.

    A stock with no group counts as a group of its own. It is NaN if there is no link.

    Examples
    --------
    >>> modularity(nx.Graph(["AB", "CD"]), pd.Series([0, 0, 1, 1], index=[*"ABCD"]))
    0.5
    """
    links = link_matrix(graph).tocoo()
    if not links.nnz:
        return np.nan
    codes, names = pd.factorize(groups.reindex(list(graph)))
    codes = np.where(codes < 0, len(names) + np.arange(len(codes)), codes)
    expected = ((np.bincount(codes[links.row]) / links.nnz) ** 2).sum()
    return float((codes[links.row] == codes[links.col]).mean() - expected)
