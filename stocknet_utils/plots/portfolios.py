"""Figures of portfolios: what they earned, and how they differ."""

from collections.abc import Mapping, Sequence
from itertools import chain

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter

from stocknet_utils.common.errors import InputError
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, table_from, titled
from stocknet_utils.portfolios.accounting import Ledger
from stocknet_utils.portfolios.backtest import EQUAL_WEIGHT, RANDOM_PICKS, Backtest
from stocknet_utils.portfolios.track_record import against


@style.styled()
def plot_wealth(
    backtest: Backtest | Ledger | pd.DataFrame,
    groups: Mapping[str, Sequence[str]] | None = None,
    *,
    benchmark: str | None = None,
    random: str = RANDOM_PICKS,
    ax: Axes | None = None,
) -> Figure:
    """Show what 1 invested in each strategy became, over the range of the random picks.

    Parameters
    ----------
    backtest : Backtest or Ledger
        From ``walk_forward`` or ``trade``; a table like ``Backtest.wealth`` will do.
    groups : mapping, optional
        The names of some strategies by title, for a panel each. By default, all share one.
    benchmark : str, optional
        The strategy to draw in black in every panel; by default "Equal weight", if it is there.
    random : str
        The name of the random portfolios.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    wealth = _wealth(backtest)
    strategies = wealth.columns.unique().drop(random, errors="ignore")
    if benchmark is None and EQUAL_WEIGHT in strategies:
        benchmark = EQUAL_WEIGHT
    chosen(benchmark, strategies, "benchmark")
    together = groups is None
    groups = {"": [n for n in strategies if n != benchmark]} if groups is None else groups
    groups = titled(groups, "groups")
    for name in chain(*groups.values()):
        chosen(name, strategies, "Each strategy in groups")
    rows, columns = -(-len(groups) // 2), min(len(groups), 2)
    figure, panels = style.subplots(
        rows, columns, height=3 * rows + together, sharex=True, sharey=True, squeeze=False, ax=ax
    )
    for axes in panels.flat[len(groups) :]:
        axes.set_axis_off()
        panels[-2, -1].tick_params(labelbottom=True)
    for axes, (title, names) in zip(panels.flat, groups.items(), strict=False):
        background = []
        if random in wealth:
            low, high = wealth[[random]].quantile([0.05, 0.95], axis=1).to_numpy()
            label = f"{style.literal(random)}, middle 90%"
            background.append(
                axes.fill_between(wealth.index, low, high, color=style.FAINT, lw=0, label=label)
            )
        if benchmark is not None:
            label = style.literal(benchmark)
            background += axes.plot(wealth[benchmark], color=style.INK, linewidth=0.8, label=label)
        own = [
            axes.plot(wealth[name], linewidth=1.1, label=style.literal(name))[0] for name in names
        ]
        for line in own[len(style.SERIES) :]:  # the colours come round again
            line.set_linestyle(":")
        if panels.size > 1:
            axes.legend(handles=own, loc="upper left", fontsize=8.5)
        axes.set(title=style.literal(title, width=80), yscale="log")
        axes.grid(axis="y")
    low, high = axes.get_ylim()
    if panels.size > 1 or ax is not None:  # leaves the legends a clear strip above the lines
        axes.set_ylim(low, high * (high / low) ** 0.2)
    ticks = LogLocator(subs=(1, 2, 5)) if high > 5 * low else style.round_ticks(7)
    axes.yaxis.set_major_locator(ticks)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.minorticks_off()
    style.few_dates(axes)
    label = "Value of 1, after costs (log scale)"
    if panels.size > 1:
        for first in panels[:, 0]:  # not one label for all, so that a slide can take a row
            first.set_ylabel(label if ax is None else "Value of 1 invested")
        style.legend(figure, ax, background, ncols=2)
    else:
        axes.set(xlabel="Date", ylabel=label)
        style.legend(figure, ax, own + background, "right center", 1)
    return figure


@style.styled()
def plot_among_random(
    backtest: Backtest | pd.DataFrame, *, random: str = RANDOM_PICKS, ax: Axes | None = None
) -> Figure:
    """Set each strategy's return, volatility and drawdown against the range of the random picks.

    Parameters
    ----------
    backtest : Backtest
        From ``walk_forward``; its ``measures`` table will do.
    random : str
        The name of the random portfolios.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    titles = {"return": "Return a year", "volatility": "Volatility a year", "drawdown": "Drawdown"}
    measures = backtest.measures if isinstance(backtest, Backtest) else backtest
    measures = table_from(measures, "backtest", "walk_forward", titles)
    if random not in measures.index:
        raise InputError(f"The backtest holds no portfolio called {random!r}.")
    named, picks = measures.drop(random), measures.loc[[random]]
    figure, panels = style.subplots(1, 3, height=1.2 + 0.27 * len(named), sharey=True, ax=ax)
    labels = [style.literal(name) for name in named.index]
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        band = axes.axvspan(*picks[column].quantile([0.05, 0.95]), color=style.FAINT, linewidth=0)
        axes.scatter(named[column], labels, color=style.SERIES[0], zorder=3)
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(style.round_ticks(4))
        axes.xaxis.set_major_formatter(style.percent)
        axes.margins(x=0.1, y=_margin(len(named)))
        axes.grid(axis="y")
    panels[0].invert_yaxis()
    band.set_label(f"{style.literal(random)}, middle 90%")
    style.legend(figure, ax, [band], "upper right", 1)
    return figure


