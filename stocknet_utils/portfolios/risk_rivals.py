"""The risk model beside its rivals, and beside itself with a step changed."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize
from sklearn.covariance import ledoit_wolf

from stocknet_utils.common.inputs import Data, as_returns, standardise
from stocknet_utils.embedding.stock_vectors import as_arrows
from stocknet_utils.portfolios import risk
from stocknet_utils.portfolios.shrinkage import (
    FactorSplit,
    Spectrum,
    covariance_table,
    floored,
    from_spectrum,
    nonlinear_shrinkage,
    rescaled,
    scaled_days,
    shrunk_towards,
    spectrum,
)

NETWORK_MODEL = "Network"
RISK_RIVALS = (
    "Ledoit-Wolf",
    "Denoised",
    "Nonlinear shrinkage",
    "Thresholded factors",
    "Blend",
    "Shrunk to thresholds",
)
"""The names in :func:`risk_models` of those that use no network."""
RISK_VARIANTS = ("Neighbours for LASSO", "No LASSO", "No embedding", "No graph")
"""The names of those that change a step of the network's recipe."""

# Chosen on the same data as the network's settings.
_FACTORS = 5
_THRESHOLDED_SHARE = 0.75  # of the blend
_NEIGHBOURS = 10
_BANDWIDTH, _POINTS = 0.01, 1000  # of the density of eigenvalues; both are skfolio's


def risk_models(returns: Data, *, variants: bool = True) -> dict[str, pd.DataFrame]:
    """Eleven covariance matrices, all with the same variances and the same wild days turned down.

    ======================  =====================================================================
    Network                 :func:`network_covariance`
    Ledoit-Wolf             Linear shrinkage of the correlations (Ledoit and Wolf, 2004)
    Denoised                The estimate of skfolio's ``DenoiseCovariance``
    Nonlinear shrinkage     Ledoit and Wolf (2022)
    Thresholded factors     Five principal components, and the rest's correlations soft-thresholded
                            (Fan, Liao and Mincheva, 2013)
    Blend                   Three parts of that to one of nonlinear shrinkage
    Shrunk to thresholds    Thresholded factors as the target of nonlinear shrinkage
    Neighbours for LASSO    The network, with each stock regressed on its ten nearest neighbours
    No LASSO                The network, with no regressions
    No embedding            The network's first estimate alone
    No graph                Neither: one factor as the target of nonlinear shrinkage
    ======================  =====================================================================

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_rows, n_stocks)
    variants : bool
        False leaves out the last four.

    Returns
    -------
    dict of DataFrame
        By name, in the order above.
    """
    returns = as_returns(returns)
    values, deviations = scaled_days(returns)
    sample, n_rows = spectrum(values), len(values)
    split = FactorSplit(values, sample[1][:, -1:])
    embedded = risk.from_embedding(returns, split)
    by_lasso = risk.from_regressions(values, split, risk.lasso_coefficients(split))
    nonlinear = rescaled(nonlinear_shrinkage(sample, n_rows))
    thresholded = _thresholded_factors(values, sample[1])
    models = [
        risk.mixed(by_lasso, embedded, n_rows),
        ledoit_wolf(values)[0],
        _denoised(values, sample),
        nonlinear,
        thresholded,
        _THRESHOLDED_SHARE * thresholded + (1 - _THRESHOLDED_SHARE) * nonlinear,
        shrunk_towards(values, thresholded),
    ]
    if variants:
        by_neighbours = risk.from_regressions(values, split, _neighbour_coefficients(split))
        no_graph = shrunk_towards(values, split.joined(np.eye(len(deviations))))
        models += [risk.mixed(first, embedded, n_rows) for first in (by_neighbours, no_graph)]
        models += [by_lasso, no_graph]
    return {
        name: covariance_table(model, deviations, returns.columns)
        for name, model in zip((NETWORK_MODEL, *RISK_RIVALS, *RISK_VARIANTS), models, strict=False)
    }


def _denoised(values: np.ndarray, sample: Spectrum) -> np.ndarray:
    """Level the eigenvalues that the best-fitting law of Marchenko and Pastur can explain.

    skfolio gives the same matrix, and takes longer over it than all the other models together.
    """
    n_rows, n_stocks = values.shape
    if n_rows == n_stocks:  # the law's density is then infinite at zero
        values = standardise(pd.DataFrame(values[1:]))[0]
        return _denoised(values, spectrum(values))
    variances, axes = sample[0] * (n_rows - 1) / n_rows, sample[1]
    every = np.pad(variances, (n_stocks - len(variances), 0))
    edges = (1 + np.array([-1, 1]) * (n_stocks / n_rows) ** 0.5) ** 2

    def misfit(noise: np.ndarray) -> float:
        low, high = noise * edges
        grid = np.linspace(low, high, _POINTS)
        law = np.sqrt((high - grid) * (grid - low)) * n_rows / (2 * np.pi * n_stocks * noise * grid)
        return np.sum((_density(every, grid) - law) ** 2)

    [noise] = minimize(misfit, 0.5, bounds=[(1e-5, 1 - 1e-5)]).x
    kept = variances >= noise * edges[1]
    return from_spectrum(axes[:, kept], variances[kept], every[: n_stocks - kept.sum()].mean())


def _density(rising: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """A Gaussian kernel estimate. Values over nine bandwidths away add less than rounding does."""
    sums = []
    for part in np.split(grid / _BANDWIDTH, 10):
        near = slice(*rising.searchsorted((part[[0, -1]] + [-9, 9]) * _BANDWIDTH))
        sums.append(np.exp(-0.5 * (part - rising[near, None] / _BANDWIDTH) ** 2).sum(axis=0))
    return np.concatenate(sums) / (len(rising) * _BANDWIDTH * np.sqrt(2 * np.pi))


def _thresholded_factors(values: np.ndarray, axes: np.ndarray) -> np.ndarray:
    n_rows, n_stocks = values.shape
    split = FactorSplit(values, axes[:, -np.clip(min(n_rows, n_stocks) // 4, 1, _FACTORS) :])
    threshold = np.sqrt(np.log(n_stocks) / n_rows)
    rest = split.correlations - split.correlations.clip(-threshold, threshold)
    np.fill_diagonal(rest, 1)
    return split.joined(floored(rest, risk.FLOOR))


def _neighbour_coefficients(split: FactorSplit) -> sparse.csr_array:
    """Ridge regressions, each on the stocks whose rest correlates most with the stock's own."""
    corr, n_stocks = split.correlations, len(split.correlations)
    n = min(_NEIGHBOURS, n_stocks - 1)
    near = np.argpartition(3 * np.eye(n_stocks) - corr, n - 1, axis=1)[:, :n]
    among = corr[near[:, :, None], near[:, None, :]] + np.eye(n)
    solved = np.linalg.solve(among, np.take_along_axis(corr, near, axis=1)[..., None])
    return as_arrows(near, solved[..., 0])
