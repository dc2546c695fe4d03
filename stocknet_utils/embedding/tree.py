"""The graph that Sarmah et al. (2022) walk on, and what an embedding keeps of it."""

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse.csgraph import shortest_path

from stocknet_utils.common.inputs import Data, as_returns
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import mst

LEAST_WEIGHT = 0.01


def correlation_tree(returns: Data) -> nx.Graph:
    """Return the minimum spanning tree of the correlations, ready to walk on.

    A link's ``weight`` is its correlation, raised to 0.01 where it is lower. So a stock that moves
    against all others keeps its one link, which a walker from elsewhere will seldom take.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)

    Returns
    -------
    networkx.Graph

    Examples
    --------
    >>> returns = pd.DataFrame({"A": [1.0, 2, 4], "B": [4.0, 2, 1]})
    >>> correlation_tree(returns)["A"]["B"]["weight"]
    0.01
    """
    tree = mst(correlation(as_returns(returns)))
    for *_, link in tree.edges(data=True):
        link["weight"] = max(link["weight"], LEAST_WEIGHT)
    return tree


def links_apart(tree: nx.Graph) -> pd.DataFrame:
    """Count the links on the path between each two stocks.

    Examples
    --------
    >>> links_apart(nx.path_graph("ABC")).loc["A"].tolist()
    [0, 1, 2]
    """
    steps = shortest_path(nx.to_scipy_sparse_array(tree, weight=None), unweighted=True)
    return pd.DataFrame(steps.astype(np.int32), list(tree), list(tree))


def tree_summary(tree: nx.Graph) -> dict[str, float]:
    """Describe a tree's size, degrees and path lengths.

    Examples
    --------
    >>> summary = tree_summary(nx.path_graph("ABC"))
    >>> summary["leaves"], summary["longest_path"]
    (2, 2)
    """
    n_stocks = len(tree)
    degrees = [degree for _, degree in tree.degree]
    steps = links_apart(tree).to_numpy()
    return {
        "stocks": n_stocks,
        "links": tree.number_of_edges(),
        "density": nx.density(tree),
        "mean_degree": sum(degrees) / n_stocks,
        "largest_degree": max(degrees),
        "leaves": degrees.count(1),
        "mean_path": float(steps.sum() / (n_stocks * (n_stocks - 1))),
        "longest_path": int(steps.max()),
    }


def similarity_along_tree(tree: nx.Graph, embedding: Embedding) -> pd.DataFrame:
    """Summarise the cosine similarity of all pairs of stocks by the number of links between them.

    Returns
    -------
    DataFrame
        By links apart: the ``low`` (10%), ``median`` and ``high`` (90%) similarity.
    """
    tickers = embedding.vectors.index
    steps = links_apart(tree).loc[tickers, tickers].to_numpy()[~np.tri(len(tickers), dtype=bool)]
    similarities = embedding.pair_similarities()
    apart = pd.RangeIndex(1, steps.max() + 1, name="links apart")
    rows = [np.quantile(similarities[steps == count], [0.1, 0.5, 0.9]) for count in apart]
    return pd.DataFrame(rows, apart, ["low", "median", "high"])
