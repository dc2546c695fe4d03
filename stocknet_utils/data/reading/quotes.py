"""Loading the columns that layouts name, as dated and named numbers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted, listed
from stocknet_utils.data.reading import limits, names
from stocknet_utils.data.reading.dates import is_date, parse_dates
from stocknet_utils.data.reading.files import naming_damage
from stocknet_utils.data.reading.grid import as_text, cell_text, distinct
from stocknet_utils.data.reading.layout import Layout, Series
from stocknet_utils.data.reading.names import clean, key, written
from stocknet_utils.data.reading.numbers import DECIMALS, decide_decimal, is_number, parse_numbers

_CRSP_GAPS = (-44, -55, -66, -77, -88, -99)


@dataclass(frozen=True)
class Column:
    """A series with its cells loaded."""

    layout: Layout
    series: Series
    cells: dict[int, pa.ChunkedArray]

    def place(self, row: int, column: int | None = None) -> str:
        """Where a value stands, or another cell of its row."""
        column = self.series.value if column is None else column
        return self.layout.grid.place(self.layout.start + row, column)

    def text(self, row: int, column: int | None = None) -> str:
        """A value as written, or another cell of its row."""
        return cell_text(self.cells[self.series.value if column is None else column][row].as_py())


def load_columns(layouts: Sequence[Layout], notes: list[str]) -> list[Column]:
    """Load only the columns that are needed."""
    columns = []
    for layout in layouts:
        wanted = sorted(set().union(*(series.columns for series in layout.series)))
        with naming_damage(layout.grid.name):
            cells = dict(zip(wanted, layout.grid.load(wanted, layout.start), strict=True))
        n_rows = _whole_rows(layout, cells[layout.series[0].date], notes)
        first = layout.series[0]
        if not first.field:
            n_rows = min(n_rows, _first_table(layout, cells, notes))
        cells = {column: loaded[:n_rows] for column, loaded in cells.items()}
        if len(first.identity) == 2:  # a company's first issue goes by the company's id
            company, issue = (as_text(cells[column]) for column in first.identity)
            joined = pc.binary_join_element_wise(company, issue, "-")
            cells[first.identity[0]] = pc.replace_substring_regex(joined, "-0?1?$", "")
        columns += [Column(layout, series, cells) for series in layout.series]
    return columns


def _first_table(layout: Layout, cells: dict[int, pa.ChunkedArray], notes: list[str]) -> int:
    """Count the rows above a second header under which the same dates start again."""
    texts, codes = distinct(cells[layout.series[0].date])
    if len(texts) > limits.MAX_DATES:
        return len(codes)
    dated = np.array([is_date(clean(t), bare_numbers=True) for t in texts.to_pylist()])[codes]
    for row in np.flatnonzero(~dated[:-1] & dated[1:]).tolist():
        is_header = cells[layout.series[-1].value][row].as_py()
        if is_header and np.isin(codes[row:][dated[row:]], codes[:row]).mean() > 0.9:
            place = layout.grid.place(layout.start + row)
            notes.append(f"Only the first table was read: another has the same dates ({place}).")
            return int(np.flatnonzero(dated[:row])[-1]) + 1
    return len(codes)


def _whole_rows(layout: Layout, dates: pa.ChunkedArray, notes: list[str]) -> int:
    """Refuse overlong rows, and leave out a last row that was cut short."""
    grid, short = layout.grid, []
    for row, cells in grid.uneven.items():
        date = clean(cells[layout.series[0].date]) if layout.series[0].date < len(cells) else ""
        if row >= layout.start and (date[:1].isdigit() or any(map(is_number, cells))):
            grid.check_width(row, cells, layout.width)
            if len(cells) < len(grid.head[layout.start]):
                short.append(row)
    if short == [layout.start + len(dates) - 1]:
        notes.append(f"{grid.place(short[0])} is cut short, and was left out.")
        return len(dates) - 1
    if short:
        notes.append(
            f"Missing cells at the end of {counted(len(short), 'short row')} count as empty "
            f"(first: {grid.place(short[0])})."
        )
    return len(dates)


def read_dates(
    columns: Sequence[Column], order: str | None, source: str, notes: list[str]
) -> tuple[np.ndarray, list[np.ndarray]]:
    """All dates, sorted, and for each column its rows' places among them (-1: no date)."""
    owners = {(column.layout, column.series.date): column for column in columns}
    cells = [as_text(column.cells[column.series.date]) for column in owners.values()]
    chunks = [chunk for part in cells for chunk in part.chunks]
    texts, codes = distinct(pa.chunked_array(chunks, pa.string()))
    if len(texts) > 10 * limits.MAX_DATES:  # times of day; too many even to parse
        limits.check_size(source, n_dates=len(texts))
    starts = np.cumsum([0, *map(len, cells)])

    def place(code: int) -> str:
        position = int(np.argmax(codes == code))
        part = int(np.searchsorted(starts, position, "right")) - 1
        column = list(owners.values())[part]
        return column.place(position - starts[part], column.series.date)

    days, date_notes = parse_dates([clean(text) for text in texts.to_pylist()], order, place)
    notes += date_notes
    calendar = np.unique(days[~np.isnat(days)])
    limits.check_size(source, n_dates=len(calendar))
    rows = np.where(np.isnat(days), -1, np.searchsorted(calendar, days)).astype(np.int32)[codes]
    by_owner = dict(zip(owners, np.split(rows, starts[1:-1]), strict=True))
    return calendar, [by_owner[column.layout, column.series.date] for column in columns]


