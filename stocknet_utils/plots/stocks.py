"""Figures with a mark for each stock: its prices, or its place among the vectors."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator

from stocknet_utils.common.inputs import Data, Labels, as_prices
from stocknet_utils.embedding.vectors import Embedding, Projection, Vectors, as_vectors
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import among, sectors_of
from stocknet_utils.plots.network import mark_stocks

_MOST_LINES = 300


@style.styled()
def plot_prices(
    prices: Data,
    sectors: Labels | None = None,
    *,
    highlight: Iterable[str] = (),
    ax: Axes | None = None,
) -> Figure:
    """Draw each stock's price from a start of 100 in grey, and each sector's mean in colour.

    A mean is that of the log returns of the stocks listed on each row. Of more than 300 stocks,
    an evenly spaced 300 at most get a grey line.

    Parameters
    ----------
    prices : Panel, History, SimulatedMarket, DataFrame or array
        A row a date and a column a stock.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker; by default the panel's own. Without any, one mean is drawn.
    highlight : iterable of str
        Stocks to draw in colour, in place of the means.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    table = as_prices(prices)
    table = table.to_timestamp() if isinstance(table.index, pd.PeriodIndex) else table
    sectors, highlight = sectors_of(prices, sectors, table), among(highlight, table)
    growth = 100 * table / table.bfill().iloc[0]
    figure, axes = style.subplots(height=4, ax=ax)
    some = growth.iloc[:, :: -(-growth.shape[1] // _MOST_LINES)]
    # Pictures rather than paths, so that a PDF holds no copy of the prices.
    axes.plot(some.index, some.to_numpy(), color=style.FAINT, lw=0.5, rasterized=True)
    for ticker in highlight:
        axes.plot(growth[ticker], lw=1.4, label=style.literal(ticker, width=16), rasterized=True)
    if not highlight:
        steps = np.log(table.ffill(limit_area="inside")).diff()
        looks = style.by_sector(table.columns, sectors)
        means = [
            (style.literal(sector, width=26), colour, stocks.index)
            for (sector, colour), stocks in looks.groupby(["sector", "colour"])
            if colour in style.SECTORS
        ]
        for label, colour, tickers in means or [("Mean of the stocks", style.INK, table.columns)]:
            mean = 100 * np.exp(steps[tickers].mean(axis=1).fillna(0).cumsum())
            mean = mean.where(table[tickers].notna().any(axis=1))
            axes.plot(mean, color=colour, lw=1.3, label=label, rasterized=True)
    dated = isinstance(table.index, pd.DatetimeIndex)
    axes.set(
        xlabel="Date" if dated else "Row", ylabel="Price, first = 100 (log scale)", yscale="log"
    )
    low, high = axes.get_ylim()
    steps_up = (1,) if high > 300 * low else (1, 2, 5)
    axes.yaxis.set_major_locator(LogLocator(subs=steps_up) if high > 5 * low else MaxNLocator(5))
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.minorticks_off()
    style.few_dates(axes)
    style.legend(figure, ax, style.labelled(axes), "right center", 1)
    return figure


@style.styled()
def plot_embedding(
    embedding: Vectors | Projection,
    sectors: Labels | None = None,
    *,
    highlight: Iterable[str] = (),
    ax: Axes | None = None,
) -> Figure:
    """Map the stocks on the first two principal components of their unit vectors.

    Parameters
    ----------
    embedding : Embedding, Projection or DataFrame
        A table has a row a stock.
    sectors : Panel, DataFrame or Series, optional
        Labels by ticker, for the colours. By default, those that the result was made with.
    highlight : iterable of str
        Stocks to mark and name.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    if isinstance(embedding, Projection):
        projection = embedding
    else:
        projection = Embedding(as_vectors(embedding, "embedding")).project(2)
    tickers = projection.points.index
    sectors, highlight = sectors_of(embedding, sectors, tickers), among(highlight, tickers)
    figure, axes = style.subplots(height=4.6, ax=ax)
    mark_stocks(axes, draw_map(axes, projection, sectors).loc[highlight])
    style.legend(figure, ax, style.sector_legend(sectors, tickers), "right center", 1)
    return figure


def draw_map(axes: Axes, projection: Projection, sectors: pd.Series | None) -> pd.DataFrame:
    """Draw a dot a stock, with no legend, and return where each lies."""
    points = projection.points.reindex(columns=["PC1", "PC2"], fill_value=0.0)
    colours = style.by_sector(points.index, sectors)["colour"].tolist()
    axes.scatter(points["PC1"], points["PC2"], s=dot_area(len(points)), c=colours, linewidths=0)
    shares = projection.shares.reindex(points.columns).fillna(0)
    xlabel, ylabel = (f"{name} ({share:.0%})" for name, share in shares.items())
    axes.set(xlabel=xlabel, ylabel=ylabel, xticks=[], yticks=[])
    return points


def dot_area(n_stocks: int) -> float:
    """The size of a stock's dot on a map of so many."""
    return min(40, max(3, 8000 / n_stocks))
