"""One look for every figure: its colours, panels, legends and axes, with text kept as text."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DateLocator
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, ScalarFormatter

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.data.market import market_sectors
from stocknet_utils.plots.fonts import font_families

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
    *("#FFAA22", "#66CC55", "#773300", "#0099FF", "#EE66EE", "#001122"),
    *("#EEEE33", "#DD1133", "#33EEDD", "#6633EE", "#BBEEAA", "#886600"),
]
"""No more than twelve colours suit every eye, so the last twelve serve only past those."""
_GICS = [
    *("Communication Services", "Consumer Discretionary", "Consumer Staples", "Energy"),
    *("Financials", "Health Care", "Industrials", "Information Technology", "Materials"),
    *("Real Estate", "Utilities"),
]
SIGNED = LinearSegmentedColormap.from_list("signed", [NEGATIVE, "#ffffff", POSITIVE])
UNLABELLED = "Unlabelled"
PENALTY_LABEL = "Penalty λ"
ON_WHITE: dict[str, Any] = {"frameon": True, "edgecolor": "none", "framealpha": 0.9}
"""For a legend that may lie over lines."""
WIDTH = 8.0  # inches; fills the book's column
_LEGEND_ROW = 0.2  # inches

_SETTINGS: dict[Any, Any] = {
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
    # Finding a title's height measures every tick again. With no "1e6" to avoid, it is always this.
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-9, 12),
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
_SAVING: dict[Any, Any] = {
    "figure.constrained_layout.use": False,
    "figure.autolayout": False,
    "text.hinting": "no_hinting",  # quicker, and words are then as wide as in a PDF
}


def use_style() -> None:
    """Give all later figures the book's look. Only a chapter may; a plot uses `styled`."""
    mpl.rcParams.update(_SETTINGS)
    mpl.rcParams["font.family"] = list(font_families())


@contextmanager
def styled() -> Iterator[None]:
    """The book's look for the length of a block, or of a function that this decorates."""
    # rc_context would also undo the interactive mode that pyplot's first use sets in Jupyter.
    keys: list[Any] = [*_SETTINGS, "font.family"]
    before = {key: mpl.rcParams[key] for key in keys}
    use_style()
    try:
        yield
    finally:
        mpl.rcParams.update(before)


def subplots(
    rows: int = 1, columns: int = 1, *, height: float = 3.6, ax: Axes | None = None, **options: Any
) -> tuple[Figure, Any]:
    """Panels in a new figure as wide as the page, or in ``ax``; the options are matplotlib's.

    One panel is ``ax`` itself. Several divide its space, and it stays beneath them for the legend.
    """
    if ax is None:
        figure, panels = plt.subplots(rows, columns, figsize=(WIDTH, height), **options)
    elif not isinstance(ax, Axes):
        refuse(ax, "ax", "one matplotlib Axes")
    else:
        figure = ax.figure.figure  # the whole figure, should ax lie in a subfigure
        if rows * columns > 1:
            panels = _divide(ax, rows, columns, **options)
        else:
            panels = ax if options.get("squeeze", True) else np.array([[ax]])
    for axes in np.ravel(panels):
        _dress(axes)
    return figure, panels


def _divide(
    ax: Axes,
    rows: int,
    columns: int,
    *,
    gridspec_kw: dict[str, Any] | None = None,
    width_ratios: Sequence[float] | None = None,
    height_ratios: Sequence[float] | None = None,
    **options: Any,
) -> Any:
    if (space := ax.get_subplotspec()) is None:
        raise InputError("This plot has several panels, so ax must be one of a figure's subplots.")
    managed = ax.figure.get_constrained_layout()
    gaps = (gridspec_kw or {}) if managed else {"wspace": 0.35, "hspace": 0.6}
    # Without a layout engine, the last row's labels need about half an inch left for them.
    gap = None if managed else min(1.1 * ax.figure.dpi / ax.bbox.height, 1)
    above, beneath = iter(space.subgridspec(2, 1, height_ratios=[1000, 1], hspace=gap))
    ax.set_subplotspec(beneath)
    ax.set_axis_off()
    grid = above.subgridspec(
        rows, columns, width_ratios=width_ratios, height_ratios=height_ratios, **gaps
    )
    return grid.subplots(**options)


