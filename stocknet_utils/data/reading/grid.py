"""A file or sheet as rows and columns of cells, whatever its format."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, time

import numpy as np
import pandas as pd
import pyarrow as pa

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading.names import clean

HEAD_ROWS = 100


class NoTableError(InputError):
    """A grid holds no table of the kind sought. Among other files or sheets it is passed over."""


@dataclass(frozen=True, eq=False)
class Grid:
    """The first rows, from which the layout is found, and a way to load whole columns."""

    name: str  # for messages
    stem: str  # names the stock if the cells do not
    form: str  # how it is stored, in words
    head: list[list[str]]
    n_rows: int  # at most
    load: Callable[[Sequence[int], int], list[pa.ChunkedArray]]  # (columns, first row)
    separator: str = ""
    uneven: dict[int, list[str]] = field(default_factory=dict)  # rows of odd length, once loaded
    turned: bool = False
    notes: tuple[str, ...] = ()  # on how its text was decoded

    def place(self, row: int, column: int | None = None) -> str:
        """Where a cell is, counted from 1 as a spreadsheet does."""
        down, across = ("column", "stock") if self.turned else ("row", "column")
        cell = "" if column is None else f", {across} {column + 1}"
        return f"{self.name}, {down} {row + 1}{cell}"

    def check_width(self, row: int, cells: Sequence[str], width: int) -> None:
        """Refuse a row that runs past its header, since its cells may have shifted."""
        if any(clean(cell) for cell in cells[width:]):
            raise InputError(
                f"{self.place(row)} has {len(cells)} cells, but the header has {width}. Name every "
                "column, and put quotes around numbers or names that contain the separator."
            )


def cell_text(value: object) -> str:
    """A typed cell as a CSV file would spell it. Times stay in their own zone."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value)).removesuffix(".0")
    if value is None or value is pd.NaT or value is pd.NA:
        return ""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return clean(str(value))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A column of any type as text. Meant for columns with few distinct values."""
    if column.type == pa.string():
        return column.fill_null("") if column.null_count else column
    if pa.types.is_null(column.type) or pa.types.is_large_string(column.type):
        return as_text(column.cast(pa.string()))
    coded = column.combine_chunks().dictionary_encode()
    texts = pa.array([cell_text(value) for value in coded.dictionary.to_pylist()], pa.string())
    return pa.chunked_array([texts.take(coded.indices).fill_null("")])


def distinct(column: pa.ChunkedArray) -> tuple[pa.Array, np.ndarray]:
    """The distinct texts of a column, in order of appearance, and each row's place among them."""
    chunks = as_text(column).dictionary_encode().chunks
    if not chunks:
        return pa.array([], pa.string()), np.empty(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def columns_of(rows: Sequence[Sequence[str]], columns: Sequence[int]) -> list[pa.ChunkedArray]:
    """Columns of rows that are held in memory; short rows end in empty cells."""
    return [
        pa.chunked_array([[row[column] if column < len(row) else "" for row in rows]], pa.string())
        for column in columns
    ]


def turn(grid: Grid, header: int) -> Grid:
    """The table that starts at a header row, with rows and columns swapped."""
    width = len(grid.head[header])
    below = grid.load(range(width), header + 1)
    for row, cells in grid.uneven.items():
        if row > header:
            grid.check_width(row, cells, width)
    columns = [
        pa.concat_arrays([pa.array([heading]), *as_text(column).chunks])
        for heading, column in zip(grid.head[header], below, strict=True)
    ]
    flat, height = pa.concat_arrays(columns), len(columns[0])

    def load(wanted: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        return [pa.chunked_array([flat.take(np.arange(start, width) * height + i)]) for i in wanted]

    head = [[clean(cell) for cell in column.to_pylist()] for column in columns[:HEAD_ROWS]]
    form = f"{grid.form}, with dates across the top"
    return replace(grid, form=form, head=head, n_rows=width, load=load, uneven={}, turned=True)


def with_date(grid: Grid, day: str) -> Grid:
    """The grid with one more column, which holds the same date on every row below the header."""
    width = max(map(len, grid.head), default=0)
    header = max(range(len(grid.head)), key=lambda row: 2 * sum(map(bool, grid.head[row])) > width)
    head = [[*row, *[""] * (width - len(row)), day] for row in grid.head]
    head[: header + 1] = [[]] * header + [[*head[header][:-1], "date"]]

    def load(wanted: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        cells = grid.load([column for column in wanted if column < width] or [0], start)
        dates = pa.chunked_array([pa.repeat(day, len(cells[0]))])
        return [cells[place] if column < width else dates for place, column in enumerate(wanted)]

    return replace(grid, form=f"{grid.form}, dated by its name", head=head, load=load)
