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
    ours = elastic_net(np.corrcoef(data.T), penalty, ridge).toarray()
    share = penalty / (penalty + ridge)
    model = ElasticNet(penalty + ridge, l1_ratio=share, tol=1e-14, max_iter=100_000)
    for stock in (0, 1):
        fit = model.fit(np.delete(data, stock, axis=1), data[:, stock])
        np.testing.assert_allclose(ours[stock], np.insert(fit.coef_, stock, 0), atol=1e-7)
