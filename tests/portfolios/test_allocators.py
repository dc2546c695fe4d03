import numpy as np
import pandas as pd
import pytest
from shrunk_prior import shrunk_prior
from skfolio.model_selection import WalkForward, cross_val_predict
from skfolio.optimization import HierarchicalRiskParity, MeanRisk, ObjectiveFunction
from skfolio.seriation import HierarchicalSeriation

from stocknet_utils.common.errors import InputError
from stocknet_utils.portfolios.allocators import Markowitz, RiskParityTree


def market(seed, n_rows=120, n_stocks=25, drift=0.002):
    rng = np.random.default_rng(seed)
    common = rng.normal(0, 0.01, (n_rows, 3)) @ rng.uniform(0, 1, (3, n_stocks))
    own = rng.normal(0, rng.uniform(0.005, 0.03, n_stocks), (n_rows, n_stocks))
    return pd.DataFrame(drift + common + own).add_prefix("S")


@pytest.mark.parametrize(("seed", "n_rows"), [(0, 120), (1, 120), (2, 15)])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("variance", ObjectiveFunction.MINIMIZE_RISK), ("sharpe", ObjectiveFunction.MAXIMIZE_RATIO)],
)
def test_markowitz_gives_the_weights_of_skfolios_solver(ours, theirs, seed, n_rows):
    returns = market(seed, n_rows, drift=0.005)
    oracle = MeanRisk(objective_function=theirs, prior_estimator=shrunk_prior()).fit(returns)
    np.testing.assert_allclose(Markowitz(ours).fit(returns).weights_, oracle.weights_, atol=5e-4)


@pytest.mark.parametrize("shape", [(40, 300), (400, 150), (30, 1), (3, 70)])
@pytest.mark.parametrize("objective", ["variance", "sharpe"])
def test_markowitz_is_optimal_for_skfolios_estimates(shape, objective):
    returns = market(3, *shape, drift=0.005)
    estimates = shrunk_prior().fit(returns).return_distribution_
    reward = estimates.mu if objective == "sharpe" else np.ones(shape[1])
    weights = Markowitz(objective).fit(returns).weights_
    risks = estimates.covariance @ weights
    gains = reward / (reward @ weights) - risks / (risks @ weights)
    assert gains.max() < 1e-6 and abs(gains[weights > 0]).max() < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_risk_parity_gives_skfolios_weights(seed):
    returns = market(seed)
    oracle = HierarchicalRiskParity(
        seriation_estimator=HierarchicalSeriation(optimal_ordering=False)
    ).fit(returns)
    np.testing.assert_allclose(RiskParityTree().fit(returns).weights_, oracle.weights_, atol=1e-12)


def test_with_no_expected_gain_the_sharpe_objective_seeks_least_variance():
    returns = market(0, drift=-0.05)
    np.testing.assert_allclose(
        Markowitz("sharpe").fit(returns).weights_, Markowitz().fit(returns).weights_
    )


@pytest.mark.parametrize("allocator", [Markowitz, RiskParityTree])
def test_they_run_in_skfolios_own_walk_forward(allocator):
    returns = market(0)
    model = allocator(portfolio_params={"weight_drift": True})
    result = cross_val_predict(model, returns, cv=WalkForward(test_size=30, train_size=60))
    assert len(result.returns) == 60
    np.testing.assert_allclose(result[0].weights, allocator().fit(returns[:60]).weights_)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="profit"):
        Markowitz("profit").fit(market(0))
    with pytest.raises(InputError, match="constant"):
        Markowitz().fit(market(0) * 0)
    with pytest.raises(InputError, match="S3"):
        RiskParityTree().fit(market(0).assign(S3=0.0))
