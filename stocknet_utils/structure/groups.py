"""Groups in a network: whether links stay inside sectors, and which groups the links form."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_sectors
from stocknet_utils.networks.signed import Network, SignedNetwork, as_undirected, signed_weight
from stocknet_utils.structure._louvain import louvain
from stocknet_utils.structure.centrality import link_matrix


def linked_pairs(graph: Network) -> set[frozenset]:
    """The pairs of stocks that are linked, in either direction."""
    return {frozenset(pair) for pair in as_undirected(graph).edges() if pair[0] != pair[1]}


def link_overlap(first: Network, second: Network) -> float:
    """Jaccard index: of the pairs linked in either graph, the share linked in both.

    It is NaN if neither has a link.

    Parameters
    ----------
    first, second : SignedNetwork or networkx.Graph
        Only which pairs are linked matters.

    Returns
    -------
    float

    Examples
    --------
    >>> link_overlap(nx.Graph(["AB", "BC", "CD"]), nx.Graph(["BA", "BC", "AD"]))
    0.5
    """
    ours, theirs = linked_pairs(first), linked_pairs(second)
    return len(ours & theirs) / len(ours | theirs) if ours or theirs else np.nan


def sector_purity(graph: Network, labels: Labels) -> float:
    """Share of the linked pairs whose two stocks have the same label.

    Pairs with an unlabelled stock are left out, and the share is NaN if none remains.

    Parameters
    ----------
    graph : SignedNetwork or networkx.Graph
        Only which pairs are linked matters.
    labels : Series, DataFrame or Panel
        By ticker. Of several levels, the first is taken.

    Returns
    -------
    float

    Examples
    --------
    >>> sector_purity(nx.path_graph("ABC"), pd.Series({"A": "Banks", "B": "Banks", "C": "Mines"}))
    0.5
    """
    if isinstance(graph, SignedNetwork):  # building a networkx graph would take longer
        links, tickers = graph.signs, graph.tickers
    else:
        links, tickers = link_matrix(as_undirected(graph)), list(graph)
    sectors = as_sectors(labels, tickers)
    if sectors is None:
        raise InputError("Sector purity needs labels, and the stocks have none.")
    return purity_of(links, sectors.reindex(tickers))


def purity_of(links: sparse.csr_array, sectors: pd.Series) -> float:
    """:func:`sector_purity` with no checks, for a symmetric table and labels in its order."""
    codes, _ = pd.factorize(sectors)
    return purity_of_pairs(codes.repeat(np.diff(links.indptr)), codes[links.indices])


def purity_of_pairs(first: np.ndarray, second: np.ndarray) -> float:
    """The share of pairs with one code, among those that have no negative, unknown one."""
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


def communities(graph: Network, *, resolution: float = 1.0, seed: int = 0) -> pd.Series:
    """Split the stocks into groups with many positive links inside and few between.

    The method is Louvain's. A negative link ties no two stocks together, so it is left out. Weights
    and directions are not used. See Blondel et al. (2008), and Newman and Girvan (2004) for the
    modularity that it raises.

    Parameters
    ----------
    graph : SignedNetwork or networkx.Graph
    resolution : float
        Above 1 gives more and smaller groups.
    seed : int

    Returns
    -------
    Series by ticker
        The group's number, 0 for the largest. A stock with no positive link is a group of its own.

    Examples
    --------
    >>> communities(nx.barbell_graph(3, 0)).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    graph = _positive_links(graph)
    groups = pd.factorize(louvain(link_matrix(graph), resolution, seed))[0]
    numbers = (-np.bincount(groups)).argsort(kind="stable").argsort()[groups]
    return pd.Series(numbers, list(graph), name="community")


def modularity(graph: nx.Graph, groups: pd.Series) -> float:
    """Share of positive links inside groups, less the share if partners were chosen at random.

    It is NaN if there is no such link.

    Examples
    --------
    >>> modularity(nx.Graph(["AB", "CD"]), pd.Series([0, 0, 1, 1], index=[*"ABCD"]))
    0.5
    """
    graph = _positive_links(graph)
    if not graph.number_of_edges():
        return np.nan
    return nx.community.modularity(graph, groups.groupby(groups).groups.values(), weight=None)


def _positive_links(network: Network) -> nx.Graph:
    graph = as_undirected(network)
    negative = [(a, b) for a, b, link in graph.edges(data=True) if signed_weight(link) < 0]
    return nx.restricted_view(graph, [], negative) if negative else graph
