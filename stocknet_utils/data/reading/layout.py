"""Finding the table in a grid: where its data start, and what each column holds."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from stocknet_utils.data.errors import InputError
from stocknet_utils.data.reading import names
from stocknet_utils.data.reading.dates import is_date
from stocknet_utils.data.reading.grid import Grid, NoTableError, turn
from stocknet_utils.data.reading.names import key, listed
from stocknet_utils.data.reading.numbers import is_missing, is_number

_IDENTIFIERS = names.TICKER + names.PERMANENT_ID + names.NAME
_PRICES = names.ADJUSTED + names.CLOSE
_FIELDS = {*_PRICES, *names.RETURN, *names.LOG_RETURN, *names.OTHER_FIELD, *names.SPLIT_FACTOR}


@dataclass(frozen=True)
class Series:
    """A column of values, with the columns that say when and whose they are."""

    value: int
    date: int
    ticker: str | int  # the ticker itself, or the column that holds it
    field: str = ""  # such as "Adj Close"
    factor: int | None = None
    permanent_id: int | None = None

    @property
    def columns(self) -> set[int]:
        """Every column that it needs."""
        wanted = (self.value, self.date, self.ticker, self.factor, self.permanent_id)
        return {column for column in wanted if isinstance(column, int)}


@dataclass(frozen=True, eq=False)
class Layout:
    """The series of one grid."""

    grid: Grid
    start: int  # the first row of data
    width: int
    shape: str  # in words
    series: list[Series]
    ignored: Sequence[str] = ()  # columns that might have been taken for stocks


@dataclass(frozen=True)
class _Table:
    """The head of a grid, parted into the rows above the data and the columns of data."""

    grid: Grid
    start: int
    above: dict[int, list[str]]
    body: list[tuple[str, ...]]
    dates: list[int]  # the main date column comes first

    def holds_numbers(self, column: int) -> bool:
        return any(map(is_number, self.body[column]))

    def holds_names(self, column: int) -> bool:
        """Codes such as 005930 are names too, but 12.07 is not."""
        cells = [cell for cell in self.body[column] if cell]
        fractions = (is_number(cell) and re.search(r"[.,]\d*[1-9]", cell) for cell in cells)
        return bool(cells) and not any(fractions)

    def layout(self, shape: str, series: list[Series], ignored: Sequence[str] = ()) -> Layout:
        width = max(len(self.grid.head[row]) for row in self.above)
        width = max(width, *(max(one.columns) + 1 for one in series))
        return Layout(self.grid, self.start, width, shape, series, ignored)


def find_layout(grid: Grid, values: str, *, alone: bool) -> Layout:
    """Tell a wide table from a long one, from two header rows, and from one stock's own file."""
    table = _find_table(grid)
    wanted = names.value_fields(values)
    for row, header in reversed(table.above.items()):
        if layout := _long(table, header, wanted) or _by_field(table, row, wanted, alone):
            return layout
    return _wide(table)


def _dated_rows(column: Sequence[str]) -> list[int]:
    """Rows with a date. A bare number counts only under a date's heading, or under none."""
    headings = [row for row, cell in enumerate(column) if cell and not is_number(cell)]
    named = [row for row in headings if key(column[row]) in names.DATE]
    unnamed = not headings and not column[0]
    after = named[0] if named else -1 if unnamed else len(column)
    return [row for row, cell in enumerate(column) if is_date(cell, bare_numbers=row > after)]


def _find_table(grid: Grid) -> _Table:
    width = max(map(len, grid.head), default=0)
    rows = [row + [""] * (width - len(row)) for row in grid.head]
    if not any(map(any, rows)):
        raise NoTableError(f"{grid.name} is empty.")
    columns = list(zip(*rows, strict=True))
    dated = {index: found for index, cells in enumerate(columns) if (found := _dated_rows(cells))}
    most = max(map(len, dated.values()), default=0)
    for index, row in enumerate(rows if most < 3 and not grid.turned else ()):
        if sum(map(is_date, row)) > max(2, width / 2):
            return _find_table(turn(grid, index))

    def name_rank(column: int) -> int:
        found = {key(cell) for cell in columns[column][: dated[column][-1]]}
        return next((rank for rank, name in enumerate(names.DATE) if name in found), 999)

    def is_data(row: int, column: int) -> bool:
        return any(is_number(cell) for index, cell in enumerate(rows[row]) if index != column)

    if not dated:
        raise NoTableError(
            f"{grid.name} has no column of dates with prices beside them. Dates may be written "
            "like 2023-03-31, 31/03/2023, 31 Mar 2023 or 2023-03, under a heading such as 'date'."
        )
    main = min((column for column in dated if 2 * len(dated[column]) > most), key=name_rank)
    first = next((row for row in dated[main] if is_data(row, main)), dated[main][0])
    skipped = set(dated[main])
    above = {row: rows[row] for row in range(first) if any(rows[row]) and row not in skipped}
    if not above:
        raise NoTableError(f"{grid.place(first)}: no header row above the data names the columns.")
    start = min(row for row in dated[main] if row > max(above))
    last = max(above)
    if len(grid.head[last]) + 1 == len(grid.head[first]) and rows[first][-1] and main == 0:
        if key(rows[last][0]) not in names.DATE and rows[last][0]:  # R gives row names no heading
            above[last] = ["", *rows[last][:-1]]
    elif main == 1 and key(rows[last][0]) in names.DATE and not rows[last][-1]:
        above[last] = ["", *rows[last][:-1]]
    data = [rows[row] for row in dated[main] if row >= start]
    body = list(zip(*data, strict=True))
    others = [
        column
        for column, found in dated.items()
        if column != main
        and 2 * sum(row >= start for row in found) > sum(map(bool, body[column])) > 0
    ]
    named = max(index for row in above.values() for index, cell in enumerate(row) if cell) + 1
    for row in dated[main] if grid.separator else ():
        if row >= start:
            widest = max(named, *(len(grid.head[index]) for index in above))
            grid.check_width(row, grid.head[row], widest)
    return _Table(grid, start, above, body, [main, *others])


