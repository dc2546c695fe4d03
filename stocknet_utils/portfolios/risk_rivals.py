"""The risk model beside its rivals, and beside itself with a step changed."""

import numpy as np
import pandas as pd
from skfolio.moments import DenoiseCovariance, EmpiricalCovariance
from sklearn.covariance import ledoit_wolf

from stocknet_utils.common.inputs import Data, as_returns
from stocknet_utils.portfolios import risk
from stocknet_utils.portfolios.shrinkage import (
    FactorSplit,
    floored,
    nonlinear_shrinkage,
    rescaled,
    scaled_days,
    shrunk_towards,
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


def risk_models(returns: Data) -> dict[str, pd.DataFrame]:
    """Eleven covariance matrices, all with the same variances and the same wild days turned down.

    ======================  =====================================================================
    Network                 :func:`network_covariance`
    Ledoit-Wolf             Linear shrinkage of the correlations (Ledoit and Wolf, 2004)
    Denoised                skfolio's ``DenoiseCovariance``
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

    Returns
    -------
    dict of DataFrame
        By name, in the order above.
    """
    returns = as_returns(returns)
    values, deviations = scaled_days(returns)
    split, n_rows = FactorSplit(values, 1), len(values)
    embedded = risk.from_embedding(returns, split)
    by_lasso = risk.from_regressions(values, split, risk.lasso_coefficients(split))
    by_neighbours = risk.from_regressions(values, split, _neighbour_coefficients(split))
    no_graph = shrunk_towards(values, split.joined(np.eye(len(deviations))))
    nonlinear, thresholded = rescaled(nonlinear_shrinkage(values)), _thresholded_factors(values)
    denoiser = DenoiseCovariance(EmpiricalCovariance(nearest=False), nearest=False)
    models = [
        risk.mixed(by_lasso, embedded, n_rows),
        ledoit_wolf(values)[0],
        denoiser.fit(values[int(n_rows == len(deviations)) :]).covariance_,  # it fails on a square
        nonlinear,
        thresholded,
        _THRESHOLDED_SHARE * thresholded + (1 - _THRESHOLDED_SHARE) * nonlinear,
        shrunk_towards(values, thresholded),
        risk.mixed(by_neighbours, embedded, n_rows),
        risk.mixed(no_graph, embedded, n_rows),
        by_lasso,
        no_graph,
    ]
    return {
        name: pd.DataFrame(rescaled(model, deviations), returns.columns, returns.columns)
        for name, model in zip((NETWORK_MODEL, *RISK_RIVALS, *RISK_VARIANTS), models, strict=True)
    }


def _thresholded_factors(values: np.ndarray) -> np.ndarray:
    n_rows, n_stocks = values.shape
    split = FactorSplit(values, int(np.clip(min(n_rows, n_stocks) // 4, 1, _FACTORS)))
    threshold = np.sqrt(np.log(n_stocks) / n_rows)
    rest = split.correlations - split.correlations.clip(-threshold, threshold)
    np.fill_diagonal(rest, 1)
    return split.joined(floored(rest, risk.FLOOR))


def _neighbour_coefficients(split: FactorSplit) -> np.ndarray:
    """Ridge regressions, each on the stocks whose rest correlates most with the stock's own."""
    corr, n_stocks = split.correlations, len(split.correlations)
    n = min(_NEIGHBOURS, n_stocks - 1)
    near = np.argpartition(3 * np.eye(n_stocks) - corr, n - 1, axis=1)[:, :n]
    among = corr[near[:, :, None], near[:, None, :]] + np.eye(n)
    solved = np.linalg.solve(among, np.take_along_axis(corr, near, axis=1)[..., None])
    coefficients = np.zeros_like(corr)
    np.put_along_axis(coefficients, near, solved[..., 0], axis=1)
    return coefficients
