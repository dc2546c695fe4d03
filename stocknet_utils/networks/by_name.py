"""One call from returns to any of the networks: a similarity, then a filter."""

from typing import Literal

import networkx as nx
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, check_choice
from stocknet_utils.networks.filtered import (
    knn_graph,
    mst,
    pairs_or_links,
    planar_size,
    threshold_graph,
    tmfg,
)
from stocknet_utils.networks.planar import pmfg
from stocknet_utils.networks.similarities import Measure, similarity

Filter = Literal["mst", "threshold", "pmfg", "tmfg", "knn"]


def filtered_network(
    returns: Data,
    method: Filter,
    *,
    measure: Measure = "pearson",
    pairs: int | None = None,
    links: int | None = None,
    market_removed: bool = False,
    denoised: bool = False,
    penalty: float | None = None,
) -> nx.Graph:
    """Build any filtered graph on any similarity.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    method : {"mst", "threshold", "pmfg", "tmfg", "knn"}
    pairs, links : int, optional
        Two names for the size of a threshold or nearest-neighbour graph, by default 3N − 6. The
        other methods fix their own size, and refuse any other.
    measure, market_removed, denoised, penalty
        As for :func:`similarity`.

    Returns
    -------
    networkx.Graph
        A link's ``weight`` is the similarity.

    Examples
    --------
    >>> import numpy as np
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
    >>> filtered_network(returns, "knn", measure="rank", market_removed=True).number_of_edges()
    18
    """
    table = similarity(
        returns, measure, market_removed=market_removed, denoised=denoised, penalty=penalty
    )
    return apply_filter(table, method, links=pairs_or_links(pairs, links))


def apply_filter(corr: pd.DataFrame, method: Filter, *, links: int | None = None) -> nx.Graph:
    """Filter a table of similarities by the named method.

    Parameters
    ----------
    corr : DataFrame of shape (n_stocks, n_stocks)
    method : {"mst", "threshold", "pmfg", "tmfg", "knn"}
    links : int, optional
        The size of a threshold or nearest-neighbour graph, by default that of a planar graph.
        The other methods fix their own size, and refuse any other.

    Examples
    --------
    >>> corr = pd.DataFrame([[1, 0.8, 0.1], [0.8, 1, 0.3], [0.1, 0.3, 1]], [*"ABC"], [*"ABC"])
    >>> list(apply_filter(corr, "threshold", links=1).edges)
    [('A', 'B')]
    """
    check_choice("method", method, Filter)
    if method in ("threshold", "knn"):
        size = planar_size(len(corr)) if links is None else links
        return (threshold_graph if method == "threshold" else knn_graph)(corr, links=size)
    graph = mst(corr) if method == "mst" else pmfg(corr) if method == "pmfg" else tmfg(corr)
    if links not in (None, graph.number_of_edges()):
        raise InputError(
            f"The {method.upper()} of {len(graph):,} stocks has {graph.number_of_edges():,} links, "
            f"not {links:,}. Only the threshold and nearest-neighbour graphs take any size."
        )
    return graph
