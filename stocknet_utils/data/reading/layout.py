"""What each column of a table holds, told from its shape and its column names."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed
from stocknet_utils.data.reading import names
from stocknet_utils.data.reading.columns import NoHeadingError, advice
from stocknet_utils.data.reading.grid import Grid, NoTableError
from stocknet_utils.data.reading.head import Head, find_head
from stocknet_utils.data.reading.names import key, written
from stocknet_utils.data.reading.numbers import is_missing, is_number

_IDENTIFIERS = names.TICKER + names.PERMANENT_ID + names.NAME + names.OTHER_ID
_FIELDS = {*names.value_fields("log-returns"), *names.OTHER_FIELD}.union(
    *names.ADJUSTMENTS.values()
)
_MOST_FIELDS = 24  # columns that are searched for one stock's high and low
_INDEX_HEADING = re.compile(r"|Unnamed: \d+|X|\.\.\.1|index")


@dataclass(frozen=True)
class Series:
    """A column of values, with the columns that say when and whose they are."""

    value: int
    date: int
    ticker: str | int  # the ticker itself, or the column that holds it
    field: str = ""  # such as "Adj Close"
    adjustments: dict[str, int] = dataclasses.field(default_factory=dict)  # by role
    identity: tuple[int, ...] = ()  # a permanent id, and the issue that completes it

    @property
    def columns(self) -> set[int]:
        """Every column that it needs."""
        wanted = (self.value, self.date, self.ticker, *self.adjustments.values(), *self.identity)
        return {column for column in wanted if isinstance(column, int)}


@dataclass(frozen=True, eq=False)
class Layout:
    """The series of one grid."""

    grid: Grid
    start: int  # the first row of data
    width: int
    shape: str  # in words
    series: list[Series]
    ignored: Sequence[str]  # the headings of columns that are not used


def find_layout(grid: Grid, values: str, *, alone: bool) -> Layout:
    """Tell a wide table from a long one, from two header rows, and from one stock's own file."""
    head = find_head(grid)
    wanted = names.value_fields(values)
    layouts = (
        _long(head, header, wanted) or _by_field(head, row, wanted, alone)
        for row, header in reversed(head.above.items())
    )
    layout = next(filter(None, layouts), None) or _wide(head)
    used: dict[str, set[Any]] = {
        "date": {one.date for one in layout.series},
        "ticker": {one.ticker for one in layout.series},
        "price": {one.value for one in layout.series},
        "split": {one.adjustments.get("split") for one in layout.series},
    }
    marked = {c: h for row in head.above.values() for c, h in enumerate(row) if h != written(h)}
    for role, heading in {heading.split()[1]: heading for heading in marked.values()}.items():
        if not any(marked.get(column) == heading for column in used[role]):
            raise NoHeadingError(f"{grid.name}: the column {written(heading)!r} holds no {role}s.")
    return layout


def _layout(head: Head, shape: str, series: list[Series], ignored: Sequence[str]) -> Layout:
    width = max(len(head.grid.head[row]) for row in [*head.above, head.start])
    return Layout(head.grid, head.start, width, shape, series, ignored)


def _unused(header: list[str], series: list[Series]) -> list[str]:
    used = {header[column] for one in series for column in one.columns}
    return [name for name in header if name and name not in used]


def _could_be_ticker(name: str) -> bool:
    """Short words in capitals, such as LOW or OPEN, name fields and stocks alike."""
    return len(name) <= 4 and name.isupper()


def _value_columns(head: Head, header: list[str], wanted: Sequence[str]) -> list[int]:
    """Columns named like a price, best first; an adjusted close that is empty gives way."""
    found = [column for column in names.find(header, wanted) if column not in head.dates]
    return sorted(found, key=lambda column: not head.holds_numbers(column))


def _adjustments(header: list[str], value: int, among: Sequence[int]) -> dict[str, int]:
    """Those of a stock's other columns that bear on its values."""
    field, cells = key(written(header[value])), [header[column] for column in among]
    roles = ["split"] + ["factor", "dividends"] * (field in names.CLOSE)
    roles += ["delisting"] * (field in ("prc", "ret", "retx"))  # CRSP's newer fields include it
    found = {role: names.find(cells, names.ADJUSTMENTS[role]) for role in roles}
    return {role: among[columns[0]] for role, columns in found.items() if columns}


