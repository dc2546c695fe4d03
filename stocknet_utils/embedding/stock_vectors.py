"""The best embedding that we know: exact random walks between neighbours in cleaned returns."""

import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.inputs import Data, as_returns, checked_count, standardise, stocks_of
from stocknet_utils.common.threads import one_thread
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.networks.transforms import damp_factors, leading_series, remove_market

# Chosen on the S&P 500 of 2003 to 2007 and 2013 to 2018, and on nothing else. Chapter 14 counts
# the looks at other data, so a change here must be counted there.
NEIGHBOURS = 40
STYLES = 2
STEPS = 8
DIM = 64
_STOCKS_A_STYLE, _ROWS_A_STYLE = 100, 10  # with fewer, a style cannot be told from an industry
_BLOCK = 256  # stocks whose correlations are held at once


def embed_stocks(returns: Data, *, dim: int = DIM, seed: int = 0) -> Embedding:
    """Give every stock a unit vector from its returns alone, with no labels.

    The returns are cleaned of the market, of wild days and of broad factors. Each stock is then
    linked to the 40 that it correlates with most, the nearest far more strongly than the last.
    The vectors are that graph's diffusion map (Coifman and Lafon, 2006): see
    :func:`diffusion_vectors`.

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
    """Remove the market, take ranks, remove the styles, and damp the strongest factors left."""
    return damp_factors(remove_styles(ranks(remove_market(returns))))


def ranks(returns: pd.DataFrame) -> pd.DataFrame:
    """Each stock's ranks, centred on 0, so that one wild day cannot make a link."""
    values = returns.to_numpy()
    places = np.empty_like(values, dtype=float)
    np.put_along_axis(places, values.argsort(axis=0), np.arange(1, len(values) + 1)[:, None], 0)
    tied = ~np.diff(np.sort(values, axis=0), axis=0).all(axis=0)
    places[:, tied] = returns.loc[:, tied].rank()  # which averages ties, but is far slower
    return pd.DataFrame(places / (len(values) + 1) - 0.5, returns.index, returns.columns)


def remove_styles(returns: pd.DataFrame) -> pd.DataFrame:
    """Standardise, and regress out the factors that most set stocks apart from their neighbours.

    An industry's factor moves a stock and its neighbours alike, so it cancels in their gap. The
    gaps' leading principal components are therefore factors that cut across industries.
    """
    values = standardise(returns)[0]
    n_rows, n_stocks = values.shape
    if n_styles := min(STYLES, n_stocks // _STOCKS_A_STYLE, n_rows // _ROWS_A_STYLE):
        weights = link_weights(damp_factors(returns))
        gaps = values - values @ weights / weights.sum(axis=0)
        styles = leading_series(gaps, n_styles)[1]
        values = values - styles @ (styles.T @ values)
    return pd.DataFrame(values, returns.index, returns.columns)


def link_weights(prepared: pd.DataFrame, *, negative_links: bool = False) -> sparse.csr_array:
    """The graph to walk on. Each stock shares a weight of 1 among its nearest neighbours.

    A neighbour's share grows as the square of its lead in correlation over the first stock left
    out, so no link jumps when two stocks change places. A link is the mean of its two shares.
    With ``negative_links``, neighbours are chosen by the correlation's size and keep its sign.
    """
    n_stocks = prepared.shape[1]
    n_neighbours = int(np.clip((n_stocks - 1) // 3, 1, NEIGHBOURS))
    partners, corr = most_correlated(prepared, n_neighbours + 1, by_size=negative_links)
    strength = abs(corr) if negative_links else corr
    shares = (strength[:, :-1] - strength[:, -1:]) ** 2 + 1e-30  # exact copies have no lead
    shares /= shares.sum(axis=1, keepdims=True)
    if negative_links:
        shares = np.copysign(shares, corr[:, :-1])
    arrows = as_arrows(partners[:, :-1], shares)
    return (arrows + arrows.T) / 2


def most_correlated(
    returns: pd.DataFrame, n: int, *, by_size: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """For each stock, the numbers of the ``n`` most correlated, in order, and the correlations.

    A stock comes last in its own list, so it appears only where ``n`` is the number of stocks.
    """
    rows = np.ascontiguousarray(standardise(returns)[0].T) / np.sqrt(len(returns))
    partners, correlations = [], []
    for first in range(0, len(rows), _BLOCK):
        corr = rows[first : first + _BLOCK] @ rows.T
        distance = -abs(corr) if by_size else -corr
        np.fill_diagonal(distance[:, first:], np.inf)
        nearest = np.argpartition(distance, n - 1, axis=1)[:, :n]
        order = np.take_along_axis(distance, nearest, axis=1).argsort(axis=1, kind="stable")
        partners.append(np.take_along_axis(nearest, order, axis=1))
        correlations.append(np.take_along_axis(corr, partners[-1], axis=1))
    return np.concatenate(partners), np.concatenate(correlations)


def as_arrows(partners: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """The square table whose row i holds ``weights[i]`` in the columns ``partners[i]``."""
    n_stocks, n = partners.shape
    ends = np.repeat(np.arange(n_stocks), n), partners.ravel()
    return sparse.csr_array((weights.ravel(), ends), shape=(n_stocks, n_stocks))