@style.styled()
def plot_differences(
    backtest: Backtest | pd.DataFrame, benchmark: str | None = None, *, ax: Axes | None = None
) -> Figure:
    """Show each strategy's gap to a benchmark in Sharpe ratio and volatility, with its interval.

    Parameters
    ----------
    backtest : Backtest or DataFrame
        A backtest, which is then tested by its ``compare``; or the result of
        ``compare_strategies`` or of ``against``.
    benchmark : str, optional
        The strategy that the others are measured against. By default "Equal weight" if it is
        there, and else the last, which in a backtest is the random picks.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    tested = backtest.compare() if isinstance(backtest, Backtest) else backtest
    columns = ("difference", "low", "high", "reliable")
    differences = table_from(tested, "backtest", "walk_forward or compare_strategies", columns)
    if "strategy" not in differences.index.names:
        compared = [*differences.index.unique("first"), *differences.index.unique("second")]
        benchmark = benchmark or (EQUAL_WEIGHT if EQUAL_WEIGHT in compared else compared[-1])
        differences = against(differences, benchmark)
    names = differences.index.unique("strategy")
    figure, panels = style.subplots(1, 2, height=1.3 + 0.27 * len(names), sharey=True, ax=ax)
    rival = benchmark or "the benchmark"
    rival = rival.lower() if rival in (EQUAL_WEIGHT, RANDOM_PICKS) else style.literal(rival)
    labels = {"sharpe": "Sharpe ratio, less that of", "volatility": "Volatility, relative to"}
    for axes, (measure, label) in zip(panels, labels.items(), strict=True):
        rows = differences.loc[measure].loc[names].reset_index()
        style.draw_intervals(axes, rows)
        axes.set_xlabel(f"{label} {rival}")
    panels[1].xaxis.set_major_formatter(PercentFormatter(1))
    plt.setp(panels, ymargin=_margin(len(names)))
    panels[0].set_yticks(range(len(names)), [style.literal(name) for name in names])
    panels[0].invert_yaxis()
    style.legend(figure, ax, style.labelled(panels[0]), "upper right", 2)
    return figure


def _margin(rows: int) -> float:
    """Keeps the first and last of a few rows off the panel's edges."""
    return max(0.05, 0.7 - 0.1 * rows)


def _wealth(backtest: Backtest | Ledger | pd.DataFrame) -> pd.DataFrame:
    wealth = backtest.wealth if isinstance(backtest, Backtest | Ledger) else backtest
    wealth = table_from(wealth, "backtest", "walk_forward or trade")
    if (wealth.select_dtypes("number") < 0).any(axis=None):
        raise InputError("Wealth cannot be negative; are these returns? Pass the backtest itself.")
    return wealth
