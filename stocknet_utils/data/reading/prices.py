"""Reading a user's prices."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import as_frame, check_choice
from stocknet_utils.common.wording import counted, listed
from stocknet_utils.data.reading import limits, names
from stocknet_utils.data.reading.assembly import assemble
from stocknet_utils.data.reading.columns import checked_columns, mark_columns
from stocknet_utils.data.reading.dates import DATE_ORDERS, dates_in_names, is_date
from stocknet_utils.data.reading.files import frame_grid, naming_damage, open_grids, table_files
from stocknet_utils.data.reading.grid import Grid, NoTableError, with_date
from stocknet_utils.data.reading.head import NoDatesError
from stocknet_utils.data.reading.layout import Layout, find_layout
from stocknet_utils.data.reading.names import key
from stocknet_utils.data.reading.numbers import DECIMALS
from stocknet_utils.data.reading.quotes import load_columns
from stocknet_utils.data.reading.returns import BASE, price_index, refuse_gross_returns

VALUES = ("prices", "returns", "percent", "log-returns")


def read_prices(
    path: str | os.PathLike[str] | pd.DataFrame,
    *,
    values: str = "prices",
    date_order: str | None = None,
    decimal: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read prices from a file or folder, without judging or filling them.

    Parameters
    ----------
    path
        A CSV (also compressed), Excel, Parquet, Stata or Feather file, a folder or zip archive of
        them, or a DataFrame. The table may have a column a stock, a row a stock and date, field and
        ticker on two header rows, or one stock or day that the file is named after. An adjusted
        close wins over a close.
    values : {"prices", "returns", "percent", "log-returns"}
        What the numbers are: "returns" are fractions. Returns give a price index that starts at
        100 on the date before a stock's first return.
    date_order : {"day-first", "month-first"}, optional
        Needed only if every date reads both ways.
    decimal : {".", ","}, optional
        Needed only if every number reads both ways.
    columns : dict, optional
        The heading of the "date", "ticker", "price" (or return) and "split" column, for those
        that are not recognised: ``{"ticker": "Stkcd", "price": "Clsprc"}``.
    encoding : str, optional
        Of a text file, such as "cp1250". By default it is guessed.

    Returns
    -------
    DataFrame
        Dates by tickers, both sorted; NaN where there is no price. ``attrs["notes"]`` says in
        plain sentences how the input was read.

    Raises
    ------
    InputError
        If the input is ambiguous, damaged or too large. It names file, place and cause.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "prices.csv")
    ...     _ = file.write_text("Datum;005930;NA\\n13.03.2023;1.455,81;87,33\\n")
    ...     read_prices(file).loc["2023-03-13"].to_dict()
    {'005930': 1455.81, 'NA': 87.33}
    """
    check_choice("--values", values, VALUES)
    if date_order is not None:
        check_choice("--date-order", date_order, DATE_ORDERS)
    if decimal is not None:
        check_choice("--decimal", decimal, DECIMALS)
    columns = checked_columns(columns)
    notes: list[str] = []
    with ExitStack() as opened:
        if not isinstance(path, str | os.PathLike):
            frame = as_frame(path, "prices", "a path or a DataFrame")
            grid = mark_columns(frame_grid(frame), columns, names.PRICE_ROLES)
            layouts, source = [find_layout(grid, values, alone=True)], grid.name
            limits.check_size(source, n_stocks=len({one.ticker for one in layouts[0].series}))
        else:
            path = Path(path).expanduser()
            source = path.name or path.resolve().name
            files = opened.enter_context(table_files(path))
            layouts = _find_layouts(files, source, values, decimal, columns, encoding, notes)
        notes[:0] = _describe(layouts, source, values)
        loaded = load_columns(layouts, notes)
        table, facts = assemble(
            loaded, source, notes, values=values, date_order=date_order, decimal=decimal
        )
    if values == "prices":
        prices = table.dropna(how="all")
        refuse_gross_returns(prices, source)
        if dropped := len(table) - len(prices):
            notes.append(f"Dates with no price at all were dropped ({dropped:,}).")
    else:
        prices = price_index(table, values, source, notes)
        kind = {"returns": "returns as fractions", "percent": "returns in percent"}
        notes.append(
            f"The numbers are {kind.get(values, 'log returns')}. Each stock became a price index "
            f"that starts at {BASE:g} on the date before its first return."
        )
    prices.attrs = {"notes": notes} | {name: fact for name, fact in facts.items() if fact}
    return prices


