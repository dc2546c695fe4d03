"""How central each stock is in a network, and how much the network leans on its hubs."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import eigsh

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed, as_undirected
from stocknet_utils.structure._brandes import shortest_paths

_DENSE_UP_TO = 100  # below this size a full eigendecomposition beats the iterative one
_DIGITS = 12  # stocks in symmetric places tie exactly, whatever the rounding on the way


_LINKS_ONLY = "links only: no weights, signs or directions"
USES = {
    **dict.fromkeys(["degree", "betweenness", "closeness", "eigenvector"], _LINKS_ONLY),
    **dict.fromkeys(["incoming", "outgoing"], "directions"),
    "strength": "weights",
    "signed_strength": "weights and signs",
}


def link_matrix(graph: Network) -> sparse.csr_array:
    """Symmetric matrix, in the graph's order, with a one where two stocks are linked either way."""
    if isinstance(graph, SignedNetwork):
        return abs(graph.signs).astype(float)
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


def _eigenvector_centrality(links: sparse.csr_array) -> np.ndarray:
    """A score that is high for stocks linked to stocks with high scores; the highest is 1.

    The usual definition has no single answer on a disconnected graph. Here each connected part
    gets its own leading eigenvector, scaled so that its top stock scores the part's leading
    eigenvalue over the graph's. A stock with no link scores 0.

    Examples
    --------
    >>> _eigenvector_centrality(link_matrix(nx.Graph(["AB", "BC", "CA", "DE"]))).tolist()
    [1.0, 1.0, 1.0, 0.5, 0.5]
    """
    _, part = connected_components(links, directed=False)
    scores = np.zeros(len(part))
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
    return scores.round(_DIGITS)


def centralities(graph: Network, measures: Sequence[str] = tuple(USES)[:4]) -> pd.DataFrame:
    """How central each stock is. Higher is more central in each measure.

    The first four, the default, use only which pairs are linked, so a negative link counts as a
    positive one does. That puts trees, planar graphs and LASSO networks on one footing.

    ===================  ==============  ====================================================
    Measure              Uses            Meaning
    ===================  ==============  ====================================================
    ``degree``           links only      The number of stocks that it is linked to
    ``betweenness``      links only      The share of other stocks' shortest paths through it
    ``closeness``        links only      One over its mean number of steps to the stocks that
                                         it reaches, times the share that it reaches
    ``eigenvector``      links only      High beside stocks that score high; at most 1
    ``incoming``         directions      Arrows into it
    ``outgoing``         directions      Arrows out of it
    ``strength``         weights         The sum of the sizes of its links' weights
    ``signed_strength``  weights, signs  The sum of its links' weights
    ===================  ==============  ====================================================

    In a directed network, a pair's weight is the mean of its two coefficients.

    Parameters
    ----------
    graph : SignedNetwork or networkx.Graph
    measures : sequence of str

    Returns
    -------
    DataFrame
        By ticker, a column a measure. The name of the columns, and ``attrs["uses"]`` for each
        one, say what was used.

    Examples
    --------
    >>> centralities(nx.path_graph("ABC")).loc["B"].tolist()
    [2.0, 1.0, 1.0, 1.0]
    """
    measures = [measures] if isinstance(measures, str) else list(measures)
    if not measures or not set(measures) <= USES.keys():
        raise InputError(f"Choose measures from {', '.join(USES)}, not {measures}.")
    uses = {measure: USES[measure] for measure in measures}
    parts = [_by_links(as_undirected(graph))] if _LINKS_ONLY in uses.values() else []
    if set(uses.values()) != {_LINKS_ONLY}:
        network = as_signed(graph)
        weights = network.pair_weights
        sums = {"strength": abs(weights).sum(axis=1), "signed_strength": weights.sum(axis=1)}
        parts.append(network.summary.assign(**sums))
    table = pd.concat(parts, axis=1)[measures]
    table.columns.name = "uses " + "; ".join(dict.fromkeys(uses.values()))
    table.attrs["uses"] = uses
    return table


def _by_links(graph: Network) -> pd.DataFrame:
    tickers = graph.tickers if isinstance(graph, SignedNetwork) else list(graph)
    links, n = link_matrix(graph), len(tickers)
    between, closeness = np.zeros(n), np.zeros(n)
    starts, neighbours = links.indptr.astype(np.uint32), links.indices.astype(np.uint32)
    room = np.zeros((4, n + links.nnz + 1), np.uint32), np.zeros((2, n))
    shortest_paths(starts, neighbours, *room, between, closeness)
    return pd.DataFrame(
        {
            "degree": np.diff(starts).astype(int),
            "betweenness": (between / max((n - 1) * (n - 2), 1)).round(_DIGITS),
            "closeness": closeness,
            "eigenvector": _eigenvector_centrality(links),
        },
        index=tickers,
    )


def centrality_score(graph: Network) -> pd.Series:
    """One score a stock, in (0, 1]: its mean percentile on the four :func:`centralities`.

    Degree alone leaves half the stocks of a tree tied. The mean tells a leaf beside a hub from a
    leaf at the end of a long branch. The lowest scores mark the periphery.

    Examples
    --------
    >>> centrality_score(nx.path_graph("ABCDE")).idxmax()
    'C'
    """
    return _by_links(graph).rank(pct=True).mean(axis=1).rename("centrality")


def hub_share(graph: nx.Graph) -> float:
    """Share of all link ends held by the best-linked 5% of the stocks; NaN if there is no link.

    Examples
    --------
    >>> hub_share(nx.star_graph(9))
    0.5
    """
    return top_share(degree(graph).to_numpy())


def top_share(degrees: np.ndarray) -> float:
    """:func:`hub_share`, from each stock's number of links."""
    hubs = np.sort(degrees)[-max(1, round(0.05 * len(degrees))) :]
    return float(hubs.sum() / degrees.sum()) if degrees.any() else np.nan
