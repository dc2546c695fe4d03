"""The stocks that a portfolio picks from a network."""

from collections.abc import Collection, Mapping

import networkx as nx
from matplotlib.figure import Figure

from stocknet_utils.plots import style
from stocknet_utils.plots.network import draw_network
from stocknet_utils.plots.positions import layout


@style.styled()
def plot_picks(tree: nx.Graph, picks: Mapping[str, Collection[str]]) -> Figure:
    """A network with the stocks of some portfolios marked on it."""
    figure, axes = style.subplots(height=5)
    positions = layout(tree)
    draw_network(axes, tree, positions=positions)
    for (name, tickers), colour, marker in zip(
        picks.items(), style.SERIES[::2], "oDs^", strict=False
    ):
        marked = positions.loc[list(tickers)]
        axes.scatter(
            *(marked["x"], marked["y"], 48, colour),
            marker=marker,
            edgecolors="white",
            zorder=5,
            label=style.literal(name),
        )
    figure.legend(loc="outside right center")
    return figure
