"""Markowitz and hierarchical risk parity as skfolio optimizers, for thousands of stocks.

skfolio's ``MeanRisk`` and ``HierarchicalRiskParity`` take any risk measure and constraint. These
two solve only the long-only variance case, directly.
"""

from typing import Any, Literal, Self

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import nnls
from scipy.spatial.distance import squareform
from skfolio.moments import EmpiricalMu, LedoitWolf, ShrunkMu, ShrunkMuMethods
from skfolio.optimization import BaseOptimization
from skfolio.prior import EmpiricalPrior
from sklearn.utils.validation import validate_data

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_simple_returns
from stocknet_utils.portfolios.shrinkage import spectrum

_ADMITTED = 50  # stocks at a time; a long-only optimum holds few


def shrunk_prior(*, shrink_mean: bool = True) -> EmpiricalPrior:
    """skfolio's prior with the Ledoit-Wolf covariance and Bayes-Stein means, as in Markowitz.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, 0.01, (20, 30))
    >>> shrunk_prior().fit(returns).return_distribution_.covariance.shape
    (30, 30)
    """
    covariance = LedoitWolf(store_precision=False, nearest=False)
    # Unlike skfolio's James-Stein rule, Bayes-Stein cannot shrink a mean past its target.
    shrunk_mean = ShrunkMu(covariance, method=ShrunkMuMethods.BAYES_STEIN)
    return EmpiricalPrior(
        mu_estimator=shrunk_mean if shrink_mean else EmpiricalMu(), covariance_estimator=covariance
    )


class _Allocator(BaseOptimization):
    def predict(self, X: Data) -> Any:
        """The portfolio that the weights make of a panel, or of simple returns."""
        return super().predict(as_simple_returns(X))


class Markowitz(_Allocator):
    """The long-only portfolio of least variance, or of greatest Sharpe ratio (Markowitz, 1952).

    The covariances are shrunk as by Ledoit and Wolf (2004), and the means as by Jorion (1986).
    Both are, up to scale, the minimum of ``w'Cw / 2 - m'w`` over ``w >= 0``, with ``m`` all ones
    or the expected returns. That is a non-negative least-squares problem, solved exactly.

    Parameters
    ----------
    objective : {"variance", "sharpe"}
        The Sharpe ratio takes the risk-free rate as zero. When no stock is expected to gain, it
        gives way to least variance.
    portfolio_params : dict, optional
        Passed by ``predict`` to skfolio's ``Portfolio``.
    previous_weights : array-like, optional
        Set by skfolio's ``cross_val_predict`` to count turnover. It does not affect the weights.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, [0.01, 0.02], (5000, 2))
    >>> Markowitz().fit(returns).weights_.round(1)
    array([0.8, 0.2])
    """

    def __init__(
        self,
        objective: Literal["variance", "sharpe"] = "variance",
        *,
        portfolio_params: dict[str, Any] | None = None,
        previous_weights: Any = None,
    ) -> None:
        super().__init__(portfolio_params=portfolio_params, previous_weights=previous_weights)
        self.objective = objective

    def fit(self, X: Data, y: Any = None, **fit_params: Any) -> Self:
        """Find the weights from a panel, or from simple returns of shape (n_rows, n_stocks)."""
        if self.objective not in ("variance", "sharpe"):
            raise InputError(f"objective must be 'variance' or 'sharpe', not {self.objective!r}.")
        returns = validate_data(self, as_simple_returns(X), ensure_min_samples=2)
        covariance, reward = _ShrunkCovariance(returns), np.ones(returns.shape[1])
        if self.objective == "sharpe" and (mean := covariance.shrunk_mean()).max() > 0:
            reward = mean / mean.max()
        weights = _least_risk(covariance, reward)
        self.weights_ = weights / weights.sum()
        return self


