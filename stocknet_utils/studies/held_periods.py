"""A history as pairs of a window to fit on and the rows that follow it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import (
    MIN_STOCKS,
    USUAL_MIN_SPAN,
    as_history,
    rows_in,
    window_at,
    window_ends,
)
from stocknet_utils.portfolios.track_record import MIN_ROWS


class Period(NamedTuple):
    """The window's prices and simple returns, and the simple returns of the rows after it."""

    prices: pd.DataFrame
    past: pd.DataFrame
    later: pd.DataFrame  # 0 once a stock's prices end: it is sold at the last one
    judged: np.ndarray  # the stocks that lasted through the later rows, and moved


@dataclass(frozen=True)
class Schedule:
    """The windows of a history that have a whole ``step`` of rows after them."""

    history: History
    span: int
    step: int
    ends: list[int]

    def period(self, end: int) -> Period | None:
        """The stocks that are members on the window's last row, or None if they are too few."""
        panel = window_at(self.history, end, self.span)
        if panel is None:
            return None
        tickers = panel.prices.columns[self.history.members.iloc[end][panel.prices.columns]]
        if len(tickers) < MIN_STOCKS:
            return None
        later = np.expm1(self.history.returns.iloc[end : end + self.step][tickers])
        judged = (later.notna().all() & later.ne(0).any()).to_numpy()
        if not judged.any():
            return None
        past = np.expm1(panel.returns[tickers])
        return Period(panel.prices[tickers], past, later.fillna(0), judged)


def schedule(history: History | Panel, span: int | None, step: int | None) -> Schedule:
    """By default, a year's window every quarter."""
    history = as_history(history)
    span = rows_in(history, months=12, least=USUAL_MIN_SPAN) if span is None else span
    step = rows_in(history, months=3) if step is None else step
    span, step = checked_count("span", span), checked_count("step", step)
    needed = span + step * max(2, -(-MIN_ROWS // step))
    ends = window_ends(history, span, step, needed=needed, purpose="Walking forward")
    return Schedule(history, span, step, [end for end in ends if end + step < len(history.prices)])
