"""The user's own prices and stock table, from files or DataFrames."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted
from stocknet_utils.data.catalogue import Source
from stocknet_utils.data.non_stocks import INDEX, find_non_stocks
from stocknet_utils.data.reading.columns import NoHeadingError, checked_columns
from stocknet_utils.data.reading.names import PRICE_ROLES
from stocknet_utils.data.reading.prices import read_prices
from stocknet_utils.data.reading.stocks import read_stocks

Table: TypeAlias = str | Path | pd.DataFrame


def own_source(
    prices: Table,
    stocks: Table | None,
    *,
    columns: Mapping[str, str] | None,
    members_only: bool,
    **reading: Any,
) -> Source:
    """Read both tables, and gather the notes on how they were read."""
    columns = checked_columns(columns)
    if stocks is None and (members_only or columns.keys() - set(PRICE_ROLES)):
        raise InputError("--members-only, and --column for a label, need a table: give --stocks.")
    # The heading of the tickers may be that of either table.
    others = {role: heading for role, heading in columns.items() if role != "ticker"}
    try:
        quotes, choices = read_prices(prices, columns=columns, **reading), [columns, others]
    except NoHeadingError:
        if stocks is None or others == columns:
            raise
        quotes, choices = read_prices(prices, columns=others, **reading), [columns]
    # pandas copies attrs at every step, so the notes must not stay in them.
    facts, quotes.attrs = quotes.attrs, {}
    table = pd.DataFrame({"name": quotes.columns}, quotes.columns)
    if stocks is not None:
        shared = {name: reading[name] for name in ("date_order", "encoding")}
        read = partial(
            read_stocks, stocks, tickers=quotes.columns, renamed=facts.get("renamed"), **shared
        )
        try:
            table = read(columns=choices[0])
        except NoHeadingError:
            table = read(columns=choices[-1])
    about, table.attrs = table.attrs, {}
    notes = [*facts.pop("notes"), *about.get("notes", ())]

    unlisted = about.get("unlisted", list(quotes.columns))
    non_stocks = find_non_stocks(quotes, unlisted)
    dropped = [ticker for ticker, reason in non_stocks.items() if reason != INDEX]
    if members_only and (outside := [ticker for ticker in unlisted if ticker not in non_stocks]):
        dropped += outside
        notes.append(f"Left out for not being in the table: {counted(len(outside), 'stock')}.")
    return Source(
        "file",
        _title(prices),
        quotes.drop(columns=dropped),
        table.drop(index=[*dropped, *non_stocks]),
        tuple(notes),
        absences=tuple(about.get("absences", ())),
        non_stocks=non_stocks,
        **facts,
    )


def _title(prices: Table) -> str:
    if not isinstance(prices, str | os.PathLike):
        return "your table"
    path = Path(prices).expanduser().absolute()
    return f"the {'folder' if path.is_dir() else 'file'} {path.name}"
