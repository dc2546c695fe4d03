"""Figures that set a real network beside what chance gives."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from stocknet_utils.plots.style import (
    INK,
    MUTED,
    SERIES,
    literal,
    say_empty,
    subplots,
)
from stocknet_utils.studies.balance_null import BalanceTest
from stocknet_utils.studies.nulls import NullTest
from stocknet_utils.studies.price_units import PretendSplit

_SCALINGS = {"paper": ("Paper's scaling", SERIES[0]), "standard": ("Standard scaling", SERIES[1])}


def plot_null_test(test: NullTest, series: str) -> Figure:
    """A panel a statistic: each null's draws as dots, and the observed value as a line."""
    observed, draws = test.observed.loc[series], test.draws.xs(series)
    nulls = draws.index.unique("null")
    figure, axes = subplots(2, 3, height=4.6, sharey=True, gridspec_kw={"wspace": 0.08})
    for ax, (statistic, value) in zip(axes.flat, observed.items(), strict=False):
        for row, null in enumerate(nulls):
            _strip(ax, row, draws[statistic].xs(null))
        ax.set(title=statistic[0].upper() + statistic[1:])
        if np.isnan(value):
            say_empty(ax, "None in the real network")
        else:
            ax.axvline(value, color=SERIES[0], linewidth=1.5, zorder=0.9)
        _percent_axis(ax)
    for ax in axes.flat[len(observed) :]:
        ax.set_axis_off()
    axes[0, 0].set(yticks=range(len(nulls)), yticklabels=nulls, ylim=(len(nulls) - 0.5, -0.5))
    figure.supylabel("Null model", fontsize=10)
    figure.supxlabel("Share", fontsize=10)
    _legend(figure, Line2D([], [], color=SERIES[0], label="The data"), "One null market")
    return figure


def plot_balance_tests(tests: Mapping[str, BalanceTest]) -> Figure:
    """Three measures of balance, with a row for each named network and its shuffled signs."""
    figure, axes = subplots(
        1, 3, height=1.5 + 0.55 * len(tests), sharey=True, gridspec_kw={"wspace": 0.08}
    )
    panels = {
        "triangles": ("Triangles", "Balanced share"),
        "walks": ("Walks", "Walk balance"),
        "frustration_upper": ("Frustration", "Broken links"),
    }
    for ax, (measure, (title, label)) in zip(axes, panels.items(), strict=True):
        for row, test in enumerate(tests.values()):
            _strip(ax, row, test.draws[measure])
            ax.plot(test.observed[measure], row, "D", color=SERIES[0], zorder=3)
        ax.set(title=title, xlabel=label)
    _percent_axis(axes[0])
    axes[1].xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes[2].xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    names = [literal(name) for name in tests]
    axes[0].set(yticks=range(len(tests)), yticklabels=names, ylim=(len(tests) - 0.5, -0.5))
    marker = Line2D([], [], color=SERIES[0], marker="D", linestyle="", label="The network")
    _legend(figure, marker, "One shuffle of its signs")
    return figure


def plot_split(split: PretendSplit) -> Figure:
    """The arrows into one stock as its price is divided, with a line for each scaling."""
    figure, ax = subplots(height=3.2)
    for scaling, (label, colour) in _SCALINGS.items():
        changes = split.changes.xs(scaling)
        ax.plot(changes.index, changes["incoming"], "o-", color=colour, label=label, clip_on=False)
    ax.set(
        title=f"A pretend split of {literal(split.ticker, width=16)}",
        xscale="log",
        xlabel="New shares for one old share",
        ylabel="Arrows in",
        ylim=(0, 1.08 * max(split.changes["incoming"].max(), 1)),
    )
    ax.set_xticks(changes.index, [f"{ratio:g}" for ratio in changes.index])
    ax.minorticks_off()
    ax.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    figure.legend(loc="outside upper center", ncols=2)
    return figure


def _strip(ax: Axes, row: int, draws: ArrayLike) -> None:
    """Draws as dots, spread over the row's height in their own order, which is random."""
    values = np.asarray(draws, dtype=float)
    heights = row + np.linspace(-0.28, 0.28, len(values))
    ax.scatter(values, heights, 11, MUTED, alpha=0.5, linewidths=0)


def _percent_axis(ax: Axes) -> None:
    """Percentages, on an axis that neither magnifies a tiny range nor runs far past 0 or 100."""
    low, high = ax.dataLim.intervalx
    if not low <= high:
        low, high = 0, 1
    margin = max(0.06 * (high - low), 0.01 - (high - low) / 2)
    low, high = low - margin, high + margin
    overshoot = 0.06 * (high - low)
    ax.set_xlim(max(low, -overshoot), min(high, 1 + overshoot))
    ticks = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(*ax.get_xlim()))
    ax.set_xticks(ticks[(ticks >= max(low, -1e-9)) & (ticks <= min(high, 1 + 1e-9))])
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=int(ticks[1] - ticks[0] < 0.009)))


def _legend(figure: Figure, observed: Line2D, draw_label: str) -> None:
    dot = Line2D([], [], color=MUTED, marker="o", markersize=4, linestyle="", label=draw_label)
    figure.legend(handles=[observed, dot], loc="outside upper center", ncols=2, labelcolor=INK)
