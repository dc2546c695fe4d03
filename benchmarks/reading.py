"""Reading a long price file, beside pandas.read_csv and pivot."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from harness import Row, timed

from stocknet_utils.data.reading.prices import read_prices

N_DAYS = 5000


def write_long_file(path: Path, n_stocks: int) -> None:
    """Random walks, a stock after a stock, as a database exports them."""
    rng = np.random.default_rng(0)
    prices = 100 * np.exp(rng.normal(0, 0.01, (n_stocks, N_DAYS)).cumsum(axis=1))
    days = pd.bdate_range("2000-01-03", periods=N_DAYS).to_numpy("datetime64[D]")
    tickers = pa.array([f"S{stock:04}" for stock in range(n_stocks)])
    table = {
        "date": np.tile(days, n_stocks),
        "ticker": tickers.take(np.repeat(np.arange(n_stocks), N_DAYS)),
        "close": prices.ravel().round(4),
    }
    pyarrow.csv.write_csv(pa.table(table), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def with_pandas(path: Path) -> pd.DataFrame:
    """The quickest plain use of pandas: dates are parsed after the pivot, once each."""
    table = pd.read_csv(path).pivot(index="date", columns="ticker", values="close")
    return table.set_axis(pd.to_datetime(table.index))


def run(n_rows: int = 10_000_000) -> list[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "long.csv")
        write_long_file(path, n_rows // N_DAYS)
        our_seconds, ours = timed(lambda: read_prices(path), repeats=2)
        their_seconds, theirs = timed(lambda: with_pandas(path), repeats=2)
    assert list(ours.columns) == list(theirs.columns) and list(ours.index) == list(theirs.index)
    np.testing.assert_allclose(ours, theirs, rtol=1e-12)
    work = f"Reading a long file of {n_rows:,} rows"
    return [
        Row(work, "stocknet", our_seconds),
        Row(work, "pandas.read_csv and pivot", their_seconds, "the same table"),
    ]
