import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Lasso

import stocknet_utils as sn
from stocknet_utils.networks import _homotopy, paths


def market(n_days, n_stocks, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_days, n_stocks)) + rng.normal(size=(n_days, 1))
    values *= rng.uniform(0.5, 3, n_stocks)
    return pd.DataFrame(values, columns=[f"S{i}" for i in range(n_stocks)])


def violation(data, network, scaling="standard"):
    """How far the optimality conditions are from holding, worked out from the raw data."""
    values = data.to_numpy(float)
    centred, deviations = values - values.mean(axis=0), values.std(axis=0)
    beta = network.coefficients.to_numpy()
    residuals = (centred - centred @ beta.T) / deviations
    pull = residuals.T @ (centred / deviations) / len(data)
    limit = network.penalty / (deviations[:, None] if scaling == "paper" else 1)
    excess = np.where(beta != 0, abs(pull - limit * np.sign(beta)), abs(pull) - limit)
    assert not beta.diagonal().any()
    np.fill_diagonal(excess, 0)
    return excess.max()


def awkward(kind, n_days, n_stocks, seed):
    data, rng = market(n_days, n_stocks, seed), np.random.default_rng(seed)
    if kind == "levels":
        return data.cumsum()
    if kind == "copies":
        return data.assign(twin=data["S0"], mirror=-3 * data["S0"], basket=data["S0"] + data["S1"])
    if kind == "near copies":
        noise = {f"near{k}": data["S0"] + 10.0**-k * rng.normal(size=n_days) for k in range(3, 12)}
        return data.assign(**noise)
    if kind == "ties":
        flips = pd.DataFrame(rng.integers(0, 2, (n_days, n_stocks)))
        flips.iloc[0], flips.iloc[1] = 0, 1
        return flips
    if kind == "all tied":
        return pd.DataFrame(np.vstack([np.eye(n_stocks), np.ones((2, n_stocks))]))
    return data


@settings(max_examples=300)
@given(
    st.sampled_from(["returns", "levels", "copies", "near copies", "ties", "all tied"]),
    st.integers(3, 40),
    st.integers(2, 30),
    st.sampled_from(["standard", "paper"]),
    st.integers(0, 10_000),
)
def test_every_penalty_is_optimal(kind, n_days, n_stocks, scaling, seed):
    data = awkward(kind, n_days, n_stocks, seed)
    path = sn.lasso_path(data, [1e-5], scaling=scaling)
    for penalty in np.geomspace(1e-5, 3, 9):
        assert violation(data, path.network(penalty), scaling) < 1e-9


def test_optimal_where_the_active_rows_outgrow_the_cache():
    data = market(120, 490)
    path = sn.lasso_path(data, [1e-3])
    assert path.network(1e-3).summary["incoming"].min() * 490 > _homotopy._CACHED
    assert max(violation(data, path.network(each)) for each in (1e-3, 0.01, 0.1)) < 1e-12


@pytest.fixture
def shortlists(monkeypatch):
    """Small markets take the route of large ones, and may not fall back on whole paths."""
    monkeypatch.setattr(paths, "SHORTLISTS_FROM", 0)
    monkeypatch.setattr("stocknet_utils.networks.lasso.follow_rows", None)


@pytest.mark.parametrize("kind", ["returns", "levels", "copies", "near copies", "ties"])
@pytest.mark.parametrize("scaling", ["standard", "paper"])
def test_shortlists_are_optimal_among_all_stocks(shortlists, kind, scaling):
    data = awkward(kind, 40, 150, seed=1)
    for penalty in (1e-5, 0.02, 0.25, 0.6, 50):
        network = sn.lasso_network(data, penalty, scaling=scaling, threads=2)
        assert violation(data, network, scaling) < 1e-9
        assert network.matrix.data.all() and network.matrix.has_canonical_format


@pytest.mark.parametrize("seed", [3, 6])
def test_copies_do_not_swap_places_for_ever(shortlists, seed):
    data = awkward("copies", 40, 150, seed)
    assert violation(data, sn.lasso_network(data, 1e-5, scaling="paper"), "paper") < 1e-9


def test_shortlists_find_a_link_too_weak_for_single_precision(shortlists):
    data = market(30, 80)
    strongest = np.abs(np.corrcoef(data.T) - np.eye(80)).max(axis=1)
    for stock in range(20):
        for nudge, links in ((-1e-11, 1), (1e-11, 0)):
            assert sn.lasso_network(data, strongest[stock] + nudge).matrix[[stock]].nnz == links


@pytest.mark.parametrize("longest", [20, 1000])
def test_shortlists_equal_whole_paths_and_give_way_when_full(monkeypatch, longest):
    data = market(40, 120)
    expected = sn.lasso_path(data, [0.1]).network(0.1)
    monkeypatch.setattr(paths, "SHORTLISTS_FROM", 0)
    monkeypatch.setattr(paths, "_LONGEST_SHORTLIST", longest)
    network = sn.lasso_network(data, 0.1)
    assert network.adjacency.equals(expected.adjacency)
    np.testing.assert_allclose(network.coefficients, expected.coefficients, atol=1e-12)


