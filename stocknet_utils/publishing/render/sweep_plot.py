"""The plot of a sweep: a panel for each figure, along the first swept parameter."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from stocknet_utils.chapters.pictures import render_figure
from stocknet_utils.plots import style
from stocknet_utils.publishing.combinations import Point

#: A figure whose name is another's with such an ending shares that one's panel.
_CHANCE = (", by chance", "_by_chance")
_MOST_NAMED = 24  # lines in the legend
_LETTERS = {1: 80, 2: 38, 3: 30}  # that fit across a panel, by the number of columns


def write_plot(table: pd.DataFrame, points: Sequence[Point], title: str, png: Path) -> None:
    """Save :func:`plot_sweep` as ``png``, and beside it as PDF."""
    with style.styled():
        png.write_bytes(render_figure(plot_sweep(table, points, title), png.with_suffix(".pdf")))


def plot_sweep(table: pd.DataFrame, points: Sequence[Point], title: str) -> Figure:
    """Each combination of the other parameters is a line, with a gap where a run has no value."""
    grid = pd.DataFrame([point.labels for point in points])
    along, *others = grid.columns
    places = _places(list(grid[along].unique()))
    lines = list(grid.groupby(others, sort=False)) if others else [((), grid)]
    colours = style.SERIES
    if len(lines) > len(colours):
        colours = list(colormaps["viridis"](np.linspace(0, 0.9, len(lines))))
    values = {tuple(row[:-1]): row[-1] for row in table.to_numpy()}
    recorded = list(table["figure"].unique())
    nulls = {name: name + end for name in recorded for end in _CHANCE if name + end in recorded}
    names = [name for name in recorded if name not in nulls.values()]

    columns = 1 if len(names) == 1 else 2 if len(names) <= 4 else 3
    rows = math.ceil(len(names) / columns)
    figure = Figure(figsize=(style.WIDTH + 1.5 * (columns == 3), 2.5 * rows + 1))
    for place, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, place)
        drawn: list[float] = []
        for (_, line), colour in zip(lines, colours, strict=False):
            order = np.argsort([places[label] for label in line[along]], kind="stable")
            keys = line.to_numpy()[order]
            x = [places[key[0]] for key in keys]
            for shown, look in ((name, {"color": colour}), (nulls.get(name), _by_chance(colour))):
                if shown:
                    y = np.array([values.get((*key, shown)) for key in keys], dtype=float)
                    axes.plot(x, y, marker="o", ms=4, **look)
                    drawn += list(y[np.isfinite(y)])
        _dress(axes, name, along, places, drawn, width=_LETTERS[columns])

    handles = []
    if others and len(lines) <= _MOST_NAMED:
        for (key, _), colour in zip(lines, colours, strict=False):
            label = ", ".join(f"{name} {value}" for name, value in zip(others, key, strict=True))
            handles.append(Line2D([], [], color=colour, marker="o", label=style.literal(label)))
    elif others:
        title += f"; a line for each {' and '.join(others)}, from dark to light"
    if nulls:
        colour = style.INK if others else colours[0]
        handles += [Line2D([], [], color=colour, marker="o", ms=4, label="The data")] * (not others)
        handles.append(Line2D([], [], marker="o", ms=4, label="By chance", **_by_chance(colour)))
    style.legend(figure, None, handles)
    figure.suptitle(style.literal(title, width=100), x=0.01, ha="left")
    return figure


def _by_chance(colour: object) -> dict[str, Any]:
    return {"color": colour, "ls": ":", "lw": 1.3, "mfc": "white"}


def _places(labels: list[str]) -> dict[str, float]:
    """Numbers stand at their values, and anything else in the order given."""
    numbers = pd.to_numeric(pd.Series(labels), errors="coerce")
    usable = np.isfinite(numbers).all() and numbers.is_unique
    return dict(zip(labels, numbers if usable else range(len(labels)), strict=True))


def _dress(
    axes: Axes, name: str, along: str, places: dict[str, float], drawn: list[float], *, width: int
) -> None:
    words = name if " " in name else name.replace("_", " ")  # recorded as a keyword
    heading = textwrap.fill(words[:1].upper() + words[1:], width, max_lines=3)
    axes.set_title(style.literal(heading, width=4 * width))
    axes.set_xlabel(style.literal(along))
    axes.grid(axis="y")
    axes.ticklabel_format(axis="y", useOffset=False)
    spots = sorted(places.values())
    if spots[0] > 0 and spots[-1] >= max(50 * spots[0], 5 * np.median(spots)):
        axes.set_xscale("log")
        axes.minorticks_off()
    # Ticks are the values as typed, less those that would run into the last one.
    scale = axes.xaxis.get_transform().transform
    ends = scale(np.array([spots[0], spots[-1]], dtype=float))
    labels = {label: style.literal(label, width=18) for label in places}
    longest = max(map(len, labels.values()))
    slanted = longest > 6 and (longest + 2) * (len(places) - 1) > width
    gap = (ends[1] - ends[0]) * (4 if slanted else longest + 2) / width
    ticks: dict[float, str] = {}
    last = -math.inf
    for label, spot in sorted(places.items(), key=lambda item: item[1]):
        if (at := scale(np.array([spot], dtype=float))[0]) - last >= gap:
            ticks[spot], last = labels[label], at
    slant: dict[str, Any] = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(list(ticks), list(ticks.values()), **(slant if slanted else {}))
    axes.update_datalim([(spots[0], 0), (spots[-1], 0)], updatey=False)  # failed ends stay in view
    axes.autoscale_view()
    if not drawn:
        axes.set_yticks([])
        style.say_empty(axes, "No run has this figure")
    elif all(value == round(value) for value in drawn):
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
