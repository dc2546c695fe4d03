"""Ways to prepare returns before a network is fitted to them."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from stocknet_utils.common.inputs import Data, as_returns, standardise


def normal_scores(returns: Data) -> pd.DataFrame:
    """Replace each stock's returns by the normal quantiles of their ranks.

    One wild day then counts no more than any other largest day.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)

    Examples
    --------
    >>> normal_scores(pd.DataFrame({"A": [0.01, -0.02, 0.9]}))["A"].round(2).tolist()
    [0.0, -0.67, 0.67]
    """
    returns = as_returns(returns)
    return ndtri(returns.rank() / (len(returns) + 1))


def remove_market(returns: Data) -> pd.DataFrame:
    """What is left of each stock's returns after a regression on the market.

    The market is the mean of the standardised returns, so that no volatile stock dominates it.
    The residuals are therefore linearly dependent, which leans their correlations to the
    negative side by about 1/N.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)
    """
    returns = as_returns(returns)
    standardised, deviations = standardise(returns)
    market = standardised.mean(axis=1)
    betas = np.linalg.lstsq(market[:, None], standardised)[0]
    residuals = (standardised - market[:, None] * betas) * deviations
    return pd.DataFrame(residuals, returns.index, returns.columns)


def damp_factors(returns: Data, n_factors: int = 4) -> pd.DataFrame:
    """Standardise the returns and turn their strongest principal components down.

    Each of the first ``n_factors`` singular values moves halfway, on a log scale, to the next
    one. Broad themes then stop drowning the small groups, yet keep their order. At most a
    quarter of the components are touched.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    n_factors : int

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)
    """
    returns = as_returns(returns)
    left, strengths, right = np.linalg.svd(standardise(returns)[0], full_matrices=False)
    n_factors = min(n_factors, len(strengths) // 4)
    strengths[:n_factors] = np.sqrt(strengths[:n_factors] * strengths[n_factors])
    return pd.DataFrame(left * strengths @ right, returns.index, returns.columns)
