"""The best embedding that we know: paper 2's random walks on paper 1's network."""

import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.inputs import Data, as_returns, checked_count, standardise, stocks_of
from stocknet_utils.common.threads import one_thread
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.networks._elastic import elastic_net
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.transforms import damp_factors, normal_scores, remove_market

# Chosen on the S&P 500 of 2013 to 2018, and on nothing else.
PENALTY_IN_STANDARD_ERRORS = 1.9
RIDGE = 2.0
STEPS = 7
DIM = 64
_LIFELINE = 0.01  # the weight of the link that a stock with no other is given


def embed_stocks(returns: Data, *, dim: int = DIM, seed: int = 0) -> Embedding:
    """Give every stock a unit vector from its returns alone, with no labels.

    The steps are :func:`prepare_returns`, :func:`link_weights` and
    :func:`~stocknet_utils.embedding.diffusion.diffusion_vectors`.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
        A year of daily returns is enough.
    dim : int
        Length of a vector, or the number of stocks where that is smaller.
    seed : int
        The same seed gives the same vectors, on any number of threads.

    Returns
    -------
    Embedding

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> embed_stocks(sn.load(start=2021, end=2021).returns)
    Embedding(300 stocks, 64 dimensions)
    """
    stocks, returns = stocks_of(returns), as_returns(returns)
    checked_count("dim", dim)
    with one_thread():  # a last digit can turn the eigenvectors of equal eigenvalues any way
        weights = link_weights(prepare_returns(returns))
        vectors = diffusion_vectors(weights, steps=STEPS, dim=dim, seed=seed)
    return Embedding(pd.DataFrame(vectors, returns.columns), stocks=stocks)


def prepare_returns(returns: pd.DataFrame) -> pd.DataFrame:
    """Remove the market, take normal scores, and turn the strongest remaining factors down."""
    return damp_factors(normal_scores(remove_market(returns)))


def link_weights(
    prepared: pd.DataFrame,
    *,
    penalty: float | None = None,
    ridge: float = RIDGE,
    negative_links: bool = False,
) -> sparse.csr_array:
    """The graph to walk on: the mean of the two standardised coefficients of each pair.

    The default penalty is 1.9 standard errors of a correlation, so it follows the number of days.
    A stock left with no link is tied lightly to the one that it correlates with most.
    """
    standardised = standardise(prepared)[0]
    if penalty is None:
        penalty = PENALTY_IN_STANDARD_ERRORS / np.sqrt(len(prepared))
    if ridge:
        beta = elastic_net(correlation_array(standardised), penalty, ridge)
    else:
        beta = lasso_network(pd.DataFrame(standardised), penalty).matrix
    weights = (beta + beta.T) / 2
    if not negative_links:
        weights = weights.maximum(0)
    alone = np.flatnonzero(abs(weights).sum(axis=1) == 0)
    likeness = standardised[:, alone].T @ standardised
    likeness[np.arange(len(alone)), alone] = -np.inf
    ends = (alone, likeness.argmax(axis=1))
    lifelines = sparse.csr_array((np.full(len(alone), _LIFELINE), ends), weights.shape)
    return weights + lifelines.maximum(lifelines.T)
