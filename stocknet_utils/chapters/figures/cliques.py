"""Cliques by intensity, sector and arrangement of signs: paper 1's Figures 6 and 7."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.plots import style
from stocknet_utils.plots.diagrams import draw_diagram

_MOST_SECTORS = 12


@style.styled()
def plot_clique_types(patterns: pd.DataFrame) -> Figure:
    """Paper 1's Figure 7: a drawing and a count for each row of `pattern_counts`."""
    columns = len(patterns) if len(patterns) <= 7 else 5
    rows = -(-len(patterns) // columns)
    figure, panels = style.subplots(rows, columns, height=(0.5 + 7.2 / max(columns, 5)) * rows)
    for axes in panels.flat:
        axes.set_axis_off()
    for axes, (pattern, kind, count) in zip(panels.flat, patterns.itertuples(), strict=False):
        graph = nx.Graph()
        graph.add_edges_from(combinations(range(len(pattern)), 2), sign=1)
        # Among three or four stocks, the numbers of negative links fix their arrangement.
        enemies = nx.havel_hakimi_graph([int(digit) for digit in pattern])
        graph.add_edges_from(enemies.edges, sign=-1)
        draw_diagram(axes, graph, named=False)
        axes.set(xlim=(-1.1, 1.1), ylim=(-0.95, 1.15))
        title = "Unbalanced" if kind == "unbalanced" else f"Type {kind}"
        axes.set_title(f"{title}\n{count:,} found", loc="center", size=10)
    return figure


@style.styled()
def plot_clique_counts(
    intensities: Mapping[int, pd.DataFrame],
    by_sector: pd.DataFrame | None = None,
    sectors: pd.Series | None = None,
) -> Figure:
    """Paper 1's Figure 6.

    Parameters
    ----------
    intensities : mapping
        The `intensity_counts` of each size of clique that could be listed.
    by_sector, sectors : DataFrame and Series, optional
        The `sector_counts` of the triangles, and the labels behind them, for panel C.
    """
    labelled = by_sector is not None and sectors is not None
    figure, spare = style.subplots(height=6.4 if labelled else 3.2)
    spare.remove()
    grid = figure.add_gridspec(1 + labelled, 1)
    top = figure.add_subfigure(grid[0]).subplots(1, 2)
    for axes, letter, size in zip(top, "AB", (3, 4), strict=True):
        axes.set(title=f"{letter}. {size}-cliques", xlabel="Intensity", ylabel="Cliques")
        if size in intensities:
            _draw_intensities(axes, intensities[size])
        else:
            style.say_empty(axes, "Too many to list")
    if by_sector is not None and sectors is not None:
        _draw_sectors(figure.add_subfigure(grid[1]).subplots(), by_sector, sectors)
    return figure


def _draw_intensities(axes: Axes, table: pd.DataFrame) -> None:
    names = [str(Fraction(k, len(table) - 1)) for k in table.index]
    axes.bar(names, table["balanced"], color=style.SERIES[0], label="Balanced")
    bars = axes.bar(
        names,
        table["unbalanced"],
        bottom=table["balanced"],
        color=style.SERIES[2],
        label="Unbalanced",
    )
    axes.bar_label(bars, [f"{count:,}" for count in table["cliques"]], size=8.5, padding=2)
    if not table["cliques"].any():
        style.say_empty(axes, "No clique")
    axes.set_ylim(0, 1.3 * max(1, table["cliques"].max()))
    axes.yaxis.set_major_locator(style.round_ticks(5, integer=True))
    axes.legend(loc="upper right", ncols=2)


def _draw_sectors(axes: Axes, table: pd.DataFrame, sectors: pd.Series) -> None:
    expected = (table["possible_share"] * table["cliques"].sum())[:_MOST_SECTORS]
    shown, colours = table[:_MOST_SECTORS], style.sector_colours(sectors)
    rows = np.arange(len(shown))
    axes.barh(rows, shown["cliques"], color=[colours[sector] for sector in shown.index])
    label = "Expected from the sector's size"
    axes.plot(expected, rows, "D", ms=5.5, mfc="white", mec=style.INK, label=label, clip_on=False)
    names = [f"{style.literal(name, width=28)} ({n:,})" for name, n in shown["stocks"].items()]
    axes.set_yticks(rows, names)
    axes.invert_yaxis()
    if not table["cliques"].any():
        style.say_empty(axes, "No clique lies within one sector")
    axes.set(title="C. 3-cliques within one sector", xlabel="Cliques", ylabel="Sector (stocks)")
    axes.set_xlim(0, 1.05 * max(1, shown["cliques"].max(), expected.fillna(0).max()))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right", frameon=True)  # or its diamond passes for the last sector's
