"""Text and tables as pages and spreadsheets take them, with text kept as text."""

import hashlib
import html
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def plain(text: object) -> str:
    """A ticker, name or label, safe to put in Markdown.

    Examples
    --------
    >>> plain("BRK.B"), plain("*x*")
    ('BRK.B', '&#42;x&#42;')
    """
    line = " ".join(str(text).split())
    # Entities survive every Markdown dialect; backslashes do not.
    special = r"[\\`*_{}\[\]<>&#|~^$:@]|^[-+=%]|(?<=\d)[.)](?= |$)"
    escaped = re.sub(special, lambda match: f"&#{ord(match[0])};", line)
    return _isolate_dollars(escaped, "&#36;")


def as_html(text: object) -> str:
    """Any text, safe to put in HTML."""
    return _isolate_dollars(html.escape(str(text)), "$")


def _isolate_dollars(markup: str, dollar: str) -> str:
    """JupyterLab typesets what lies between two dollar signs, unless an element parts them."""
    return markup.replace(dollar, f"<span>{dollar}</span>")


def table_html(frame: pd.DataFrame, caption: str, formats: Mapping[Any, str] | str) -> str:
    """A captioned table. ``formats`` gives a format such as ``".0%"``, for all or by column."""
    if not isinstance(frame.index, pd.RangeIndex):
        titles = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=titles, allow_duplicates=True)
    cells, words = {}, []
    for place, (name, column) in enumerate(frame.items()):
        spec = formats if isinstance(formats, str) else formats.get(name, "")
        cells[place] = [as_html(_cell(value, spec)) for value in column]
        if not all(re.fullmatch(r"[-−–+\d.,%e]*", cell) for cell in cells[place]):
            words.append(place)
    titles = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame]
    table = (
        pd.DataFrame(cells)
        .style.hide()
        .relabel_index(
            [as_html(title).replace("{", "{{").replace("}", "}}") for title in titles], 1
        )
        .set_table_styles(
            {place: [{"selector": "", "props": "text-align: left"}] for place in words}
        )
        .to_html(
            table_uuid=hashlib.sha256(caption.encode()).hexdigest()[:8],
            table_attributes='class="dataframe"',
            caption=as_html(caption + " There are none." * frame.empty),
        )
    )
    return f'<div class="stocknet-table">{table}</div>'


def _cell(value: Any, spec: str) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    if isinstance(value, int | np.integer):
        return format(value, spec or ",")
    if isinstance(value, float | np.floating):
        return format(value, spec or "z,.3f")
    return str(value)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Save a table as :func:`csv_bytes` gives it."""
    path.write_bytes(csv_bytes(frame))


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """A table as CSV in which a spreadsheet takes no text for a formula."""
    keep_index = not isinstance(frame.index, pd.RangeIndex)
    safe = frame.rename(index=_no_formula, columns=_no_formula)
    escape = np.frompyfunc(_no_formula, 1, 1)  # unlike map, it leaves a count among shares whole
    safe = safe.apply(
        lambda column: column if column.dtype.kind != "O" else escape(column.astype(object))
    )
    # The byte-order mark is what makes Excel read UTF-8.
    text = safe.to_csv(index=keep_index, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _no_formula(value: Any) -> Any:
    risky = isinstance(value, str) and len(value) > 1 and value.lstrip()[:1] in set("=+-@")
    return f"'{value}" if risky else value
