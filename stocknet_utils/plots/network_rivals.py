"""Figures that set the LASSO network beside the filtered graphs."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.network import draw_network, sector_legend


def plot_networks(
    graphs: Mapping[str, nx.Graph],
    positions: pd.DataFrame,
    sectors: pd.Series | None = None,
    *,
    columns: int = 3,
) -> Figure:
    """Several networks of the same stocks, each stock in the same place in all."""
    rows = -(-len(graphs) // columns)
    legend = [] if sectors is None else sector_legend(sectors)
    height = rows * (style.WIDTH / columns + 0.25) + 0.22 * -(-len(legend) // 4)
    figure, panels = style.subplots(rows, columns, height=height, squeeze=False)
    for axes in panels.flat:
        axes.set_axis_off()
    for axes, (name, graph) in zip(panels.flat, graphs.items(), strict=False):
        draw_network(axes, graph, sectors, positions=positions, labels=False)
        title = f"{style.literal(name)}: {graph.number_of_edges():,} links"
        axes.set_title(title, loc="center")
    if legend:
        figure.legend(handles=legend, loc="outside lower center", ncols=4)
    return figure


def plot_overlaps(overlaps: Mapping[str, pd.DataFrame]) -> Figure:
    """The share of links that each two networks have in common; a panel a table, by title."""
    widths = [len(table) - 1 for table in overlaps.values()]
    figure, panels = style.subplots(1, len(widths), height=2.9, width_ratios=widths, squeeze=False)
    for axes, (title, table) in zip(panels.flat, overlaps.items(), strict=True):
        lower = table.where(np.tri(len(table), k=-1, dtype=bool))
        draw_shares(axes, lower.iloc[1:, :-1], (0, 1))
        axes.set_title(title)
    return figure


def plot_split_halves(stabilities: Mapping[str, pd.DataFrame]) -> Figure:
    """Agreement between halves of the data: a dot a split, and a bar at their mean."""
    measures = {
        "links": "Links (overlap)",
        "communities": "Communities (AMI)",
        "hubs": "Degrees (rank correlation)",
    }
    names = [table.index.unique("network") for table in stabilities.values()]
    figure, panels = style.subplots(
        len(names),
        len(measures),
        height=0.7 + 0.36 * sum(map(len, names)),
        height_ratios=list(map(len, names)),
        sharex="col",
        sharey="row",
        squeeze=False,
    )
    for row, networks, (title, table) in zip(panels, names, stabilities.items(), strict=True):
        for axes, column in zip(row, measures, strict=True):
            for place, (name, colour) in enumerate(
                zip(networks, rival_colours(networks), strict=True)
            ):
                values = table.xs(name, level="network")[column]
                axes.plot(values, [place] * len(values), "o", ms=5, mew=0, alpha=0.5, color=colour)
                axes.plot(values.mean(), place, "|", ms=14, mew=2, color=style.INK)
            axes.axvline(0, color=style.FAINT, lw=1)
            axes.set_yticks(range(len(networks)), networks)
            axes.set_ylim(len(networks) - 0.4, -0.6)
            axes.grid(axis="y")
        row[0].set_title(title)
    for axes, label in zip(panels[-1], measures.values(), strict=True):
        axes.set_xlabel(label)
    return figure


def plot_degrees(degrees: pd.DataFrame) -> Figure:
    """Each network's stocks from the best linked to the least, on a log scale of rank."""
    figure, axes = style.subplots(height=3.2)
    ranks = np.arange(1, len(degrees) + 1)
    dashes = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
    for number, name in enumerate(degrees):
        ordered = degrees[name].sort_values(ascending=False)
        axes.plot(ranks, ordered, ls=dashes[number % len(dashes)], label=style.literal(name))
    axes.set(xscale="log", xlabel="Stock's rank by degree", ylabel="Degree (number of links)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend()
    return figure


def rival_colours(names: pd.Index) -> list[str]:
    return [style.SERIES[name != "LASSO"] for name in names]


def draw_shares(axes: Axes, table: pd.DataFrame, limits: tuple[float, float]) -> None:
    low, span = limits[0], limits[1] - limits[0] or 1
    shades = (table.to_numpy() - low) / span
    axes.pcolormesh(shades, cmap="Purples", vmin=-0.1, vmax=1.8, edgecolors="white", lw=1)
    for (row, column), value in np.ndenumerate(table):
        if not np.isnan(value):
            axes.text(column + 0.5, row + 0.5, f"{value:.0%}", ha="center", va="center", size=9)
    axes.set_xticks(np.arange(table.shape[1]) + 0.5, map(style.literal, table.columns))
    axes.set_yticks(np.arange(len(table)) + 0.5, map(style.literal, table.index))
    axes.set_ylim(len(table), 0)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
