"""The number of jobs never changes the result of a null test, bootstrap or simulation."""

import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.balance_null import balance_test
from stocknet_utils.studies.directions import direction_study
from stocknet_utils.studies.nulls import null_test
from stocknet_utils.studies.recovery import recovery_study
from stocknet_utils.studies.selection import select_penalty
from stocknet_utils.studies.stability import link_stability

PRICES = simulate_market(20, 100, factors=False).prices
RETURNS = log_returns(PRICES)
STUDIES = {
    "nulls": lambda **run: null_test(PRICES, draws=3, **run).draws,
    "signs": lambda **run: balance_test(lasso_network(PRICES).signs, draws=5, **run).draws,
    "bootstrap": lambda **run: link_stability(RETURNS, draws=5, **run).links,
    "hubs": lambda **run: sn.hub_ranks(RETURNS, draws=20, **run).summary,
    "change": lambda **run: (
        sn.network_difference(RETURNS[:50], RETURNS[50:], draws=5, **run).summary
    ),
    "sectors": lambda **run: sn.sector_links(
        lasso_network(simulate_market(40, 40)), draws=50, **run
    ),
    "stars": lambda **run: select_penalty(RETURNS, "stars", subsamples=5, **run).curve,
    "directions": lambda **run: direction_study(n_stocks=20, n_days=50, repeats=2, **run),
    "recovery": lambda **run: (
        recovery_study(n_stocks=20, days=[50], networks=["LASSO"], repeats=3, **run).by_penalty
    ),
}


@pytest.mark.parametrize("name", STUDIES)
def test_result_depends_on_the_seed_and_not_on_the_jobs(name):
    study = STUDIES[name]
    serial = study(seed=1, jobs=1)
    pd.testing.assert_frame_equal(serial, study(seed=1, jobs=2), check_exact=True)
    assert not serial.equals(study(seed=2, jobs=1))
