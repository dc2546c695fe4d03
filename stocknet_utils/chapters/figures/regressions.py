"""What single regressions of the LASSO model look like."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure

from stocknet_utils.plots import style


@style.styled()
def plot_coefficient_paths(paths: pd.DataFrame, ticker: str, *, penalty: float) -> Figure:
    """One stock's coefficients against the penalty, from `coefficient_paths`."""
    figure, axes = style.subplots()
    largest = paths.abs().max().nlargest(len(style.SERIES)).index
    if len(others := paths.columns.difference(largest)):
        axes.plot(paths[others], c=style.FAINT, lw=1)[0].set_label("Others")
    for other, colour in zip(largest, style.SERIES, strict=False):
        axes.plot(paths[other], c=colour, lw=1.5, label=style.literal(other, width=12))
    axes.axhline(0, c=style.INK, lw=1.6)
    if largest.empty:
        style.say_empty(axes, "No stock enters this regression\n\n")
    else:
        figure.legend(loc="outside right center")
    axes.set(
        xlabel=style.PENALTY_LABEL,
        ylabel=f"Coefficient in the regression of {style.literal(ticker, width=10)}",
    )
    axes.margins(y=0.08)
    style.mark_penalty(axes, penalty, paths.index)
    return figure


@style.styled()
def plot_degree_by_spread(incoming: Mapping[str, pd.Series], deviations: pd.Series) -> Figure:
    """Incoming links against the standard deviation of the price, with a panel for each network."""
    figure, panels = style.subplots(1, len(incoming), height=3.2, sharey=True, squeeze=False)
    for axes, (title, counts) in zip(panels[0], incoming.items(), strict=True):
        axes.scatter(deviations, counts[deviations.index], s=14, alpha=0.55, lw=0)
        axes.set(title=title, xscale="log", xlabel="Standard deviation of the price (log scale)")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    panels[0, 0].set_ylabel("Arrows into the stock")
    panels[0, 0].yaxis.set_major_locator(style.round_ticks(6, integer=True))
    return figure
