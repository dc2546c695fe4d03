import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.neighbors import kneighbors_graph

import stocknet_utils as sn
from stocknet_utils.embedding.neighbours import later_correlation
from stocknet_utils.studies import embedding_rivals as trials


def test_periods_are_calendar_years_and_skip_a_stub():
    periods = sn.calendar_periods(sn.load_history(start="2020-11-01", end=2022))
    assert {name: set(p.prices.index.year) for name, p in periods.items()} == {
        "2021": {2021},
        "2022": {2022},
    }
    assert list(sn.calendar_periods(sn.load_history(start="2023-10-01"))) == ["all rows"]


def test_ward_baseline_is_scikit_learns():
    panel = sn.load(start=2021, end=2021)
    name = "Ward on the returns"
    scores = trials.score_methods({"2021": panel}, {name: trials.RIVALS[name]})
    sectors = panel.stocks["sector"]
    points = (panel.returns - panel.returns.mean()) / panel.returns.std()
    clusters = AgglomerativeClustering(sectors.nunique()).fit_predict(points.T)
    assert scores["ami"][0] == pytest.approx(adjusted_mutual_info_score(sectors, clusters))


def test_later_correlation_follows_the_chosen_neighbour():
    later = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("ABCD"))
    vectors = pd.DataFrame([[1, 0], [0, 1], [1, 0.1], [0.1, 1], [1, 0]], index=list("ABCDE"))
    table = later_correlation({"ours": vectors}, later, n_neighbours=1)
    corr = later.corr()
    assert table.loc["ours", "returns"] == pytest.approx((corr["A"]["C"] + corr["B"]["D"]) / 2)


def test_the_neighbour_graph_is_scikit_learns():
    returns = sn.load(start=2021, end=2021).returns
    distances = kneighbors_graph(returns.T, 10, mode="distance", metric="correlation").toarray()
    arrows = np.where(distances > 0, 1 - distances, 0)
    weights = trials._ten_neighbours(returns).toarray()
    np.testing.assert_allclose(weights, (arrows + arrows.T) / 2, atol=1e-12)


def test_a_stock_with_no_link_is_tied_to_its_closest():
    returns = sn.log_returns(sn.simulate_market(n_stocks=60, n_days=200).prices)
    weights = trials._lasso_weights(returns, penalty=1.0).toarray()
    closest = (returns.corr().to_numpy() - 2 * np.eye(60)).argmax(axis=1)
    assert (weights[np.arange(60), closest] > 0).all()
    assert (weights == weights.T).all() and (weights > 0).sum() <= 120


def test_each_ablation_changes_the_recipe_and_the_steps_make_it_up():
    returns = sn.log_returns(sn.simulate_market(n_stocks=100, n_days=120).prices)

    def similarities(method):
        vectors = method(returns, 0)
        assert vectors.index.equals(returns.columns)
        return sn.Embedding(vectors).pair_similarities()

    assert trials.RIVALS[trials.OURS](returns, 3).equals(sn.embed_stocks(returns, seed=3).vectors)
    ours = similarities(trials.RIVALS[trials.OURS])
    np.testing.assert_allclose(similarities(trials._without(None)), ours, atol=1e-8)
    for name, method in trials.ABLATIONS.items():
        assert abs(similarities(method) - ours).max() > 0.05, name


def test_seeds_that_share_a_graph_score_as_the_public_functions_do():
    market = sn.simulate_market(n_stocks=40, n_days=80)
    panel = sn.load(prices=market.prices, stocks=market.stocks)
    methods = {
        "shared": trials.RIVALS[trials.PAPER],
        "plain": lambda returns, seed: sn.node2vec(sn.correlation_tree(returns), seed=seed),
    }
    scores = trials.score_methods(panel, methods, seeds=2, seed=5).set_index("method")
    assert set(scores["seed"]) == {5, 6}
    assert scores.loc["shared"].to_numpy().tolist() == scores.loc["plain"].to_numpy().tolist()


def test_recipe_beats_the_paper_and_ward_on_held_out_years(shared):
    prices = sn.read_prices(shared / "data/sp500/prices.csv.gz")
    stocks = shared / "data/sp500/stocks.csv"
    history = sn.load_history(prices=prices, stocks=stocks, start=2019, jumps="keep")
    methods = {name: trials.RIVALS[name] for name in (trials.OURS, trials.PAPER, trials.WARD)}
    scores = trials.score_methods(sn.calendar_periods(history), methods, seeds=1)
    mean = trials.mean_scores(scores)["mean"]
    assert mean[trials.OURS] > max(1.5 * mean[trials.PAPER], mean[trials.WARD], 0.65)