def _dress(axes: Axes) -> None:
    """Fix on a panel what matplotlib reads before a plot is called, or only when it is shown."""
    if not axes.has_data():
        axes.set_prop_cycle(color=SERIES)
    axes.spines[:].set_edgecolor(MUTED)
    for side in {"top", "right"} & set(axes.spines):
        axes.spines[side].set_visible(False)
    axes.set_axisbelow(True)
    look = {"color": MUTED, "labelcolor": INK, "grid_color": _SETTINGS["grid.color"]}
    axes.tick_params(which="both", labelsize=_SETTINGS["xtick.labelsize"], **look)
    for side, axis in {"bottom": axes.xaxis, "left": axes.yaxis}.items():
        if isinstance(numbers := axis.get_major_formatter(), ScalarFormatter):
            numbers.set_useOffset(_SETTINGS["axes.formatter.useoffset"])
            numbers.set_powerlimits(_SETTINGS["axes.formatter.limits"])
        if side in axes.spines and axis.get_major_ticks(1)[0].label1.get_visible():
            axes.spines[side].set_in_layout(False)  # dear to measure, and the labels reach further


def legend(
    figure: Figure,
    ax: Axes | None,
    handles: Sequence[Any],
    loc: str = "lower center",
    ncols: int | None = None,
) -> None:
    """A legend at ``loc`` outside the panels of our own figure, or else one that belongs to ``ax``.

    By default it has as many columns as its longest labels allow.
    """
    if not handles:
        return
    widest = sorted(len(str(handle.get_label())) for handle in handles)[-4:]
    ncols = ncols or (4 if sum(widest) <= 90 else 3)
    if ax is None:
        outside: Any = f"outside {loc}"
        # A figure leaves room for four rows beneath its panels; many sectors need more.
        rows, height = -(-len(handles) // ncols), figure.get_figheight()
        needed = _LEGEND_ROW * (rows + 1) if "right" in loc else height + _LEGEND_ROW * (rows - 4)
        figure.set_figheight(max(height, needed))
        figure.legend(handles=handles, loc=outside, ncols=ncols)
    elif ax.axison and len(handles) <= 4:
        # Framed, or its dots would pass for data.
        ax.legend(handles=handles, loc="best", fontsize=8, **ON_WHITE | {"edgecolor": FAINT})
    elif ax.axison:
        ax.legend(handles=handles, loc="center left", bbox_to_anchor=(1, 0.5), fontsize=8)
    else:
        for fewer in range(ncols, 0, -1):
            look: dict[str, Any] = {"ncols": fewer, "fontsize": 8, "columnspacing": 1}
            drawn = ax.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), **look)
            if drawn.get_window_extent().width <= 1.15 * ax.bbox.width:
                break


def label_panels(figure: Figure, ax: Axes | None, panels: Any, *, x: str = "", y: str) -> None:
    """Label the axes that a grid of panels share: once in our own figure, else by the panel."""
    if ax is None and panels.size > 1:
        figure.supylabel(y, fontsize=10)
        if x:
            figure.supxlabel(x, fontsize=10)
    else:
        plt.setp(panels[:, 0], ylabel=y)
        plt.setp(panels[-1], xlabel=x)


def labelled(axes: Axes) -> list[Any]:
    """The marks in a panel that have a label, for `legend`."""
    return axes.get_legend_handles_labels()[0]


def save(figure: Figure, file: Any, dpi: float, **options: Any) -> None:
    """Fix a figure's layout, and save it. Letters that no font has become boxes, unannounced."""
    with mpl.rc_context(_SAVING), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.set_dpi(dpi)
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)  # with any engine, even "none", saving draws it twice
        figure.savefig(file, dpi=dpi, **options)


def literal(text: object, *, width: int = 40) -> str:
    """A ticker, name or label as matplotlib must get it to draw it unchanged, cut to ``width``."""
    text = str(text)
    if len(text) > width:
        text = text[: width - 1] + "…"
    # A legend skips labels that start with an underscore.
    return ("\u200b" if text.startswith("_") else "") + text.replace("$", r"\$")


