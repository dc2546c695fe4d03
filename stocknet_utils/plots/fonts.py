"""Installed fonts for names in scripts that matplotlib's own font lacks."""

import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager

# Chinese, Japanese and Korean fonts of Linux, macOS and Windows, by words in their names.
_EAST_ASIAN = re.compile(
    r"Noto Sans (CJK|[ST]C|JP|KR)|Source Han Sans|WenQuanYi|Droid Sans Fallback|Nanum ?Gothic"
    r"|IPA(ex|P)?Gothic|Takao|PingFang|Hiragino Sans|Heiti|Apple ?SD Gothic|AppleGothic"
    r"|Arial Unicode|YaHei|JhengHei|Yu Gothic|Meiryo|MS Gothic|Malgun|SimHei"
)


@cache
def font_families() -> tuple[str, ...]:
    """The book's font, then those to which a missing character falls back."""
    manager = font_manager.fontManager
    # matplotlib lists the fonts once, and never notices one that is installed later.
    known = {Path(font.fname).resolve() for font in manager.ttflist}
    for file in font_manager.findSystemFonts():
        if Path(file).resolve() not in known:
            with suppress(OSError, RuntimeError):  # a font that it cannot draw with
                manager.addfont(file)
    by_file = {font.fname: font.name for font in reversed(manager.ttflist)}
    return "DejaVu Sans", *sorted({name for name in by_file.values() if _EAST_ASIAN.search(name)})
