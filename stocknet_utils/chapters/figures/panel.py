"""Figures of prices, returns and labels. None shows a price in its own units."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter
from scipy import stats

from stocknet_utils.plots import style

_MOST_BARS = 20


@style.styled()
def plot_growth(examples: pd.DataFrame, band: pd.DataFrame, returns: pd.DataFrame) -> Figure:
    """Draw a few stocks' prices over the market's band, and below them each one's returns.

    Parameters
    ----------
    examples : DataFrame
        Prices that start at 100, a column a stock.
    band : DataFrame
        The 10th and the 90th percentile of all such prices, in two columns.
    returns : DataFrame
        The log returns of the examples.
    """
    n_examples = examples.shape[1]
    figure, (top, *strips) = style.subplots(
        1 + n_examples,
        height=3.2 + 0.75 * n_examples,
        sharex=True,
        height_ratios=[4, *[1] * n_examples],
    )
    low, high = band.to_numpy().T
    top.fill_between(band.index, low, high, color=style.FAINT, lw=0, label="Middle 80% of stocks")
    reach = 1.1 * returns.abs().to_numpy().max()
    ticks = np.array(style.round_ticks(4).tick_values(0, reach))
    tick = ticks[ticks <= reach].max()  # a strip on a slide has room for only two
    # Pictures rather than paths, so that the PDF holds no copy of the prices.
    for ticker, strip, colour in zip(examples, strips, style.SERIES, strict=False):
        name = style.literal(ticker, width=16)
        top.plot(examples[ticker], color=colour, lw=1.4, label=name, rasterized=True)
        strip.plot(returns[ticker], color=colour, lw=0.8, rasterized=True)
        strip.set(ylim=(-reach, reach), ylabel=style.literal(ticker, width=8))
        strip.set_yticks([-tick, tick])
        strip.yaxis.set_major_formatter(style.percent)
    top.set(title="Prices", ylabel="Price, first row = 100")
    if max(high.max(), examples.max().max()) > 8 * min(low.min(), examples.min().min()):
        top.set_yscale("log")
        top.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
        top.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        top.yaxis.set_minor_formatter(NullFormatter())
    top.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, borderaxespad=0)
    strips[0].set_title("Log returns")
    strips[-1].set_xlabel("Date")
    return figure


@style.styled()
def plot_memory(growth: pd.Series, returns: pd.Series, period: str) -> Figure:
    """Plot each of one stock's prices, and each of its returns, against the one before."""
    figure, (left, right) = style.subplots(1, 2, height=3.5)
    for axes, series, word in ((left, growth, "Price"), (right, returns, "Log return")):
        axes.axline((series.iloc[0],) * 2, slope=1, color=style.MUTED, lw=0.8)
        axes.scatter(series.iloc[:-1], series.iloc[1:], s=12, alpha=0.55, lw=0, rasterized=True)
        axes.set(
            title=f"{word}s of {style.literal(series.name, width=20)}",
            xlabel=f"{word} the {period} before",
            ylabel=word + (", first row = 100" if series is growth else ""),
        )
    for axis in (right.xaxis, right.yaxis):
        axis.set_major_locator(style.round_ticks(6))
        axis.set_major_formatter(style.percent)
    return figure


@style.styled()
def plot_tails(scores: np.ndarray) -> Figure:
    """Draw the histogram of standardised returns and the normal curve, on two scales."""
    figure, panels = style.subplots(1, 2, height=3.1)
    reach = max(5.0, float(np.abs(scores).max()))
    for axes, limit in zip(panels, (4.0, reach), strict=True):
        edges = np.linspace(-limit, limit, 62 if scores.size > 5000 else 26)
        heights = np.histogram(scores, edges)[0] / (scores.size * (edges[1] - edges[0]))
        axes.stairs(heights, edges, fill=True, color=style.SERIES[1], label="Returns")
        grid = np.linspace(-limit, limit, 300)
        axes.plot(grid, stats.norm.pdf(grid), color=style.INK, lw=1.3, label="Normal")
        axes.set(xlabel="Standard deviations from the stock's mean", ylabel="Density")
    panels[0].set_title("The middle")
    panels[0].legend()
    floor = heights[heights > 0].min() / 3
    panels[1].set(title="The tails, on a log scale", yscale="log", ylim=(floor, 1.5))
    return figure


@style.styled()
def plot_sectors(sectors: dict[str, pd.Series]) -> Figure:
    """Draw the number of stocks in each sector, for each titled series of labels."""
    counts = {
        title: labels.fillna(style.UNLABELLED).value_counts() for title, labels in sectors.items()
    }
    n_bars = min(max(map(len, counts.values())), _MOST_BARS)
    figure, panels = style.subplots(1, len(sectors), height=1.1 + 0.24 * n_bars, squeeze=False)
    for axes, (title, sizes) in zip(panels[0], counts.items(), strict=True):
        shown, colours = sizes.head(_MOST_BARS), style.sector_colours(sectors[title])
        bars = axes.barh(range(len(shown)), shown, color=[colours[name] for name in shown.index])
        axes.bar_label(bars, padding=3, fontsize=9)
        axes.set_yticks(range(len(shown)), [style.literal(name, width=30) for name in shown.index])
        axes.invert_yaxis()
        axes.locator_params(axis="x", integer=True)
        rest = f" (the {_MOST_BARS} largest of {len(sizes)} sectors)" * (len(sizes) > _MOST_BARS)
        axes.set(title=style.literal(title), xlabel=f"Stocks{rest}")
    return figure
