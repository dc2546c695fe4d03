"""The figure of a result that is a few counts."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from stocknet_utils.common.inputs import refuse
from stocknet_utils.plots import style
from stocknet_utils.structure.cliques import TriangleCounts
from stocknet_utils.structure.consistency import SignConsistency
from stocknet_utils.structure.frustration import Frustration
from stocknet_utils.structure.links import LinkCounts
from stocknet_utils.structure.overlap import Overlap

Counts = LinkCounts | TriangleCounts | SignConsistency | Overlap | Frustration

# What is counted, and what tells the bars apart.
_LABELS = {
    LinkCounts: ("Directed links", "Kind of link"),
    TriangleCounts: ("Triangles", "Signs of the links"),
    SignConsistency: ("Linked pairs", "Signs"),
    Overlap: ("Links of the tree", "In the network"),
    Frustration: ("Links that break the best split", "Frustration"),
}
_COLOURS = {"positive": style.POSITIVE, "negative": style.NEGATIVE}


@style.styled()
def plot_counts(counts: Counts, *, ax: Axes | None = None) -> Figure:
    """Draw a bar for each row of a result's ``summary``.

    Parameters
    ----------
    counts : LinkCounts, TriangleCounts, SignConsistency, Overlap or Frustration
        Such as the result of ``count_links``.
    ax : Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    Figure
    """
    if type(counts) not in _LABELS:
        refuse(counts, "counts", f"one of {', '.join(kind.__name__ for kind in _LABELS)}")
    xlabel, ylabel = _LABELS[type(counts)]
    sizes = counts.summary["count"]
    figure, axes = style.subplots(height=1 + 0.32 * len(sizes), ax=ax)
    colours = [_COLOURS.get(kind, style.SERIES[0]) for kind in sizes.index]
    bars = axes.barh(sizes.index.str.capitalize(), sizes, 0.65, color=colours)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3, fontsize=9)
    axes.set(xlabel=xlabel, ylabel=ylabel, xlim=(0, 1.15 * max(sizes.max(), 1)))
    axes.set_ylim(len(sizes) - 0.4, -0.6)
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return figure
