"""The filters on a toy, their purity, and the similarities that they start from."""

from collections.abc import Mapping

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.network_rivals import draw_shares, rival_colours


@style.styled()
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
        axes.autoscale_view()  # or the layout measures the discs before they are in view
        axes.set_axis_off()
    return figure


@style.styled()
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
            bars = axes.barh(summary.index, shares, height=0.65, color=rival_colours(summary.index))
            axes.bar_label(bars, fmt="{:.0%}", padding=3, fontsize=9)
            axes.set(xlim=(0, 1.12), xticks=np.linspace(0, 1, 5), ylim=(len(summary) - 0.4, -0.6))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        left.axvline(chance, color=style.INK, ls="--", lw=1)
        left.set_title(title)
    panels[-1, 0].set_xlabel("Links inside a sector (dashed: chance)")
    panels[-1, 1].set_xlabel("Stocks with at least one link")
    return figure


@style.styled()
def plot_eigenvalues(eigenvalues: np.ndarray, edge: float) -> Figure:
    """The largest eigenvalues of a correlation matrix against the most that noise would give."""
    figure, axes = style.subplots(height=2.9)
    values = np.sort(eigenvalues)[::-1][:40]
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


@style.styled()
def plot_similarity_measures(measures: pd.DataFrame) -> Figure:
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
        draw_shares(axes, table, (measures[column].min(), measures[column].max()))
        for place in np.flatnonzero(np.diff(rows.codes[0])):
            axes.axhline(place + 1, color="white", lw=4)
        axes.set_xticks(axes.get_xticks(), table.columns, rotation=30, ha="right")
        axes.set_title(title)
    return figure
