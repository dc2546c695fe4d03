"""Histograms of correlations, and pairs of stocks behind them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.plots import style
from stocknet_utils.structure.correlation_pairs import pair_correlations

_MOST_PATHS = 25


@style.styled()
def plot_correlations(
    data: pd.DataFrame, corr: pd.DataFrame, pairs: Sequence[tuple[str, str]], *, levels: bool
) -> Figure:
    """Paper 1's Figure 1: all correlations, and three pairs.

    Price levels are drawn through time, and returns one against the other.
    """
    figure, panels = style.subplots(2, 2, height=6, gridspec_kw={"hspace": 0.08})
    _draw_histogram(panels[0, 0], corr)
    panels[0, 0].set(title="A. All pairs", ylabel="Pairs of stocks")
    for axes, letter, pair in zip(panels.flat[1:], "BCD", pairs, strict=True):
        names = [style.literal(ticker, width=9) for ticker in pair]
        value = f"{corr.loc[pair]:z.2f}".replace("-", "−")
        axes.set_title(f"{letter}. {names[0]} and {names[1]}: ρ = {value}")
        if levels:
            for ticker, name in zip(pair, names, strict=True):
                axes.plot(100 * data[ticker] / data[ticker].iloc[0], label=name, lw=1.2)
            axes.set(xlabel="Date", ylabel="Price (start = 100)")
            axes.legend()
        else:
            sign = round(corr.loc[pair], 2)  # as in the title
            colour = style.NEGATIVE if sign < 0 else style.POSITIVE if sign > 0 else style.MUTED
            axes.scatter(100 * data[pair[0]], 100 * data[pair[1]], s=9, c=colour, alpha=0.5, lw=0)
            axes.set(xlabel=f"Log return of {names[0]} (%)", ylabel=f"Log return of {names[1]} (%)")
    return figure


@style.styled()
def plot_histograms(tables: Mapping[str, pd.DataFrame]) -> Figure:
    """Histograms of several correlation tables, side by side under their titles."""
    figure, panels = style.subplots(1, len(tables), height=2.9, sharey=True, squeeze=False)
    for axes, (title, corr) in zip(panels[0], tables.items(), strict=True):
        _draw_histogram(axes, corr)
        axes.set_title(title)
    panels[0, 0].set_ylabel("Pairs of stocks")
    return figure


def _draw_histogram(axes: Axes, corr: pd.DataFrame) -> None:
    counts, edges = np.histogram(pair_correlations(corr), np.linspace(-1, 1, 41))
    axes.stairs(counts[:20], edges[:21], fill=True, color=style.NEGATIVE)
    axes.stairs(counts[20:], edges[20:], fill=True, color=style.POSITIVE)
    axes.set(xlabel="Correlation ρ", xlim=(-1, 1), xticks=[-1, -0.5, 0, 0.5, 1])
    axes.yaxis.set_major_locator(style.round_ticks(5, integer=True))
    axes.yaxis.set_major_formatter("{x:,.0f}")


@style.styled()
def plot_markets(markets: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]) -> Figure:
    """For each named pair of prices and correlations, some price paths above a histogram."""
    figure, axes = style.subplots(2, len(markets), height=5, sharey="row", squeeze=False)
    for (paths, bars), (name, (prices, corr)) in zip(axes.T, markets.items(), strict=True):
        shown = prices.iloc[:, :: -(-prices.shape[1] // _MOST_PATHS)]
        paths.plot(shown.index, 100 * shown / shown.iloc[0], linewidth=0.8, alpha=0.8)
        paths.set(title=style.literal(name), xlabel="Date")
        values = pair_correlations(corr)
        counts, edges = np.histogram(values, np.linspace(-1, 1, 41 if len(values) > 500 else 11))
        colours = np.where(edges[:-1] < -1e-9, style.NEGATIVE, style.POSITIVE)
        bars.bar(edges[:-1], counts, 0.92 * np.diff(edges), align="edge", color=colours)
        bars.set(xlabel="Correlation of price levels", xticks=[-1, -0.5, 0, 0.5, 1])
    axes[0, 0].set_ylabel("Price (start = 100)")
    axes[1, 0].set_ylabel("Pairs of stocks")
    axes[1, 0].yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes[1, 0].yaxis.set_major_formatter("{x:,.0f}")
    return figure
