"""Cut a long history into windows, each with the stocks that could be known to trade in it.

A window is named by the row of its last price, and holds the ``span`` returns up to that row.
"""

import math
from contextlib import suppress
from dataclasses import fields, replace

import numpy as np

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count, refuse
from stocknet_utils.data.panel import History, Panel, TooFewStocksError, not_in

MIN_SPAN = 10
USUAL_MIN_SPAN = 36  # a default window of weekly or monthly data is stretched to this
MIN_STOCKS = 5
_FEWEST_ROWS = 50  # in a calendar period


class ShortHistoryError(InputError):
    """The data are sound, but hold too few windows for a study. The message says what it needs."""


def rows_in(history: History, *, months: int, least: int = 1) -> int:
    """The number of rows in some months of these data, but no fewer than ``least``."""
    return max(least, round(history.rows_per_year * months / 12))


def window_ends(history: History, span: int, step: int, *, needed: int, purpose: str) -> range:
    """The last row of each window, or an error if the history has under ``needed`` returns."""
    if span < MIN_SPAN or step < 1:
        raise InputError(
            f"span must be {MIN_SPAN} rows or more, and step 1 or more; got {span} and {step}."
        )
    if len(history.prices) <= needed:
        raise ShortHistoryError(
            f"{purpose} needs {needed + 1:,} {history.period}s of prices with windows of {span}; "
            f"these data have {len(history.prices):,}."
        )
    return range(span, len(history.prices), step)


def places_at(history: History, end: int, span: int) -> np.ndarray | None:
    """The columns of the window's stocks, or None if they are too few.

    A stock with no quote on the last row is left out: only later rows tell whether it was halted
    or delisted, and it could not have been bought.
    """
    reasons = history._reasons(slice(end - span, end + 1))
    usable = not_in(history.prices.columns, reasons)
    places = np.flatnonzero(history.traded.to_numpy()[end] & usable)
    return places if len(places) >= MIN_STOCKS else None


def window_at(history: History, end: int, span: int) -> Panel | None:
    """The checked panel of the stocks of :func:`places_at`."""
    if (places := places_at(history, end, span)) is None:
        return None
    panel = history.window(*history.prices.index[[end - span, end]])
    if len(places) == len(panel.stocks):
        return panel
    quoted = panel.prices.columns.isin(history.prices.columns[places])
    return replace(panel, prices=panel.prices.loc[:, quoted], stocks=panel.stocks[quoted])


def too_few_stocks(purpose: str, n_windows: int) -> ShortHistoryError:
    """The error for a history that is long enough, but whose windows are too empty."""
    return ShortHistoryError(
        f"{purpose} needs {n_windows} windows in which {MIN_STOCKS} stocks trade throughout."
    )


def calendar_periods(history: History | Panel, most: int = 11) -> dict[str, Panel]:
    """The last calendar years, each as a checked panel, by name.

    Where a year has under 50 rows, a period is several years. One that is less than 60% full is
    skipped; with none left, the whole history is the only period.

    Parameters
    ----------
    history : History or Panel
    most : int
        The number of periods to keep, from the end.

    Returns
    -------
    dict of Panel
        By name, such as "2021", in order of time.
    """
    history, most = as_history(history), checked_count("most", most)
    length = math.ceil(_FEWEST_ROWS / history.rows_per_year)
    years = history.prices.index.year
    periods: dict[str, Panel] = {}
    for last in range(years[-1], years[0] - 1, -length):
        first = max(last - length + 1, years[0])
        rows = ((years >= first) & (years <= last)).sum()
        if len(periods) < most and rows >= 0.6 * length * history.rows_per_year:
            with suppress(TooFewStocksError):
                name = f"{first}–{last}" if first < last else str(last)
                periods[name] = history.window(f"{first}-01-01", f"{last}-12-31")
    return dict(reversed(periods.items())) or {"all rows": history.window()}


def as_history(history: History | Panel) -> History:
    """A history as it is, or a panel as one in which no stock enters or leaves."""
    if isinstance(history, Panel):
        panel, report = history, history.report
        shared = {field.name: getattr(panel, field.name) for field in fields(panel)}
        del shared["report"]
        return History(
            **shared,
            traded=panel.prices.notna(),
            notes=report.notes,
            jumps=report.jumps,
            lesser_falls=report.lesser_falls,
        )
    if not isinstance(history, History):
        refuse(history, "history", "a History from load_history, or a Panel")
    return history
