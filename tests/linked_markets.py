"""Seeded returns whose true partial correlations are known. Nothing here uses the package."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def planted_links(n_stocks, size=0.3, seed=0):
    """Partial correlations with as many links as stocks: a shuffled ring, a quarter negative."""
    rng = np.random.default_rng(seed)
    order, partial = rng.permutation(n_stocks), np.zeros((n_stocks, n_stocks))
    partial[order, np.roll(order, 1)] = size * rng.choice([1, 1, 1, -1], n_stocks)
    return partial + partial.T


def linked_returns(partial, n_days, *, tails=False, volatility=False, factor=1.0, seed=0):
    """A market factor, plus own shocks with these partial correlations.

    `tails` draws the factor and each stock's news from Student's t with 4 degrees of freedom.
    `volatility` multiplies each day by one scale, whose logarithm has a standard deviation of
    0.5 and a half-life of 23 days. A stock's beta and size do not depend on the seed.
    """
    n_stocks, rng = len(partial), np.random.default_rng([seed, 1])
    shape = (n_days, 1 + n_stocks)
    news = rng.standard_t(4, shape) / 2**0.5 if tails else rng.normal(size=shape)
    values, vectors = np.linalg.eigh(np.eye(n_stocks) - partial)
    fixed = np.random.default_rng(n_stocks)
    returns = news[:, 1:] @ (vectors / values**0.5 @ vectors.T)
    returns += factor * news[:, :1] * fixed.uniform(0.4, 1.2, n_stocks)
    if volatility:
        shocks = rng.normal(0, 0.5 * np.sqrt(1 - 0.97**2), n_days + 200)
        returns *= np.exp(lfilter([1], [1, -0.97], shocks)[200:, None])
    return pd.DataFrame(0.01 * returns * fixed.lognormal(0, 0.25, n_stocks))
