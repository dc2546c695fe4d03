"""A finished figure as a page's PNG and a journal's PDF."""

import io
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
from fontTools import subset
from fontTools.ttLib import TTFont
from IPython.core.interactiveshell import InteractiveShell
from matplotlib import rc_context
from matplotlib.figure import Figure

from stocknet_utils.plots import style

DPI = 160
_load_font = subset.load_font


def render_figure(figure: Figure, pdf: Path | None) -> bytes:
    """A figure as PNG, and also saved as ``pdf`` where that is given. Its layout is then fixed."""
    png = io.BytesIO()
    # The usual level packs it an eighth smaller, and takes over half as long again.
    style.save(figure, png, DPI, format="png", pil_kwargs={"compress_level": 3})
    if pdf:
        # TrueType, since journals refuse the default, Type 3.
        with rc_context({"pdf.fonttype": 42}), patch.object(subset, "load_font", _bare_font):
            style.save(figure, pdf, DPI, metadata={"CreationDate": None})
    return png.getvalue()


def page_width(figure: Figure) -> int:
    """In the pixels of a page, which has 96 to an inch."""
    return round(96 * figure.get_figwidth())


def show_figures() -> None:
    """Have a notebook with no `Chapter` render its figures as a chapter does, in one drawing."""
    plt.close(plt.figure())  # the first figure sets up the backend, which would undo what follows
    plt.uninstall_repl_displayhook()  # it draws each figure once more, for a window
    formatters: Any = InteractiveShell.instance().display_formatter
    formatters.formatters["image/png"].for_type(
        Figure, lambda figure: (render_figure(figure, None), {"width": page_width(figure)})
    )


def _bare_font(*arguments: Any, **options: Any) -> TTFont:
    """A PDF numbers and places each glyph itself, and the tables for that are slow to cut down."""
    font = _load_font(*arguments, **options)
    if {"glyf", "post"} <= set(font.keys()):  # outlines of another kind hold their own names
        font.setGlyphOrder([".notdef", *map(str, range(1, font["maxp"].numGlyphs))])
        del font["post"]
    for table in {"GSUB", "GPOS", "GDEF", "MATH", "kern"} & set(font.keys()):
        del font[table]
    return font
