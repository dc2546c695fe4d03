"""Figures of networks and embeddings through time."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from stocknet_utils.common.inputs import Labels, expect
from stocknet_utils.embedding.alignment import Journey
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, sectors_of, table_from
from stocknet_utils.plots.network import draw_network
from stocknet_utils.studies.crisis import CrisisTest
from stocknet_utils.studies.rolling import RollingNetworks

LASSO, TREE, CRISIS = style.SERIES[:3]
MEASURE_NAMES = {
    "tree_length": "MST length",
    "hub_share": "Hub share",
    "tree_steps": "Steps between stocks",
}
"""What the figures call each of the ``tree_measures``."""
# A panel's title, its unit, and its lines.
_PANELS = [
    ("Market volatility", "a year", {"volatility": style.INK}),
    ("MST length", "mean distance", {"tree_length": TREE}),
    ("Density", "of possible links", {"density": LASSO}),
    ("Hub share", "of link ends", {"hub_share": TREE}),
    ("Negative share", "of links", {"negative_share": LASSO, "negative_chance": style.MUTED}),
    (
        "Link survival",
        "of earlier links",
        {"survival": LASSO, "tree_survival": TREE, "survival_chance": style.MUTED},
    ),
    ("Balance", "of triangles", {"balance": LASSO}),
    (
        "Within a sector",
        "of links",
        {"sector_share": LASSO, "tree_sector_share": TREE, "sector_chance": style.MUTED},
    ),
]


@style.styled()
def plot_rolling(
    rolling: RollingNetworks | pd.DataFrame,
    crisis: CrisisTest | None = None,
    *,
    only: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Show eight measures of each window against its last date.

    Parameters
    ----------
    rolling : RollingNetworks
        From ``rolling_networks``; its ``measures`` table will do.
    crisis : CrisisTest, optional
        From ``crisis_test``. Its spell is shaded.
    only : str, optional
        The one panel to draw: "volatility", "tree_length", "density", "hub_share",
        "negative_share", "survival", "balance" or "sector_share". By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    by_name = {next(iter(panel[2])): panel for panel in _PANELS}
    measures = rolling.measures if isinstance(rolling, RollingNetworks) else rolling
    measures = table_from(measures, "rolling", "rolling_networks", by_name)
    if crisis is not None:
        expect(crisis, CrisisTest, "crisis", "crisis_test")
    shown = [by_name[name] for name in chosen(only, by_name)]
    shape, height = ((1, 1), 3.2) if only else ((4, 2), 7.2)
    figure, panels = style.subplots(*shape, height=height, sharex=True, squeeze=False, ax=ax)
    for axes, (title, unit, lines) in zip(panels.flat, shown, strict=True):
        axes.set(title=title, ylabel=f"Share {unit}" if only and unit.startswith("of") else unit)
        if measures[list(lines)].isna().all(axis=None):
            style.say_empty(axes, "not defined on these data")
            axes.set_yticks([])
            continue
        for column, colour in lines.items():
            behind = colour == style.MUTED
            look = {"linewidth": 1 if behind else 1.4, "zorder": 1.9 if behind else 2}
            axes.plot(measures[column], color=colour, marker=".", markersize=2, **look)
        if crisis:
            axes.axvspan(crisis.start, crisis.end, color=CRISIS, alpha=0.3, linewidth=0)
        if "tree_length" not in lines:
            _share_axis(axes, near_one="balance" in lines)
        axes.grid(axis="y")
    for axes in panels[-1]:
        axes.set_xlabel("Last date of the window")
        style.few_dates(axes)
    keys = {"LASSO network": LASSO, "MST": TREE, "LASSO, market factor alone": style.MUTED}
    used = {colour for *_, lines in shown for colour in lines.values()}
    handles = [
        Line2D([], [], c=colour, label=name) for name, colour in keys.items() if colour in used
    ]
    if crisis:
        handles.append(Line2D([], [], color=CRISIS, alpha=0.3, linewidth=8, label="Crisis"))
    style.legend(figure, ax, handles, "upper center", 4)
    return figure


@style.styled()
def plot_survival(
    rolling: RollingNetworks | pd.DataFrame,
    span: int | None = None,
    period: str | None = None,
    *,
    ax: Axes | None = None,
) -> Figure:
    """Show the share of links that are there again, against the time between two windows.

    Parameters
    ----------
    rolling : RollingNetworks
        From ``rolling_networks``; the table from its ``survival()`` will do.
    span : int, optional
        The rows in a window, within which two windows overlap. By default, that of ``rolling``.
    period : str, optional
        What one row spans, such as "day", for the label. By default, that of ``rolling``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    if isinstance(rolling, RollingNetworks):
        span, period = span or rolling.span, period or rolling.row_name
        rolling = rolling.survival()
    survival = table_from(rolling, "rolling", "rolling_networks", ("lasso", "mst", "chance"))
    figure, axes = style.subplots(height=3.2, ax=ax)
    if span:
        axes.axvspan(
            0, span, color=style.FAINT, alpha=0.5, linewidth=0, label="The windows overlap"
        )
    axes.plot(survival["lasso"], "o-", color=LASSO, markersize=4, label="LASSO network")
    axes.plot(survival["mst"], "s-", color=TREE, markersize=4, label="MST")
    axes.plot(survival["chance"], "--", color=style.MUTED, label="LASSO, market factor alone")
    axes.set_xlabel(f"{(period or 'row').capitalize()}s between the windows' ends")
    axes.set(ylabel="Links that survive", xlim=(0, None), ylim=(0, 1))
    axes.yaxis.set_major_formatter(style.percent)
    axes.legend(loc="upper right")
    return figure


