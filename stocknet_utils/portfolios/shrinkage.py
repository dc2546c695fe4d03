"""The steps that the risk model shares with its rivals. All work on standardised arrays."""

import numpy as np
import pandas as pd
from scipy import linalg

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import standardise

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
    """The same correlations with these deviations, exactly symmetric."""
    scale = deviations / np.sqrt(covariance.diagonal())
    return (covariance + covariance.T) / 2 * np.outer(scale, scale)


def floored(matrix: np.ndarray, least: float, power: int = 1) -> np.ndarray:
    """A power of a symmetric matrix, after raising its eigenvalues to at least ``least``."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors * values.clip(min=least) ** power @ vectors.T


class FactorSplit:
    """Returns as their leading principal components and a rest, whose correlations a model gives.

    Attributes
    ----------
    rest : ndarray of shape (n_rows, n_stocks)
        Standardised, or zero where the components leave nothing.
    correlations : ndarray
        Those of ``rest`` in the sample.
    """

    def __init__(self, values: np.ndarray, n_factors: int) -> None:
        _, vectors = spectrum(values)
        vectors = vectors[:, -n_factors:]
        series = values @ vectors
        self._common = vectors * series.var(axis=0) @ vectors.T
        rest = values - series @ vectors.T
        self._deviations = rest.std(axis=0).clip(min=1e-4)
        self.rest = rest / self._deviations
        self.correlations = self.rest.T @ self.rest / len(rest)
        np.fill_diagonal(self.correlations, 1)

    def joined(self, correlations: np.ndarray) -> np.ndarray:
        """The stocks' correlations, if those of the rest are these."""
        return rescaled(self._common + rescaled(correlations, self._deviations))


def nonlinear_shrinkage(values: np.ndarray) -> np.ndarray:
    """The quadratic-inverse shrinkage of Ledoit and Wolf (2022), for centred columns.

    It keeps the sample's eigenvectors, and draws each eigenvalue towards those near it.
    """
    n_free, n_stocks = len(values) - 1, values.shape[1]
    sample, vectors = spectrum(values)
    rank, wide = len(sample), n_stocks > n_free
    # Counting by rank keeps a repeated row or stock from passing for a direction without risk.
    ratio = n_stocks / rank if wide else rank / n_free
    width = (min(ratio, 1 / ratio) ** 2 / (n_stocks if wide else rank)) ** 0.35
    inverse = 1 / sample
    others = inverse[:, None]
    pull = np.mean(others / (others - inverse - 1j * width * others), axis=0)
    if wide:
        shrunk, unseen = sample / abs(pull) ** 2, 1 / ((ratio - 1) * inverse.mean())
    else:
        shrunk = sample / abs(1 - ratio + ratio * pull) ** 2
        unseen = shrunk.min() / 100
    covariance = vectors * (shrunk - unseen) @ vectors.T + unseen * np.eye(n_stocks)
    return covariance * sample.sum() / covariance.trace()


def shrunk_towards(values: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Correlations that follow ``target``, except where the data depart from it beyond noise.

    The data are whitened by the target, shrunk, and coloured again.
    """
    root = linalg.cholesky(target, lower=True)
    white = linalg.solve_triangular(root, values.T, lower=True).T
    return rescaled(root @ nonlinear_shrinkage(white) @ root.T)


def spectrum(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sample covariance's positive eigenvalues, rising, and their vectors."""
    wide = len(values) < values.shape[1]
    squares, vectors = np.linalg.eigh(values @ values.T if wide else values.T @ values)
    kept = squares > 1e-11 * squares[-1]
    squares, vectors = squares[kept], vectors[:, kept]
    return squares / (len(values) - 1), values.T @ vectors / np.sqrt(squares) if wide else vectors
