"""Markowitz and hierarchical risk parity as skfolio optimizers, for thousands of stocks.

skfolio's ``MeanRisk`` and ``HierarchicalRiskParity`` take any risk measure and constraint. These
two solve only the long-only variance case, directly.
"""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.linalg import cho_solve, solve_triangular
from scipy.optimize import nnls
from scipy.spatial.distance import squareform
from skfolio.optimization import BaseOptimization
from sklearn.utils.validation import validate_data

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_simple_returns, check_choice
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.portfolios.shrinkage import cholesky

_ADMITTED = 50  # stocks at a time; a long-only optimum holds few


class _Allocator(BaseOptimization):
    def predict(self, X: Data) -> Any:
        """The portfolio that the weights make of a panel, or of simple returns."""
        return super().predict(as_simple_returns(X))

    def _returns(self, X: Data) -> np.ndarray:
        table = as_simple_returns(X)
        validate_data(self, table, skip_check_array=True)  # its check goes column by column
        return table.to_numpy()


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
        check_choice("objective", self.objective, ("variance", "sharpe"))
        returns = self._returns(X)
        covariance, reward = _ShrunkCovariance(returns), np.ones(returns.shape[1])
        if self.objective == "sharpe" and (mean := covariance.shrunk_mean()).max() > 0:
            reward = mean / mean.max()
        weights = _least_risk(covariance, reward)
        self.weights_ = weights / weights.sum()
        return self


class _ShrunkCovariance:
    """Ledoit and Wolf's covariance and Jorion's means, without a matrix of every pair of stocks.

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
        self._products = products * (1 - self.ridge) + self.ridge * np.eye(len(products))

    def shrunk_mean(self) -> np.ndarray:
        n_rows, n_stocks = self.rows.shape
        gaps = self.mean - self.mean.mean()
        root = cholesky(self._products), True
        if n_rows < n_stocks:  # Woodbury's identity
            seen = self.rows @ gaps
            distance = (gaps @ gaps - seen @ cho_solve(root, seen)) / self.ridge
        else:
            distance = gaps @ cho_solve(root, gaps)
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
        weights[tried], _ = nnls(factor.T, solve_triangular(factor, reward[tried], lower=True))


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
        returns = self._returns(X)
        if returns.shape[1] < 2:
            raise InputError("Risk parity needs two stocks or more.")
        constant = np.flatnonzero(np.ptp(returns, axis=0) < 1e-12)
        if len(constant):
            names = getattr(self, "feature_names_in_", range(returns.shape[1]))
            raise InputError(f"{names[constant[0]]} has a constant return, so it has no risk.")
        centred = returns - returns.mean(axis=0)
        pairs = squareform(correlation_array(centred / centred.std(axis=0)), checks=False)
        order = leaves_list(linkage(np.sqrt(1 - pairs), method="ward"))
        self.weights_ = _bisect(centred.T[order])[np.argsort(order)]
        return self


def _bisect(stocks: np.ndarray) -> np.ndarray:
    """The weights, given a row of centred returns for each stock in order."""
    sizes = 1 / np.sum(stocks**2, axis=1)  # a half's risk is that of its inverse-variance portfolio
    earned, weights = stocks * sizes[:, None], np.ones(len(stocks))
    cuts = np.array([0, len(stocks)])
    while len(cuts) <= len(stocks):
        # Every part of the list is halved at once.
        wholes, cuts = cuts, np.union1d(cuts, (cuts[:-1] + cuts[1:]) // 2)
        parts = sparse.csr_array((np.ones(len(stocks)), np.arange(len(stocks)), cuts))
        risks = np.sum((parts @ earned) ** 2, axis=1) / (parts @ sizes) ** 2
        safety = 1 / risks.clip(min=1e-300)  # two opposite stocks have no risk
        whole = wholes.searchsorted(cuts[:-1], side="right")
        weights *= (safety / np.bincount(whole, safety)[whole]).repeat(np.diff(cuts))
    return weights
