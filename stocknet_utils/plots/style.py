"""One look for every figure: the palette, the sizes, and users' text kept as text."""

from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.typing import RcKeyType

# Colours from the colour-blind-safe schemes of Okabe and Ito, and of Paul Tol.
POSITIVE = "#0072B2"
NEGATIVE = "#D55E00"
INK = "#22262b"
MUTED = "#8a9099"  # reference lines, nulls and chance
FAINT = "#d5d8dc"  # background marks, and stocks with no label
SERIES = ["#332288", "#44AA99", "#CC6677", "#999933", "#AA4499", "#88CCEE", "#117733", "#882255"]
"""For methods and other things that are neither signs nor sectors."""
SECTORS = [
    *("#332288", "#88CCEE", "#44AA99", "#117733", "#999933", "#DDCC77"),
    *("#CC6677", "#882255", "#AA4499", "#555555", "#EE99AA", "#9988DD"),
]
SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "#ffffff", POSITIVE])
UNLABELLED = "Unlabelled"
WIDTH = 8.0  # inches; fills the book's column

_SETTINGS: dict[RcKeyType, Any] = {
    "figure.figsize": (WIDTH, 3.6),
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=SERIES),
    "grid.color": "#e8eaed",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.8,
    "date.converter": "concise",
}


def subplots(
    rows: int = 1, columns: int = 1, *, height: float = 3.6, **options: Any
) -> tuple[Figure, Any]:
    """A figure as wide as the page, in the book's style; the options are matplotlib's."""
    use_style()
    return plt.subplots(rows, columns, figsize=(WIDTH, height), **options)


def use_style() -> None:
    """Give later figures the book's look."""
    mpl.rcParams.update(_SETTINGS)


def literal(text: object, *, width: int = 40) -> str:
    """A ticker, name or label as matplotlib must get it to draw it unchanged, cut to ``width``."""
    text = str(text)
    if len(text) > width:
        text = text[: width - 1] + "…"
    # A legend skips labels that start with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def sector_colours(sectors: pd.Series) -> dict[str, str]:
    """A colour a sector, by name. Pass the whole panel's labels, so that all figures agree.

    Past the length of the palette the smallest sectors share the grey of ``UNLABELLED``.
    """
    sizes = sectors.dropna().value_counts().sort_index()
    largest = sorted(sizes.nlargest(len(SECTORS)).index)
    colours = dict.fromkeys([*sizes.index, UNLABELLED], FAINT)
    return colours | dict(zip(largest, SECTORS, strict=False))


def say_empty(axes: Axes, message: str) -> None:
    """Write in a panel why it has nothing to show."""
    axes.text(0.5, 0.5, message, ha="center", va="center", color=MUTED, transform=axes.transAxes)
