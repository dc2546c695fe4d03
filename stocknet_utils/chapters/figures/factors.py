"""Hubs against the market, and the planted links that come back as factors are removed."""

import pandas as pd
from matplotlib.figure import Figure

from stocknet_utils.plots import style


@style.styled()
def plot_hubs_by_market(table: pd.DataFrame) -> Figure:
    """From `hub_table`: each stock's links against its correlation with the market."""
    degrees = table.drop(columns="market")
    figure, panels = style.subplots(1, degrees.shape[1], height=3.3, sharey=True, squeeze=False)
    for axes, (title, counts) in zip(panels[0], degrees.items(), strict=True):
        axes.scatter(table["market"], counts, s=14, alpha=0.55, lw=0)
        axes.set(title=style.literal(title), xlabel="Correlation with the market")
    panels[0, 0].set_ylabel("Linked stocks")
    panels[0, 0].yaxis.set_major_locator(style.round_ticks(6, integer=True))
    return figure


@style.styled()
def plot_planted_recall(table: pd.DataFrame) -> Figure:
    """From `planted_recall`: the share of links found, by the number of components removed."""
    figure, axes = style.subplots(height=3.4)
    curves = table.drop("no factors")
    for kind, colour in {"all": style.INK, "negative": style.NEGATIVE}.items():
        axes.plot(
            list(curves.index),
            curves[kind],
            "o-",
            ms=4,
            c=colour,
            label=f"{kind.capitalize()} links",
        )
        label = f"{kind.capitalize()}, in a market with no factors"
        axes.axhline(table[kind]["no factors"], c=colour, ls=":", lw=1.2, label=label)
    axes.set(xlabel="Principal components removed", ylabel="True links found", ylim=(0, 1))
    axes.yaxis.set_major_formatter(style.percent)
    style.legend(figure, None, style.labelled(axes), ncols=2)
    return figure
