"""Figures of a hyperparameter scan."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.common.inputs import expect
from stocknet_utils.embedding.hyperparameters import PAPER_POINT, SYMBOLS
from stocknet_utils.plots import style
from stocknet_utils.studies.tuning import Tuning

_TITLES = {
    "walk_length": "Walk length",
    "walks_per_node": "Walks",
    "p": "Return",
    "q": "In-out",
    "window": "Window",
    "dim": "Dimension",
}


@style.styled()
def plot_scan(tuning: Tuning, *, ax: Axes | None = None) -> Figure:
    """Rank the points of a scan, each with its range over the seeds.

    Parameters
    ----------
    tuning : Tuning
        From ``tune_node2vec``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(tuning, Tuning, "tuning", "tune_node2vec")
    figure, axes = style.subplots(height=3.5, ax=ax)
    table = tuning.table
    ranks = np.arange(1, len(table) + 1)
    spread = table["lowest"], table["highest"]
    axes.vlines(ranks, *spread, color=style.MUTED, lw=1, alpha=0.7, label="Lowest to highest seed")
    axes.plot(ranks, table["v_measure"], "o", ms=2.8, label="Mean of the seeds")
    if (place := tuning.place_of(PAPER_POINT)) is not None:
        score = table["v_measure"].iloc[place]
        look = {"color": style.SERIES[2], "mec": "white", "ms": 9}
        axes.plot(place + 1, score, "D", label="The paper's point", **look)
    axes.set(xlabel="Hyperparameter points, best first", ylabel="V-measure, mean of the levels")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    style.legend(figure, ax, style.labelled(axes), ncols=3)
    return figure


@style.styled()
def plot_effects(tuning: Tuning, *, ax: Axes | None = None) -> Figure:
    """Show every point's score against each hyperparameter, with the mean at each value.

    Parameters
    ----------
    tuning : Tuning
        From ``tune_node2vec``.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(tuning, Tuning, "tuning", "tune_node2vec")
    figure, row = style.subplots(1, len(SYMBOLS), height=3.1, sharey=True, ax=ax)
    table, effects = tuning.table.sort_index(), tuning.effects()
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(table))
    for axes, (name, symbol) in zip(row, SYMBOLS.items(), strict=True):
        means = effects[name]
        places = means.index.get_indexer(table[name]) + jitter
        axes.plot(places, table["v_measure"], "o", ms=2, color=style.MUTED, alpha=0.5, mew=0)
        axes.plot(means.to_numpy(), "o-", ms=5)
        axes.set_xticks(range(len(means)), [f"{value:g}" for value in means.index])
        axes.set(title=_TITLES[name], xlabel=symbol, xlim=(-0.5, len(means) - 0.5))
    row[0].set_ylabel("V-measure, mean of the levels")
    return figure
