"""Markowitz and hierarchical risk parity beside skfolio's general optimizers."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from harness import Row, timed
from skfolio.moments import EmpiricalCovariance
from skfolio.optimization import HierarchicalRiskParity, MeanRisk, ObjectiveFunction
from skfolio.prior import EmpiricalPrior
from skfolio.seriation import HierarchicalSeriation

import stocknet_utils as sn
from stocknet_utils.portfolios.allocators import Markowitz, RiskParityTree

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from shrunk_prior import shrunk_prior

TOLERANCE = 2e-3  # of a weight; skfolio's convex solver stops short of the exact optimum


def run() -> list[Row]:
    returns = np.expm1(sn.load(data="sp500", start="2021-01-01", end="2021-12-31").returns)
    rivals = {
        "Minimum variance": (
            Markowitz(),
            MeanRisk(prior_estimator=shrunk_prior(shrink_mean=False)),
        ),
        "Maximum Sharpe ratio": (
            Markowitz("sharpe"),
            MeanRisk(ObjectiveFunction.MAXIMIZE_RATIO, prior_estimator=shrunk_prior()),
        ),
        "Hierarchical risk parity": (
            RiskParityTree(),
            HierarchicalRiskParity(
                prior_estimator=EmpiricalPrior(
                    covariance_estimator=EmpiricalCovariance(nearest=False)
                ),
                seriation_estimator=HierarchicalSeriation(optimal_ordering=False),
            ),
        ),
    }
    rows = []
    for name, (ours, theirs) in rivals.items():
        work = f"{name}, S&P 2021 returns, {returns.shape[1]} stocks"
        our_seconds, _ = timed(partial(ours.fit, returns))
        their_seconds, _ = timed(partial(theirs.fit, returns), repeats=2)
        gap = np.abs(ours.weights_ - theirs.weights_).max()
        if gap > TOLERANCE:
            raise AssertionError(f"{work}: the weights differ by {gap:.1e}")
        rows.append(Row(work, "stocknet", our_seconds))
        rows.append(Row(work, "skfolio", their_seconds, f"the same weights, within {gap:.0e}"))
    return rows
