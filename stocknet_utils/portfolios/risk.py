"""A covariance matrix from two networks: node-wise regressions, and walks between neighbours."""

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from stocknet_utils.common.inputs import Data, as_returns
from stocknet_utils.common.threads import one_thread
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.embedding.stock_vectors import DIM, link_weights, prepare_returns
from stocknet_utils.networks._elastic import elastic_net
from stocknet_utils.portfolios.shrinkage import (
    FactorSplit,
    floored,
    rescaled,
    scaled_days,
    shrunk_towards,
)

# Chosen on the S&P 500 up to 2018 and on the default simulated market, and on nothing else.
# Chapter 20 counts the looks at other data, so a change here must be counted there.
PENALTY = 1.3  # over the square root of the number of rows
RIDGE = 0.1
STEPS = 4
POWERS = 5  # of the cosines: the first, second, fourth and so on
FLOOR = 0.1  # the least eigenvalue of a model of the rest


def network_covariance(returns: Data) -> pd.DataFrame:
    """Estimate the covariance matrix with the help of two networks. It needs no labels.

    Wild days are turned down, and the first principal component is set aside. The correlations
    of the rest are then estimated twice, and the two results averaged:

    1. A LASSO with a slight ridge regresses each stock on the others, which gives the inverse
       matrix (Stevens, 1998). That is the target of the nonlinear shrinkage of Ledoit and Wolf
       (2022).
    2. A rising curve gives each pair's correlation from its cosine in an embedding like that of
       :func:`embed_stocks`. With over twice as many rows as stocks, this one counts for less.

    A portfolio that is optimised on the result will be riskier than the result says, as with any
    estimate: chapter 20 measures by how much.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_rows, n_stocks)
        At least 10 rows, in any unit. A panel gives its log returns.

    Returns
    -------
    DataFrame of shape (n_stocks, n_stocks)
        For one row's returns. It is positive definite, also with more stocks than rows, and its
        diagonal holds the sample variances.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> covariance = network_covariance(sn.simulate_market(n_stocks=80, n_days=40))
    >>> bool(np.linalg.eigvalsh(covariance).min() > 0)
    True
    """
    returns = as_returns(returns)
    values, deviations = scaled_days(returns)
    with one_thread():  # as in embed_stocks
        split = FactorSplit(values, 1)
        first = from_regressions(values, split, lasso_coefficients(split))
        covariance = rescaled(mixed(first, from_embedding(returns, split), len(values)), deviations)
    return pd.DataFrame(covariance, returns.columns, returns.columns)


def lasso_coefficients(split: FactorSplit) -> np.ndarray:
    """Row i is the regression of the rest of stock i on that of the others."""
    return elastic_net(split.correlations, PENALTY / np.sqrt(len(split.rest)), RIDGE).toarray()


def from_regressions(
    values: np.ndarray, split: FactorSplit, coefficients: np.ndarray
) -> np.ndarray:
    """The correlations that node-wise regressions imply, corrected by the data."""
    hedged = np.eye(len(coefficients)) - coefficients
    precision = hedged / (hedged @ split.rest.T).var(axis=1, keepdims=True).clip(min=1e-4)
    rest = floored((precision + precision.T) / 2, FLOOR, power=-1)
    return shrunk_towards(values, split.joined(rest))


def from_embedding(returns: pd.DataFrame, split: FactorSplit) -> np.ndarray:
    """The correlations that follow from fitting those of the rest to powers of the cosines.

    Each power is a correlation matrix, so a mixture with no negative weight is one too.
    """
    vectors = diffusion_vectors(link_weights(prepare_returns(returns)), steps=STEPS, dim=DIM)
    cosines = vectors @ vectors.T
    pairs = np.tri(len(cosines), k=-1, dtype=bool)
    terms = np.empty((POWERS, pairs.sum()))
    terms[0] = cosines[pairs]
    for power in range(1, POWERS):
        terms[power] = terms[power - 1] ** 2
    centred = terms - terms.mean(axis=1, keepdims=True)  # removing a factor lowers all pairs
    root = np.linalg.cholesky(centred @ centred.T + 1e-9 * len(cosines) * np.eye(POWERS))
    weights, _ = nnls(root.T, np.linalg.solve(root, centred @ split.correlations[pairs]))
    rest = np.eye(len(cosines)) / 2
    rest[pairs] = weights @ terms / max(1, weights.sum() / (1 - FLOOR))
    return split.joined(rest + rest.T)


def mixed(first: np.ndarray, second: np.ndarray, n_rows: int) -> np.ndarray:
    """The mean of the two estimates. Only the first comes right as the rows grow in number."""
    share = min(0.5, len(first) / n_rows)
    return (1 - share) * first + share * second
