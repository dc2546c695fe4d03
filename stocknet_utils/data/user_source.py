"""The user's own prices and stock table, from files or DataFrames."""

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from stocknet_utils.data.catalogue import Source
from stocknet_utils.data.reading.prices import read_prices
from stocknet_utils.data.reading.stocks import read_stocks

Table: TypeAlias = str | Path | pd.DataFrame


def own_source(prices: Table, stocks: Table | None, **reading: Any) -> Source:
    """Read both tables, and gather the notes on how they were read."""
    quotes = read_prices(prices, **reading)
    if stocks is None:
        table = pd.DataFrame({"name": quotes.columns}, quotes.columns)
    else:
        table = read_stocks(stocks, tickers=quotes.columns, date_order=reading["date_order"])
    # pandas copies attrs at every step, so the notes must not stay in them.
    notes = (*quotes.attrs.pop("notes"), *table.attrs.pop("notes", ()))
    absences = tuple(table.attrs.pop("absences", ()))
    return Source("file", _title(prices), quotes, table, notes, absences=absences)


def _title(prices: Table) -> str:
    if not isinstance(prices, str | os.PathLike):
        return "your table"
    path = Path(prices).expanduser().absolute()
    return f"the {'folder' if path.is_dir() else 'file'} {path.name}"
