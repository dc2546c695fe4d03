"""Figures that set the LASSO network beside the filtered graphs."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.network import draw_network, sector_legend


def plot_gallery(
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


def plot_toys(graphs: Mapping[str, nx.Graph], positions: pd.DataFrame) -> Figure:
    """Graphs of a few named stocks side by side, each stock in the same place in all."""
    figure, panels = style.subplots(1, len(graphs), height=2.4, squeeze=False)
    for axes, (name, graph) in zip(panels.flat, graphs.items(), strict=True):
        for ends in graph.edges:
            axes.plot(*positions.loc[list(ends)].to_numpy().T, color=style.POSITIVE, lw=1.5)
        axes.plot(*positions.to_numpy().T, "o", ms=15, mfc="white", mec=style.INK, clip_on=False)
        for stock, (x, y) in positions.iterrows():
            axes.text(x, y, style.literal(stock), ha="center", va="center_baseline", size=9)
        axes.set_title(f"{style.literal(name)}: {graph.number_of_edges():,} links", loc="center")
        axes.margins(0.14)
        axes.set_axis_off()
    return figure


def plot_overlaps(overlaps: Mapping[str, pd.DataFrame]) -> Figure:
    """The share of links that each two networks have in common; a panel a table, by title."""
    widths = [len(table) - 1 for table in overlaps.values()]
    figure, panels = style.subplots(1, len(widths), height=2.9, width_ratios=widths, squeeze=False)
    for axes, (title, table) in zip(panels.flat, overlaps.items(), strict=True):
        lower = table.where(np.tri(len(table), k=-1, dtype=bool))
        _draw_shares(axes, lower.iloc[1:, :-1], (0, 1))
        axes.set_title(title)
    return figure


def plot_purity(summaries: Mapping[str, pd.DataFrame], chance: float, n_stocks: int) -> Figure:
    """Sector purity against the share of stocks that have a link; a panel a summary, by title."""
    figure, panels = style.subplots(
        len(summaries),
        2,
        height=0.7 + 0.36 * sum(map(len, summaries.values())),
        height_ratios=[len(summary) for summary in summaries.values()],
        sharex=True,
        sharey="row",
        squeeze=False,
    )
    for (left, right), (title, summary) in zip(panels, summaries.items(), strict=True):
        for axes, shares in (left, summary["purity"]), (right, 1 - summary["isolated"] / n_stocks):
            bars = axes.barh(summary.index, shares, height=0.65, color=_colours(summary.index))
            axes.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=9)
            axes.set(xlim=(0, 1.12), xticks=np.linspace(0, 1, 5), ylim=(len(summary) - 0.4, -0.6))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        left.axvline(chance, color=style.INK, ls="--", lw=1)
        left.set_title(title)
    panels[-1, 0].set_xlabel("Links inside a sector (dashed: chance)")
    panels[-1, 1].set_xlabel("Stocks with at least one link")
    return figure


def plot_stability(stabilities: Mapping[str, pd.DataFrame]) -> Figure:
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
            for place, (name, colour) in enumerate(zip(networks, _colours(networks), strict=True)):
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


def plot_eigenvalues(eigenvalues: np.ndarray, edge: float, *, shown: int = 40) -> Figure:
    """The largest eigenvalues of a correlation matrix against the most that noise would give."""
    figure, axes = style.subplots(height=2.9)
    values = np.sort(eigenvalues)[::-1][:shown]
    values = values[values > 1e-6]  # with fewer days than stocks, the rest are zero
    colours = np.where(values > edge, style.SERIES[0], style.MUTED)
    axes.scatter(np.arange(1, len(values) + 1), values, s=22, c=colours)
    axes.axhline(edge, color=style.INK, ls="--", lw=1, label="The most that noise would give")
    axes.set(yscale="log", xlabel="Rank of the eigenvalue", ylabel="Eigenvalue (log scale)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set_yticks([tick for tick in (0.1, 0.3, 1, 3, 10, 30, 100, 300) if tick > values.min()])
    axes.set_ylim(0.8 * min(values.min(), edge), 1.3 * max(values.max(), edge))
    axes.legend()
    return figure


def plot_measures(measures: pd.DataFrame) -> Figure:
    """Each filter on each similarity: sector purity, if known, and overlap with the LASSO."""
    titles = {"purity": "Links inside a sector", "overlap": "Overlap with the LASSO"}
    titles = {column: title for column, title in titles.items() if measures[column].notna().any()}
    rows, networks = measures.index.droplevel("network").unique(), measures.index.unique("network")
    figure, panels = style.subplots(
        1, len(titles), height=1.1 + 0.28 * len(rows), sharey=True, squeeze=False
    )
    for axes, (column, title) in zip(panels.flat, titles.items(), strict=True):
        table = measures[column].unstack().reindex(index=rows, columns=networks)
        table.index = table.index.map(", ".join)
        _draw_shares(axes, table, (measures[column].min(), measures[column].max()))
        for place in np.flatnonzero(np.diff(rows.codes[0])):
            axes.axhline(place + 1, color="white", lw=4)
        axes.set_xticks(axes.get_xticks(), table.columns, rotation=30, ha="right")
        axes.set_title(title)
    return figure


def _colours(names: pd.Index) -> list[str]:
    return [style.SERIES[name != "LASSO"] for name in names]


def _draw_shares(axes: Axes, table: pd.DataFrame, limits: tuple[float, float]) -> None:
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
