"""Pearson correlations, with a refusal for series that have none."""

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import Data, as_series, standardise


def correlation_array(standardised: np.ndarray) -> np.ndarray:
    """The correlation matrix of columns that :func:`standardise` gave."""
    matrix = standardised.T @ standardised
    matrix /= len(standardised)
    np.fill_diagonal(matrix, 1.0)
    return np.clip(matrix, -1.0, 1.0, out=matrix)


def correlation(data: Data) -> pd.DataFrame:
    """The Pearson correlation of each pair of columns.

    Parameters
    ----------
    data : DataFrame of shape (n_days, n_stocks)

    Examples
    --------
    >>> data = pd.DataFrame({"A": [1, 2, 3], "B": [1, 3, 2]})
    >>> round(float(correlation(data).loc["A", "B"]), 2)
    0.5
    """
    data = as_series(data)
    matrix = correlation_array(standardise(data)[0])
    return pd.DataFrame(matrix, data.columns, data.columns, copy=False)