@style.styled()
def plot_crisis_trees(
    crisis: CrisisTest, sectors: Labels | None = None, *, ax: Axes | None = None
) -> Figure:
    """Draw the MST of a usual spell beside that of the crisis.

    Parameters
    ----------
    crisis : CrisisTest
        From ``crisis_test``.
    sectors : History, DataFrame or Series, optional
        Labels by ticker, for the colours.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(crisis, CrisisTest, "crisis", "crisis_test")
    drawn = [*crisis.usual_tree, *crisis.crisis_tree]
    sectors = sectors_of(crisis, sectors, drawn)
    figure, panels = style.subplots(1, 2, height=4, ax=ax)
    trees = [
        (crisis.usual_tree, f"A usual spell, to {crisis.usual_end:%Y-%m-%d}"),
        (crisis.crisis_tree, f"The crisis, to {crisis.end:%Y-%m-%d}"),
    ]
    for axes, (tree, title) in zip(panels, trees, strict=True):
        draw_network(axes, tree, sectors, title=title)
        axes.set_adjustable("datalim")
    style.legend(figure, ax, style.sector_legend(sectors, drawn), ncols=4)
    return figure


@style.styled()
def plot_crisis_spells(
    crisis: CrisisTest,
    series: str | None = None,
    *,
    only: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Show each spell's measures against its volatility, with the market and without.

    Parameters
    ----------
    crisis : CrisisTest
        From ``crisis_test``.
    series : str, optional
        The one row to draw, as named in ``crisis.spells``. By default both, or with ``only`` the
        first.
    only : {"tree_length", "hub_share", "tree_steps"}, optional
        The one measure to draw. By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(crisis, CrisisTest, "crisis", "crisis_test")
    measures = {measure: MEASURE_NAMES[measure] for measure in chosen(only, MEASURE_NAMES)}
    rows = chosen(series, crisis.spells.index.unique("series"), "series")[: 1 if only else None]
    figure, panels = style.subplots(
        len(rows), len(measures), height=1.6 + 1.7 * len(rows), sharex=True, squeeze=False, ax=ax
    )
    for row, kind in zip(panels, rows, strict=True):
        spells = crisis.spells.loc[kind]
        others, own = spells.drop(crisis.end), spells.loc[crisis.end]
        for axes, (measure, name) in zip(row, measures.items(), strict=True):
            axes.scatter(others["volatility"], others[measure], 14, TREE, label="Other spells")
            axes.scatter(own["volatility"], own[measure], 60, CRISIS, marker="D", label="Crisis")
            axes.set_ylabel(name)
            axes.yaxis.set_major_locator(style.round_ticks(5))
            if measure == "hub_share":
                axes.yaxis.set_major_formatter(style.percent)
        row[0].set_title(kind.capitalize())
    volatility = crisis.spells["volatility"]
    for axes in panels[-1]:
        axes.set_xlabel("Market volatility, a year")
        if volatility.max() > 5 * volatility.min():
            axes.set_xscale("log")
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 4)))
        else:
            axes.xaxis.set_major_locator(style.round_ticks(4))
        axes.xaxis.set_major_formatter(style.percent)
        axes.xaxis.set_minor_formatter(NullFormatter())
    style.legend(figure, ax, style.labelled(panels[0, 0]), "upper right", 2)
    return figure


@style.styled()
def plot_journey(journey: Journey, *, only: str | None = None, ax: Axes | None = None) -> Figure:
    """Show one stock's path on the aligned map, and its similarity to its early and late peers.

    Parameters
    ----------
    journey : Journey
        From ``follow``.
    only : {"map", "peers"}, optional
        The one panel to draw. By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(journey, Journey, "journey", "follow")
    shown = chosen(only, ("map", "peers"))
    figure, panels = style.subplots(1, len(shown), height=4, squeeze=False, ax=ax)
    peers: list[Any] = [
        ("early_peers", journey.early_peers, {"color": LASSO, "marker": "o"}),
        ("late_peers", journey.late_peers, {"color": TREE, "marker": "s"}),
    ]
    for axes, panel in zip(panels.flat, shown, strict=True):
        (_draw_map if panel == "map" else _draw_similarities)(axes, journey, peers)
    handles = panels[0, 0].lines[:] if "map" in shown else []
    for column, tickers, look in peers:
        names = ", ".join(style.literal(peer, width=10) for peer in tickers)
        label = f"{column.replace('_', ' ').capitalize()}: {names}"
        handles.append(Line2D([], [], markersize=4, label=label, **look))
    style.legend(figure, ax, handles, ncols=1)
    return figure


