"""Finding the table in a grid's first rows: its dates, and where headings end and data begin."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, permutations

import numpy as np
import pyarrow as pa

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading import names
from stocknet_utils.data.reading.columns import advice
from stocknet_utils.data.reading.dates import is_date
from stocknet_utils.data.reading.grid import Grid, NoTableError, turn
from stocknet_utils.data.reading.names import key
from stocknet_utils.data.reading.numbers import DECIMALS, is_number, parse_numbers


class NoDatesError(NoTableError):
    """A table has no dates. Its file's name may have one."""


@dataclass(frozen=True)
class Head:
    """The first rows of a grid, parted into the rows above the data and the columns of data."""

    grid: Grid
    start: int  # the first row of data
    above: dict[int, list[str]]  # titles and headings, by row
    body: list[tuple[str, ...]]
    dates: list[int]  # the main date column comes first

    def holds_numbers(self, column: int) -> bool:
        """Whether any cell is a number."""
        return any(map(is_number, self.body[column]))

    def holds_fractions(self, column: int) -> bool:
        """Whether any cell is a number that cannot be a code such as 005930."""
        return any(map(_is_fraction, self.body[column]))

    def counts_rows(self, column: int) -> bool:
        """Whether the cells go up by one as the dates change, as row numbers do."""
        cells, dates = self.body[column], self.body[self.dates[0]]
        if len(cells) < 3 or len(set(dates)) == 1 or not all(cell.isdecimal() for cell in cells):
            return False
        return all(int(later) - int(cell) == 1 for cell, later in pairwise(cells))

    def one_stock(self, columns: Sequence[int]) -> list[int]:
        """Those of the columns whose numbers are one stock's high, low and close, if any are.

        The close stays between two bounds a few daily moves apart, and swings from one to the
        other. Prices of different stocks drift across each other, or apart.
        """
        cells = pa.chunked_array([self.body[column] for column in columns], pa.string())
        readings = (parse_numbers(cells, mark) for mark in DECIMALS)
        prices = max(readings, key=lambda x: np.isfinite(x).sum()).reshape(len(columns), -1)
        known = np.isfinite(prices) & (prices > 0)
        full = known.mean(axis=1) > 0.8
        logs, columns = np.log(prices[full][:, known[full].all(axis=0)]), np.array(columns)[full]
        # Stocks that were rebased to one first price are close together for a while.
        if logs.shape[1] < 10 or len(logs) < 2 or not np.ptp(logs[:, [0, -1]], axis=0).all():
            return []
        moves = np.abs(np.diff(logs)).mean(axis=1)
        near = np.abs(logs[:, None] - logs).mean(axis=2) < 4 * np.minimum.outer(moves, moves)
        for high, low in (pair for pair in permutations(range(len(logs)), 2) if near[pair]):
            # An open is nearer to the close before it than that close is to the next.
            overnight = np.abs(logs[high, 1:] - logs[low, :-1]).mean() / min(moves[[high, low]])
            if (
                overnight < 0.7
                and logs.shape[1] >= 30
                and np.diff(logs[high]).astype(bool).mean() > 0.7
            ):
                return sorted(columns[i] for i in (high, low))
            width = logs[high] - logs[low]
            if width.min() >= 0 and (width > 0).mean() > 0.5:
                place = (logs - logs[low])[:, width > 0] / width[width > 0]
                inside = (place.min(axis=1) >= 0) & (place.max(axis=1) <= 1)
                inside &= np.abs(np.diff(place)).mean(axis=1) > 0.15
                if inside.sum() * place.shape[1] >= 30:
                    return sorted(columns[i] for i in (high, low, *np.flatnonzero(inside)))
        return []

    def date_of(self, column: int) -> int:
        """Where stocks have their own date columns: the nearest on the side where dates stand."""
        dates = sorted(self.dates)
        ends_with_dates = not any(map(self.holds_numbers, range(dates[-1] + 1, len(self.body))))
        place = bisect(dates, column)
        return dates[min(place, len(dates) - 1) if ends_with_dates else max(place - 1, 0)]


