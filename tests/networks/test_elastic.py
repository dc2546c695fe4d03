import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import ElasticNet

from stocknet_utils.networks._elastic import elastic_net


@settings(max_examples=40)
@given(st.integers(4, 40), st.integers(2, 30), st.floats(0.01, 0.6), st.floats(0.2, 5))
def test_agrees_with_scikit_learn(n_days, n_stocks, penalty, ridge):
    rng = np.random.default_rng(n_days)
    data = rng.normal(size=(n_days, n_stocks)) + rng.normal(size=(n_days, 1))
    data = np.column_stack([data, data[:, 1]])  # a twin
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    ours = elastic_net(data, penalty, ridge).toarray()
    share = penalty / (penalty + ridge)
    model = ElasticNet(penalty + ridge, l1_ratio=share, tol=1e-14, max_iter=100_000)
    for stock in (0, 1):
        fit = model.fit(np.delete(data, stock, axis=1), data[:, stock])
        np.testing.assert_allclose(ours[stock], np.insert(fit.coef_, stock, 0), atol=1e-7)


def test_many_stocks_with_a_strong_market_meet_the_conditions_of_optimality():
    rng = np.random.default_rng(0)
    data = rng.normal(size=(60, 300)) + 2 * rng.normal(size=(60, 1))
    data = (data - data.mean(axis=0)) / data.std(axis=0)
    beta, corr = elastic_net(data, 0.1, 2).toarray(), np.corrcoef(data.T)
    pulls = (corr - beta @ corr) * (1 - np.eye(300))
    np.testing.assert_allclose(2 * beta, pulls - pulls.clip(-0.1, 0.1), atol=1e-8)


def test_a_column_of_zeros_explains_nothing_and_is_not_explained():
    beta = elastic_net(1.5**0.5 * np.array([[1, 1, 0], [0, -1, 0], [-1, 0, 0]]), 0.2, 2).toarray()
    np.testing.assert_allclose(beta, [[0, 0.1, 0], [0.1, 0, 0], [0, 0, 0]])
