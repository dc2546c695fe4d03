"""Figures that compare ways to embed stocks."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.plots import style


@style.styled()
def plot_similarity_blocks(
    similarities: Mapping[str, pd.DataFrame], sectors: pd.Series | None
) -> Figure:
    """Square tables of cosine similarities side by side, their rows in the order of ``sectors``."""
    figure, panels = style.subplots(1, len(similarities), height=3.7, sharey=True)
    for axes, (title, table) in zip(panels, similarities.items(), strict=True):
        image = axes.imshow(table, cmap=style.SIGNED, vmin=-1, vmax=1)
        axes.set(title=title, xticks=[], yticks=[])
        axes.spines[:].set_visible(True)
    if sectors is None:
        panels[0].set_ylabel("Stocks")
    else:
        sizes = sectors.value_counts(sort=False)
        ends = sizes.cumsum() - 0.5
        named = sizes >= 0.035 * len(sectors)  # smaller blocks have no room for a name
        names = [style.literal(name, width=24) for name in sizes.index[named]]
        panels[0].set_yticks((ends - sizes / 2)[named], names, fontsize=8)
        for axes in panels:
            for draw in (axes.hlines, axes.vlines):
                draw(ends[:-1], -0.5, len(sectors) - 0.5, color=style.MUTED, linewidth=0.4)
    figure.colorbar(image, ax=panels, label="Cosine similarity", shrink=0.7, ticks=[-1, 0, 1])
    return figure


@style.styled()
def plot_scores_by_period(scores: pd.DataFrame, tuned_on: Sequence[str]) -> Figure:
    """A line a method (the columns) over the periods; those in ``tuned_on`` are shaded."""
    figure, axes = style.subplots(height=3.8)
    places = np.arange(len(scores))
    for (method, line), marker in zip(scores.items(), "os^Dv", strict=False):
        axes.plot(places, line, marker=marker, markersize=5, label=method)
    if tuned_on:
        axes.axvspan(-0.5, len(tuned_on) - 0.5, color=style.FAINT, alpha=0.4, linewidth=0)
        for place, text in ((0, "Used to choose the recipe"), (len(tuned_on), "Held out")):
            if place < len(scores):
                axes.text(place - 0.35, 0.03, text, transform=axes.get_xaxis_transform())
    axes.set_xticks(places, scores.index)
    axes.set(xlim=(-0.5, len(scores) - 0.5), xlabel="Period of the returns", ylabel="Mean AMI")
    axes.set_ylim(bottom=min(0, scores.min(axis=None) - 0.02))
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=2)
    return figure


@style.styled()
def plot_ablation(changes: pd.DataFrame) -> Figure:
    """The change in score from each alteration (the columns): a dot a period, and their mean."""
    figure, axes = style.subplots(height=1.2 + 0.27 * changes.shape[1])
    ordered = changes[changes.mean().sort_values().index]
    rows = np.arange(ordered.shape[1])
    axes.barh(rows, ordered.mean(), height=0.6, color="#95c8e1")
    axes.scatter(ordered, np.broadcast_to(rows, ordered.shape), 16, style.INK, lw=0, zorder=3)
    axes.set_yticks(rows, ordered.columns)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.axvline(0, color=style.MUTED, linewidth=1)
    axes.xaxis.set_major_locator(MaxNLocator(6))
    axes.set_xlabel("Change in mean AMI from the full recipe")
    marks = [axes.patches[0], axes.collections[0]]
    figure.legend(marks, ["Mean", "One period"], loc="outside upper right", ncols=2)
    return figure
