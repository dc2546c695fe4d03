"""How central each stock is in a network, and how much the network leans on its hubs.

Directions, signs and weights are ignored: a path's length is its number of links. That puts
trees, planar graphs and LASSO networks on one footing.
"""

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from stocknet_utils.common.errors import InputError
from stocknet_utils.structure._brandes import shortest_paths

_DENSE_UP_TO = 100  # below this size a full eigendecomposition beats the iterative one
_DIGITS = 12  # stocks in symmetric places tie exactly, whatever the rounding on the way


def link_matrix(graph: nx.Graph) -> sparse.csr_array:
    """Symmetric matrix, in the graph's order, with a one where two stocks are linked either way."""
    if not isinstance(graph, nx.Graph) or len(graph) == 0:
        raise InputError(
            "Expected a networkx graph with at least one stock. "
            "For a LASSO network, pass network.to_undirected()."
        )
    position = {stock: i for i, stock in enumerate(graph)}
    pairs = [(position[a], position[b]) for a, b in graph.edges() if a != b]
    i, j = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    links = sparse.csr_array((np.ones(len(i)), (i, j)), shape=(len(graph), len(graph)))
    return (links + links.T).sign()


def degree(graph: nx.Graph) -> pd.Series:
    """Number of stocks that each stock is linked to.

    Examples
    --------
    >>> degree(nx.path_graph("ABC")).to_dict()
    {'A': 1, 'B': 2, 'C': 1}
    """
    return pd.Series(np.diff(link_matrix(graph).indptr), list(graph), dtype=int, name="degree")


def eigenvector_centrality(graph: nx.Graph) -> pd.Series:
    """A score that is high for stocks linked to stocks with high scores; the highest is 1.

    The usual definition has no single answer on a disconnected graph. Here each connected part
    gets its own leading eigenvector, scaled so that its top stock scores the part's leading
    eigenvalue over the graph's. A stock with no link scores 0.

    Examples
    --------
    >>> eigenvector_centrality(nx.Graph(["AB", "BC", "CA", "DE"])).tolist()
    [1.0, 1.0, 1.0, 0.5, 0.5]
    """
    links = link_matrix(graph)
    _, part = connected_components(links, directed=False)
    scores = np.zeros(len(graph))
    for label in np.flatnonzero(np.bincount(part) > 1):
        members = np.flatnonzero(part == label)
        block = links[members][:, members]
        if len(members) <= _DENSE_UP_TO:
            values, vectors = np.linalg.eigh(block.toarray())
        else:  # "LA", because a tree's most negative eigenvalue is as large as its leading one
            values, vectors = eigsh(block, k=1, which="LA", v0=np.ones(len(members)), ncv=40)
        vector = np.abs(vectors[:, -1])
        scores[members] = values[-1] * vector / vector.max()
    scores /= scores.max() or 1
    return pd.Series(scores.round(_DIGITS), list(graph), name="eigenvector")


def centralities(graph: nx.Graph) -> pd.DataFrame:
    """Four measures of how central each stock is. Higher is more central in each.

    Returns
    -------
    DataFrame by ticker
        ``degree``; ``betweenness``, the share of shortest paths between other stocks that pass
        through this one; ``closeness``, one over the mean number of links to the stocks that it
        can reach, times the share of stocks that it can reach; and ``eigenvector``.

    Examples
    --------
    >>> centralities(nx.path_graph("ABC")).loc["B"].tolist()
    [2.0, 1.0, 1.0, 1.0]
    """
    links, n = link_matrix(graph), len(graph)
    between, closeness = np.zeros(n), np.zeros(n)
    starts, neighbours = links.indptr.astype(np.int64), links.indices.astype(np.int64)
    shortest_paths(
        starts, neighbours, np.zeros((2, n), dtype=np.int64), np.zeros((2, n)), between, closeness
    )
    return pd.DataFrame(
        {
            "degree": np.diff(starts),
            "betweenness": (between / max((n - 1) * (n - 2), 1)).round(_DIGITS),
            "closeness": closeness,
            "eigenvector": eigenvector_centrality(graph).to_numpy(),
        },
        index=list(graph),
    )


def centrality_score(graph: nx.Graph) -> pd.Series:
    """One score a stock, in (0, 1]: its mean percentile on the four :func:`centralities`.

    Degree alone leaves half the stocks of a tree tied. The mean tells a leaf beside a hub from a
    leaf at the end of a long branch. The lowest scores mark the periphery.

    Examples
    --------
    >>> centrality_score(nx.path_graph("ABCDE")).idxmax()
    'C'
    """
    return centralities(graph).rank(pct=True).mean(axis=1).rename("centrality")


def hub_share(graph: nx.Graph, *, top: float = 0.05) -> float:
    """Share of all link ends held by the best-linked stocks; NaN if there is no link.

    Parameters
    ----------
    graph : networkx.Graph
    top : float
        The share of the stocks that count as hubs. At least one does.

    Examples
    --------
    >>> hub_share(nx.star_graph(9))
    0.5
    """
    if not 0 < top <= 1:
        raise InputError(f"top is a share of the stocks, above 0 and at most 1, not {top}.")
    degrees = degree(graph)
    if not degrees.any():
        return np.nan
    return float(degrees.nlargest(max(1, round(top * len(degrees)))).sum() / degrees.sum())
