"""Figures of the correlation tree and of the walks on it."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stocknet_utils.plots import style
from stocknet_utils.structure.correlation_pairs import pair_correlations


@style.styled()
def plot_tree_statistics(tree: nx.Graph, correlations: pd.DataFrame) -> Figure:
    """Show the tree's degrees, and its links' correlations among those of all pairs."""
    figure, (left, right) = style.subplots(1, 2, height=3.0)
    degrees = pd.Series(dict(tree.degree)).value_counts()
    left.vlines(degrees.index, 0.7, degrees, color=style.FAINT)
    left.plot(degrees.index, degrees, "o", ms=4.5)
    left.set(title="Links of each stock", xlabel="Degree", ylabel="Stocks (log scale)")
    left.set(yscale="log", ylim=(0.7, max(12, 1.5 * degrees.max())))
    left.xaxis.set_major_locator(MaxNLocator(integer=True))
    left.yaxis.set_major_formatter("{x:,.0f}")

    pairs = pair_correlations(correlations)
    linked = np.array([correlations.at[a, b] for a, b in tree.edges])
    bins = np.linspace(min(pairs.min(), 0), 1, 41 if len(tree) > 50 else 16)
    for values, name, colour in ((pairs, "All pairs", style.MUTED), (linked, "Links", None)):
        shares = np.histogram(values.clip(max=1), bins)[0] / len(values)
        right.stairs(shares, bins, fill=True, alpha=0.65, color=colour, label=name)
    right.set(title="What the tree keeps", xlabel="Correlation", ylabel="Share")
    right.yaxis.set_major_formatter(style.percent)
    right.margins(y=0.2)
    right.legend(ncols=2, loc="upper left")
    return figure


@style.styled()
def plot_step(graph: nx.Graph, previous: str, current: str, chances: pd.Series) -> Figure:
    """Draw one step of a walk on a toy graph whose nodes have a ``position``."""
    figure, axes = style.subplots(height=2.7)
    places = {node: np.array(place) for node, place in graph.nodes(data="position")}
    nx.draw_networkx_edges(graph, places, ax=axes, edge_color=style.MUTED, width=1.5)
    weights = nx.get_edge_attributes(graph, "weight")
    nx.draw_networkx_edge_labels(graph, places, weights, ax=axes, rotate=False)
    for node, place in places.items():
        fill, ink = (style.SERIES[0], "white") if node == current else ("white", style.INK)
        circle = {"boxstyle": "circle,pad=0.45", "fc": fill, "ec": style.SERIES[0]}
        axes.text(*place, style.literal(node), ha="center", va="center", color=ink, bbox=circle)
        if node == current:
            note = "the walker is here"
        elif node == previous:
            note = f"back, bias 1/p\nchance {chances[node]:.0%}"
        elif graph.has_edge(previous, node):
            note = f"sideways, bias 1\nchance {chances[node]:.0%}"
        else:
            note = f"onward, bias 1/q\nchance {chances[node]:.0%}"
        above = place[1] > places[current][1]
        axes.annotate(
            note,
            place,
            xytext=(18, 0) if above else (0, -17),
            textcoords="offset points",
            ha="left" if above else "center",
            va="center" if above else "top",
        )
    axes.margins(x=0.3, y=0.3)
    axes.set_axis_off()
    return figure


@style.styled()
def plot_sentences(walks: pd.DataFrame, sectors: pd.Series | None = None) -> Figure:
    """Write a few short walks as rows of tickers, coloured by sector."""
    n_walks, n_steps = walks.shape
    colours = style.by_sector(pd.unique(walks.to_numpy().ravel()), sectors)["colour"]
    figure, axes = style.subplots(height=0.36 * n_walks + (0.7 if sectors is None else 1.3))
    for (row, step), ticker in np.ndenumerate(walks.to_numpy()):
        fill = style.FAINT if sectors is None else colours[ticker]
        dark = np.dot(to_rgb(fill), (0.3, 0.59, 0.11)) < 0.53
        axes.add_artist(Rectangle((step - 0.47, row - 0.4), 0.94, 0.8, fc=fill))
        ink = "white" if dark else style.INK
        text = style.literal(ticker, width=7)
        axes.text(step, row, text, ha="center", va="center_baseline", color=ink, fontsize=8)
    axes.set(xlim=(-0.5, n_steps - 0.5), ylim=(n_walks - 0.5, -0.5), xlabel="Step", ylabel="Walk")
    axes.set_xticks(range(n_steps))
    axes.set_yticks(range(n_walks), [str(row + 1) for row in range(n_walks)])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    style.legend(figure, None, style.sector_legend(sectors, colours.index))
    return figure


@style.styled()
def plot_reach(reaches: Mapping[str, pd.DataFrame]) -> Figure:
    """Compare the results of `walk_reach` for several settings."""
    panels = {"visited": ("How far a walk gets", "Different stocks visited so far")}
    if all("at_home" in reach for reach in reaches.values()):
        panels["at_home"] = ("How long it stays at home", "Walks in their starting sector")
    figure, row = style.subplots(1, len(panels), height=3.3, squeeze=False)
    for axes, (column, (title, label)) in zip(row[0], panels.items(), strict=True):
        for name, reach in reaches.items():
            axes.plot(reach[column], label=name)
        axes.set(title=title, xlabel="Step", ylabel=label, ylim=(0, None))
        if column == "at_home":
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    handles = row[0, 0].get_lines()
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return figure


@style.styled()
def plot_similarity_along_tree(similarity: pd.DataFrame) -> Figure:
    """Show the result of `similarity_along_tree`."""
    figure, axes = style.subplots(height=3.0)
    axes.plot(similarity["median"], "o-", ms=3.5, label="Median pair")
    band = similarity["low"], similarity["high"]
    axes.fill_between(similarity.index, *band, alpha=0.18, lw=0, label="Middle 80% of pairs")
    axes.set(xlabel="Steps between the two stocks in the tree", ylabel="Cosine similarity")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure
