"""The estimates of ``Markowitz`` in skfolio's terms, for the tests and the benchmark."""

from skfolio.moments import EmpiricalMu, LedoitWolf, ShrunkMu, ShrunkMuMethods
from skfolio.prior import EmpiricalPrior


def shrunk_prior(*, shrink_mean=True):
    """The Ledoit-Wolf covariance and Bayes-Stein means."""
    covariance = LedoitWolf(store_precision=False, nearest=False)
    shrunk_mean = ShrunkMu(covariance, method=ShrunkMuMethods.BAYES_STEIN)
    return EmpiricalPrior(
        mu_estimator=shrunk_mean if shrink_mean else EmpiricalMu(), covariance_estimator=covariance
    )
