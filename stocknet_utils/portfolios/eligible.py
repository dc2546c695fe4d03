"""What may be bought on a date, and the past that is known of it."""

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count
from stocknet_utils.data.panel import History
from stocknet_utils.data.windows import MIN_STOCKS, USUAL_MIN_SPAN, rows_in, window_at


def span_and_step(history: History, span: int | None, step: int | None) -> tuple[int, int]:
    """By default, a year's window every quarter."""
    span = rows_in(history, months=12, least=USUAL_MIN_SPAN) if span is None else span
    step = rows_in(history, months=3) if step is None else step
    return checked_count("span", span), checked_count("step", step)


def eligible_past(
    history: History, end: int, span: int, *, membership: bool = True
) -> tuple[np.ndarray, pd.DataFrame] | None:
    """The places and simple returns of a window's stocks that are members on its last row.

    None if they are too few.
    """
    if (panel := window_at(history, end, span)) is None:
        return None
    places = history.prices.columns.get_indexer(panel.prices.columns)
    members = history.members.to_numpy()[end, places] | (not membership)
    if members.sum() < MIN_STOCKS:
        return None
    return places[members], np.expm1(panel.returns.loc[:, members])
