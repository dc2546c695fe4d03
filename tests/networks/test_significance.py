import networkx as nx
import numpy as np
import pandas as pd
import pytest
from linked_markets import linked_returns, planted_links
from scipy.stats import false_discovery_control
from sklearn.linear_model import Lasso

import stocknet_utils as sn

WILD = {"tails": True, "volatility": True}
RETURNS = linked_returns(planted_links(40), 250, **WILD)
RESULT = sn.significant_links(RETURNS)


def rates(n_stocks, n_days, markets, test=sn.significant_links, **kind):
    """The mean share of false links among those found, and of the true links that are found."""
    shares = []
    for seed in range(markets):
        truth = planted_links(n_stocks, seed=seed)
        links = test(linked_returns(truth, n_days, seed=seed, **kind)).links
        true = truth[links["source"], links["target"]] * links["partial_correlation"] > 0
        shares.append([(~true).sum() / max(len(true), 1), true.sum() / n_stocks])
    return np.mean(shares, axis=0)


@pytest.mark.parametrize(
    ("size", "kind"),
    [
        ((200, 250, 8), {}),
        ((200, 250, 8), {"tails": True}),
        ((200, 250, 8), {"volatility": True}),
        ((200, 750, 6), WILD),
        ((600, 250, 2), WILD),
        ((20, 750, 30), WILD),
    ],
    ids=["factor", "fat tails", "shared volatility", "long", "more stocks than days", "few stocks"],
)
def test_the_false_discovery_rate_holds_and_most_links_are_found(size, kind):
    false, found = rates(*size, **kind)
    assert false <= 0.13 and found >= 0.75


def test_the_textbook_test_fails_under_shared_volatility():
    assert rates(200, 250, 2, lambda x: sn.significant_links(x, robust=False), **WILD)[0] > 0.4


def test_an_index_of_these_stocks_makes_no_negative_links():
    assert rates(20, 750, 20, lambda x: sn.significant_links(x, factors=x.mean(axis=1)))[0] <= 0.13


def test_holidays_on_which_nothing_moves_make_no_links():
    def with_holidays(returns):
        returns.iloc[::12] = 0
        return sn.significant_links(returns + 0.003 * (returns != 0))

    assert rates(100, 250, 6, with_holidays)[0] <= 0.15


@pytest.mark.parametrize("size", [0.3, 0.45])
def test_the_intervals_cover_the_truth(size):
    truth = planted_links(200, size)
    pairs = sn.significant_links(linked_returns(truth, 250, volatility=True)).pairs
    true = truth[pairs["source"], pairs["target"]]
    covered = (pairs["low"] <= true) & (true <= pairs["high"])
    assert covered[true != 0].mean() >= 0.9 and 0.95 <= covered[true == 0].mean() < 0.998


def test_twins_get_a_partial_correlation_below_one():
    returns = linked_returns(np.zeros((50, 50)), 500, factor=0).pipe(lambda x: x / x.std())
    returns[1] = 0.9 * returns[0] + 0.19**0.5 * returns[1]
    first = sn.significant_links(returns, factors=None).links.iloc[0]
    assert first["low"] < 0.9 < first["high"] < 0.95


def test_the_scores_are_lius_on_scikit_learns_regressions():
    x = (RETURNS - RETURNS.mean()) / RETURNS.std(ddof=0)
    beta = pd.DataFrame(0.0, x.columns, x.columns)
    for stock in x:
        others = x.drop(columns=stock)
        beta.loc[stock, others.columns] = Lasso(0.1, tol=1e-12).fit(others, x[stock]).coef_
    r = (x - x @ beta.T).cov(ddof=0).to_numpy()
    own = np.diag(r)
    expected = (r + beta * own + (beta * own).T) * np.sqrt((len(x) - 1) / np.outer(own, own))
    found = sn.significant_links(RETURNS, factors=None, penalty=0.1, robust=False).scores
    np.testing.assert_allclose(found, expected.mask(np.eye(40, dtype=bool), 0), atol=1e-6)


@pytest.mark.parametrize("fdr", [1e-30, 0.01, 0.1, 0.9])
def test_the_links_are_those_that_scipy_passes(fdr):
    pairs = RESULT.pairs
    assert len(pairs) == RESULT.n_tests == 780
    np.testing.assert_allclose(pairs["q_value"], false_discovery_control(pairs["p_value"]))
    found = sn.significant_links(RETURNS, fdr)
    pd.testing.assert_frame_equal(found.links, pairs[pairs["q_value"] <= fdr])
    assert found.network.n_pairs == len(found.links)


def test_a_link_is_confirmed_only_with_its_sign():
    graph = nx.Graph([(0, "untested")])
    positive = RESULT.links.query("partial_correlation > 0")[["source", "target"]].to_numpy()
    graph.add_edges_from(positive[:3])
    graph.add_edges_from(positive[3:5], weight=-1)
    graph.add_edge(*RESULT.pairs[["source", "target"]].to_numpy()[-1])
    table = RESULT.confirm(graph)
    assert table[["pairs", "significant"]].to_numpy().tolist() == [[4, 3], [2, 0], [6, 3]]


def test_random_signs_on_real_residuals_leave_next_to_no_link(shared):
    returns = sn.load(data="sp500", start=2020, end=2020).returns
    left = sn.remove_factors(returns)
    flipped = returns - left + left * np.random.default_rng(0).choice([-1, 1], left.shape)
    assert len(sn.significant_links(flipped).links) <= 5
    assert len(sn.significant_links(flipped, robust=False).links) > 500


@pytest.mark.parametrize(
    ("returns", "options", "error", "message"),
    [
        (RETURNS[:29], {}, sn.ShortHistoryError, "needs 30 rows of returns; these data have 29"),
        (RETURNS[:31], {"factors": 3}, sn.ShortHistoryError, "32 rows of returns with 3 factors"),
        (RETURNS.iloc[:, :4], {}, sn.ShortHistoryError, "needs 5 stocks"),
        (RETURNS, {"factors": 14}, sn.ShortHistoryError, "needs 42 stocks"),
        (RETURNS, {"factors": RETURNS[7]}, sn.InputError, "7: all of it is a factor's move"),
        (RETURNS, {"fdr": 10}, sn.InputError, "between 0 and 1"),
        (RETURNS, {"penalty": -1}, sn.InputError, "penalties must be"),
    ],
)
def test_what_cannot_be_tested_is_refused_in_one_line(returns, options, error, message):
    with pytest.raises(error, match=message):
        sn.significant_links(returns, **options)
