"""The rows of a price table: how often they come, which are real, and which a window takes."""

import re
from datetime import date

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError

Day = date | str | int | None
FEWEST_ROWS = 5
_PERIODS = {"week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}


def frequency(dates: pd.Index) -> tuple[str, int]:
    """Name the period of a row, and count the rows in a year."""
    gaps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    if not len(gaps):
        return "day", 1
    usual = np.median(gaps)
    if usual < 5:  # markets differ in their trading days, so count them; a long hole is no guide
        return "day", round(365.25 / gaps[gaps < 15].mean())
    period = min(_PERIODS, key=lambda name: abs(np.log(usual * _PERIODS[name] / 365.25)))
    return period, _PERIODS[period]


def sparse_rows(quotes: pd.DataFrame) -> pd.Index:
    """Find the dates with under half as many prices as those around them.

    They are holidays on which a foreign stock traded, or a last day that is not yet complete.
    Keeping one would invent a flat day for most stocks, or make them all look delisted.
    """
    counts = quotes.count(axis="columns")
    usual = counts.rolling(11, center=True, min_periods=1).median()
    return quotes.index[(counts < usual / 2) | (counts == 0)]


def select_rows(dates: pd.Index, start: Day, end: Day, last_rows: int | None = None) -> slice:
    """Find the rows from `start` to `end`, both included, or the last `last_rows` of those."""
    first = (
        0 if start is None else dates.searchsorted(_period(start, "start").start_time.floor("D"))
    )
    stop = len(dates)
    if end is not None:
        stop = dates.searchsorted(_period(end, "end").end_time.floor("D"), side="right")
    if stop - first < FEWEST_ROWS:
        raise InputError(
            f"There are {max(stop - first, 0)} rows from {start or 'the start'} to "
            f"{end or 'the end'}, and at least {FEWEST_ROWS} are needed. "
            f"The prices run from {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
        )
    if last_rows is not None:
        if last_rows < FEWEST_ROWS:
            raise InputError(f"last_rows is {last_rows}, and must be at least {FEWEST_ROWS}.")
        first = max(first, stop - last_rows)
    return slice(int(first), int(stop))


def _period(day: Day, name: str) -> pd.Period:
    """Read a date, or a year or month, which stands for all its days."""
    text = f"{day:%Y-%m-%d}" if isinstance(day, date) else str(day).strip()
    try:
        if re.fullmatch(r"\d{4}(-\d\d)?", text):
            return pd.Period(text)
        return pd.Period(date.fromisoformat(text), "D")
    except ValueError:
        raise InputError(
            f"{name} is {text!r}; give a date such as 2021-03-31, or a year."
        ) from None
