"""Pearson correlations, with a refusal for series that have none."""

import numpy as np
import pandas as pd

from stocknet_utils.data.errors import InputError
from stocknet_utils.data.wording import listed


def standardise(data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each column centred and divided by its standard deviation (divisor T), and those deviations.

    Raises
    ------
    InputError
        Naming a stock that is constant, has missing values or occurs twice.
    """
    if min(data.shape) < 2:
        raise InputError(f"need at least 2 rows and 2 stocks, got {len(data)} and {data.shape[1]}")
    if not data.columns.is_unique:
        _refuse(data, data.columns.duplicated(), "more than one column")
    try:
        values = data.to_numpy(dtype=float)
    except (TypeError, ValueError):
        numeric = data.dtypes.map(pd.api.types.is_numeric_dtype).to_numpy(dtype=bool)
        _refuse(data, ~numeric, "values that are not numbers")
        raise
    _refuse(data, ~np.isfinite(values).all(axis=0), "missing or infinite values")
    mean = values.mean(axis=0)
    centred = values - mean
    deviations = np.sqrt(np.einsum("ti,ti->i", centred, centred) / len(values))
    _refuse(data, deviations <= 1e-12 * np.abs(mean), "a constant series, with no correlations")
    centred /= deviations
    return centred, deviations


def correlation_array(standardised: np.ndarray) -> np.ndarray:
    """The correlation matrix of columns that :func:`standardise` gave."""
    matrix = standardised.T @ standardised
    matrix /= len(standardised)
    np.fill_diagonal(matrix, 1.0)
    return np.clip(matrix, -1.0, 1.0, out=matrix)


def correlation(data: pd.DataFrame) -> pd.DataFrame:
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
    matrix = correlation_array(standardise(data)[0])
    return pd.DataFrame(matrix, data.columns, data.columns, copy=False)


def _refuse(data: pd.DataFrame, faulty: np.ndarray, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{listed(data.columns[faulty], 5)}: {fault}")
