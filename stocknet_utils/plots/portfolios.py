"""Figures of portfolios: what they hold, what they earned, and how they differ."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, PercentFormatter

from stocknet_utils.plots import style
from stocknet_utils.plots.rolling import few_dates


def plot_wealth(
    wealth: pd.DataFrame, groups: Mapping[str, Sequence[str]], *, benchmark: str, random: str
) -> Figure:
    """The growth of 1, a panel a group of strategies, over the range of the random picks."""
    figure, panels = style.subplots(
        -(-len(groups) // 2), 2, height=3 * -(-len(groups) // 2), sharex=True, sharey=True
    )
    for axes, (title, names) in zip(panels.flat, groups.items(), strict=False):
        background = []
        if random in wealth:
            low, high = wealth[[random]].quantile([0.05, 0.95], axis=1).to_numpy()
            label = f"{random}, middle 90%"
            background.append(
                axes.fill_between(wealth.index, low, high, color=style.FAINT, lw=0, label=label)
            )
        background += axes.plot(wealth[benchmark], color=style.INK, linewidth=0.8, label=benchmark)
        own = [
            axes.plot(wealth[name], linewidth=1.1, label=style.literal(name))[0] for name in names
        ]
        axes.legend(handles=own, loc="upper left", fontsize=8.5)
        axes.set(title=title, yscale="log")
        axes.grid(axis="y")
    low, high = axes.get_ylim()
    # Leaves the legends a clear strip above the lines.
    axes.set_ylim(low, high * (high / low) ** 0.2)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)) if high > 5 * low else MaxNLocator(5))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.minorticks_off()
    few_dates(axes)
    figure.supylabel("Value of 1 invested, after costs (log scale)", fontsize=10)
    figure.legend(handles=background, loc="outside lower center", ncols=2)
    return figure


def plot_among_random(measures: pd.DataFrame, *, random: str) -> Figure:
    """Each strategy's return, volatility and drawdown, over the range of the random picks."""
    named, picks = measures.drop(random), measures.loc[[random]]
    figure, panels = style.subplots(1, 3, height=1.2 + 0.27 * len(named), sharey=True)
    labels = [style.literal(name) for name in named.index]
    titles = {"return": "Return a year", "volatility": "Volatility a year", "drawdown": "Drawdown"}
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        band = axes.axvspan(*picks[column].quantile([0.05, 0.95]), color=style.FAINT, linewidth=0)
        axes.scatter(named[column], labels, color=style.SERIES[0], zorder=3)
        axes.set_xlabel(title)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(lambda share, _: f"{round(100 * share, 6):g}%")
        axes.margins(x=0.1)
        axes.grid(axis="y")
    panels[0].invert_yaxis()
    figure.legend([band], [f"{random}, middle 90%"], loc="outside upper right")
    return figure


def plot_differences(differences: pd.DataFrame, benchmark: str) -> Figure:
    """Each strategy's gap to a benchmark with its interval, from ``performance.against``."""
    names = differences.index.unique("strategy")
    figure, panels = style.subplots(1, 2, height=1.3 + 0.27 * len(names), sharey=True)
    labels = {"sharpe": "Sharpe ratio, less that of", "volatility": "Volatility, relative to"}
    for axes, (measure, label) in zip(panels, labels.items(), strict=True):
        rows = differences.loc[measure].loc[names].reset_index()
        axes.axvline(0, color=style.INK, linewidth=0.8)
        for reliable, colour, face, name in (
            (True, style.SERIES[0], style.SERIES[0], "Reliable"),
            (False, style.MUTED, "white", "Could be luck"),
        ):
            some = rows[rows["reliable"] == reliable]
            axes.hlines(some.index, some["low"], some["high"], color=colour)
            axes.plot(some["difference"], some.index, "o", color=colour, mfc=face, label=name)
        axes.set_xlabel(f"{label} {style.literal(benchmark).lower()}")
    panels[1].xaxis.set_major_formatter(PercentFormatter(1))
    panels[0].set_yticks(range(len(names)), [style.literal(name) for name in names])
    panels[0].invert_yaxis()
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    return figure
