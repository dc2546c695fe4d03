"""The rows of a price table: how often they come, which are real, and which a window takes."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count
from stocknet_utils.data.reading.dates import parse_dates

Day = date | str | int | None
FEWEST_ROWS = 5
_PERIODS = {"week": 52, "fortnight": 26, "month": 12, "quarter": 4, "year": 1}
FREQUENCIES = {"daily": "day", "weekly": "week", "monthly": "month"}
_SPACINGS = {"day": 4.5, "week": 20, "month": 60, "quarter": 200, "year": np.inf}  # days, at most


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


def still_rows(quotes: pd.DataFrame) -> pd.Index:
    """Find the dates on which next to no price moves: weekends and holidays that were filled in."""
    now, before = quotes.to_numpy()[1:], quotes.ffill().to_numpy()[:-1]
    moved, same = ((now > before) | (now < before)).sum(axis=1), (now == before).sum(axis=1)
    if not moved.any():
        return quotes.index[:0]
    share = moved / np.maximum(moved + same, 1)
    return quotes.index[1:][(share <= 0.1 * np.median(share[moved > 0])) & (same > 1)]


def spacings(dates: pd.Index) -> pd.Series:
    """Name the spacing of the rows from each date on which it changes, the first one included."""
    gaps = pd.Series(np.diff(dates.to_numpy()) / np.timedelta64(1, "D"), dates[:-1])
    # Holidays and holes come singly; three wide gaps in five are another frequency.
    usual = gaps.rolling(5, center=True).median().ffill().bfill().fillna(gaps.median())
    names = pd.cut(usual, [0, *_SPACINGS.values()], labels=list(_SPACINGS)).astype(str)
    return names[names != names.shift()]


def require_one_spacing(dates: pd.Index, wanted: str | None) -> None:
    """Refuse rows whose spacing changes, unless they all are fine enough to be thinned."""
    found, order = spacings(dates), list(_SPACINGS)
    widest = max(found, key=order.index)
    if wanted and order.index(widest) <= order.index(FREQUENCIES[wanted]):
        return
    if len(found) == 1 and wanted:
        raise InputError(f"The rows are a {widest} apart, so they cannot be made {wanted}.")
    if len(found) > 1:
        day = f"{found.index[-1]:%Y-%m-%d}"
        thin = [f", or --frequency {name}" for name in FREQUENCIES if FREQUENCIES[name] == widest]
        raise InputError(
            f"The rows are a {found.iloc[-2]} apart until {day} and a {found.iloc[-1]} apart from "
            f"then on, so their returns cannot be compared. Give --start {day}{''.join(thin)}."
        )


def period_ends(dates: pd.DatetimeIndex, period: str) -> pd.Series:
    """For each date, the last date of its week or month; NaT if the rows stop early in it."""
    periods = dates.to_period("W-FRI" if period == "week" else "M")
    ends = dates.to_series().groupby(periods).transform("max")
    last = periods[-1]
    is_begun = dates[-1] - last.start_time < (last.end_time - last.start_time) / 2
    return ends.mask((periods == last) & is_begun & ((dates[-1] - dates[-2]).days < 5))


def holes(dates: pd.Index) -> np.ndarray:
    """The rows that follow a gap too long for a holiday."""
    gaps = np.diff(dates.to_numpy()) / np.timedelta64(1, "D")
    return np.flatnonzero(gaps > max(14, 1.75 * np.median(gaps))) + 1


def select_rows(dates: pd.Index, start: Day, end: Day, last_rows: int | None = None) -> slice:
    """Find the rows from `start` to `end`, both included, or the last `last_rows` of those."""
    first = (
        0 if start is None else dates.searchsorted(as_period(start, "start").start_time.floor("D"))
    )
    stop = len(dates)
    if end is not None:
        stop = dates.searchsorted(as_period(end, "end").end_time.floor("D"), side="right")
    if stop - first < FEWEST_ROWS:
        raise InputError(
            f"There are {max(stop - first, 0)} rows from {start or 'the start'} to "
            f"{end or 'the end'}, and at least {FEWEST_ROWS} are needed. "
            f"The prices run from {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
        )
    if last_rows is not None:
        first = max(first, stop - checked_count("last_rows", last_rows, least=FEWEST_ROWS))
    return slice(int(first), int(stop))


def as_period(day: Day, name: str) -> pd.Period:
    """Read a date in any spelling that has one meaning, or a year or month for all its days."""
    text = f"{day:%Y-%m-%d}" if isinstance(day, date) else str(day).strip()
    if re.fullmatch(r"[1-9]\d{3}", text):
        return pd.Period(text)
    with suppress(InputError):
        (found,), notes = parse_dates([text], None, str)
        if not np.isnat(found) and not re.fullmatch(r"\d{5}|\d{9,}", text):
            return pd.Period(found, "M" if "name months" in "".join(notes) else "D")
    raise InputError(f"{name} is {text!r}, not a date such as 2021-03-31, a month or a year.")
