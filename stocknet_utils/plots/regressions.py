"""What single regressions of the LASSO model look like."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.plots import style
from stocknet_utils.plots.sweeps import PENALTY_LABEL, mark_penalty


def plot_coefficient_paths(paths: pd.DataFrame, ticker: str, *, penalty: float) -> Figure:
    """One stock's coefficients against the penalty, from `coefficient_paths`."""
    figure, axes = style.subplots()
    for _, line in paths.items():
        colour = style.POSITIVE if line.sum() > 0 else style.NEGATIVE
        axes.plot(
            line.where(line.abs().rolling(3, center=True, min_periods=1).max() > 0),
            c=colour,
            lw=1.3,
        )
    axes.axhline(0, c=style.INK, lw=0.8)
    if paths.columns.empty:
        style.say_empty(axes, "No stock enters this regression\n")
    else:
        span = np.ptp(axes.get_ylim())
        named: list[tuple[float, float]] = []
        for other in paths.abs().max().nlargest(8).index:
            x = paths[other].abs().idxmax()
            y = paths[other][x]
            if all(
                abs(y - b) > 0.06 * span or abs(x - a) > 0.08 * paths.index[-1] for a, b in named
            ):
                named.append((x, y))
                offset = (0, 3 if y > 0 else -10)
                label = style.literal(other, width=12)
                axes.annotate(label, (x, y), offset, textcoords="offset points", size=8.5)
    axes.set(
        xlabel=PENALTY_LABEL,
        ylabel=f"Coefficient in the regression of {style.literal(ticker, width=10)}",
    )
    axes.margins(y=0.08)
    mark_penalty(axes, penalty, paths.index)
    return figure


def plot_degree_by_spread(incoming: Mapping[str, pd.Series], deviations: pd.Series) -> Figure:
    """Each stock's incoming links against the standard deviation of its price, a panel a network."""
    figure, panels = style.subplots(1, len(incoming), height=3.2, sharey=True, squeeze=False)
    for axes, (title, counts) in zip(panels[0], incoming.items(), strict=True):
        axes.scatter(deviations, counts[deviations.index], s=14, alpha=0.55, lw=0)
        axes.set(title=title, xscale="log", xlabel="Standard deviation of the price (log scale)")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
    panels[0, 0].set_ylabel("Arrows into the stock")
    panels[0, 0].yaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure
