"""The steps that the risk model shares with its rivals. All work on standardised arrays."""

import numpy as np
import pandas as pd
from scipy import linalg
from scipy.linalg import blas, lapack

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import standardise
from stocknet_utils.networks.correlations import correlation_array

Spectrum = tuple[np.ndarray, np.ndarray]

FEWEST_ROWS = 10
_STEADYING = 20  # stocks of the usual spread that join each day's, since a few give a noisy one


def scaled_days(returns: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Standardised returns with the wild days turned down, and each stock's sample deviation.

    A day is divided by the square root of the stocks' spread about their mean on that day. A
    spread about zero would hold the market's own move, and so lower every correlation.
    """
    if len(returns) < FEWEST_ROWS:
        raise InputError(f"A risk model needs {FEWEST_ROWS} rows of returns, not {len(returns)}.")
    values, deviations = standardise(returns)
    spread = values.var(axis=1, keepdims=True) + 1e-12
    values /= (values.shape[1] * spread / spread.mean() + _STEADYING) ** 0.25
    values -= values.mean(axis=0)
    return values / values.std(axis=0), deviations * np.sqrt(len(values) / (len(values) - 1))


def rescaled(covariance: np.ndarray, deviations: np.ndarray | float = 1.0) -> np.ndarray:
    """The same correlations with these deviations."""
    scale = deviations / np.sqrt(covariance.diagonal())
    scaled = covariance * scale
    scaled *= scale[:, None]
    return scaled


def covariance_table(model: np.ndarray, deviations: np.ndarray, tickers: pd.Index) -> pd.DataFrame:
    """A model's correlations with the stocks' own deviations, exactly symmetric."""
    half = rescaled(model, deviations / 2**0.5)
    return pd.DataFrame(half + half.T, tickers, tickers, copy=False)


def floored(matrix: np.ndarray, least: float) -> np.ndarray:
    """A symmetric matrix with its eigenvalues raised to at least ``least``."""
    lowered = matrix.copy()
    np.fill_diagonal(lowered, matrix.diagonal() - least)
    # Seldom is any lower, and a Cholesky factor shows that in a twentieth of the time.
    if not lapack.dpotrf(lowered.T, lower=True, clean=False, overwrite_a=True)[1]:
        return matrix
    values, vectors = np.linalg.eigh(matrix)
    low = values < least
    return matrix + vectors[:, low] * (least - values[low]) @ vectors[:, low].T


def inverse(matrix: np.ndarray) -> np.ndarray:
    """That of a positive definite matrix."""
    half, _ = lapack.dpotri(cholesky(matrix), lower=True, overwrite_c=True)
    np.fill_diagonal(half, half.diagonal() / 2)
    return half.T + half


def cholesky(matrix: np.ndarray) -> np.ndarray:
    """The lower factor of a positive definite matrix."""
    by_columns = matrix if matrix.flags.f_contiguous else matrix.T  # as LAPACK reads it
    return linalg.cholesky(by_columns, lower=True)


class FactorSplit:
    """Returns as their principal components along ``axes``, and a rest for a model to describe.

    Attributes
    ----------
    rest : ndarray of shape (n_rows, n_stocks)
        Standardised, or zero where the components leave nothing.
    correlations : ndarray
        Those of ``rest`` in the sample.
    """

    def __init__(self, values: np.ndarray, axes: np.ndarray) -> None:
        series = values @ axes
        self._loadings = axes * series.std(axis=0)
        rest = values - series @ axes.T
        self._deviations = rest.std(axis=0).clip(min=1e-4)
        self.rest = rest / self._deviations
        self.correlations = correlation_array(self.rest)

    def joined(self, correlations: np.ndarray) -> np.ndarray:
        """The stocks' correlations, if those of the rest are these."""
        whole = np.sqrt(self._deviations**2 + np.sum(self._loadings**2, axis=1))
        loadings = self._loadings / whole[:, None]
        joined = rescaled(correlations, self._deviations / whole)
        joined += loadings @ loadings.T.copy()  # NumPy mirrors the product with a view, slowly
        return joined


def nonlinear_shrinkage(sample: Spectrum, n_rows: int) -> np.ndarray:
    """The quadratic-inverse shrinkage of Ledoit and Wolf (2022), from a :func:`spectrum`.

    It keeps the sample's eigenvectors, and draws each eigenvalue towards those near it.
    """
    variances, axes = sample
    return from_spectrum(axes, *_shrunk_variances(variances, n_rows, len(axes)))


def from_spectrum(axes: np.ndarray, variances: np.ndarray, elsewhere: float) -> np.ndarray:
    """The matrix with these variances along the axes, and one variance in all other directions."""
    covariance = axes * (variances - elsewhere) @ axes.T
    np.fill_diagonal(covariance, covariance.diagonal() + elsewhere)
    return covariance


def shrunk_towards(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Correlations that follow ``target``, except where the data depart from it beyond noise.

    The data are whitened by the target, shrunk, and coloured again.
    """
    root = cholesky(target)
    white = linalg.solve_triangular(root, values.T, lower=True, check_finite=False).T
    variances, axes = spectrum(white)
    shrunk, unseen = _shrunk_variances(variances, *values.shape)
    coloured = blas.dtrmm(1, root, axes, lower=True)
    covariance = coloured * (shrunk / unseen - 1) @ coloured.T
    covariance += target
    return rescaled(covariance)


def spectrum(values: np.ndarray) -> Spectrum:
    """The positive eigenvalues of centred columns' covariance, rising, and their vectors."""
    wide = len(values) < values.shape[1]
    squares, vectors = np.linalg.eigh(values @ values.T if wide else values.T @ values)
    kept = squares > 1e-11 * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    return squares / (len(values) - 1), values.T @ vectors / np.sqrt(squares) if wide else vectors


def _shrunk_variances(sample: np.ndarray, n_rows: int, n_stocks: int) -> tuple[np.ndarray, float]:
    """Those along the sample's axes, and that in the directions which the sample does not see."""
    rank, wide = len(sample), n_stocks >= n_rows
    # Counting by rank keeps a repeated row or stock from passing for a direction without risk.
    ratio = n_stocks / rank if wide else rank / (n_rows - 1)
    width = (min(ratio, 1 / ratio) ** 2 / (n_stocks if wide else rank)) ** 0.35
    pull = np.mean(1 / (1 - 1j * width - sample[:, None] / sample), axis=0)
    if wide:
        shrunk, unseen = sample / abs(pull) ** 2, 1 / ((ratio - 1) * np.mean(1 / sample))
    else:
        shrunk = sample / abs(1 - ratio + ratio * pull) ** 2
        unseen = shrunk.min() / 100
    scale = sample.sum() / (shrunk.sum() + unseen * (n_stocks - rank))
    return scale * shrunk, scale * unseen
