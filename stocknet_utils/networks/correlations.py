"""Pearson correlations, with a refusal for series that have none."""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, Market, as_frame, as_series, standardise

_STRIP = 512  # rows; so few are still in the processor's cache when they are scaled and mirrored


def correlation_array(standardised: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """The correlation matrix of columns that :func:`standardise` gave."""
    n_days, n_stocks = standardised.shape
    matrix = np.empty((n_stocks, n_stocks)) if out is None else out
    for first in range(0, n_stocks, _STRIP):
        rows, later = slice(first, first + _STRIP), slice(first + _STRIP, None)
        for columns in (rows, later):  # by itself, the first product is exactly symmetric
            block = matrix[rows, columns]
            np.matmul(standardised[:, rows].T, standardised[:, columns], out=block)
            block /= n_days
            block.clip(-1.0, 1.0, out=block)
        matrix[later, rows] = matrix[rows, later].T
    np.fill_diagonal(matrix, 1.0)
    return matrix


def correlation(data: Data) -> pd.DataFrame:
    """The Pearson correlation of each pair of columns.

    Parameters
    ----------
    data : Panel, DataFrame or array of shape (n_days, n_stocks)
        Returns or prices. A panel gives its log returns.

    Returns
    -------
    DataFrame of shape (n_stocks, n_stocks)

    Examples
    --------
    >>> data = pd.DataFrame({"A": [1, 2, 3], "B": [1, 3, 2]})
    >>> round(float(correlation(data).loc["A", "B"]), 2)
    0.5
    """
    data = as_series(data)
    matrix = correlation_array(standardise(data)[0])
    return pd.DataFrame(matrix, data.columns, data.columns, copy=False)


def as_correlations(corr: Data) -> pd.DataFrame:
    """A square table with its tickers on both sides. A panel gives its returns' correlations."""
    if isinstance(corr, Market):
        return correlation(corr)
    table = as_frame(corr, "corr", "a Panel, or a DataFrame or array of correlations")
    square = len(table) == table.shape[1] > 0
    numbered = table.index.equals(pd.RangeIndex(len(table)))
    if square and numbered and table.columns.dtype.kind != "i":  # polars has no index
        return table.set_axis(table.columns)
    if not (square and table.index.equals(table.columns)):
        raise InputError(
            "Expected a correlation table: a DataFrame with the same tickers, in the same order, "
            "on its rows and columns. Make one with correlation(returns)."
        )
    return table
