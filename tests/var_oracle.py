"""Diebold and Yilmaz's table from statsmodels' VAR, entry by entry as they write it."""

import numpy as np
import pandas as pd
from statsmodels.tsa.api import VAR
from statsmodels.tsa.vector_ar.var_model import ma_rep


def true_table(matrices, covariance, horizon=10):
    moving = ma_rep(np.asarray(matrices), horizon - 1)  # steps 0 to horizon - 1
    table = np.empty_like(covariance)
    for i, j in np.ndindex(table.shape):
        error = sum(step[i] @ covariance @ step[i] for step in moving)
        part = sum((step[i] @ covariance[:, j]) ** 2 for step in moving) / covariance[j, j]
        table[i, j] = part / error
    return 100 * table / table.sum(axis=1, keepdims=True)


def fitted_table(series, lags=4, horizon=10):
    fit = VAR(np.asarray(series)).fit(lags)
    return true_table(fit.coefs, fit.sigma_u, horizon)


def total_of(table):
    return 100 - np.diagonal(table).mean()


def led_market(n_rows, n_series=4, *, lead=0.2, seed=0, wild=False):
    """A VAR(1) with one same-day factor, whose first series leads half the others; and its table.

    `wild` gives all series one slowly changing volatility.
    """
    rng = np.random.default_rng(seed)
    slopes = 0.4 * np.eye(n_series)
    slopes[1 : n_series // 2 + 1, 0] = lead
    loadings = np.linspace(0.3, 0.9, n_series)
    values = rng.normal(size=(n_rows + 50, n_series)) + rng.normal(size=(n_rows + 50, 1)) * loadings
    storm = 0.0
    for t in range(1, len(values)):
        storm = 0.97 * storm + wild * rng.normal(0, 0.12)
        values[t] = values[t] * np.exp(storm) + slopes @ values[t - 1]
    covariance = np.outer(loadings, loadings) + np.eye(n_series)
    return pd.DataFrame(values[50:]), true_table([slopes], covariance)
