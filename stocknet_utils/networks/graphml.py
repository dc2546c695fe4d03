"""Networks as files for Gephi, igraph and their like."""

from os import PathLike

import networkx as nx
import pandas as pd

from stocknet_utils.common.inputs import Market, as_frame, refuse
from stocknet_utils.networks.signed import Network, as_graph, signed_weight


def write_graphml(
    network: Network, path: str | PathLike[str], stocks: Market | pd.DataFrame | None = None
) -> None:
    """Save a network as GraphML, with each stock's name and labels.

    A link's ``weight`` is the size of its ``coefficient``, since other programs refuse a negative
    weight, and its ``sign`` is +1 or −1. In a filtered graph the coefficient is the similarity.
    ``networkx.read_graphml`` gives a graph that every function here takes with its signs.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
    path : str or Path
    stocks : Panel or DataFrame, optional
        Names and labels by ticker. By default those of the panel that the network was fitted to.
    """
    if not isinstance(path, str | PathLike):
        refuse(path, "path", "the name of a file")
    graph = as_graph(network).copy()
    for *_, link in graph.edges(data=True):
        coefficient = float(signed_weight(link))
        link.update(weight=abs(coefficient), coefficient=coefficient)
        link["sign"] = -1 if coefficient < 0 else 1
    if isinstance(stocks, Market):
        stocks = stocks.stocks
    stocks = getattr(network, "stocks", None) if stocks is None else stocks
    if stocks is not None:
        for heading, column in as_frame(stocks, "stocks", "a Panel or a DataFrame").items():
            nx.set_node_attributes(graph, column.dropna().astype(str).to_dict(), str(heading))
    nx.write_graphml(graph, path)