def _no_price_column(head: Head, header: list[str]) -> NoTableError:
    text = f"{head.grid.name} has no column of closing prices. {advice(head.grid, 'price')}"
    if names.find(header, names.RETURN + names.LOG_RETURN):
        text += " To read returns, give --values returns, percent or log-returns."
    return NoTableError(text)


def _long(head: Head, header: list[str], wanted: Sequence[str]) -> Layout | None:
    """A row a stock and date."""
    used = [
        column
        for column, cell in enumerate(header)
        if cell and column not in head.dates and not head.counts_rows(column)
    ]
    permanent = next(iter(names.find(header, names.PERMANENT_ID)), None)
    tickers = [
        column
        for column in names.find(header, _IDENTIFIERS)
        if column in used
        and not head.holds_fractions(column)
        and (permanent is not None or any(head.body[column]))
    ]
    numeric = [column for column in used if column not in tickers and head.holds_numbers(column)]
    values = _value_columns(head, header, wanted)
    if not tickers and (values or len(used) == 2):
        tickers = [column for column in used if column not in values and _varies(head, column)]
        numeric = [column for column in numeric if column not in tickers]
    if not tickers or (not values and len(numeric) > 1 and _could_be_ticker(header[tickers[0]])):
        return None
    if not values:
        values = numeric
        if len(used) != 2 or not values or key(header[values[0]]) in _FIELDS:
            raise _no_price_column(head, header)
    value, ticker = values[0], tickers[0]
    identity = [] if permanent is None else [permanent]
    if identity and key(header[identity[0]]) == "gvkey":
        identity += names.find(header, ["iid"])
    adjustments = _adjustments(header, value, used)
    field, heading = written(header[value]), written(header[ticker])
    series = [Series(value, head.dates[0], ticker, field, adjustments, tuple(identity))]
    shape = f"a row a stock and date, with tickers in {heading!r}"
    return _layout(head, shape, series, _unused(header, series))


def _varies(head: Head, column: int) -> bool:
    """Under any heading, text that changes while the date stays tells stocks apart."""
    cells, dates = head.body[column], head.body[head.dates[0]]
    is_text = not all(is_number(cell) or is_missing(cell) for cell in cells)
    return is_text and len(set(zip(dates, cells, strict=True))) > 1.5 * len(set(dates))


def _split_name(name: str) -> tuple[str, str] | None:
    """Field and ticker from ALFA.Adjusted, Adj Close_ALFA or ('Close', 'ALFA')."""
    name = name.strip("()'") if name.startswith("('") else name
    cuts = [(name[: cut.start()], name[cut.end() :]) for cut in re.finditer(r"[-._ ,':|]+", name)]
    splits = [(a, b) for cut in cuts for a, b in (cut, cut[::-1]) if key(a) in _FIELDS and b]
    return max(splits, key=lambda s: (not _could_be_ticker(s[0]), len(s[0])), default=None)


def _by_field(head: Head, row: int, wanted: Sequence[str], alone: bool) -> Layout | None:
    """Columns named Open, Close and so on, for one stock or with tickers beside those names."""
    # pandas numbers repeated headings: Close, Close.1, Close.2.
    header = [re.sub(r"\.\d+$", "", cell) for cell in head.above[row]]
    used = [column for column, cell in enumerate(header) if cell and column not in head.dates]
    known = [column for column in used if key(header[column]) in _FIELDS]
    splits = {} if known else {c: s for c in used if (s := _split_name(head.above[row][c]))}
    tickers: list[str] | None
    ignored = []
    if len(splits) > max(1, len(used) / 2):
        ignored = [header[column] for column in used if column not in splits]
        pairs = [splits.get(column, ("", "")) for column in range(len(header))]
        header, tickers = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        shape = "a column a stock and field"
    elif 2 * len(known) > len(used) or any(
        key(name) in wanted and not _could_be_ticker(name.upper() if len(used) > 30 else name)
        for name in (header[column] for column in known)
    ):
        fields = _under_merged(head, header)
        tickers = _ticker_row(head, row, fields, wanted, alone)
        if not tickers and len(used) == 1 and row < max(head.above):
            return None  # a title
        header = fields if tickers else header
        shape = "field and ticker on two header rows" if tickers else "a stock a file or sheet"
    else:
        return None
    best: dict[str, list[int]] = {}
    for column in _value_columns(head, header, wanted):
        ticker = tickers[column] if tickers else head.grid.stem
        same = best.setdefault(ticker, [])
        if ticker and (not same or key(header[column]) == key(header[same[0]])):
            same.append(column)
    own: dict[str, list[int]] = {}
    for column in range(len(header)):
        own.setdefault(tickers[column] if tickers else head.grid.stem, []).append(column)
    series = [
        Series(
            column,
            head.date_of(column) if tickers else head.dates[0],
            ticker,
            written(header[column]),
            _adjustments(header, column, own[ticker]),
        )
        for ticker, same in best.items()
        for column in same
    ]
    if not series:
        raise _no_price_column(head, header)
    return _layout(head, shape, series, ignored if tickers else _unused(header, series))


