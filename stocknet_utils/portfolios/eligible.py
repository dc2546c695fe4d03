"""What may be bought on a date, and the past that is known of it."""

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count
from stocknet_utils.data.panel import History
from stocknet_utils.data.windows import MIN_STOCKS, USUAL_MIN_SPAN, places_at, rows_in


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
    if (places := places_at(history, end, span)) is None:
        return None
    if membership:
        places = places[history.members.to_numpy()[end, places]]
    if len(places) < MIN_STOCKS:
        return None
    return places, np.expm1(history.returns.iloc[end - span : end].take(places, axis=1))
