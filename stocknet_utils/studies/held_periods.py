"""A history as pairs of a window to fit on and the rows that follow it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import as_history, window_ends
from stocknet_utils.portfolios.eligible import eligible_past, span_and_step
from stocknet_utils.portfolios.shrinkage import cholesky
from stocknet_utils.portfolios.track_record import MIN_ROWS


class Period(NamedTuple):
    """The window's prices and simple returns, and the simple returns of the rows after it."""

    prices: pd.DataFrame
    past: pd.DataFrame
    later: pd.DataFrame  # 0 once a stock's prices end: it is sold at the last one
    judged: np.ndarray  # the stocks that lasted through the later rows, and moved

    def checked(self, name: str, covariance: Any) -> tuple[np.ndarray, np.ndarray]:
        """A user's matrix in the order of these stocks, and its lower Cholesky factor."""
        tickers = self.past.columns
        if (
            isinstance(covariance, pd.DataFrame)
            and not all(map(tickers.equals, covariance.axes))
            and tickers.isin(covariance.index).all()
        ):
            covariance = covariance.reindex(index=tickers, columns=tickers)
        try:
            matrix = np.asarray(covariance, dtype=float).reshape(len(tickers), len(tickers))
            return matrix, cholesky(matrix)
        except (TypeError, ValueError, np.linalg.LinAlgError):
            raise InputError(
                f"{name} gave no positive definite matrix for the {len(tickers):,} stocks of the "
                f"{len(self.past):,} rows up to {self.past.index[-1]:%Y-%m-%d}."
            ) from None


@dataclass(frozen=True)
class Schedule:
    """The windows of a history that have a whole ``step`` of rows after them."""

    history: History
    span: int
    step: int
    ends: list[int]

    def period(self, end: int) -> Period | None:
        """The stocks that are members on the window's last row, or None if they are too few."""
        if (found := eligible_past(self.history, end, self.span)) is None:
            return None
        places, past = found
        rows = self.history.returns.iloc[end : end + self.step]
        later = np.expm1(rows.to_numpy()[:, places])
        judged = ~np.isnan(later).any(axis=0) & later.any(axis=0)
        if not judged.any():
            return None
        prices = self.history.prices.iloc[end - self.span : end + 1].take(places, axis=1)
        return Period(
            prices, past, pd.DataFrame(np.nan_to_num(later), rows.index, past.columns), judged
        )


def schedule(history: History | Panel, span: int | None, step: int | None) -> Schedule:
    """The periods of a trial, or an error if the history is too short for one."""
    history = as_history(history)
    span, step = span_and_step(history, span, step)
    needed = span + step * max(2, -(-MIN_ROWS // step))
    ends = window_ends(history, span, step, needed=needed, purpose="Walking forward")
    return Schedule(history, span, step, [end for end in ends if end + step < len(history.prices)])
