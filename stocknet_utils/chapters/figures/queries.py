"""Stock vectors: where they lie, and how well they answer questions and match labels."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from mpl_toolkits.mplot3d import proj3d

from stocknet_utils.common.wording import level_name
from stocknet_utils.embedding.vectors import Projection
from stocknet_utils.plots import style

_DENSITY = LinearSegmentedColormap.from_list("density", [style.FAINT, style.SERIES[0]])


@style.styled()
def plot_nearest(
    market: Projection,
    close_up: Projection,
    query: str,
    neighbours: Sequence[str],
    sectors: pd.Series | None = None,
) -> Figure:
    """Draw a stock and its nearest neighbours in 3-D: within the market, and on their own.

    Parameters
    ----------
    market, close_up : Projection
        Three principal components of all stocks, and of the query and its neighbours alone.
    query : str
    neighbours : sequence of str
    sectors : Series, optional
        Labels by ticker, for the colours.
    """
    figure, (left, right) = style.subplots(
        1, 2, height=4.4, subplot_kw={"projection": "3d", "computed_zorder": False}
    )
    colours = style.by_sector(market.points.index, sectors)["colour"]
    style.legend(figure, None, style.sector_legend(sectors, colours.index))

    def dots(axes: Any, points: pd.DataFrame, **look: Any) -> None:
        fill = colours[points.index].tolist()
        axes.scatter(*points.to_numpy().T, c=fill, depthshade=False, **look)

    area = np.clip(5000 / len(colours), 2, 30)
    dots(left, market.points, s=area, alpha=0.75, linewidths=0, rasterized=len(colours) > 1000)
    floor = close_up.points["PC3"].min() - 0.1 * np.ptp(close_up.points["PC3"])
    for x, y, z in close_up.points.to_numpy():
        right.plot([x, x], [y, y], [floor, z], color=style.MUTED, lw=0.6, ls=":", zorder=0.5)
    for axes, view, title, size in (
        (left, market, "The whole market", 26),
        (right, close_up, f"{style.literal(query, width=12)} and its neighbours alone", 48),
    ):
        dots(axes, view.points.loc[list(neighbours)], s=size, edgecolors=style.INK, linewidths=0.8)
        dots(axes, view.points.loc[[query]], s=220, marker="*", edgecolors=style.INK)
        _frame(axes, view, title)
    _name_points(left, market.points.loc[[query]], query)
    _name_points(right, close_up.points, query)
    return figure


@style.styled()
def plot_engine_agreement(reference: np.ndarray, others: Mapping[str, np.ndarray]) -> Figure:
    """Set the pair similarities of a run of the counts engine against those of other runs."""
    figure, row = style.subplots(1, len(others), height=3.5, sharey=True, squeeze=False)
    edges = np.linspace(min(run.min() for run in (reference, *others.values())) - 0.01, 1.001, 61)
    tables = [np.histogram2d(other, reference, edges)[0] for other in others.values()]
    scale = LogNorm(1, max(10, np.max(tables)))
    for axes, name, table in zip(row[0], others, tables, strict=True):
        cells = axes.pcolormesh(edges, edges, table, norm=scale, cmap=_DENSITY, rasterized=True)
        axes.axline((0, 0), slope=1, color=style.INK, lw=0.7)
        axes.set(title=name, xlabel="Similarity from the counts engine", aspect="equal")
    row[0, 0].set_ylabel("Similarity from the other run")
    figure.colorbar(cells, ax=row[0], label="Pairs of stocks", shrink=0.8, format="{x:,.0f}")
    return figure


@style.styled()
def plot_rates(rates: pd.DataFrame, label: str) -> Figure:
    """Compare success rates: a group of bars a label level (row), a bar a method (column).

    The last column is the reference, drawn in grey.
    """
    figure, axes = style.subplots(height=3.1)
    width = 0.8 / rates.shape[1]
    colours = [*style.SERIES[: rates.shape[1] - 1], style.MUTED]
    for k, (method, column) in enumerate(rates.items()):
        places = np.arange(len(rates)) + (k + 0.5) * width - 0.4
        bars = axes.bar(places, column, 0.92 * width, color=colours[k], label=method)
        axes.bar_label(bars, fmt="{:.0%}", padding=2, fontsize=9)
    axes.set_xticks(range(len(rates)), [level_name(level) for level in rates.index])
    middle = (len(rates) - 1) / 2
    axes.set(xlabel="Label level", ylabel=label, ylim=(0, 1.08), xlim=(middle - 1.5, middle + 1.5))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(loc="outside lower center", ncols=rates.shape[1])
    return figure


def _frame(axes: Any, view: Projection, title: str) -> None:
    axes.set_title(title)
    axes.view_init(elev=22, azim=-58)
    axes.set_box_aspect((1, 1, 0.9), zoom=0.89)
    for axis, (name, share) in zip(
        (axes.xaxis, axes.yaxis, axes.zaxis), view.shares.items(), strict=True
    ):
        axis.set_label_text(f"{name} ({share:.0%})", fontsize=9)
        axis.labelpad = 0
        axis.set_major_locator(MaxNLocator(3))
        axis.set_pane_color("#fafbfc")
        axis.line.set_color(style.MUTED)
    axes.tick_params(labelsize=8, pad=1)
    axes.tick_params("z", pad=-5)
    axes.zaxis.labelpad = 3
    for label in axes.get_zticklabels():  # centred, a minus sign would run into its tick
        label.set_horizontalalignment("left")


def _name_points(axes: Any, points: pd.DataFrame, query: str) -> None:
    """Put each name at the nearest spot that covers no point and no earlier name."""
    x, y, _ = proj3d.proj_transform(*points.to_numpy().T, axes.get_proj())
    places = axes.transLimits.transform(np.column_stack([x, y]))
    taken = [(place, np.array([0.02, 0.02])) for place in places]
    turns = np.radians([90, 0, 180, 270, 45, 135, 315, 225])
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    for ticker, place in zip(points.index, places, strict=True):
        text = style.literal(ticker, width=10)
        half = np.array([0.013 * len(text) + 0.005, 0.021])
        spots = [
            place + direction * (half + gap)
            for gap in (0.03, 0.06, 0.1, 0.15, 0.2)
            for direction in directions
        ]
        clashes = [
            sum((abs(spot - at) < half + size).all() for at, size in taken) for spot in spots
        ]
        spot = spots[int(np.argmin(clashes))]
        taken.append((spot, half))
        axes.annotate(
            text,
            place,
            spot,
            xycoords="axes fraction",
            ha="center",
            va="center",
            fontsize=8.5,
            fontweight="bold" if ticker == query else "normal",
            bbox={"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.8},
            arrowprops={"arrowstyle": "-", "color": style.INK, "lw": 0.5, "shrinkB": 4},
            zorder=10,
        )


@style.styled()
def plot_chance(scores: pd.DataFrame) -> Figure:
    """Split each level's V-measure into chance and the rest, beside its AMI."""
    figure, (left, right) = style.subplots(
        1, 2, height=1.3 + 0.5 * len(scores), sharey=True, sharex=True
    )
    names = [f"{level_name(level)}\nK = {k}" for level, k in scores["clusters"].items()]
    bars = left.barh(names, scores["v_measure"], 0.6, label="Above chance")
    left.barh(names, scores["chance"], 0.6, color=style.FAINT, label="Chance")
    left.bar_label(bars, fmt="%.2f", padding=3)
    bars = right.barh(names, scores["ami"], 0.6, color=style.SERIES[1])
    right.bar_label(bars, fmt="%.2f", padding=3)
    left.set(title="As the paper scores it", xlabel="V-measure")
    left.set_xlim(min(0, 1.5 * scores["ami"].min()), 1.1)
    right.set(title="With chance taken out", xlabel="Adjusted mutual information")
    left.invert_yaxis()
    figure.legend(loc="outside lower left", ncols=2, reverse=True)
    return figure
