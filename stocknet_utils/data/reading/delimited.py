"""Text files with a separator between cells."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from stocknet_utils.data.reading import limits
from stocknet_utils.data.reading.grid import HEAD_ROWS, Grid, NoTableError, columns_of
from stocknet_utils.data.reading.names import clean

COMPRESSED: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
# One single-byte code page only: in a file of mostly digits, they cannot be told apart.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252", "cp932", "gb18030", "cp949"]
_NON_ASCII = re.compile(r"[a-zA-Z ]{0,30}+[^\0-\x7f€£¥’\s][^,;|\t\r\n\"]{0,30}")
_SAMPLE_BYTES = 1 << 22
_BLOCK_BYTES = 1 << 24


def _open(path: Path) -> Any:
    return COMPRESSED.get(path.suffix.lower(), open)(path, "rb")


def _split(text: str, separator: str, n_rows: int = HEAD_ROWS) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return list(islice(rows, n_rows))


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest number of cells in rows that have several, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _separator(text: str) -> str:
    """The separator that gives the most rows of one width. Commas also occur inside numbers."""

    def even_rows(separator: str) -> float:
        try:
            rows = _split(text, separator) if separator in text else []
        except csv.Error:  # a wide row is one overlong cell under the wrong separator
            return 0
        # A program may end each row of data with a separator, and not the header.
        trimmed = [row[:-1] if row[-1:] == [""] else row for row in rows]
        count = max(_usual_width(rows)[1], _usual_width(trimmed)[1])
        return count * {",": 0.95, " ": 0.2}.get(separator, 1)

    return max(_SEPARATORS, key=even_rows)


def _count_rows(path: Path, line_end: bytes) -> int:
    count = 1
    with _open(path) as stream:
        while count <= limits.MAX_CELLS and (block := stream.read(1 << 20)):
            count += int(np.count_nonzero(np.frombuffer(block, np.uint8) == line_end[0]))
    return count


def delimited_grid(path: Path, name: str, stem: str, encoding: str | None) -> Grid:
    """Look at the start of a text file, and count its lines, without loading the rest."""
    with _open(path) as stream:
        sample = stream.read(_SAMPLE_BYTES)
    whole = len(sample) < _SAMPLE_BYTES
    if not whole:
        sample = sample.rstrip(bytes(range(128, 256)))  # do not end inside a character
    if encoding is None:
        matches = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1)
        # Not best(): it takes some UTF-8 with symbols such as € or ™ for a Japanese code page.
        encoding = max((match.encoding for match in matches), key="utf_8".__eq__, default=None)
    if encoding is None:
        raise NoTableError(f"{name} is not text in a known encoding. Name it with --encoding.")
    text = sample.decode(encoding).removeprefix("\ufeff")
    separator = _separator(text)
    head = _split(text, separator, HEAD_ROWS + 1)
    if len(head) > HEAD_ROWS or not whole:
        head.pop()  # the sample may end inside this row
    width = _usual_width(head)[0]
    uneven: dict[int, list[str]] = {}

    def keep_uneven(row: Any) -> str:
        uneven[row.number - 1] = next(iter(_split(row.text, separator)), [])
        return "skip"

    def load(columns: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        names = [str(column) for column in columns]
        with _open(path) as stream:
            table = arrow_csv.read_csv(
                stream,
                arrow_csv.ReadOptions(
                    column_names=[str(column) for column in range(width)],
                    encoding=encoding,
                    block_size=min(_BLOCK_BYTES, 8 * len(sample) + 1024),
                    use_threads=False,  # threads lose the numbers of uneven rows
                ),
                arrow_csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=keep_uneven,
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=names,
                    include_missing_columns=True,
                ),
            )
        below = {row: cells for row, cells in uneven.items() if row >= start}
        table = table.slice(start - (len(uneven) - len(below)))
        if below:  # put them back where they stood
            is_uneven = np.zeros(len(table) + len(below), bool)
            is_uneven[np.fromiter(below, int) - start] = True
            order = np.where(is_uneven, len(table) + is_uneven.cumsum(), (~is_uneven).cumsum()) - 1
            extra = pa.table(columns_of(list(below.values()), columns), names=names)
            table = pa.concat_tables([table, extra]).take(order)
        return [column.fill_null("") if column.null_count else column for column in table.columns]

    label = encoding.replace("_", "-")
    specimen = None if text.isascii() else _NON_ASCII.search(text.partition("\n")[2] + "\n" + text)
    caution = "Read as {}, the text holds {!r}. If that is garbled, give --encoding."
    return Grid(
        name,
        stem,
        form=f"{label} text separated by {_SEPARATORS[separator]}",
        head=[[clean(cell) for cell in row] for row in head],
        n_rows=_count_rows(path, b"\n" if "\n" in text else b"\r"),
        load=load,
        separator=separator,
        uneven=uneven,
        notes=(caution.format(label, clean(specimen[0])),) if specimen else (),
    )
