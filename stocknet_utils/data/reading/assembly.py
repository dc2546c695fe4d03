"""Placing dated and named numbers in one table, each date and stock once."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted, listed
from stocknet_utils.data.reading import limits
from stocknet_utils.data.reading.adjustments import adjust
from stocknet_utils.data.reading.columns import advice
from stocknet_utils.data.reading.grid import cell_text, distinct
from stocknet_utils.data.reading.names import clean, fold, written
from stocknet_utils.data.reading.numbers import is_number
from stocknet_utils.data.reading.quotes import Column, read_dates, read_numbers
from stocknet_utils.data.reading.tickers import usual_spellings, without_shared_part

# Whose each row is: the distinct names, and each row's place among them.
_Owners = tuple[list[str], np.ndarray]


def assemble(
    columns: Sequence[Column],
    source: str,
    notes: list[str],
    *,
    values: str,
    date_order: str | None,
    decimal: str | None,
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Dates by tickers, both sorted, and facts about them. Stocks with no number are left out."""
    calendar, rows = read_dates(columns, date_order, source, notes)
    headed = [column.series.ticker for column in columns if isinstance(column.series.ticker, str)]
    renamed = without_shared_part(headed, notes)
    tickers, stocks = _read_tickers(columns, rows, renamed, notes)
    limits.check_size(source, n_stocks=len(tickers), n_dates=len(calendar))
    table = np.full(len(tickers) * len(calendar), np.nan)
    n_numbers, n_zeros = 0, 0
    adjustments: dict[str, np.ndarray] = defaultdict(lambda: np.full(len(table), np.nan))
    for index, (numbers, others) in enumerate(read_numbers(columns, rows, values, decimal, notes)):
        column = columns[index]
        for role, cells in others.items():
            known = ~np.isnan(cells) & (rows[index] >= 0) & (stocks[index] >= 0)
            adjustments[role][(stocks[index] * len(calendar) + rows[index])[known]] = cells[known]
        if "factor" in others and values == "prices":  # no price without its factor
            numbers[~np.isfinite(others["factor"]) | (others["factor"] <= 0)] = np.nan
        if values == "prices":
            _refuse_negative(column, numbers)
            n_zeros += int((numbers == 0).sum())
            numbers[numbers == 0] = np.nan
        filled = ~np.isnan(numbers)
        if (nameless := filled & (stocks[index] < 0)).any():
            place = column.place(int(nameless.argmax()), int(column.series.ticker))
            raise InputError(f"{place}: the ticker is missing, but the row has a price.")
        cells = (stocks[index] * np.int32(len(calendar)) + rows[index])[filled]
        numbers = numbers[filled]
        table[cells] = np.where(np.isnan(table[cells]), numbers, table[cells])
        if (clash := table[cells] != numbers).any():
            stock, day = divmod(int(cells[clash.argmax()]), len(calendar))
            found = [
                (other, int(row))
                for other, its_rows, its_stocks in zip(columns, rows, stocks, strict=True)
                for row in np.flatnonzero((its_rows == day) & (its_stocks == stock))
            ]
            raise _two_values(tickers[stock], str(calendar[day]), found)
        n_numbers += len(numbers)
    if n_zeros:
        notes.append(f"A price of zero counts as missing ({counted(n_zeros, 'cell')}).")
    if repeats := n_numbers - int((~np.isnan(table)).sum()):
        notes.append(f"Exact repeats were dropped ({counted(repeats, 'value')}).")

    def framed(cells: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(
            cells.reshape(len(tickers), len(calendar)).T,
            index=pd.DatetimeIndex(calendar.astype("datetime64[ns]"), name="date"),
            columns=pd.Index(tickers, name="ticker"),
            copy=False,
        )

    others = {role: framed(cells) for role, cells in adjustments.items()}
    frame, facts = adjust(framed(table), others, values, notes)
    empty = frame.columns[frame.isna().all()]
    if len(empty) == len(tickers):
        raise InputError(f"{source} has dates, but no prices.")
    if len(empty):
        notes.append(f"Left out for holding no numbers: {listed(empty)}.")
    return frame.drop(columns=empty), facts | {"renamed": renamed}


def _refuse_negative(column: Column, prices: np.ndarray) -> None:
    if (negative := prices < 0).any():
        row = int(negative.argmax())
        raise InputError(
            f"{column.place(row)}: {column.text(row)!r} is negative, so it is not a price. If the "
            "file holds returns, give --values returns (0.01 is 1%), --values percent (1 is 1%) "
            "or --values log-returns. If it marks a missing price, leave the cell empty."
        )


def _two_values(ticker: str, day: str, found: list[tuple[Column, int]]) -> InputError:
    places: dict[str, str] = {}
    for column, row in found:
        places.setdefault(column.text(row), column.place(row))
    places.pop("", None)
    stamps = {column.text(row, column.series.date) for column, row in found}
    first = found[0][0]
    if len(stamps) > 1 and any(":" in stamp for stamp in stamps):
        remedy = "The data seem to be intraday: keep each day's last price only."
    elif isinstance(first.series.ticker, int) and (heading := _telling_apart(found)):
        remedy = f"The column {heading!r} tells them apart: keep the rows of one of its values."
    elif isinstance(first.series.ticker, str):
        remedy = "Keep one of them, unless the columns are not what they were taken for. "
        remedy += advice(first.layout.grid, *["ticker"] * (found[1][0] is first), "price")
    else:
        remedy = "Keep one of them."
    quoted = listed((f"{text} ({place})" for text, place in places.items()), 2)
    return InputError(f"{ticker} has different values on {day}: {quoted}. {remedy}")


def _telling_apart(found: list[tuple[Column, int]]) -> str | None:
    """The heading of a column of text in which one table's rows for a stock and day differ."""
    layout = found[0][0].layout
    header = next(row for row in reversed(layout.grid.head[: layout.start]) if any(row))
    for column, heading in enumerate(header):
        cells = layout.grid.load([column], layout.start)[0]
        texts = {cell_text(cells[row].as_py()) for one, row in found if one.layout is layout}
        if len(texts) > 1 and not all(map(is_number, filter(None, texts))):
            return written(heading)
    return None


def _owners(column: Column, name_column: str | int, rows: np.ndarray) -> _Owners:
    if isinstance(name_column, str):
        return [name_column], np.zeros(1, np.int32)
    texts, codes = distinct(column.cells[name_column])
    dated = np.zeros(len(texts), bool)
    dated[codes[rows >= 0]] = True  # a footer names no stock
    limits.check_size(column.layout.grid.name, n_stocks=int(dated.sum()))
    pairs = zip(texts.to_pylist(), dated, strict=True)
    return [clean(text) if is_dated else "" for text, is_dated in pairs], codes


def _read_tickers(
    columns: Sequence[Column], rows: Sequence[np.ndarray], renamed: dict[str, str], notes: list[str]
) -> tuple[list[str], list[np.ndarray]]:
    """All tickers, sorted, and for each column its rows' places among them (-1: no ticker)."""
    owners = [_owners(c, c.series.ticker, dated) for c, dated in zip(columns, rows, strict=True)]
    owners = [([renamed.get(name, name) for name in found], codes) for found, codes in owners]
    if all(c.series.identity and c.series.identity[0] != c.series.ticker for c in columns):
        owners = _by_permanent_id(columns, rows, owners)
        notes.append("Stocks were told apart by their permanent id, and carry their latest ticker.")
    usual = usual_spellings(
        (name for found, _ in owners for name in found if name),
        lambda name: fold(name).lstrip("0"),
    )
    if merged := [f"{name} as {usual[name]}" for name in usual if usual[name] != name]:
        notes.append(f"Tickers that differ only in case or zeros were joined: {listed(merged)}.")
    tickers = sorted(set(usual.values()))
    position = {ticker: index for index, ticker in enumerate(tickers)}
    return tickers, [
        np.array([position[usual[name]] if name else -1 for name in found], np.int32)[codes]
        for found, codes in owners
    ]


def _by_permanent_id(
    columns: Sequence[Column], rows: Sequence[np.ndarray], tickers: Sequence[_Owners]
) -> list[_Owners]:
    """Name each id by its latest ticker. Earlier holders of a reused ticker get their id added."""
    ids = []
    latest: dict[str, tuple[int, str]] = {}
    for column, dated, (symbols, symbol_codes) in zip(columns, rows, tickers, strict=True):
        found, codes = _owners(column, column.series.identity[0], dated)
        ids.append((found, codes))
        named = np.array([bool(symbol) for symbol in symbols])[symbol_codes]
        last_day = np.zeros(len(found), np.int32)
        np.maximum.at(last_day, codes[named], dated[named])
        for row in np.flatnonzero(named & (dated == last_day[codes])):
            seen = (int(dated[row]), symbols[symbol_codes[row]])
            latest[found[codes[row]]] = max(seen, latest.get(found[codes[row]], seen))
    taken: Counter[str] = Counter()
    labels = {}
    for permanent, (_, symbol) in sorted(latest.items(), key=lambda item: (-item[1][0], item[0])):
        labels[permanent] = f"{symbol}-{permanent}" if taken[fold(symbol)] else symbol
        taken[fold(symbol)] += 1
    return [([one and labels.get(one, one) for one in found], codes) for found, codes in ids]