def read_numbers(
    columns: Sequence[Column],
    rows: Sequence[np.ndarray],
    values: str,
    decimal: str | None,
    notes: list[str],
) -> Iterator[tuple[np.ndarray, dict[str, np.ndarray]]]:
    """Each column's numbers, NaN where a row has no date or no value, and its adjustments."""
    ends = [len(dated) - int(np.argmax(dated[::-1] >= 0)) for dated in rows]
    decimal = decimal or decide_decimal(
        [
            column.cells[column.series.value][:end]
            for column, end in zip(columns, ends, strict=True)
        ],
        lambda index, row: columns[index].place(row),
        expect_point=all(column.layout.grid.separator in ("", ",") for column in columns),
    )
    if decimal == ",":
        notes.append("Numbers were read with a decimal comma.")
    percent = {"prices": np.inf, "percent": 1.0}.get(values, 0.01)
    footers: dict[Layout, str] = {}
    for column, dated, end in zip(columns, rows, ends, strict=True):
        series = column.series
        numbers = parse_numbers(column.cells[series.value], decimal, percent=percent)
        undated = np.flatnonzero((dated < 0) & np.isfinite(numbers))
        if len(undated) and undated[0] < end:
            _check_undated(column, undated[undated < end])
        elif len(undated):
            footers.setdefault(
                column.layout, column.layout.grid.place(column.layout.start + undated[0])
            )
        numbers[dated < 0] = np.nan
        if values != "prices" and key(series.field) == "ret":
            _drop_crsp_codes(column, numbers)
        _check_numbers(column, numbers, decimal)
        if values == "prices" and key(series.field) in names.SIGNED_PRICE:
            np.abs(numbers, out=numbers)
        others = {
            role: parse_numbers(column.cells[c], decimal) for role, c in series.adjustments.items()
        }
        yield numbers, others
    if footers:
        notes.append(f"Numbers below the last date were left out ({listed(footers.values(), 3)}).")


def _check_undated(column: Column, rows: np.ndarray) -> None:
    """Among the data, only a repeat of the header may have a number and no date."""
    layout, series = column.layout, column.series
    headings = {
        written(row[series.value])
        for row in layout.grid.head[: layout.start]
        if row[series.value :]
    }
    for row in map(int, rows):
        date = column.text(row, series.date)
        if column.text(row) not in headings:
            problem = f"{date!r} is not a date" if date else "the date is missing"
            raise InputError(
                f"{column.place(row, series.date)}: {problem}, but the row has prices."
            )


def _drop_crsp_codes(column: Column, returns: np.ndarray) -> None:
    """CRSP marks a missing return with a letter or with one of a few impossible numbers."""
    for row in np.flatnonzero(np.isinf(returns)):
        if column.text(int(row)) in ("A", "B", "C", "D", "E"):
            returns[row] = np.nan
    if column.series.identity or np.nanmedian(np.abs(np.append(returns, 0))) < 0.2:
        returns[np.isin(returns, _CRSP_GAPS)] = np.nan


def _check_numbers(column: Column, numbers: np.ndarray, decimal: str) -> None:
    unread = np.isinf(numbers)
    if not unread.any():
        return
    row = int(unread.argmax())
    text = column.text(row)
    is_remark = not is_number(text) and not re.search(r"\d[.,]\d", text)
    if is_remark and not column.series.field and not np.isfinite(numbers).any():
        numbers[:] = np.nan  # a column of remarks, reported with the empty ones
        return
    if is_number(text) and text.endswith("%"):
        problem = "is a percentage, not a price. If the file holds returns, give --values percent"
    elif is_number(text):
        problem = (
            f"does not fit the decimal {DECIMALS[decimal]} that the other numbers use. "
            "Write all numbers in one way, or check --decimal"
        )
    else:
        problem = "is not a number. Correct it, or leave the cell empty"
    raise InputError(f"{column.place(row)}: {text!r} {problem}.")