@pytest.mark.parametrize("scaling", ["standard", "paper"])
def test_a_trial_on_some_stocks_changes_no_network(scaling):
    data = market(30, 420)
    path = sn.lasso_path(data, [0.1], scaling=scaling)
    for links in (0, 6, 2500):
        network = sn.lasso_network(data, links=links, scaling=scaling)
        assert network.penalty == pytest.approx(path.penalty_for(links), rel=1e-12)
        assert network.n_links == links


@pytest.mark.parametrize("scaling", ["standard", "paper"])
def test_agrees_with_scikit_learn(scaling):
    data = market(60, 12)
    ours = sn.lasso_network(data, penalty=0.07, scaling=scaling).coefficients
    for ticker in data:
        others = data.drop(columns=ticker)
        unit = data[ticker].std(ddof=0) if scaling == "standard" else 1
        fit = Lasso(0.07, tol=1e-14, max_iter=100_000).fit(
            others / others.std(ddof=0), data[ticker] / unit
        )
        expected = fit.coef_ * unit / others.std(ddof=0)
        np.testing.assert_allclose(ours.loc[ticker, others.columns], expected, atol=1e-9)


def test_penalty_zero_is_least_squares():
    data = market(40, 10)
    design = data.drop(columns="S0").assign(intercept=1)
    expected = np.linalg.lstsq(design, data["S0"])[0][:-1]
    np.testing.assert_allclose(sn.lasso_network(data, 0).coefficients.iloc[0, 1:], expected)


def test_more_stocks_than_days():
    for seed in range(10):
        data = market(15, 60, seed)
        assert violation(data, sn.lasso_network(data, 1e-15)) < 1e-9
    with pytest.raises(sn.InputError, match="more days"):
        sn.lasso_network(data, 0)


def test_units_do_not_matter_under_standard_scaling():
    data = market(50, 15)
    rescaled = (data * 1e-6).assign(S3=data["S3"] * 1000)
    assert sn.lasso_network(data, 0.1).adjacency.equals(sn.lasso_network(rescaled, 0.1).adjacency)


def test_threads_change_nothing():
    data = market(60, 130)
    one, three = (sn.lasso_network(data, 0.02, threads=n).coefficients for n in (1, 3))
    assert one.equals(three)


@pytest.mark.parametrize("scaling", ["standard", "paper"])
def test_link_counts_and_wanted_links(scaling):
    data = market(50, 20).cumsum()
    path = sn.lasso_path(data, np.geomspace(50, 0.001, 40), scaling=scaling)
    assert path.link_counts().tolist() == [path.network(x).n_links for x in path.penalties]
    for links in (0, 37, 150):
        assert path.network(path.penalty_for(links)).n_links == links
        assert sn.lasso_network(data, links=links, scaling=scaling).n_links == links


def test_arrows_run_from_predictor_to_response():
    network = sn.lasso_network(market(50, 10), links=25)
    graph, beta = network.to_networkx(), network.coefficients
    assert graph.number_of_edges() == 25
    for source, target, weight in graph.edges(data="weight"):
        assert beta.loc[target, source] == weight
        assert network.adjacency.loc[source, target] == np.sign(weight)


def test_opposite_signs_cancel():
    from scipy import sparse

    beta = sparse.csr_array([[0, 0.9, 0], [-0.1, 0, -0.4], [0.2, -0.2, 0]])
    network = sn.SignedNetwork(beta, pd.Index(list("abc")), 0.1)
    assert network.symmetric.to_numpy().tolist() == [[0, 0, 1], [0, 0, -1], [1, -1, 0]]
    signs = {(a, b): sign for a, b, sign in network.to_undirected().edges(data="sign")}
    assert signs == {("a", "c"): 1, ("b", "c"): -1}


@pytest.mark.parametrize("bad", [0.1, np.nan, "text"])
def test_a_bad_series_is_named(bad):
    for function in (sn.correlation, sn.lasso_network):
        with pytest.raises(sn.InputError, match="BAD"):
            function(market(30, 4).assign(BAD=bad))


def test_refusals(monkeypatch):
    data = market(200, 90)
    with pytest.raises(sn.InputError, match="outside"):
        sn.lasso_path(data, [0.2]).network(0.1)
    with pytest.raises(sn.InputError, match="none below zero"):
        sn.lasso_path(data, [-1])
    with pytest.raises(sn.InputError, match="links must be"):
        sn.lasso_network(data, links=10**6)
    monkeypatch.setattr(paths, "MOST_COEFFICIENTS", 100_000)
    with pytest.raises(sn.InputError, match="too small"):
        sn.lasso_path(data, [0])


def test_optimal_on_the_asx_levels(shared):
    prices = pd.read_csv(shared / "data/asx/prices.csv", index_col=0)
    path = sn.lasso_path(prices, [0], scaling="paper")
    assert path.network(0.189).n_links == 1130
    for penalty in (0, 1e-4, 0.001, 0.02, 0.189, 1):
        assert violation(prices, path.network(penalty), "paper") < 1e-9
