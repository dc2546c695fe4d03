"""Diebold and Yilmaz's table, window by window."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, checked_count
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.wording import counted
from stocknet_utils.data.windows import ShortHistoryError
from stocknet_utils.networks.connectedness import flows, shares_of
from stocknet_utils.networks.lagged import (
    Penalty,
    as_stationary,
    check_model,
    in_time_order,
    past_of,
)


@dataclass(frozen=True, eq=False, repr=False)
class RollingSpillovers(Result):
    """The spillovers of each window, at its last date.

    A value is NaN where the series has a gap in the window, or where the window's VAR is unstable.

    Attributes
    ----------
    given, received : DataFrame
        A row a window and a column a series, in percent.
    span : int
        Rows in a window.
    """

    given: pd.DataFrame
    received: pd.DataFrame
    span: int

    def __repr__(self) -> str:
        size = f"{self.given.shape[1]:,} series, {counted(len(self.given), 'window')}"
        failed = int(self.total.isna().sum())
        return f"RollingSpillovers({size} of {self.span}, {failed:,} with no stable VAR)"

    @property
    def total(self) -> pd.Series:
        """The mean share that a series receives. It tends to grow with the number of series."""
        return self.received.mean(axis=1).rename("total")

    @property
    def net(self) -> pd.DataFrame:
        """Given less received."""
        return self.given - self.received

    @property
    def summary(self) -> pd.DataFrame:
        """By window: its ``total``, and its number of ``series``."""
        return self.total.to_frame().assign(series=self.given.count(axis=1))


def rolling_spillovers(
    series: Data,
    lags: int = 4,
    horizon: int = 10,
    penalty: Penalty = 0,
    *,
    span: int = 200,
    step: int = 1,
    jobs: int = 1,
) -> RollingSpillovers:
    """Fit :func:`spillovers` to each window of consecutive rows.

    Parameters
    ----------
    series : Panel, History, DataFrame or array of shape (n_rows, n_series)
        They may enter and leave. A window takes those that are complete and move in it.
    lags, horizon, penalty
        As for :func:`spillovers`. "cv" chooses anew in each window.
    span : int
        Rows in a window, of which the first ``lags`` serve only as predictors.
    step : int
        Rows from one window to the next. The last window ends on the last row.
    jobs : int
        Processes that share the windows.

    Returns
    -------
    RollingSpillovers

    Examples
    --------
    >>> moves = np.random.default_rng(0).normal(size=(300, 3))
    >>> rolling_spillovers(moves, lags=1, step=50).total.index.tolist()
    [199, 249, 299]
    """
    table = in_time_order(series)
    checked_count("horizon", horizon, most=10_000)
    if len(table) < checked_count("span", span):
        raise ShortHistoryError(f"A window needs {span:,} rows, and there are {len(table):,}.")
    check_model(span, table.shape[1], lags, penalty)
    ends = np.arange(len(table) - 1, span - 2, -checked_count("step", step))[::-1]
    values = table.to_numpy()
    longest = table.loc[:, _usable(values)]
    if longest.shape[1] > 1:
        as_stationary(longest)
    shared = values, span, lags, horizon, penalty
    found = np.array(map_seeded(_window, shared, ends.tolist(), jobs=jobs, label="Windows"))
    if np.isnan(found).all():
        raise InputError(
            "No window has two complete series and a stable VAR. Give returns or log variances; "
            "or use a longer span, fewer lags or penalty='cv'."
        )
    given, received = (
        pd.DataFrame(found[..., k], table.index[ends], table.columns) for k in (0, 1)
    )
    return RollingSpillovers(given, received, span)


def _usable(values: np.ndarray) -> np.ndarray:
    return np.isfinite(values).all(axis=0) & (values != values[0]).any(axis=0)


def _window(shared: tuple, end: int, _: object) -> np.ndarray:
    values, span, lags, horizon, penalty = shared
    window = values[end + 1 - span : end + 1]
    usable, found = _usable(window), np.full((values.shape[1], 3), np.nan)
    if usable.sum() > 1:
        rows = window[:, usable]
        shares = shares_of(past_of(rows, lags), rows[lags:], horizon, penalty)
        found[usable] = flows(shares, np.ones(len(shares)))
    return found
