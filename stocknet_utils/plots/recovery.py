"""Figures of how well networks find a known truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from stocknet_utils.common.inputs import expect
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, table_from, titled
from stocknet_utils.studies.recovery import Recovery

_OUTCOMES = {
    "right": ("Right way only", style.SERIES[0]),
    "reversed": ("Reversed only", style.SERIES[2]),
    "both": ("Both ways", style.MUTED),
    "missed": ("Missed", style.FAINT),
}


@style.styled()
def plot_recovery(study: Recovery, *, only: str | None = None, ax: Axes | None = None) -> Figure:
    """Show the LASSO's precision and recall by penalty, a line for each number of days.

    A dashed line counts a link as right only if its sign is right too.

    Parameters
    ----------
    study : Recovery
        From ``recovery_study``.
    only : {"precision", "recall"}, optional
        The one panel to draw. By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(study, Recovery, "study", "recovery_study")
    scores = chosen(only, ("precision", "recall"))
    figure, panels = style.subplots(1, len(scores), sharex=True, sharey=True, squeeze=False, ax=ax)
    panels = panels[0]
    lengths = study.by_penalty.index.unique("days")
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(lengths)))
    for axes, score in zip(panels, scores, strict=True):
        for days, colour in zip(lengths, colours, strict=True):
            table = study.by_penalty.xs(days)
            table = table[table["links"] >= 1]  # the precision of a stray link is only noise
            axes.plot(table.index, table[score], color=colour, label=f"{days:,} days")
            axes.plot(table.index, table[f"signed_{score}"], "--", color=colour, linewidth=1)
        axes.set_title(score.capitalize())
        style.penalty_axis(axes)
    panels[0].set_ylabel("Share")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(figure, ax, style.labelled(panels[0]), "upper center", 6)
    return figure


@style.styled()
def plot_rival_recovery(study: Recovery, *, ax: Axes | None = None) -> Figure:
    """Show each network's precision and recall, with signs, against the number of days.

    Parameters
    ----------
    study : Recovery
        From ``recovery_study``.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    expect(study, Recovery, "study", "recovery_study")
    figure, panels = style.subplots(1, 3, height=3.9, sharex=True, sharey=True, ax=ax)
    titles = {
        "signed_precision": "Precision",
        "signed_recall": "Recall",
        "negative_recall": "Recall of negative links",
    }
    names = study.by_network.index.unique("network")
    for axes, (score, title) in zip(panels, titles.items(), strict=True):
        for name, marker in zip(names, "osD^vP*X", strict=False):
            values = study.by_network[score].xs(name, level="network")
            width = 3.5 if name == "LASSO" else 1.1
            axes.plot(values, marker=marker, markersize=4, linewidth=width, label=name)
        axes.set(title=title, xscale="log", xlabel="Days")
        axes.set_xticks(values.index, [f"{days:,}" for days in values.index])
        axes.xaxis.set_minor_locator(NullLocator())
    panels[0].set_ylabel("Share, with the right sign")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(figure, ax, style.labelled(panels[0]), "upper center", 4)
    return figure


@style.styled()
def plot_directions(
    studies: pd.DataFrame | Mapping[str, pd.DataFrame], *, ax: Axes | None = None
) -> Figure:
    """Show what became of the true arrows of each shape.

    Parameters
    ----------
    studies : DataFrame, or a mapping of them by title
        From ``direction_study``. Each gets a panel.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    studies = {
        title: table_from(table, "studies", "direction_study", _OUTCOMES)
        for title, table in titled(studies, "studies").items()
    }
    figure, panels = style.subplots(
        1, len(studies), height=3, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.06}, ax=ax
    )
    for axes, (name, table) in zip(panels.flat, studies.items(), strict=True):
        counts = table[list(_OUTCOMES)]
        shares = counts.div(counts.sum(axis=1), axis=0)
        starts = shares.cumsum(axis=1) - shares
        for outcome, (label, colour) in _OUTCOMES.items():
            axes.barh(table.index, shares[outcome], left=starts[outcome], color=colour, label=label)
        axes.set(title=style.literal(name), xlabel="Share of the true arrows", xlim=(0, 1))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    panels[0, 0].invert_yaxis()
    panels[0, 0].set_ylabel("True shape")
    style.legend(figure, ax, style.labelled(panels[0, 0]), "upper center", 4)
    return figure
