"""Volatility as a series, measured from closing prices alone."""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, Labels, Market, as_returns, as_sectors, checked_count
from stocknet_utils.data.windows import ShortHistoryError
from stocknet_utils.networks.lagged import in_time_order

_FLOOR = 1e-3


def log_variances(returns: Data, span: int = 5, *, labels: Labels | None = None) -> pd.DataFrame:
    """The logarithm of the mean squared return in each spell of rows.

    One squared return is a very rough measure of variance, so take the mean over a week, or over
    a sector. A spell with no move would have no logarithm: each value is at least a thousandth
    of the median of its series' spells that did move.

    Parameters
    ----------
    returns : Panel, History, DataFrame or array of shape (n_rows, n_stocks)
        They may have gaps.
    span : int
        Rows in a spell. Spells do not overlap, and the last one ends on the last row.
    labels : Panel, DataFrame or Series, optional
        With labels, there is a series for each sector: the mean is also over the stocks that it
        has at the time. Stocks with no label are left out.

    Returns
    -------
    DataFrame
        A row for each spell, at its last date. NaN where a spell lacks a return.

    Examples
    --------
    >>> moves = pd.DataFrame({"A": [0.01, -0.01, 0.03, -0.01], "B": [0.02, 0.0, 0.0, -0.02]})
    >>> np.exp(log_variances(moves, 2)).round(6)
            A       B
    1  0.0001  0.0002
    3  0.0005  0.0002
    """
    table = in_time_order(returns, "returns")
    if not isinstance(returns, Market):  # a gap would hide prices from the check
        as_returns(table.dropna(axis=1) if table.notna().all().any() else table.ffill().bfill())
    if len(table) < checked_count("span", span):
        raise ShortHistoryError(f"A spell needs {span:,} rows, and there are {len(table):,}.")
    squares = table.iloc[len(table) % span :] ** 2
    if labels is not None:
        if (sectors := as_sectors(labels, table.columns)) is None:
            raise InputError("The labels hold no sectors.")
        squares = squares.T.groupby(sectors.reindex(table.columns).to_numpy()).mean().T
    means = squares.to_numpy().reshape(-1, span, squares.shape[1]).mean(axis=1)
    variances = pd.DataFrame(means, squares.index[span - 1 :: span], squares.columns)
    floors = _FLOOR * variances.where(variances > 0).median().to_numpy()
    return np.log(np.maximum(variances, floors))
