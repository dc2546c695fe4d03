"""From returns to a score for each pair that is standard normal where the pair has no link."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtri

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import standardise
from stocknet_utils.common.wording import counted, listed
from stocknet_utils.data.windows import MIN_STOCKS, ShortHistoryError
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.transforms import Factors, factor_returns, remove_factors

FEWEST_TEST_ROWS = 30
_CALMEST_DAY = 0.25  # of the median; a holiday on which nothing moves must not be blown up
_MOST_FITS = 6


@dataclass(frozen=True, eq=False)
class Shocks:
    """Standardised residuals, with the regressors and loadings that were taken out of them."""

    values: NDArray
    design: NDArray  # the constant first
    loadings: NDArray  # a row a stock
    estimated: bool  # whether the factors are mixtures of these stocks

    @property
    def freedom(self) -> int:
        """The rows that are left after the regression on the design."""
        return len(self.values) - self.design.shape[1]


def is_estimated(factors: Factors) -> bool:
    """Whether the factors are worked out from the stocks."""
    return isinstance(factors, str | Integral)


def own_shocks(
    returns: pd.DataFrame, factors: Factors, *, robust: bool = True, estimated: bool = False
) -> Shocks:
    """Remove the factors and, if ``robust``, the weight of wild days and of wild single moves.

    ``estimated`` says that factors given as a table are mixtures of these stocks all the same.
    """
    estimated = estimated or is_estimated(factors)
    n_rows, n_stocks = returns.shape
    _require(n_rows, FEWEST_TEST_ROWS, "rows of returns")
    series = factor_returns(returns, factors).to_numpy()
    n_factors = series.shape[1]
    rows = f"rows of returns with {counted(n_factors, 'factor')}"
    _require(n_rows, FEWEST_TEST_ROWS - 1 + n_factors, rows)
    if robust or n_factors:
        _require(n_stocks, max(MIN_STOCKS, 3 * n_factors * estimated), "stocks")
    values, deviations = standardise(returns)
    design = np.column_stack([np.ones(n_rows), series / series.std(axis=0)])
    left = remove_factors(returns, series if n_factors else None).to_numpy() / deviations
    if (explained := (sizes := _sizes(left)) < 1e-6).any():
        raise InputError(f"{listed(returns.columns[explained], 5)}: all of it is a factor's move")
    if robust:
        days = _sizes((left / sizes).T)
        days = np.maximum(days, _CALMEST_DAY * np.median(days))[:, None]
        values, design = values / days, design / days
    # Again on the scaled days, or the wild days' error in a beta would remain as a common factor.
    betas = np.linalg.pinv(design) @ values
    values = values - design @ betas
    sizes = _sizes(values)
    values = _normal_quantiles(values) if robust else values / sizes
    return Shocks(values, design, (betas[1:] / sizes).T, estimated)


@dataclass(frozen=True, eq=False)
class NodewiseFit:
    """Each stock's LASSO regression on the others, fitted to ``rows`` and then ``padding``."""

    rows: NDArray
    padding: NDArray
    standardised: NDArray
    coefficients: sparse.csr_array
    penalty: float
    freedom: int

    @classmethod
    def of(cls, shocks: Shocks, penalty: float | None = None) -> "NodewiseFit":
        """Fit, and undo the negative links that come of removing the stocks' own mixture.

        Such a factor takes with it the part of the own shocks that points along its loadings.
        Rows of padding put back the variance that this direction should have. That variance
        depends on the links, so where it matters (few stocks, many days) the fit is repeated.
        """
        values, (n_rows, n_stocks) = shocks.values, shocks.values.shape
        penalty = float(np.sqrt(np.log(n_stocks) / n_rows)) if penalty is None else penalty
        lost = weights = _lost_directions(shocks)
        repeats = min(_MOST_FITS - 1, int(8 * lost.shape[1] * n_rows**0.5 / n_stocks))
        for remaining in range(repeats, -1, -1):
            variance = np.linalg.inv(lost.T @ weights)
            rows = values - values @ weights @ variance @ lost.T
            spread, axes = np.linalg.eigh(variance)
            half = (lost @ axes * np.sqrt(np.abs(spread) * n_rows / 2)).T
            padding = np.vstack([half, -half])
            standardised, deviations = standardise(pd.DataFrame(np.vstack([rows, padding])))
            matrix = lasso_network(pd.DataFrame(standardised, copy=False), penalty).matrix
            fit = cls(rows, padding, standardised, matrix, penalty, shocks.freedom)
            if remaining:
                own = (fit.residuals * standardised).mean(axis=0)
                precision = (sparse.eye_array(n_stocks) - matrix) / own[:, None]
                weights = (precision + precision.T) / 2 @ (lost / deviations[:, None])
                weights /= deviations[:, None]
        return fit

    @property
    def residuals(self) -> NDArray:
        return self.standardised - (self.coefficients @ self.standardised.T).T


