"""Join a table of factors to the dates of some returns."""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted, listed

_MOST_HOLIDAYS = 0.1  # the share of rows on which only one of two markets may be closed
_LONGEST_HOLIDAY = 14  # days


def join_factors(factors: pd.DataFrame, rows: pd.Index) -> pd.DataFrame:
    """The factors' returns over the span of each row."""
    dates, own = _days(rows), _days(factors.index)
    if dates is None or own is None or factors.index.equals(rows):
        if len(factors) != len(rows):
            raise InputError(
                f"The factors have {counted(len(factors), 'row')} and the returns "
                f"{len(rows):,}. Give both with dates, so that they can be joined."
            )
        return factors.set_axis(rows)
    if own.has_duplicates:
        raise InputError(f"The factors hold {own[own.duplicated()][0]:%Y-%m-%d} twice.")
    factors = factors.set_axis(own).sort_index()
    ends = dates.unique().sort_values()
    step, own_step = _usual_step(ends), _usual_step(factors.index)
    if own_step > 1.5 * step:
        raise InputError(
            f"The factors have a row every {own_step} days and the returns every "
            f"{counted(step, 'day')}. Give factors that are at least as frequent."
        )
    unit = "M" if own_step > 25 else "W" if own_step > 4 else "D"
    known, wanted = (each.to_period(unit).asi8 for each in (factors.index, ends))
    daily = step < 5
    opening = wanted[0] - (1 if daily else max(1, round(step / own_step)))
    if unit == "D" and 25 < step < 35 and ends[0].day > 25:  # the first row is a calendar month
        opening = wanted[0] - ends[0].day
    slack = 3 * (unit == "D" and not daily)  # a week or month may begin or end on a holiday
    if known[0] > opening + 1 + slack or known[-1] < wanted[-1] - slack:
        raise InputError(
            f"The factors run from {own.min():%Y-%m-%d} to {own.max():%Y-%m-%d}, and the returns "
            f"from {ends[0]:%Y-%m-%d} to {ends[-1]:%Y-%m-%d}. Give factors that cover the "
            "returns, or set a later start or an earlier end."
        )
    used = (known > opening) & (known <= wanted[-1])
    if daily:  # a day that the returns lack is a holiday only if such days are few, and brief
        gaps = np.diff(wanted, prepend=opening)[np.searchsorted(wanted[:-1], known)]
        lacked = used & ~np.isin(known, wanted)
        used &= ~lacked | (
            (gaps <= _LONGEST_HOLIDAY) & (lacked.sum() <= _MOST_HOLIDAYS * len(ends))
        )
    row = np.searchsorted(wanted, known[used])
    if len(np.unique(row)) < (1 - _MOST_HOLIDAYS) * len(ends):
        lacking = ends.delete(row.tolist()).strftime("%Y-%m-%d")
        raise InputError(f"The factors have no row for {listed(lacking, 3)}.")
    sums = np.zeros((len(ends), factors.shape[1]))
    np.add.at(sums, row, factors.to_numpy()[used])
    return pd.DataFrame(sums[ends.get_indexer(dates)], rows, factors.columns)


def _days(rows: pd.Index) -> pd.DatetimeIndex | None:
    if isinstance(rows, pd.PeriodIndex):
        rows = rows.to_timestamp(how="end")
    return rows.tz_localize(None).normalize() if isinstance(rows, pd.DatetimeIndex) else None


def _usual_step(dates: pd.DatetimeIndex) -> int:
    return int(np.median((dates[1:] - dates[:-1]).days)) if len(dates) > 1 else 1