def find_head(grid: Grid) -> Head:
    """Locate the dates, turning the grid if they run across the top."""
    width = max(map(len, grid.head), default=0)
    rows = [row + [""] * (width - len(row)) for row in grid.head]
    if not any(map(any, rows)):
        raise NoTableError(f"{grid.name} is empty.")
    columns = list(zip(*rows, strict=True))
    dated = {c: found for c, cells in enumerate(columns) if (found := _dated_rows(cells, c == 0))}
    most = max(map(len, dated.values()), default=0)
    for index, row in enumerate(rows if most < 3 and not grid.turned else ()):
        if sum(map(is_date, row)) > max(2, width / 2):
            return find_head(turn(grid, index))
    if not dated:
        raise NoDatesError(
            f"{grid.name} has no column of dates with prices beside them. Dates may be written "
            f"like 2023-03-31, 31/03/2023, 31 Mar 2023 or 2023-03. {advice(grid, 'date')}"
        )

    def name_rank(column: int) -> int:
        found = {key(cell) for cell in columns[column][: dated[column][-1]]}
        return min(map(names.DATE.index, found & set(names.DATE)), default=len(names.DATE))

    main = min((column for column in dated if 2 * len(dated[column]) > most), key=name_rank)
    above = _rows_above(grid, rows, main, dated[main])
    data = [row for row in dated[main] if row > max(above)]
    widest = max(max(len(grid.head[row]), _extent(cells)) for row, cells in above.items())
    for row_number in data:
        grid.check_width(row_number, grid.head[row_number], widest)
    body = list(zip(*(rows[row] for row in data), strict=True))
    others = [
        column
        for column, found in dated.items()
        if column != main
        and 2 * sum(row >= data[0] for row in found) > sum(map(bool, body[column])) > 0
    ]
    return Head(grid, data[0], above, body, [main, *others])


def _is_fraction(cell: str) -> bool:
    return is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) is not None


def _extent(cells: Sequence[str]) -> int:
    return max(index for index, cell in enumerate(cells) if cell) + 1


def _dated_rows(column: Sequence[str], is_first: bool) -> list[int]:
    """Rows with a date. Bare numbers need a heading such as "date", or an empty corner."""
    after = next((row for row, cell in enumerate(column) if _heads_dates(cell)), len(column))
    if is_first:
        number = next((row for row, cell in enumerate(column) if is_number(cell)), 0)
        after = min(after, number - 1) if number and not column[number - 1] else after
    return [row for row, cell in enumerate(column) if is_date(cell, bare_numbers=row > after)]


def _heads_dates(cell: str) -> bool:
    return not cell[:1].isdigit() and key(cell) in names.DATE


def _rows_above(
    grid: Grid, rows: list[list[str]], main: int, dated: list[int]
) -> dict[int, list[str]]:
    """The rows above the first that has a date and a number; a title may have a date alone."""
    priced = (row for row in dated if any(map(is_number, rows[row][:main] + rows[row][main + 1 :])))
    first = next(priced, dated[0])
    above = {row: rows[row] for row in range(first) if any(rows[row]) and row not in dated}
    if not above:
        raise NoTableError(f"{grid.place(first)}: no header row above the data names the columns.")
    last = max(above)
    header = above[last]
    if len(above) > 1 and any(map(_is_fraction, header)):
        raise InputError(
            f"{grid.place(last, main)}: {header[main]!r} is not a date, but the row has prices."
        )
    # R writes no heading, not even an empty one, over row names.
    is_one_short = len(grid.head[last]) + 1 == len(grid.head[first]) and rows[first][-1]
    if is_one_short and header[0] and key(header[main]) not in names.DATE:
        above[last] = ["", *header[:-1]]
    return above