def _find_layouts(
    files: dict[str, Path],
    source: str,
    values: str,
    decimal: str | None,
    columns: Mapping[str, str],
    encoding: str | None,
    notes: list[str],
) -> list[Layout]:
    """The tables of all files and sheets, checked against the limits before any is loaded."""
    layouts: list[Layout] = []
    passed_over: dict[str, NoTableError] = {}
    undated: list[Grid] = []
    tickers: set[str | int] = set()
    n_cells = 0

    def take(grid: Grid, alone: bool) -> None:
        nonlocal n_cells
        try:
            with naming_damage(grid.name):
                marked = mark_columns(grid, columns, names.PRICE_ROLES)
                layouts.append(layout := find_layout(marked, values, alone=alone))
        except NoTableError as error:
            passed_over[grid.name] = error
            if isinstance(error, NoDatesError):
                undated.append(grid)
            return
        passed_over.pop(grid.name, None)
        tickers.update(series.ticker for series in layout.series)
        n_cells += (layout.grid.n_rows - layout.start - 1) * len(layout.series)
        limits.check_size(source, n_stocks=len(tickers), n_cells=n_cells)

    for name, file in files.items():
        try:
            grids = open_grids(file, name, decimal=decimal, encoding=encoding)
        except NoTableError as error:
            passed_over[name], grids = error, []
        for grid in grids:
            take(grid, alone=len(files) == len(grids) == 1)
    if not layouts and len(undated) > 1:  # a file a day, with the date in its name alone
        for grid, day in zip(undated[:], dates_in_names([g.stem for g in undated]), strict=True):
            if is_date(day):
                take(with_date(grid, day), alone=False)
    if not layouts:
        raise next(iter(passed_over.values()), InputError(f"{source} is empty."))
    chosen = _named_for_values(layouts, values)
    if passed_over:
        notes.append(f"Passed over for holding no table of prices: {listed(passed_over)}.")
    if others := [layout.grid.name for layout in layouts if layout not in chosen]:
        notes.append(f"Passed over in favour of {chosen[0].grid.name}: {listed(others)}.")
    return chosen


def _named_for_values(layouts: list[Layout], values: str) -> list[Layout]:
    """Among sheets or files such as Close and Volume, the one that holds what is wanted."""
    tables = [layout for layout in layouts if len(layout.series) > 1 or _is_long(layout)]
    best = names.find([table.grid.stem for table in tables], names.value_fields(values))
    if not best:
        return layouts
    return [table for table in tables if key(table.grid.stem) == key(tables[best[0]].grid.stem)]


def _is_long(layout: Layout) -> bool:
    return isinstance(layout.series[0].ticker, int) and len(layout.grid.stem) > 4


def _describe(layouts: list[Layout], source: str, values: str) -> list[str]:
    forms = listed(dict.fromkeys(layout.grid.form for layout in layouts))
    shapes = "; ".join(dict.fromkeys(layout.shape for layout in layouts))
    if len(layouts) > 1:
        forms = f"{counted(len(layouts), 'table')} ({forms})"
    notes = [f"{source} was read as {forms}: {shapes}."]
    series = [one for layout in layouts for one in layout.series]
    if fields := {key(one.field): repr(one.field) for one in series if one.field}:
        notes.append(f"The numbers come from {listed(fields.values())}.")
    if len(layouts) == 1 and layouts[0].grid.name != source:
        notes.append(f"The table is in {layouts[0].grid.name}.")
    plain = [one.adjustments for one in series if key(one.field) in names.CLOSE]
    if values == "prices" and any("dividends" not in known for known in plain):
        splits = "" if all(known.keys() & {"factor", "split"} for known in plain) else "splits and "
        notes.append(f"A plain close may not be adjusted for {splits}dividends.")
    if ignored := dict.fromkeys(name for layout in layouts for name in layout.ignored):
        notes.append(f"Columns not used: {listed(ignored, 12)}.")
    notes += max(layout.grid.notes for layout in layouts)
    return notes
