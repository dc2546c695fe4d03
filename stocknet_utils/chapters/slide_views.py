"""How a figure that was drawn for a page is shown on slides, which are wide and low.

Most fit as they are. A very tall grid is cut between its rows, which needs no more drawing. Any
other tall figure is laid out and drawn once more, in the shape of a slide.
"""

import base64
from collections.abc import Callable
from itertools import pairwise
from typing import Any, NotRequired, TypedDict

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from stocknet_utils.chapters.pictures import DPI, render_figure

_SLIDE = (8.4, 3.9)  # inches; 8-point labels then have 15 pixels on a slide 1280 wide
_TALLEST_WHOLE, _TALLEST_REDRAWN = 4.0, 5.5
_LEAST_FONT, _MOST_ENLARGED = 8, 40
_LONG_LEGEND = 7  # entries; so many take less room beside the panels than beneath them


class Views(TypedDict):
    """A picture and its slides. Lengths are in its pixels, from the top left."""

    size: list[int]
    parts: list[list[list[int]]]  # for each slide, the top and bottom of the strips that it stacks
    titles: list[list[int]]  # left, top, width and height of each panel's title
    smallest: float  # the size of the smallest label
    png: NotRequired[str]  # in base 64, unless it is the page's picture


def slide_views(figure: Figure, draw: Callable[[Axes], Any] | None = None) -> Views:
    """The slides of a figure that has been saved, and may now be changed.

    ``draw`` draws a stand-in for it, in a panel of a slide's shape.
    """
    if draw:
        figure = Figure(figsize=_SLIDE, dpi=DPI)
        draw(figure.subplots())
        _mend_small_print(figure)
    elif figure.get_figheight() <= _TALLEST_WHOLE:
        return _views(figure)
    elif figure.get_figheight() > _TALLEST_REDRAWN and (parts := _cut(figure)):
        return _views(figure, parts)
    figure.set_size_inches(_SLIDE)
    figure.set_layout_engine("constrained")
    _move_long_legend(figure)
    png = render_figure(figure, None)
    views = _views(figure)
    views["png"] = base64.b64encode(png).decode()
    return views


def _views(figure: Figure, parts: list[list[list[int]]] | None = None) -> Views:
    width, height = map(int, figure.bbox.size)
    titles = {axes.get_title(side) for axes in figure.axes for side in ("left", "center")}
    texts = [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]
    own = {child for axes in figure.axes for child in axes.get_children()}
    boxes = [t.get_window_extent().padded(4) for t in texts if t in own and t.get_text() in titles]
    return {
        "size": [width, height],
        "parts": parts or [[[0, height]]],
        "titles": [[round(x) for x in (b.x0, height - b.y1, b.width, b.height)] for b in boxes],
        "smallest": min((float(text.get_fontsize()) for text in texts), default=10) * DPI / 72,
    }


def _cut(figure: Figure) -> list[list[list[int]]]:
    """As many rows of panels a slide as fit, each time with the legends above and below them."""
    height = int(figure.bbox.height)
    rows: list[list[float]] = []  # the top, the foot of the frames, and the foot of the labels
    for axes in sorted(figure.axes, key=lambda axes: -axes.bbox.y1):
        if (box := axes.get_tightbbox()) is None:
            continue
        top, frame, foot = (height - y for y in (box.y1, axes.bbox.y0, box.y0))
        if rows and top < rows[-1][1]:
            rows[-1] = [min(rows[-1][0], top), max(rows[-1][1], frame), max(rows[-1][2], foot)]
        else:
            rows.append([top, frame, foot])
    if len(rows) < 2 or figure.get_supylabel():
        return []
    between = ((above[2] + below[0]) / 2 for above, below in pairwise(rows))
    edges = [round(y) for y in (max(rows[0][0] - 3, 0), *between, min(rows[-1][2] + 3, height))]
    parts: list[list[list[int]]] = []
    for row, (top, bottom) in zip(rows, pairwise(edges), strict=True):
        # A row with no labels beneath it shares those of the last.
        shares = row[2] - row[1] < 0.1 * DPI and row is not rows[-1]
        tail = [round(rows[-1][1] + 0.06 * DPI) if shares else edges[-1], height]
        start = parts[-1][1][0] if parts else -height
        if edges[0] + bottom - start + height - tail[0] <= _TALLEST_WHOLE * DPI:
            parts[-1][1:] = [[start, bottom], tail]
        else:
            parts.append([[0, edges[0]], [top, bottom], tail])
    return parts


def _mend_small_print(figure: Figure) -> None:
    """Enlarge a few labels that nobody could read, and leave out a crowd of them."""
    small = [t for axes in figure.axes for t in axes.texts if float(t.get_fontsize()) < _LEAST_FONT]
    for text in small:
        text.set(fontsize=_LEAST_FONT, visible=len(small) <= _MOST_ENLARGED)


def _move_long_legend(figure: Figure) -> None:
    bare = (axes for axes in figure.axes if not axes.axison and axes.name != "3d")
    if any(axes.texts and axes.get_aspect() == "auto" for axes in bare):
        return  # a diagram of words needs all its width
    beneath = [*figure.legends, *(axes.get_legend() for axes in figure.axes if not axes.axison)]
    for legend in beneath:
        if legend and len(labels := [t.get_text() for t in legend.get_texts()]) >= _LONG_LEGEND:
            legend.remove()
            beside: Any = "outside right center"
            figure.legend(list(filter(None, legend.legend_handles)), labels, loc=beside)
