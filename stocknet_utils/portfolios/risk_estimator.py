"""The risk model for skfolio. It has a module of its own because skfolio is slow to import."""

from typing import Any, Self

from skfolio.moments import BaseCovariance
from sklearn.utils.validation import validate_data

from stocknet_utils.common.inputs import Data, as_simple_returns
from stocknet_utils.portfolios.risk import network_covariance


class NetworkCovariance(BaseCovariance):
    """:func:`network_covariance` as a skfolio estimator, for any optimiser that takes a prior.

    Attributes
    ----------
    covariance_ : ndarray of shape (n_stocks, n_stocks)

    Examples
    --------
    >>> from skfolio.optimization import MeanRisk
    >>> from skfolio.prior import EmpiricalPrior
    >>> import stocknet_utils as sn
    >>> model = MeanRisk(prior_estimator=EmpiricalPrior(covariance_estimator=NetworkCovariance()))
    >>> model.fit(sn.simulate_market(n_stocks=20, n_days=99).returns).weights_.shape
    (20,)
    """

    def __init__(self) -> None:
        super().__init__(nearest=False)  # it is positive definite already

    def fit(self, X: Data, y: Any = None, **fit_params: Any) -> Self:
        """Estimate from a panel, or from simple returns of shape (n_rows, n_stocks)."""
        returns = as_simple_returns(X)
        covariance = network_covariance(returns)
        self.location_ = validate_data(self, returns).mean(axis=0)
        self._set_covariance(covariance.to_numpy(copy=True))
        return self
