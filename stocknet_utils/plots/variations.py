"""The figure of which findings survive other choices."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from stocknet_utils.common.inputs import expect
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import chosen
from stocknet_utils.studies.variations import Robustness

_PANELS = {
    "links": ("Links", "Drawn again"),
    "sectors": ("Sectors", "Links within one"),
    "communities": ("Communities", "Links within one"),
    "hubs": ("Hubs", "Still in the top tenth"),
}
_LOOKS: dict[str, dict[str, Any]] = {
    "holds": {"label": "Holds", "marker": "o", "color": style.SERIES[0]},
    "weaker": {"label": "Weaker", "marker": "o", "color": style.SERIES[0], "mfc": "white"},
    "gone": {"label": "No better than chance", "marker": "X", "color": style.SERIES[2]},
}
_CHANCE: dict[str, Any] = {
    "label": "Chance",
    "marker": "|",
    "color": style.MUTED,
    "mew": 2,
    "ms": 10,
}


@style.styled()
def plot_robustness(
    result: Robustness, *, only: str | None = None, ax: Axes | None = None
) -> Figure:
    """Show how much of each finding comes back under each variation, beside chance.

    Parameters
    ----------
    result : Robustness
        From ``robustness``.
    only : {"links", "sectors", "communities", "hubs"}, optional
        The one panel to draw. By default, all that were measured.
    ax : Axes, optional
        The space to divide into panels. By default, a new figure.

    Returns
    -------
    Figure
    """
    table = expect(result, Robustness, "result", "robustness").summary
    shown = chosen(only, [name for name in _PANELS if name in table.index.unique("finding")])
    names = table.index.unique("variation")
    height = 1.4 + 0.27 * len(names)
    figure, panels = style.subplots(1, len(shown), height=height, sharey=True, squeeze=False, ax=ax)
    for axes, finding in zip(panels.flat, shown, strict=True):
        rows = table.xs(finding, level="finding").reindex(names).reset_index()
        axes.hlines(rows.index, rows["chance"], rows["share"], color=style.FAINT, lw=2)
        axes.plot(rows["chance"], rows.index, ls="", **_CHANCE)
        for verdict, look in _LOOKS.items():
            some = rows[rows["verdict"] == verdict]
            axes.plot(some["share"], some.index, ls="", ms=6.5, **look)
        title, unit = _PANELS[finding]
        axes.set(title=title, xlabel=unit, xlim=(-0.07, 1.1), xticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter(style.percent)
        axes.grid(axis="x")
    panels[0, 0].set_yticks(range(len(names)), [style.literal(name) for name in names])
    if only:
        panels[0, 0].set_ylabel("Variation")
    panels[0, 0].set_ylim(len(names) - 0.5, -0.5)
    style.legend(figure, ax, [Line2D([], [], ls="", **x) for x in (*_LOOKS.values(), _CHANCE)])
    return figure