class PairScores:
    """The ``scores`` of Liu (2013) as a square array, and each pair's partial correlation."""

    def __init__(self, fit: NodewiseFit) -> None:
        residuals, n_rows = fit.residuals, len(fit.standardised)
        self.penalty, self.freedom = fit.penalty, fit.freedom
        self._sizes = _sizes(residuals)
        own = np.einsum("ti,ti->i", residuals, fit.standardised) / n_rows
        residuals *= (self.freedom**0.5 / n_rows) ** 0.5 / self._sizes
        self.scores = residuals.T @ residuals
        arrows = fit.coefficients.tocoo()
        i, j = arrows.coords
        correction = arrows.data * self._sizes[j] / self._sizes[i] * self.freedom**0.5
        self.scores[i, j] += correction
        self.scores[j, i] += correction
        np.fill_diagonal(self.scores, 0)
        shrinkage = fit.coefficients * (own - self._sizes**2)
        self._shrinkage = sparse.csr_array(shrinkage + shrinkage.T)
        self._spreads = np.sqrt(2 * own - self._sizes**2)

    def fisher(self, i: NDArray, j: NDArray) -> NDArray:
        """The arctanh of the pairs' partial correlations. Its variance is about 1 / freedom.

        The score overstates a strong link, even past 1. So this is the debiased precision matrix
        ``P + P' - P C P'``, where P comes from the regressions and C holds the correlations.
        """
        if not len(i):
            return np.zeros(0)
        covariances = self.scores[i, j] * self._sizes[i] * self._sizes[j] / self.freedom**0.5
        partial = (covariances + self._shrinkage[i, j]) / (self._spreads[i] * self._spreads[j])
        return np.arctanh(np.clip(partial, -0.9999, 0.9999))


def _lost_directions(shocks: Shocks) -> NDArray:
    n_stocks, n_factors = shocks.loadings.shape
    basis = np.linalg.qr(shocks.loadings)[0]
    if shocks.estimated or not n_factors:
        return basis
    if 3 * n_factors > n_stocks:  # so many directions would include those of true links
        return basis[:, :0]
    # A user's factor counts too if it is largely an index of these stocks.
    along = shocks.values @ basis
    variances, axes = np.linalg.eigh(along.T @ along / len(along))
    return basis @ axes[:, variances < 0.5]


def _normal_quantiles(values: NDArray) -> NDArray:
    """Normal scores of variance 1. Residuals have no ties, so one sort a stock is enough."""
    quantiles = ndtri(np.arange(1, len(values) + 1) / (len(values) + 1))
    by_stock = np.empty(values.shape[::-1])
    order = np.ascontiguousarray(values.T).argsort(axis=1)
    np.put_along_axis(by_stock, order, quantiles / quantiles.std(), axis=1)
    return by_stock.T


def _sizes(values: NDArray) -> NDArray:
    return np.sqrt(np.einsum("ti,ti->i", values, values) / len(values))


def _require(found: int, needed: int, what: str) -> None:
    if found < needed:
        raise ShortHistoryError(f"Testing links needs {needed} {what}; these data have {found}.")
