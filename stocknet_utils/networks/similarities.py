"""Four ways to say how alike two stocks are, each as a table that every filter accepts."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import xlogy

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_returns, check_choice, standardise
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import checked_matrix
from stocknet_utils.networks.transforms import remove_market

Measure = Literal["pearson", "rank", "partial", "information"]

_MOST_STEPS = 1000  # of the graphical lasso, which usually needs under 150
_TOLERANCE = 1e-5
_RELAXATION = 1.7
_MOST_BINS = 10
_COUNTS_AT_ONCE = 4_000_000


def similarity(
    returns: Data,
    measure: Measure = "pearson",
    *,
    market_removed: bool = False,
    denoised: bool = False,
    penalty: float | None = None,
) -> pd.DataFrame:
    """How alike each pair of stocks is: symmetric, in [-1, 1], with ones on the diagonal.

    Partial correlations come from the graphical lasso of Friedman et al. (2008). Denoising follows
    Laloux et al. (1999), with the edge of Marchenko and Pastur (1967).

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    measure : {"pearson", "rank", "partial", "information"}
        Pearson's correlation, Spearman's, :func:`partial_correlation`, or
        :func:`mutual_information` I, put on the scale of a correlation as ``sqrt(1 - exp(-2 I))``.
    market_removed : bool
        First regress the market out of each stock.
    denoised : bool
        Pass the correlations through :func:`denoise`. Its theory does not cover mutual information.
    penalty : float, optional
        Of the graphical lasso, for ``"partial"``. By default ``sqrt(log(n_stocks) / n_days)``.

    Returns
    -------
    DataFrame of shape (n_stocks, n_stocks)

    Examples
    --------
    >>> returns = pd.DataFrame({"A": [1, 2, 3, 4], "B": [1, 2, 3, 40]})
    >>> [round(similarity(returns, m).loc["A", "B"].item(), 2) for m in ("pearson", "rank")]
    [0.8, 1.0]
    """
    returns = as_returns(returns)
    check_choice("measure", measure, Measure)
    if penalty is not None and measure != "partial":
        raise InputError(f"Only partial correlation takes a penalty, and measure is {measure!r}.")
    if denoised and measure == "information":
        raise InputError("Random-matrix denoising applies to correlations, not mutual information.")
    standardise(returns)  # names a faulty stock before ranks or residuals can hide it
    if market_removed:
        returns = remove_market(returns)
    if measure == "information":
        table = np.sqrt(-np.expm1(-2 * mutual_information(returns)))
        return table.mask(np.eye(len(table), dtype=bool), 1.0)
    corr = correlation(returns.rank() if measure == "rank" else returns)
    if denoised:
        corr = denoise(corr, len(returns))
    if measure == "partial":
        default = np.sqrt(np.log(len(corr)) / len(returns))
        return partial_correlation(corr, default if penalty is None else penalty)
    return corr


def noise_edge(eigenvalues: np.ndarray, n_days: int) -> float:
    """The largest eigenvalue that noise would give a correlation matrix (Marchenko and Pastur).

    Noise is taken to hold all the variance but that of the leading eigenvalue.

    Examples
    --------
    >>> noise_edge(np.array([2.0, 1.0, 0.5, 0.5]), n_days=16)
    1.125
    """
    n_stocks = len(eigenvalues)
    return float((1 - eigenvalues.max() / n_stocks) * (1 + np.sqrt(n_stocks / n_days)) ** 2)


def denoise(corr: pd.DataFrame, n_days: int) -> pd.DataFrame:
    """Give all eigenvalues below the :func:`noise_edge` their mean, and restore the diagonal.

    Raises
    ------
    InputError
        If no eigenvalue lies above the edge, since all pairs would then tie at zero.

    Examples
    --------
    >>> corr = pd.DataFrame([[1, 0.6, 0.5], [0.6, 1, 0.4], [0.5, 0.4, 1]])
    >>> denoise(corr, n_days=10).round(2).loc[0].tolist()
    [1.0, 0.52, 0.5]
    """
    if n_days < 2:
        raise InputError(f"n_days is the number of rows behind the correlations, not {n_days}.")
    values, vectors = np.linalg.eigh(checked_matrix(corr))
    noise = values <= noise_edge(values, n_days)
    if noise.all():
        raise InputError("Denoising leaves nothing: these correlations look like pure noise.")
    if noise.any():
        values[noise] = values[noise].mean()
    return _unit_diagonal((vectors * values) @ vectors.T, corr.columns)


def partial_correlation(corr: pd.DataFrame, penalty: float) -> pd.DataFrame:
    """The correlation of each pair with all other stocks held fixed, by the graphical lasso.

    The penalty sets most pairs to zero. A filter that needs more pairs than remain would take them
    in the table's order and make false hubs of the first stocks. So each such pair gets a value
    below 1e-12 in size, ordered by how near it came to being kept; ``.round(10)`` clears them.

    The time grows with the cube of the number of stocks: seconds at 500, minutes at 2,000.

    Examples
    --------
    >>> chain = pd.DataFrame([[1, 0.6, 0.36], [0.6, 1, 0.6], [0.36, 0.6, 1]])
    >>> partial_correlation(chain, penalty=0.2).abs().round(2).loc[0].tolist()
    [1.0, 0.37, 0.0]
    """
    matrix = checked_matrix(corr)
    if not 0 < penalty < np.inf:
        raise InputError(f"The graphical lasso needs a penalty above 0, not {penalty}.")
    solution = _graphical_lasso(matrix, penalty)
    if solution is None:
        sizes = np.abs(np.triu(matrix, 1))
        i, j = np.unravel_index(sizes.argmax(), sizes.shape)
        raise InputError(
            f"The graphical lasso found no solution at penalty {penalty:.3g}: some stocks are too "
            f"nearly combinations of others. The closest pair is {corr.index[i]} and "
            f"{corr.index[j]}, with correlation {matrix[i, j]:.4f}. Raise the penalty, or leave "
            "out near copies."
        )
    precision, unexplained = solution
    partial = np.where(precision == 0, 1e-13 * unexplained, -precision)
    np.fill_diagonal(partial, precision.diagonal())
    return _unit_diagonal(partial, corr.columns)


def _graphical_lasso(corr: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray] | None:
    """The sparse precision matrix, and the correlations less those that it implies.

    This is the alternating direction method of multipliers (ADMM), whose steps stay positive
    definite. scikit-learn's do not, and it gives up on ordinary years with a strong market factor.
    """
    sparse, dual = np.eye(len(corr)), np.zeros_like(corr)
    pull = 4 * min(penalty, 1)  # how hard the smooth and the sparse estimate draw together
    for _ in range(_MOST_STEPS):
        values, vectors = np.linalg.eigh(pull * sparse - dual - corr)
        root = vectors * np.sqrt((values + np.sqrt(values**2 + 4 * pull)) / (2 * pull))
        smooth = root @ root.T
        target = pull * (_RELAXATION * smooth + (1 - _RELAXATION) * sparse) + dual
        dual = np.clip(target, -penalty, penalty)
        np.fill_diagonal(dual, 0)
        previous, sparse = sparse, (target - dual) / pull
        gap = np.abs(smooth - sparse).max() / smooth.max()
        change = pull * np.abs(sparse - previous).max()
        if max(gap, change) < _TOLERANCE:
            return sparse, -dual
        if max(gap, change) > 10 * min(gap, change):
            pull *= 2 if gap > change else 0.5
    return None


def mutual_information(returns: pd.DataFrame) -> pd.DataFrame:
    """What each stock's returns tell about each other's, in nats, whatever the shape of the link.

    Each stock's days are sorted into bins of equal count; equal returns share a bin. The estimate
    runs high by about ``(bins - 1)**2 / (2 * n_days)`` for every pair, so read it as a ranking.

    The number of bins is the cube root of the number of days, from 2 to 10.

    Examples
    --------
    >>> returns = pd.DataFrame({"A": [1, 2, 3, 4], "B": [8, 7, 6, 5], "C": [1, 3, 2, 4]})
    >>> mutual_information(returns).round(2).loc["A"].tolist()
    [0.69, 0.69, 0.0]
    """
    standardise(returns)
    n_days, n_stocks = returns.shape
    bins = min(max(round(n_days ** (1 / 3)), 2), _MOST_BINS)
    codes = ((returns.rank().to_numpy(dtype=float) - 0.5) * bins / n_days).astype(int)
    member = np.eye(bins, dtype=np.float32)[codes].reshape(n_days, -1)
    shares = np.arange(n_days + 1) / n_days
    entropy_of_count = -xlogy(shares, shares)
    joint = np.zeros((n_stocks, n_stocks))
    step = max(1, _COUNTS_AT_ONCE // (n_stocks * bins**2))
    for first in range(0, n_stocks, step):
        later = member[:, first * bins :]
        counts = (later[:, : step * bins].T @ later).astype(np.intp)
        terms = entropy_of_count[counts].reshape(-1, bins, n_stocks - first, bins)
        joint[first : first + step, first:] = terms.sum(axis=1).sum(axis=2)
    joint = np.triu(joint) + np.triu(joint, 1).T
    own = joint.diagonal()
    information = np.maximum(own[:, None] + own - joint, 0)
    return pd.DataFrame(information, returns.columns, returns.columns)


def _unit_diagonal(matrix: np.ndarray, tickers: pd.Index) -> pd.DataFrame:
    scale = np.sqrt(matrix.diagonal())
    matrix = np.clip((matrix + matrix.T) / (2 * np.outer(scale, scale)), -1, 1)
    np.fill_diagonal(matrix, 1.0)
    return pd.DataFrame(matrix, tickers, tickers)
