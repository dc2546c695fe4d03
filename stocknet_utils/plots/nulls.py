"""Figures that set a real network beside what chance gives."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import ArrayLike

from stocknet_utils.common.inputs import expect
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, titled
from stocknet_utils.studies.balance_null import BalanceTest
from stocknet_utils.studies.nulls import NullTest
from stocknet_utils.studies.price_units import PretendSplit

_SCALINGS = {
    "paper": ("Paper's scaling", style.SERIES[0]),
    "standard": ("Standard scaling", style.SERIES[1]),
}
_BALANCE = {
    "triangles": ("triangles", "Balanced share"),
    "walks": ("walks", "Walk balance"),
    "frustration": ("frustration_upper", "Broken links"),
}


@style.styled()
def plot_null_test(
    test: NullTest, series: str | None = None, *, only: str | None = None, ax: Axes | None = None
) -> Figure:
    """Show each null's draws as dots and the observed value as a line, a panel a statistic.

    Parameters
    ----------
    test : NullTest
        From ``null_test`` or ``cointegration_test``.
    series : {"levels", "returns"}, optional
        By default, the first that was tested.
    only : str, optional
        The one statistic to draw, such as "negative links". By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(test, NullTest, "test", "null_test")
    series = chosen(series, test.observed.index, "series")[0]
    observed, draws = test.observed.loc[series, chosen(only, test.observed)], test.draws.xs(series)
    nulls = draws.index.unique("null")
    alone = len(observed) == 1
    shape, height = ((1, 1), 2.8) if alone else ((2, 3), 4.6)
    figure, panels = style.subplots(
        *shape, height=height, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}, ax=ax
    )
    for axes, (statistic, value) in zip(panels.flat, observed.items(), strict=False):
        axes.set(title=statistic[0].upper() + statistic[1:] + (f", on {series}" if alone else ""))
        if np.isnan(value):
            style.say_empty(axes, "Nothing to test")
            axes.set_xticks([])
            continue
        for row, null in enumerate(nulls):
            _strip(axes, row, draws[statistic].xs(null))
        axes.axvline(value, color=style.SERIES[0], linewidth=1.5, zorder=0.9)
        _percent_axis(axes)
    for axes in panels.flat[len(observed) :]:
        axes.set_axis_off()
    panels[0, 0].set(yticks=range(len(nulls)), yticklabels=nulls, ylim=(len(nulls) - 0.5, -0.5))
    style.label_panels(figure, ax, panels, x="Share", y="Null model")
    line = Line2D([], [], color=style.SERIES[0], label="The data")
    style.legend(figure, ax, [line, _dot("One null market")], "upper center", 2)
    return figure


@style.styled()
def plot_balance_tests(
    tests: BalanceTest | Mapping[str, BalanceTest],
    *,
    only: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Set three measures of balance against those of shuffled signs.

    Parameters
    ----------
    tests : BalanceTest, or a mapping of them by name
        From ``balance_test``. Each gets a row.
    only : {"triangles", "walks", "frustration"}, optional
        The one panel to draw. By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    tests = titled(tests, "tests", "")
    results = [expect(test, BalanceTest, "tests", "balance_test") for test in tests.values()]
    measures = chosen(only, _BALANCE)
    figure, panels = style.subplots(
        1,
        len(measures),
        height=1.5 + 0.55 * len(tests),
        sharey=True,
        squeeze=False,
        gridspec_kw={"wspace": 0.08},
        ax=ax,
    )
    for axes, measure in zip(panels.flat, measures, strict=True):
        column, label = _BALANCE[measure]
        for row, test in enumerate(results):
            _strip(axes, row, test.draws[column])
            axes.plot(test.observed[column], row, "D", color=style.SERIES[0], zorder=3)
        axes.set(title=measure.capitalize(), xlabel=label)
        if measure == "triangles":
            _percent_axis(axes)
        elif measure == "walks":
            axes.xaxis.set_major_locator(style.round_ticks(3))
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    names = [style.literal(name) for name in tests]
    panels[0, 0].set(yticks=range(len(tests)), yticklabels=names, ylim=(len(tests) - 0.5, -0.5))
    if names == [""]:
        panels[0, 0].set(yticks=[], ylabel="Shuffles")
    marker = Line2D([], [], color=style.SERIES[0], marker="D", linestyle="", label="The network")
    style.legend(figure, ax, [marker, _dot("One shuffle of its signs")], "upper center", 2)
    return figure


@style.styled()
def plot_split(split: PretendSplit, *, ax: Axes | None = None) -> Figure:
    """Show the arrows into one stock as its price is divided, with a line for each scaling.

    Parameters
    ----------
    split : PretendSplit
        From ``pretend_split``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(split, PretendSplit, "split", "pretend_split")
    figure, axes = style.subplots(height=3.2, ax=ax)
    for scaling, (label, colour) in _SCALINGS.items():
        changes = split.changes.xs(scaling)
        axes.plot(
            changes.index, changes["incoming"], "o-", color=colour, label=label, clip_on=False
        )
    axes.set(
        title=f"A pretend split of {style.literal(split.ticker, width=16)}",
        xscale="log",
        xlabel="New shares for one old share",
        ylabel="Arrows in",
        ylim=(0, 1.08 * max(split.changes["incoming"].max(), 1)),
    )
    axes.set_xticks(changes.index, [f"{ratio:g}" for ratio in changes.index])
    axes.minorticks_off()
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    style.legend(figure, ax, style.labelled(axes), "upper center", 2)
    return figure


def _strip(axes: Axes, row: int, draws: ArrayLike) -> None:
    """Draws as dots, spread over the row's height in their own order, which is random."""
    values = np.asarray(draws, dtype=float)
    heights = row + np.linspace(-0.28, 0.28, len(values))
    axes.scatter(values, heights, 11, style.MUTED, alpha=0.5, linewidths=0)


def _percent_axis(axes: Axes) -> None:
    """Percentages, on an axis that neither magnifies a tiny range nor runs far past 0 or 100."""
    low, high = axes.dataLim.intervalx
    if not low <= high:
        low, high = 0, 1
    margin = max(0.06 * (high - low), 0.01 - (high - low) / 2)
    low, high = low - margin, high + margin
    overshoot = 0.06 * (high - low)
    axes.set_xlim(max(low, -overshoot), min(high, 1 + overshoot))
    ticks = np.asarray(style.round_ticks(4).tick_values(*axes.get_xlim()))
    axes.set_xticks(ticks[(ticks >= max(low, -1e-9)) & (ticks <= min(high, 1 + 1e-9))])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=int(ticks[1] - ticks[0] < 0.009)))


def _dot(label: str) -> Line2D:
    return Line2D([], [], color=style.MUTED, marker="o", markersize=4, linestyle="", label=label)
