"""A covariance matrix from two networks: node-wise regressions, and walks between neighbours."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import nnls
from scipy.spatial.distance import squareform

from stocknet_utils.common.inputs import Data, as_returns
from stocknet_utils.common.threads import one_thread
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.embedding.stock_vectors import DIM, link_weights, prepare_returns
from stocknet_utils.networks._elastic import elastic_net
from stocknet_utils.portfolios.shrinkage import (
    FactorSplit,
    covariance_table,
    floored,
    inverse,
    scaled_days,
    shrunk_towards,
    spectrum,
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
        split = FactorSplit(values, spectrum(values)[1][:, -1:])
        first = from_regressions(values, split, lasso_coefficients(split))
        model = mixed(first, from_embedding(returns, split), len(values))
    return covariance_table(model, deviations, returns.columns)


def lasso_coefficients(split: FactorSplit) -> sparse.csr_array:
    """Row i is the regression of the rest of stock i on that of the others."""
    return elastic_net(split.rest, PENALTY / np.sqrt(len(split.rest)), RIDGE)


def from_regressions(
    values: np.ndarray, split: FactorSplit, coefficients: sparse.csr_array
) -> np.ndarray:
    """The correlations that node-wise regressions imply, corrected by the data."""
    hedged = sparse.eye_array(values.shape[1], format="csr") - coefficients
    left = (hedged @ split.rest.T).var(axis=1).clip(min=1e-4)
    hedged.data /= 2 * left.repeat(np.diff(hedged.indptr))
    precision = floored((hedged + hedged.T).toarray(), FLOOR)
    return shrunk_towards(values, split.joined(inverse(precision)))


def from_embedding(returns: pd.DataFrame, split: FactorSplit) -> np.ndarray:
    """The correlations that follow from fitting those of the rest to powers of the cosines.

    Each power is a correlation matrix, so a mixture with no negative weight is one too.
    """
    vectors = diffusion_vectors(link_weights(prepare_returns(returns)), steps=STEPS, dim=DIM)
    n_stocks = len(vectors)
    terms = np.empty((POWERS, n_stocks * (n_stocks - 1) // 2))
    terms[0] = squareform(vectors @ vectors.T, checks=False)
    for power in range(1, POWERS):
        np.square(terms[power - 1], out=terms[power])
    means = terms.mean(axis=1)
    terms -= means[:, None]  # removing a factor lowers all pairs
    root = np.linalg.cholesky(terms @ terms.T + 1e-9 * n_stocks * np.eye(POWERS))
    pulls = terms @ squareform(split.correlations, checks=False)
    weights, _ = nnls(root.T, np.linalg.solve(root, pulls))
    weights /= max(1, weights.sum() / (1 - FLOOR))
    rest = squareform(weights @ terms + weights @ means)
    np.fill_diagonal(rest, 1)
    return split.joined(rest)


def mixed(first: np.ndarray, second: np.ndarray, n_rows: int) -> np.ndarray:
    """The mean of the two estimates. Only the first comes right as the rows grow in number."""
    share = min(0.5, len(first) / n_rows)
    return first + share * (second - first)