class _ShrunkCovariance:
    """The estimates of :func:`shrunk_prior`, without a matrix of every pair of stocks.

    The covariance is ``unit * (rows.T @ rows + ridge * I)``, and ``unit`` is the mean variance.
    """

    def __init__(self, returns: np.ndarray) -> None:
        n_rows, n_stocks = returns.shape
        self.mean = returns.mean(axis=0)
        rows = returns - self.mean
        self.unit = np.mean(rows**2)
        if not self.unit > 1e-24:
            raise InputError("Every return is constant, so there is no risk to weigh.")
        rows /= np.sqrt(n_rows * self.unit)
        products = rows @ rows.T if n_rows < n_stocks else rows.T @ rows
        size = np.sum(products**2)
        noise, spread = np.sum(np.sum(rows**2, axis=1) ** 2) - size / n_rows, size - n_stocks
        self.ridge = np.clip(noise / max(spread, 1e-12), 1e-9, 1 - 1e-9)
        self.rows = rows * np.sqrt(1 - self.ridge)

    def shrunk_mean(self) -> np.ndarray:
        n_rows, n_stocks = self.rows.shape
        gaps = self.mean - self.mean.mean()
        variances, axes = spectrum(self.rows)
        along = (gaps @ axes) ** 2
        distance = np.sum(along / (variances * (n_rows - 1) + self.ridge))
        distance += max(gaps @ gaps - along.sum(), 0) / self.ridge
        return self.mean - gaps * (n_stocks + 2) / (n_rows * distance / self.unit + n_stocks + 2)


def _least_risk(covariance: _ShrunkCovariance, reward: np.ndarray) -> np.ndarray:
    """Solve among a few stocks, admit those that would help most, and repeat until none would."""
    rows, weights = covariance.rows, np.zeros(len(reward))
    deviations = np.sqrt(np.sum(rows**2, axis=0) + covariance.ridge)
    tried = np.zeros(len(reward), dtype=bool)
    while True:
        gains = np.where(tried, 0, reward - rows.T @ (rows @ weights))
        if gains.max() <= 1e-10:
            return weights
        best = np.argsort(-gains / deviations)
        tried[best[gains[best] > 1e-10][: max(_ADMITTED, tried.sum() // 2)]] = True
        among = rows[:, tried]
        factor = cholesky(among.T @ among + covariance.ridge * np.eye(tried.sum()))
        weights[tried], _ = nnls(factor, solve_triangular(factor, reward[tried], trans="T"))


class RiskParityTree(_Allocator):
    """Hierarchical risk parity (López de Prado, 2016), with variance as the risk.

    The stocks are put in the order of Ward's clustering on correlation distance. That list is
    halved again and again, and each half gets money in inverse proportion to its variance.

    The order is that in which SciPy lists the tree's leaves. skfolio uses Ward's linkage too, but
    by default reorders the leaves, and so gives other weights. It gives these with
    ``seriation_estimator=HierarchicalSeriation(optimal_ordering=False)``.

    Parameters
    ----------
    portfolio_params, previous_weights
        As for :class:`Markowitz`.

    Examples
    --------
    >>> returns = np.random.default_rng(0).normal(0, [0.01, 0.02], (5000, 2))
    >>> RiskParityTree().fit(returns).weights_.round(1)
    array([0.8, 0.2])
    """

    def __init__(
        self, *, portfolio_params: dict[str, Any] | None = None, previous_weights: Any = None
    ) -> None:
        super().__init__(portfolio_params=portfolio_params, previous_weights=previous_weights)

    def fit(self, X: Data, y: Any = None, **fit_params: Any) -> Self:
        """Find the weights from a panel, or from simple returns of shape (n_rows, n_stocks)."""
        returns = validate_data(self, as_simple_returns(X))
        if returns.shape[1] < 2:
            raise InputError("Risk parity needs two stocks or more.")
        constant = np.flatnonzero(np.ptp(returns, axis=0) < 1e-12)
        if len(constant):
            names = getattr(self, "feature_names_in_", range(returns.shape[1]))
            raise InputError(f"{names[constant[0]]} has a constant return, so it has no risk.")
        covariance = np.cov(returns, rowvar=False)
        spread = np.sqrt(covariance.diagonal())
        pairs = squareform(covariance / np.outer(spread, spread), checks=False)
        order = leaves_list(linkage(np.sqrt(np.clip(1 - pairs, 0, None)), method="ward"))
        self.weights_ = _bisect(covariance[np.ix_(order, order)])[np.argsort(order)]
        return self


def _bisect(covariance: np.ndarray) -> np.ndarray:
    if len(covariance) == 1:
        return np.ones(1)
    middle = len(covariance) // 2
    left, right = covariance[:middle, :middle], covariance[middle:, middle:]
    left_risk, right_risk = _inverse_variance_risk(left), _inverse_variance_risk(right)
    left_share = right_risk / (left_risk + right_risk)
    return np.concatenate([left_share * _bisect(left), (1 - left_share) * _bisect(right)])


def _inverse_variance_risk(covariance: np.ndarray) -> float:
    weights = 1 / covariance.diagonal()
    return float(weights @ covariance @ weights / weights.sum() ** 2)
