"""Figures of how stable links are, and of the rules that choose a penalty."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from stocknet_utils.common.inputs import expect
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen, several, titled
from stocknet_utils.studies.selection import PenaltyChoice
from stocknet_utils.studies.stability import LinkStability

METHOD_NAMES = {"stars": "StARS", "ebic": "EBIC", "cv": "Cross-validation"}
"""What the figures call each method of ``select_penalty``."""
_SCORE_NAMES = {"stars": "Instability", "ebic": "EBIC", "cv": "Error on held-out days"}


@style.styled()
def plot_frequencies(
    results: LinkStability | Mapping[str, LinkStability],
    *,
    only: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Show how many links reach each selection frequency, and each arrow against its reverse.

    Parameters
    ----------
    results : LinkStability, or a mapping of them by name
        From ``link_stability``. The second panel shows the first alone.
    only : {"counts", "reverse"}, optional
        The one panel to draw. By default, all.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    named = {
        name: expect(result, LinkStability, "results", "link_stability")
        for name, result in titled(results, "results").items()
    }
    shown = chosen(only, ("counts", "reverse"))
    figure, panels = style.subplots(1, len(shown), height=3.8, squeeze=False, ax=ax)
    for axes, panel in zip(panels.flat, shown, strict=True):
        (_draw_counts if panel == "counts" else _draw_reverse)(axes, named)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _draw_counts(axes: Axes, results: Mapping[str, LinkStability]) -> None:
    for name, result in results.items():
        falling = result.links["frequency"].to_numpy()
        counts = np.arange(len(falling) + 1)
        label = style.literal(name)
        axes.step(np.r_[1, falling, 0], np.r_[counts, counts[-1]], where="post", label=label)
    axes.set(xlabel="Selection frequency", ylabel="Links with at least that frequency")
    axes.set_title("Real and null markets" if len(results) > 1 else "How often links come back")
    if any(results):
        axes.legend()


def _draw_reverse(axes: Axes, results: Mapping[str, LinkStability]) -> None:
    name, result = next(iter(results.items()))
    for sign, label, colour in ((1, "Positive", style.POSITIVE), (-1, "Negative", style.NEGATIVE)):
        links = result.links[result.links["sign"] == sign]
        dots = links["frequency"], links["reverse_frequency"]
        area, alpha = (10, 0.45) if len(links) > 50 else (26, 0.9)
        axes.scatter(*dots, area, colour, alpha=alpha, linewidths=0, label=label)
    axes.axline((0, 0), slope=1, color=style.MUTED, linewidth=1)
    axes.set(
        title=(f"{style.literal(name)}: each" if name else "Each") + " arrow and its reverse",
        xlabel="Frequency of the arrow",
        ylabel="Frequency of the reverse arrow",
    )
    axes.legend(loc="upper left", **style.ON_WHITE | {"edgecolor": style.FAINT})
    axes.yaxis.set_major_formatter(PercentFormatter(1))


@style.styled()
def plot_penalty_choices(
    choices: PenaltyChoice | Sequence[PenaltyChoice],
    *,
    mark: float | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Show each rule's score against the penalty, with its choice.

    Parameters
    ----------
    choices : PenaltyChoice, or a list of them
        From ``select_penalty``. Each gets a panel.
    mark : float, optional
        A penalty to compare with.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    choices = [
        expect(choice, PenaltyChoice, "choices", "select_penalty")
        for choice in several(choices, "choices")
    ]
    figure, panels = style.subplots(1, len(choices), height=3.2, squeeze=False, ax=ax)
    for axes, choice in zip(panels.flat, choices, strict=True):
        scores = choice.curve["score"]
        axes.plot(scores.index, scores, color=style.SERIES[0])
        axes.plot(
            choice.penalty, scores[choice.penalty], "o", color=style.SERIES[2], label="Choice"
        )
        if choice.threshold is not None:
            axes.axhline(
                choice.threshold, color=style.MUTED, linewidth=1, label="Instability allowed"
            )
        if mark is not None:
            axes.axvline(
                mark, color=style.MUTED, linewidth=1, linestyle="--", label="Penalty used so far"
            )
        axes.set(title=METHOD_NAMES[choice.method], ylabel=_SCORE_NAMES[choice.method])
        style.penalty_axis(axes)
    handles = {line.get_label(): line for axes in panels.flat for line in style.labelled(axes)}
    style.legend(figure, ax, list(handles.values()), "upper center", 3)
    return figure