def _under_merged(head: Head, row: list[str]) -> list[str]:
    """Each column's heading, where a merged one stands in the first of its cells only."""
    cells = ["" if column == head.dates[0] else cell for column, cell in enumerate(row)]
    for column in range(1, len(cells)):
        cells[column] = cells[column] or cells[column - 1]
    return cells


def _ticker_row(
    head: Head, field_row: int, fields: list[str], wanted: Sequence[str], alone: bool
) -> list[str] | None:
    """Each column's ticker, if a row next to the fields names stocks."""
    values = _value_columns(head, fields, wanted)
    values = [column for column in values if key(fields[column]) == key(fields[values[0]])]
    values = [column for column in values if head.holds_numbers(column)] or values
    for row in sorted(head.above.keys() - {field_row}, key=lambda row: abs(row - field_row)):
        cells = head.above[row]
        tickers = _under_merged(head, cells)
        if len(head.dates) > 1:  # a ticker may stand over its own date column
            tickers = [cells[c] or cells[head.date_of(c)] or t for c, t in enumerate(tickers)]
        rest = {cell for column, cell in enumerate(cells) if column != head.dates[0]}
        found = {tickers[column] for column in values} - {""}
        is_labelled = key(cells[head.dates[0]]) in names.TICKER
        is_one_ticker = alone and rest == found and all(map(key, rest))
        if found and all(key(name) in _FIELDS and not _could_be_ticker(name) for name in found):
            continue  # the fields again, in other words
        if len(found) > max(1, len(values) / 2) or (found and (is_labelled or is_one_ticker)):
            return tickers
    return None


def _wide(head: Head) -> Layout:
    """A column a stock."""
    grid, corner = head.grid, head.dates[0]
    columns = [column for column in range(len(head.body)) if column not in head.dates]
    numeric = {column for column in columns if head.holds_numbers(column)}

    def fitness(row: int) -> tuple[bool, bool, bool, int, int]:
        found = {head.above[row][column] for column in numeric} - {""}
        label = key(head.above[row][corner])
        names_most = 2 * len(found) > len(numeric)
        gaps = row - list(head.above).index(row)  # an empty line parts prose from the headings
        return names_most, label in names.TICKER, label in names.DATE, len(found), gaps

    row = max(head.above, key=fitness)
    header = head.above[row]
    series, ignored = [], []
    for column in columns:
        name, date = header[column], head.date_of(column)
        if not name and len(head.dates) > 1 and abs(column - date) == 1 and column in numeric:
            name = header[date]  # the ticker heads its pair of columns
        is_whole = all(cell.isdecimal() for cell in head.body[column])
        is_index = column < date and _INDEX_HEADING.fullmatch(name)
        if is_whole and (is_index or key(name) in names.CALENDAR or _numbers_rows(head, column)):
            ignored.append(name or "the row numbers")
        elif name:
            series.append(Series(column, date, name))
        elif column in numeric:
            raise InputError(f"{grid.place(row, column)}: a column of numbers has no ticker.")
    if not series:
        raise NoTableError(f"{grid.name} has dates, but no column of prices.")
    # Not a NoTableError: in a folder, the files too short to tell would be read as stocks.
    if fields := head.one_stock([one.value for one in series[:_MOST_FIELDS]]):
        raise InputError(
            f"{grid.name}: {listed(repr(header[column]) for column in fields)} move like one "
            f"stock's open, high, low and close, not like several stocks. {advice(grid, 'price')}"
        )
    own = ", each on its own dates" if len({one.date for one in series}) > 1 else ""
    return _layout(head, f"a column a stock{own}", series, ignored)


def _numbers_rows(head: Head, column: int) -> bool:
    return head.counts_rows(column) and int(head.body[column][0]) <= 1