def _value_columns(table: _Table, header: list[str], wanted: Sequence[str]) -> list[int]:
    """Columns named like a price, best first; an adjusted close that is empty gives way."""
    found = [column for column in names.find(header, wanted) if column not in table.dates]
    return sorted(found, key=lambda column: not table.holds_numbers(column))


def _long(table: _Table, header: list[str], wanted: Sequence[str]) -> Layout | None:
    """A row a stock and date."""
    others = [column for column, cell in enumerate(header) if cell and column not in table.dates]
    tickers = [c for c in names.find(header, _IDENTIFIERS) if c in others and table.holds_names(c)]
    numeric = [c for c in others if c not in tickers and table.holds_numbers(c)]
    values = _value_columns(table, header, wanted)
    if not tickers and (len(others) == 2 or values):
        # Under any heading, text that changes while the date stays tells stocks apart.
        pairs = {
            c: set(zip(table.body[table.dates[0]], table.body[c], strict=True)) for c in others
        }
        n_dates = len(set(table.body[table.dates[0]]))
        tickers = [c for c in others if c not in numeric and len(pairs[c]) > n_dates]
    if not tickers or (not values and len(numeric) > 1 and _could_be_ticker(header[tickers[0]])):
        return None
    if not values:
        values = [c for c in numeric if not _counts_rows(table.body[c])]
        if len(values) != 1 or key(header[values[0]]) in _FIELDS:
            raise _no_price_column(table, header)
    permanent = next(iter(names.find(header, names.PERMANENT_ID)), None)
    series = Series(
        values[0],
        table.dates[0],
        tickers[0],
        header[values[0]],
        _factor(header, values[0]),
        None if permanent == tickers[0] else permanent,
    )
    return table.layout(f"a row a stock and date, with tickers in {header[tickers[0]]!r}", [series])


def _could_be_ticker(name: str) -> bool:
    """LOW, OPEN, PRC and CODE have all been tickers."""
    return len(name) <= 4 and name.isupper()


def _factor(header: list[str], value: int) -> int | None:
    unadjusted = key(header[value]) in names.CLOSE
    return next(iter(names.find(header, names.SPLIT_FACTOR)), None) if unadjusted else None


def _no_price_column(table: _Table, header: list[str]) -> NoTableError:
    has_returns = names.find(header, names.RETURN + names.LOG_RETURN)
    return NoTableError(
        f"{table.grid.name} has no column of closing prices among {listed(filter(None, header))}. "
        + (
            "To read returns, give --values returns, percent or log-returns."
            if has_returns
            else "Name the right one 'close' or 'adj close'."
        )
    )


def _split_name(name: str) -> tuple[str, str] | None:
    """Field and ticker from ALFA.Adjusted, Adj Close_ALFA or ('Close', 'ALFA')."""
    name = name.strip("()'") if name.startswith("('") else name
    cuts = [(name[: cut.start()], name[cut.end() :]) for cut in re.finditer(r"[-._ ,':|]+", name)]
    splits = [(a, b) for cut in cuts for a, b in (cut, cut[::-1]) if key(a) in _FIELDS and b]
    return max(splits, key=lambda s: (not _could_be_ticker(s[0]), len(s[0])), default=None)


