"""The risk model beside skfolio's estimators that also clean or thin a covariance matrix."""

import warnings
from functools import partial

from harness import Row, timed
from skfolio.moments import DenoiseCovariance, GraphicalLassoCV

import stocknet_utils as sn


def run() -> list[Row]:
    rows = []
    for n_stocks in (100, 500, 2000):
        returns = sn.simulate_market(n_stocks, 253).returns
        work = f"Covariance of {n_stocks:,} simulated stocks, 252 days"
        rows.append(Row(work, "stocknet", timed(partial(sn.network_covariance, returns))[0]))
        peers = [DenoiseCovariance()] + [GraphicalLassoCV()] * (n_stocks <= 100)
        for peer in peers:
            with warnings.catch_warnings(action="ignore"):
                seconds, _ = timed(partial(peer.fit, returns), repeats=1)
            rows.append(Row(work, type(peer).__name__, seconds, "another estimate"))
    return rows
