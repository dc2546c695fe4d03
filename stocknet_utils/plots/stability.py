"""Figures of how stable links are, and of the rules that choose a penalty."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from stocknet_utils.plots.style import MUTED, NEGATIVE, POSITIVE, SERIES, literal, subplots
from stocknet_utils.studies.selection import PenaltyChoice
from stocknet_utils.studies.stability import LinkStability

METHOD_NAMES = {"stars": "StARS", "ebic": "EBIC", "cv": "Cross-validation"}
_SCORE_NAMES = {"stars": "Instability", "ebic": "EBIC", "cv": "Error on held-out days"}


def plot_frequencies(results: Mapping[str, LinkStability]) -> Figure:
    """How many links reach each selection frequency; and the first result's against the reverse."""
    figure, (left, right) = subplots(1, 2, height=3.8)
    for name, result in results.items():
        falling = result.links["frequency"].to_numpy()
        counts = np.arange(len(falling) + 1)
        left.step(
            np.r_[1, falling, 0], np.r_[counts, counts[-1]], where="post", label=literal(name)
        )
    left.set(
        title="Real and null markets",
        xlabel="Selection frequency",
        ylabel="Links with at least that frequency",
    )
    left.legend()
    name, result = next(iter(results.items()))
    for sign, label, colour in ((1, "Positive", POSITIVE), (-1, "Negative", NEGATIVE)):
        links = result.links[result.links["sign"] == sign]
        dots = links["frequency"], links["reverse_frequency"]
        area, alpha = (10, 0.45) if len(links) > 50 else (26, 0.9)
        right.scatter(*dots, area, colour, alpha=alpha, linewidths=0, label=label)
    right.axline((0, 0), slope=1, color=MUTED, linewidth=1)
    right.set(
        title=f"{literal(name)}: each arrow and its reverse",
        xlabel="Frequency of the arrow",
        ylabel="Frequency of the reverse arrow",
    )
    right.legend(loc="upper left")
    for axis in (left.xaxis, right.xaxis, right.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


def plot_penalty_choices(choices: Sequence[PenaltyChoice], *, mark: float | None = None) -> Figure:
    """Each rule's score against the penalty, with its choice; `mark` is a penalty to compare."""
    figure, axes = subplots(1, len(choices), height=3.2, squeeze=False)
    for ax, choice in zip(axes.flat, choices, strict=True):
        scores = choice.curve["score"]
        ax.plot(scores.index, scores, color=SERIES[0])
        ax.plot(choice.penalty, scores[choice.penalty], "o", color=SERIES[2], label="Choice")
        if choice.threshold is not None:
            ax.axhline(choice.threshold, color=MUTED, linewidth=1, label="Instability allowed")
        if mark is not None:
            ax.axvline(mark, color=MUTED, linewidth=1, linestyle="--", label="Penalty used so far")
        ax.set(title=METHOD_NAMES[choice.method], ylabel=_SCORE_NAMES[choice.method])
        penalty_axis(ax)
    handles = {
        line.get_label(): line for ax in axes.flat for line in ax.get_legend_handles_labels()[0]
    }
    figure.legend(handles=list(handles.values()), loc="outside upper center", ncols=3)
    return figure


def penalty_axis(ax: Axes) -> None:
    """A logarithmic horizontal axis of penalties, labelled with plain numbers."""
    ax.set(xscale="log", xlabel="Penalty λ")
    wide = np.ptp(np.log10(ax.get_xlim())) > 1.6
    ax.xaxis.set_major_locator(LogLocator(subs=(1,) if wide else (1, 2, 5)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.xaxis.set_minor_formatter(NullFormatter())
