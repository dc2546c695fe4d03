"""Figures that set the LASSO network beside the filtered graphs."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels
from stocknet_utils.networks.signed import Network, as_graph
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import sectors_of, table_from, titled
from stocknet_utils.plots.network import checked_positions, draw_network
from stocknet_utils.plots.positions import layout
from stocknet_utils.studies.network_rivals import Comparison


@style.styled()
def plot_networks(
    networks: Mapping[str, Network],
    positions: pd.DataFrame | None = None,
    sectors: Labels | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Draw several networks of the same stocks, each stock in the same place in all.

    Parameters
    ----------
    networks : mapping of SignedNetwork or networkx graph, by title
        Such as the result of ``rival_networks``.
    positions : DataFrame, optional
        From `layout`. By default, the ring of the first network.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker, for the colours. By default, those that the result was made with.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    networks = titled(networks, "networks", "Network")
    graphs = {name: as_graph(network) for name, network in networks.items()}
    first = next(iter(networks))
    sectors = sectors_of(networks[first], sectors, graphs[first])
    positions = layout(graphs[first], sectors, kind="ring") if positions is None else positions
    for graph in graphs.values():
        checked_positions(positions, graph)
    columns = min(len(graphs), 3)
    rows = -(-len(graphs) // columns)
    legend = style.sector_legend(sectors, chain(*graphs.values()))
    legend_rows = np.clip(-(-len(legend) // 4), 2, 4)
    height = rows * (style.WIDTH / max(columns, 2) + 0.25) + 0.22 * legend_rows
    figure, panels = style.subplots(rows, columns, height=height, squeeze=False, ax=ax)
    for axes in panels.flat:
        axes.set_axis_off()
    for axes, (name, graph) in zip(panels.flat, graphs.items(), strict=False):
        title = f"{style.literal(name)}: {graph.number_of_edges():,} links"
        draw_network(axes, graph, sectors, positions=positions, title=title)
    style.legend(figure, ax, legend, ncols=4)
    return figure


@style.styled()
def plot_overlaps(
    comparisons: Comparison | pd.DataFrame | Mapping[str, Comparison | pd.DataFrame],
    *,
    ax: Axes | None = None,
) -> Figure:
    """Show the share of links that each two networks have in common.

    Parameters
    ----------
    comparisons : Comparison, or a mapping of them by title
        From ``compare_networks``; its ``overlap`` table will do. Each gets a panel.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    overlaps = {
        title: _part(one, "overlap")
        for title, one in titled(comparisons, "comparisons", "Links in common").items()
    }
    if min(map(len, overlaps.values())) < 2:
        raise InputError("An overlap needs two networks or more.")
    widths = [len(table) - 1 for table in overlaps.values()]
    figure, panels = style.subplots(
        1, len(widths), height=2.9, width_ratios=widths, squeeze=False, ax=ax
    )
    for axes, (title, table) in zip(panels.flat, overlaps.items(), strict=True):
        lower = table.where(np.tri(len(table), k=-1, dtype=bool))
        draw_shares(axes, lower.iloc[1:, :-1], (0, 1))
        axes.set_title(style.literal(title, width=80))
        if isinstance(comparisons, Comparison):
            axes.set(xlabel="Network", ylabel="Other network")
    return figure


@style.styled()
def plot_split_halves(
    stabilities: pd.DataFrame | Mapping[str, pd.DataFrame], *, ax: Axes | None = None
) -> Figure:
    """Show how far two halves of the data agree: a dot a split, and a bar at their mean.

    Parameters
    ----------
    stabilities : DataFrame, or a mapping of them by title
        From ``split_half_stability``. Each gets a row of panels.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    measures = {
        "links": "Links (overlap)",
        "communities": "Communities (AMI)",
        "hubs": "Degrees (rank correlation)",
    }
    stabilities = {
        title: table_from(table, "stabilities", "split_half_stability", measures)
        for title, table in titled(stabilities, "stabilities").items()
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
        ax=ax,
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
        row[0].set_title(style.literal(title, width=80))
    for axes, label in zip(panels[-1], measures.values(), strict=True):
        axes.set_xlabel(label)
    return figure


@style.styled()
def plot_degrees(comparison: Comparison | pd.DataFrame, *, ax: Axes | None = None) -> Figure:
    """Rank each network's stocks from the best linked to the least, on a log scale of rank.

    Parameters
    ----------
    comparison : Comparison
        From ``compare_networks``; its ``degrees`` table will do.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    degrees = _part(comparison, "degrees")
    figure, axes = style.subplots(height=3.2, ax=ax)
    ranks = np.arange(1, len(degrees) + 1)
    dashes = ["-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1))]
    for number, name in enumerate(degrees):
        ordered = degrees[name].sort_values(ascending=False)
        axes.plot(ranks, ordered, ls=dashes[number % len(dashes)], label=style.literal(name))
    axes.set(xscale="log", xlabel="Stock's rank by degree", ylabel="Degree (number of links)")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_locator(style.round_ticks(10, integer=True))
    axes.legend()
    return figure


def _part(comparison: Comparison | pd.DataFrame, name: str) -> pd.DataFrame:
    table = getattr(comparison, name) if isinstance(comparison, Comparison) else comparison
    return table_from(table, "comparison", "compare_networks")


def rival_colours(names: pd.Index) -> list[str]:
    """One colour for the LASSO, and another for all its rivals."""
    return [style.SERIES[name != "LASSO"] for name in names]


def draw_shares(axes: Axes, table: pd.DataFrame, limits: tuple[float, float]) -> None:
    """A table of percentages, shaded from the lower of ``limits`` to the higher."""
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
