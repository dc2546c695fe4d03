"""Figures of networks and embeddings through time."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.network import draw_network, sector_legend

if TYPE_CHECKING:
    from stocknet_utils.embedding.alignment import Journey
    from stocknet_utils.studies.crisis import CrisisTest

LASSO, TREE, CRISIS = style.SERIES[:3]
MEASURE_NAMES = {
    "tree_length": "MST length",
    "hub_share": "Hub share",
    "tree_steps": "Steps between stocks",
}
# A panel's title, its unit, and its lines.
_PANELS = [
    ("Market volatility", "a year", {"volatility": style.INK}),
    ("MST length", "mean distance", {"tree_length": TREE}),
    ("Density", "of possible links", {"density": LASSO}),
    ("Hub share", "of link ends", {"hub_share": TREE}),
    ("Negative share", "of links", {"negative_share": LASSO}),
    ("Link survival", "of earlier links", {"survival": LASSO, "tree_survival": TREE}),
    ("Balance", "of triangles", {"balance": LASSO}),
    (
        "Within a sector",
        "of links",
        {"sector_share": LASSO, "tree_sector_share": TREE, "sector_chance": style.MUTED},
    ),
]


def plot_rolling(measures: pd.DataFrame, crisis: CrisisTest | None = None) -> Figure:
    """Eight measures of each window against its last date, with the crisis shaded."""
    figure, panels = style.subplots(4, 2, height=7.2, sharex=True)
    for axes, (title, unit, lines) in zip(panels.flat, _PANELS, strict=True):
        axes.set(title=title, ylabel=unit)
        if measures[list(lines)].isna().all(axis=None):
            style.say_empty(axes, "not defined on these data")
            axes.set_yticks([])
            continue
        for column, colour in lines.items():
            axes.plot(measures[column], color=colour, linewidth=1.4, marker=".", markersize=2)
        if crisis:
            axes.axvspan(crisis.start, crisis.end, color=CRISIS, alpha=0.3, linewidth=0)
        if "tree_length" not in lines:
            _share_axis(axes, near_one="balance" in lines)
        axes.grid(axis="y")
    for axes in panels[-1]:
        axes.set_xlabel("Last date of the window")
        few_dates(axes)
    keys = {"LASSO network": LASSO, "MST": TREE}
    if measures["sector_chance"].notna().any():
        keys["Links drawn at random"] = style.MUTED
    handles = [Line2D([], [], color=colour, label=name) for name, colour in keys.items()]
    if crisis:
        handles.append(Line2D([], [], color=CRISIS, alpha=0.3, linewidth=8, label="Crisis"))
    figure.legend(handles=handles, loc="outside upper center", ncols=4)
    return figure


def plot_survival(survival: pd.DataFrame, span: int, period: str) -> Figure:
    """The share of links that are there again, against the time between two windows."""
    figure, axes = style.subplots(height=3.2)
    axes.axvspan(0, span, color=style.FAINT, alpha=0.5, linewidth=0, label="The windows overlap")
    axes.plot(survival["lasso"], "o-", color=LASSO, markersize=4, label="LASSO network")
    axes.plot(survival["mst"], "s-", color=TREE, markersize=4, label="MST")
    axes.plot(survival["chance"], "--", color=style.MUTED, label="Chance, for the LASSO network")
    axes.set(
        xlabel=f"{period.capitalize()}s between the windows' ends", ylabel="Links that survive"
    )
    axes.set(xlim=(0, None), ylim=(0, 1))
    axes.yaxis.set_major_formatter(_percent)
    axes.legend(loc="upper right")
    return figure


def plot_crisis_trees(crisis: CrisisTest, sectors: pd.Series | None = None) -> Figure:
    """The MST of a usual spell beside that of the crisis."""
    figure, panels = style.subplots(1, 2, height=4.6)
    trees = [
        (crisis.usual_tree, f"A usual spell, to {crisis.usual_end:%Y-%m-%d}"),
        (crisis.crisis_tree, f"The crisis, to {crisis.end:%Y-%m-%d}"),
    ]
    for axes, (tree, title) in zip(panels, trees, strict=True):
        draw_network(axes, tree, sectors)
        axes.set_title(title, loc="center")
        axes.set_adjustable("datalim")
    if sectors is not None:
        figure.legend(handles=sector_legend(sectors), loc="outside lower center", ncols=4)
    return figure


def plot_crisis_spells(crisis: CrisisTest) -> Figure:
    """Each spell's measures against its volatility, with the market and without."""
    figure, panels = style.subplots(2, 3, height=5, sharex=True)
    for row, series in zip(panels, crisis.spells.index.unique("series"), strict=True):
        spells = crisis.spells.loc[series]
        others, own = spells.drop(crisis.end), spells.loc[crisis.end]
        for axes, (measure, name) in zip(row, MEASURE_NAMES.items(), strict=True):
            axes.scatter(others["volatility"], others[measure], 14, TREE, label="Other spells")
            axes.scatter(own["volatility"], own[measure], 60, CRISIS, marker="D", label="Crisis")
            axes.set_ylabel(name)
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            if measure == "hub_share":
                axes.yaxis.set_major_formatter(_percent)
        row[0].set_title(series.capitalize())
    volatility = crisis.spells["volatility"]
    for axes in panels[-1]:
        axes.set_xlabel("Market volatility, a year")
        if volatility.max() > 5 * volatility.min():
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 4)))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(_percent)
        axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure


def plot_journey(journey: Journey) -> Figure:
    """One stock's path on the aligned map, and its similarity to its early and late peers."""
    figure, (chart, lines) = style.subplots(1, 2, height=4)
    path, places, ticker = journey.path, journey.places, style.literal(journey.ticker, width=14)
    chart.scatter(places["x"], places["y"], 6, style.FAINT, linewidths=0)
    for column, peers, colour, marker in (
        ("early_peers", journey.early_peers, LASSO, "o"),
        ("late_peers", journey.late_peers, TREE, "s"),
    ):
        names = ", ".join(style.literal(peer, width=10) for peer in peers)
        label = f"{column.replace('_', ' ').capitalize()}: {names}"
        chart.scatter(*places.loc[list(peers)].to_numpy().T, 24, colour, marker=marker)
        lines.plot(path[column], color=colour, marker=marker, markersize=4, label=label)
    chart.plot(path["x"], path["y"], ".-", color=CRISIS, linewidth=1, label=f"{ticker} itself")
    for date, side in ((path.index[0], -1), (path.index[-1], 1)):
        chart.annotate(
            f"{date:%Y-%m}",
            path.loc[date, ["x", "y"]].to_numpy(float),
            (0, 22 * side),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=9,
            arrowprops={"arrowstyle": "-", "color": style.MUTED},
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
        )
    chart.margins(0.14)
    chart.set(title=f"{ticker} on the aligned map", xlabel="Along its move", ylabel="Across it")
    lines.set(title="Similarity to its peers", xlabel="Last date", ylabel="Mean cosine similarity")
    few_dates(lines)
    figure.legend(loc="outside lower center")
    return figure


def few_dates(axes: Axes) -> None:
    """Give a half-width panel no more dates than fit along it."""
    locator = AutoDateLocator(minticks=2, maxticks=7)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def _percent(share: float, _: object) -> str:
    return f"{round(100 * share, 6):g}%"


def _share_axis(axes: Axes, *, near_one: bool) -> None:
    low, high = axes.get_ylim()
    if near_one:
        axes.set_ylim(min(low, 0.9), 1 + 0.05 * (1 - min(low, 0.9)))
    else:
        top = np.clip(1.05 * high, 0.01, 1.02)
        axes.set_ylim(-0.02 * top, top)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(_percent)
