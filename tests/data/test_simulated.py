import numpy as np
import pytest
from scipy import stats
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score

import stocknet_utils as sn


def test_the_seed_decides_everything():
    first, again, other = (sn.simulate_market(20, 50, seed=seed) for seed in (1, 1, 2))
    assert first.prices.equals(again.prices) and first.precision.equals(again.precision)
    assert not np.allclose(first.prices, other.prices)


@pytest.mark.parametrize("n_stocks", [2, 3, 12, 300, 1200])
def test_labels_nest_at_every_size(n_stocks):
    market = sn.simulate_market(n_stocks, 5)
    stocks = market.stocks
    assert market.prices.shape == (5, n_stocks) and market.prices.columns.equals(stocks.index)
    assert stocks.index.is_unique
    for coarse, fine in [("sector", "industry"), ("industry", "sub_industry")]:
        assert stocks.groupby(fine)[coarse].nunique().max() == 1


def test_without_factors_the_precision_is_the_truth():
    market = sn.simulate_market(30, 20_000, factors=False)
    truth = market.precision.to_numpy()
    estimate = np.linalg.inv(sn.log_returns(market.prices).cov())
    scale = np.sqrt(np.outer(truth.diagonal(), truth.diagonal()))
    assert np.abs((estimate - truth) / scale).max() < 0.05
    links = truth[np.triu_indices(30, 1)]
    assert (links > 0).any() and (links < 0).any() and (links != 0).sum() <= 45


def test_the_default_market_has_fat_tails_a_crisis_and_findable_sectors():
    panel = sn.load()
    returns = panel.returns
    assert panel.report.left_out.empty and panel.report.jumps.empty
    assert np.median(stats.kurtosis(returns)) > 1
    market = returns.mean(axis="columns")
    spell = market[slice(*panel.crisis)]
    assert spell.std() > 2 * market.drop(spell.index).std() and spell.sum() < 0
    year = returns.tail(252)
    clusters = AgglomerativeClustering(10).fit_predict((year / year.std()).T)
    assert 0.3 < adjusted_mutual_info_score(panel.stocks["sector"], clusters) < 0.95


@pytest.mark.parametrize("size", [(1, 10), (10, 1), (10**6, 10), (10, 10**6)])
def test_impossible_sizes_are_refused(size):
    with pytest.raises(sn.InputError):
        sn.simulate_market(*size)