def sector_colours(sectors: pd.Series) -> dict[Any, str]:
    """A colour for each sector of the market, whichever of its stocks these labels cover.

    A GICS sector has one colour in every market. Past the length of the palette the smallest
    sectors share the grey of ``UNLABELLED``.
    """
    names = market_sectors(sectors)
    largest = names[: len(SECTORS)]
    fixed = {name: colour for name, colour in zip(_GICS, SECTORS, strict=False) if name in largest}
    others = sorted((name for name in largest if name not in fixed), key=str)
    free = (colour for colour in SECTORS if colour not in fixed.values())
    colours = dict.fromkeys([*sorted(names, key=str), UNLABELLED], FAINT)
    return colours | fixed | dict(zip(others, free, strict=False))


def by_sector(tickers: Iterable[Any], sectors: pd.Series | None) -> pd.DataFrame:
    """Each stock's ``sector`` and ``colour``. With no label at all, every stock is a mid grey."""
    tickers = pd.Index(tickers)
    if sectors is None or sectors.reindex(tickers).isna().all():
        return pd.DataFrame({"sector": UNLABELLED, "colour": MUTED}, tickers)
    groups = sectors.reindex(tickers).astype(object).fillna(UNLABELLED)
    return pd.DataFrame({"sector": groups, "colour": groups.map(sector_colours(sectors))})


def sector_legend(sectors: pd.Series | None, tickers: Iterable[Any] | None = None) -> list[Line2D]:
    """Legend entries for the colours that `by_sector` gives to these stocks; by default, to all."""
    if sectors is None:
        return []
    drawn = sectors if tickers is None else sectors.reindex(list(tickers))
    present = set(drawn)
    colours = {
        name: colour
        for name, colour in sector_colours(sectors).items()
        if name in present and colour != FAINT
    }
    if colours and not drawn.isin(list(colours)).all():
        colours["Other or unlabelled"] = FAINT
    return [
        Line2D([], [], ls="", marker="o", color=colour, label=literal(name, width=26))
        for name, colour in colours.items()
    ]


def percent(share: float, _: object = None) -> str:
    """A tick's label, with no more decimals than it needs."""
    return f"{round(100 * share, 6):zg}%".replace("-", "−")


def round_ticks(most: int, *, integer: bool = False) -> MaxNLocator:
    """Ticks in steps of 1, 2 or 5 times a power of ten, with at most so many steps."""
    return MaxNLocator(most, integer=integer, steps=[1, 2, 5, 10])


def count_axis(axes: Axes, top: float) -> None:
    """A vertical axis of counts, on a log scale that includes zero."""
    axes.set_yscale("symlog", linthresh=1, linscale=0.4)
    axes.set_ylim(-0.2, top)
    axes.yaxis.set_major_formatter("{x:,.0f}")


def few_dates(axes: Axes) -> None:
    """Give a half-width panel no more dates than fit along it, if it has dates."""
    if not isinstance(axes.xaxis.get_major_locator(), DateLocator):
        return
    locator = AutoDateLocator(minticks=2, maxticks=7)
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))


def penalty_axis(axes: Axes) -> None:
    """A logarithmic horizontal axis of penalties, labelled with plain numbers."""
    axes.set(xscale="log", xlabel=PENALTY_LABEL)
    low, high = np.log10(axes.get_xlim())
    wide = high - low > 1.6 and np.floor(high) > np.ceil(low)  # two powers of ten, or more
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if wide else (1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())


def mark_penalty(axes: Axes, penalty: float | None, grid: pd.Index) -> None:
    """A dotted line at the chosen penalty, if it lies within the grid."""
    if penalty is not None and grid.min() <= penalty <= grid.max():
        axes.axvline(penalty, c=MUTED, ls=":", lw=1.2)


def draw_intervals(axes: Axes, tests: pd.DataFrame) -> None:
    """Each row's ``difference`` from zero with its interval, filled in where it is ``reliable``."""
    axes.axvline(0, color=INK, linewidth=0.8)
    for reliable, colour, face, name in (
        (True, SERIES[0], SERIES[0], "Reliable"),
        (False, MUTED, "white", "Could be luck"),
    ):
        some = tests[tests["reliable"] == reliable]
        axes.hlines(some.index, some["low"], some["high"], color=colour)
        axes.plot(some["difference"], some.index, "o", color=colour, mfc=face, label=name, ms=5)


def say_empty(axes: Axes, message: str) -> None:
    """Write in a panel why it has nothing to show."""
    axes.text(0.5, 0.5, message, ha="center", va="center", color=MUTED, transform=axes.transAxes)