def _by_field(table: _Table, row: int, wanted: Sequence[str], alone: bool) -> Layout | None:
    """Columns named Open, Close and so on, for one stock or under a row of tickers."""
    header = table.above[row]
    used = [column for column, cell in enumerate(header) if cell and column not in table.dates]
    known = [column for column in used if key(header[column]) in _FIELDS]
    splits = {c: split for c in used if c not in known and (split := _split_name(header[c]))}
    tickers: list[str] | None
    if 2 * len(splits) > len(used) and not known:
        pairs = [splits.get(column, ("", "")) for column in range(len(header))]
        header, tickers = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        shape = "a column a stock and field"
    elif 2 * len(known) > len(used) or any(
        key(header[c]) in wanted and not _could_be_ticker(header[c]) for c in known
    ):
        tickers = _ticker_row(table, row, header, wanted, alone)
        if tickers:
            header = [cell if c not in table.dates else "" for c, cell in enumerate(header)]
            header = _filled_rightwards(header)
        shape = "field and ticker on two header rows" if tickers else "one stock, named by its file"
    else:
        return None
    best: dict[str, list[int]] = {}
    for column in _value_columns(table, header, wanted):
        ticker = tickers[column] if tickers else table.grid.stem
        same = best.setdefault(ticker, [])
        if ticker and (not same or key(header[column]) == key(header[same[0]])):
            same.append(column)
    series = [
        Series(c, _date_of(table, c), ticker, header[c])
        if tickers
        else Series(c, table.dates[0], ticker, header[c], _factor(header, c))
        for ticker, same in best.items()
        for c in same
    ]
    if not series:
        raise _no_price_column(table, header)
    return table.layout(shape, series)


def _filled_rightwards(row: list[str]) -> list[str]:
    """A merged heading stands in the first of its cells only."""
    return list(accumulate(row, lambda left, cell: cell or left))


def _ticker_row(
    table: _Table, field_row: int, header: list[str], wanted: Sequence[str], alone: bool
) -> list[str] | None:
    fields = _filled_rightwards(["" if c in table.dates else h for c, h in enumerate(header)])
    values = _value_columns(table, fields, wanted)
    if not values:
        return None
    values = [column for column in values if key(fields[column]) == key(fields[values[0]])]
    is_repeated = sum(bool(header[column]) for column in values) > 1
    for row in sorted(table.above.keys() - {field_row}, key=lambda row: abs(row - field_row)):
        cells = table.above[row]
        tickers = _filled_rightwards(cells)
        rest = [cell for column, cell in enumerate(cells) if column != table.dates[0]]
        is_labelled = key(cells[table.dates[0]]) in names.TICKER
        is_one_ticker = alone and len(set(rest)) == 1 and len(rest) > 1 and all(rest)
        differ = 2 * len({tickers[column] for column in values}) > max(2, len(values))
        if differ or (any(rest) and (is_labelled or is_one_ticker) and not is_repeated):
            return tickers
    return None


def _date_of(table: _Table, column: int) -> int:
    """Where stocks have their own date columns, each takes the nearest on its left."""
    dates = sorted(table.dates)
    if (
        dates[0] > 0
        and len(dates) > 1
        and table.holds_numbers(0)
        and dates[-1] == len(table.body) - 1
    ):
        return dates[
            bisect(dates, column)
        ]  # unless the table both starts with prices and ends with dates
    return dates[max(bisect(dates, column) - 1, 0)]


def _counts_rows(cells: Sequence[str]) -> bool:
    if len(cells) < 3 or not all(cell.isdecimal() for cell in cells):
        return False
    return int(cells[0]) <= 1 and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def _wide(table: _Table) -> Layout:
    """A column a stock."""
    grid = table.grid
    columns = [column for column in range(len(table.body)) if column not in table.dates]
    numeric = [column for column in columns if table.holds_numbers(column)]

    def fitness(row: int) -> tuple[bool, bool, bool, int]:
        cells = table.above[row]
        corner = key(cells[table.dates[0]])
        found = {cells[column] for column in numeric} - {""}
        return (
            2 * len(found) > len(numeric),
            corner in names.TICKER,
            corner in names.DATE,
            len(found),
        )

    row = max(table.above, key=fitness)
    header = table.above[row]
    for index, cells in table.above.items():
        if index >= row and any(re.fullmatch(r"\d+[.,]\d+", cells[c]) for c in numeric):
            raise InputError(
                f"{grid.place(index, table.dates[0])}: {cells[table.dates[0]]!r} is not a date, "
                "but the row holds prices. The first row should name the stocks."
            )
    series, ignored = [], []
    for column in columns:
        name, cells = header[column], table.body[column]
        date = _date_of(table, column)
        if not name and len(table.dates) > 1 and abs(column - date) == 1 and column in numeric:
            name = header[date]  # the ticker heads its pair of columns
        is_index = not name or re.fullmatch(r"Unnamed: \d+|X|\.\.\.1|index", name)
        is_whole = all(cell.isdecimal() for cell in cells)
        if _counts_rows(cells) or (is_whole and is_index and column < date):
            ignored.append(name or "the row numbers")
        elif is_whole and key(name) in names.CALENDAR:
            ignored.append(name)
        elif name:
            series.append(Series(column, date, name))
        elif column in numeric and not all(map(is_missing, cells)):
            raise InputError(f"{grid.place(row, column)}: a column of numbers has no ticker.")
    if not series:
        raise NoTableError(f"{grid.name} has dates, but no column of prices.")
    own = ", each on its own dates" if len({one.date for one in series}) > 1 else ""
    return table.layout(f"a column a stock{own}", series, ignored)