def _draw_similarities(axes: Axes, journey: Journey, peers: list[Any]) -> None:
    for column, _, look in peers:
        axes.plot(journey.path[column], markersize=4, **look)
    axes.set(title="Similarity to its peers", xlabel="Last date", ylabel="Mean cosine similarity")
    style.few_dates(axes)


def _draw_map(chart: Axes, journey: Journey, peers: list[Any]) -> None:
    path, places, ticker = journey.path, journey.places, style.literal(journey.ticker, width=14)
    chart.scatter(places["x"], places["y"], 6, style.FAINT, linewidths=0)
    for _, tickers, look in peers:
        chart.scatter("x", "y", 24, data=places.loc[list(tickers)], **look)
    chart.plot(path["x"], path["y"], ".-", color=CRISIS, linewidth=1, label=f"{ticker} itself")
    for date, side in ((path.index[0], -1), (path.index[-1], 1)):
        chart.annotate(
            f"{date:%Y-%m}" if isinstance(date, pd.Timestamp) else style.literal(date),
            path.loc[date, ["x", "y"]].to_numpy(float),
            (0, 22 * side),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=9,
            arrowprops={"arrowstyle": "-", "color": style.MUTED},
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1},
        )
    chart.margins(0.14, 0.28)  # room for the dates
    chart.set(title=f"{ticker} on the aligned map", xlabel="Along its move", ylabel="Across it")


def _share_axis(axes: Axes, *, near_one: bool) -> None:
    low, high = axes.get_ylim()
    if near_one:
        axes.set_ylim(min(low, 0.9), 1 + 0.05 * (1 - min(low, 0.9)))
    else:
        top = np.clip(1.05 * high, 0.01, 1.02)
        axes.set_ylim(-0.02 * top, top)
    axes.yaxis.set_major_locator(style.round_ticks(5))
    axes.yaxis.set_major_formatter(style.percent)
