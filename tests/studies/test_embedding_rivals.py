import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_mutual_info_score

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


def test_recipe_beats_the_paper_and_ward_on_held_out_years(shared):
    prices = sn.read_prices(shared / "data/sp500/prices.csv.gz")
    stocks = shared / "data/sp500/stocks.csv"
    history = sn.load_history(prices=prices, stocks=stocks, start=2019, jumps="keep")
    methods = {name: trials.RIVALS[name] for name in (trials.OURS, trials.PAPER, trials.WARD)}
    scores = trials.score_methods(sn.calendar_periods(history), methods, seeds=1)
    mean = trials.mean_scores(scores)["mean"]
    assert mean[trials.OURS] > max(1.4 * mean[trials.PAPER], mean[trials.WARD])
