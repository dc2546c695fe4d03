"""Figures of how well networks find a known truth."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from stocknet_utils.plots.stability import penalty_axis
from stocknet_utils.plots.style import FAINT, MUTED, SERIES, literal, subplots
from stocknet_utils.studies.recovery import Recovery

_OUTCOMES = {
    "right": ("Right way only", SERIES[0]),
    "reversed": ("Reversed only", SERIES[2]),
    "both": ("Both ways", MUTED),
    "missed": ("Missed", FAINT),
}


def plot_recovery(study: Recovery) -> Figure:
    """The LASSO's precision and recall against the penalty, a line for each number of days."""
    figure, axes = subplots(1, 2, sharex=True, sharey=True)
    lengths = study.by_penalty.index.unique("days")
    colours = colormaps["viridis"](np.linspace(0.85, 0, len(lengths)))
    for ax, score in zip(axes, ("precision", "recall"), strict=True):
        for days, colour in zip(lengths, colours, strict=True):
            table = study.by_penalty.xs(days)
            table = table[table["links"] >= 1]  # the precision of a stray link is only noise
            ax.plot(table.index, table[score], color=colour, label=f"{days:,} days")
            ax.plot(table.index, table[f"signed_{score}"], "--", color=colour, linewidth=1)
        ax.set_title(score.capitalize())
        penalty_axis(ax)
    axes[0].set_ylabel("Share")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=6)
    return figure


def plot_rival_recovery(study: Recovery) -> Figure:
    """Each network's precision and recall, with signs, against the number of days."""
    figure, axes = subplots(1, 3, height=3.9, sharex=True, sharey=True)
    panels = {
        "signed_precision": "Precision",
        "signed_recall": "Recall",
        "negative_recall": "Recall of negative links",
    }
    names = study.by_network.index.unique("network")
    for ax, (score, title) in zip(axes, panels.items(), strict=True):
        for name, marker in zip(names, "osD^vP*X", strict=False):
            values = study.by_network[score].xs(name, level="network")
            width = 3.5 if name == "LASSO" else 1.1
            ax.plot(values, marker=marker, markersize=4, linewidth=width, label=name)
        ax.set(title=title, xscale="log", xlabel="Days")
        ax.set_xticks(values.index, [f"{days:,}" for days in values.index])
        ax.xaxis.set_minor_locator(NullLocator())
    axes[0].set_ylabel("Share, with the right sign")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def plot_directions(studies: Mapping[str, pd.DataFrame]) -> Figure:
    """What became of the true arrows, a panel for each named result of ``direction_study``."""
    figure, axes = subplots(
        1, len(studies), height=3, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.06}
    )
    for ax, (name, table) in zip(axes.flat, studies.items(), strict=True):
        counts = table[list(_OUTCOMES)]
        shares = counts.div(counts.sum(axis=1), axis=0)
        starts = shares.cumsum(axis=1) - shares
        for outcome, (label, colour) in _OUTCOMES.items():
            ax.barh(table.index, shares[outcome], left=starts[outcome], color=colour, label=label)
        ax.set(title=literal(name), xlabel="Share of the true arrows", xlim=(0, 1))
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    axes[0, 0].invert_yaxis()
    axes[0, 0].set_ylabel("True shape")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure
