"""The user's own prices and stock table, from files or DataFrames."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from stocknet_utils.data.reading.limits import check_size
from stocknet_utils.data.reading.prices import read_prices
from stocknet_utils.data.reading.stocks import read_stocks
from stocknet_utils.data.sources import Source

Table = str | Path | pd.DataFrame


def own_source(
    prices: Table, stocks: Table | None, *, values: str, date_order: str | None, decimal: str | None
) -> Source:
    """Read both tables. A DataFrame goes through a file, and so meets the same rules."""
    with TemporaryDirectory() as folder:
        if isinstance(prices, pd.DataFrame):
            title, path = "your prices", _save_prices(prices, Path(folder))
            decimal = decimal or "."
        else:
            title, path = f"the prices in {Path(prices).absolute().name}", Path(prices)
        quotes = read_prices(path, values=values, date_order=date_order, decimal=decimal)
        notes = _take_notes(quotes, prices)
        if stocks is None:
            table = pd.DataFrame({"name": quotes.columns}, quotes.columns)
        else:
            table = read_stocks(_stock_file(stocks, Path(folder)), tickers=quotes.columns)
            notes += _take_notes(table, stocks)
    return Source("file", title, quotes, table.infer_objects(), notes)


def _take_notes(result: pd.DataFrame, given: Table) -> tuple[str, ...]:
    """Move the reader's notes out of ``attrs``, which pandas would copy at every step."""
    notes = tuple(result.attrs.pop("notes"))
    return notes[1:] if isinstance(given, pd.DataFrame) else notes  # the first describes the file


def _stock_file(stocks: Table, folder: Path) -> str | Path:
    if not isinstance(stocks, pd.DataFrame):
        return stocks
    path = folder / "the DataFrame of stocks"
    stocks.rename_axis([None] * stocks.index.nlevels).to_csv(path)
    return path


def _save_prices(prices: pd.DataFrame, folder: Path) -> Path:
    path = folder / "the DataFrame of prices"
    is_dated = isinstance(prices.index, pd.DatetimeIndex)
    is_flat = prices.columns.nlevels == 1 and prices.columns.astype(str).is_unique
    if is_dated and is_flat and all(map(pd.api.types.is_numeric_dtype, prices.dtypes)):
        check_size("The DataFrame", n_stocks=prices.shape[1], n_dates=len(prices))
        path = path.with_suffix(".parquet")  # many times quicker than text
        wide = prices.rename(columns=str).rename_axis("date")
        wide.attrs = {}
        pd.concat([wide.index.to_frame(), wide], axis="columns").to_parquet(path, index=False)
    else:
        prices.to_csv(path, index=not pd.api.types.is_integer_dtype(prices.index))
    return path
