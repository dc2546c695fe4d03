import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import scan as module
from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.scan import tune_panel
from stocknet_utils.embedding.hyperparameters import PAPER_POINT
from stocknet_utils.embedding.scores import cluster_scores, panel_labels
from stocknet_utils.studies.tuning import DEFAULT_GRID, retest, tune_node2vec, word2vec_forms

GRAPH = nx.ring_of_cliques(8, 5)
LABELS = pd.DataFrame({"sector": np.arange(40) // 10, "industry": np.arange(40) // 5})
GRID = {"dim": [1, 16], "window": [1, 5]}


@pytest.fixture(scope="module")
def tuning():
    return tune_node2vec(GRAPH, LABELS, grid=GRID)


def test_the_default_grid_varies_all_six_around_the_papers_point():
    assert np.prod([len(values) for values in DEFAULT_GRID.values()]) >= 100
    for name, value in PAPER_POINT.items():
        assert value in DEFAULT_GRID[name]
        assert len(DEFAULT_GRID[name]) > 1


def test_any_run_can_be_repeated_from_its_row(tuning):
    assert len(tuning.runs) == 4 * 3 * 2
    assert tuning.runs["point"].is_monotonic_increasing
    assert tuning.runs.groupby("point")["seed"].nunique().eq(3).all()
    assert tuning.runs["seed"].nunique() == 6  # the two values of dim share theirs
    for run in tuning.runs.to_dict("records")[::5]:
        vectors = sn.node2vec(GRAPH, **{name: run[name] for name in [*PAPER_POINT, "seed"]})
        scores = cluster_scores(vectors, LABELS, seed=run["seed"])
        assert scores.at[run["level"], "ami"] == run["ami"]


def test_points_are_ranked_by_the_mean_over_levels_and_seeds(tuning):
    table = tuning.table
    np.testing.assert_allclose(table["v_measure"], table[["sector", "industry"]].mean(axis=1))
    assert table["v_measure"].is_monotonic_decreasing
    assert (tuning.best["dim"], tuning.ranked(-1)["dim"]) == (16, 1)
    assert tuning.place_of(tuning.ranked(2)) == 2
    assert tuning.place_of(PAPER_POINT | {"p": 7}) is None
    assert sn.node2vec(GRAPH, **tuning.best).vectors.shape == (40, 16)
    worst = tuning.runs[tuning.runs["point"] == table.index[-1]].groupby("seed")["v_measure"].mean()
    spread = table.iloc[-1][["lowest", "highest", "seed_sd"]]
    assert spread.tolist() == pytest.approx([worst.min(), worst.max(), worst.std()])
    assert tuning.by_level(-1)["v_measure"].mean() == pytest.approx(worst.mean())
    assert tuning.effects()["dim", 1] == pytest.approx(table.query("dim == 1")["v_measure"].mean())


@pytest.mark.slow
def test_the_number_of_jobs_changes_nothing(tuning):
    assert tune_node2vec(GRAPH, LABELS, grid=GRID, jobs=2).runs.equals(tuning.runs)


def test_one_scan_serves_later_calls_until_a_setting_changes(monkeypatch, tmp_path):
    monkeypatch.setenv("STOCKNET_CACHE", str(tmp_path))
    calls = []
    monkeypatch.setattr(module, "tune_node2vec", lambda *_, **options: calls.append(options))
    used = sn.load(last_rows=60)
    used.returns.corr(), used.stocks.loc[used.stocks.index[0]]
    tune_panel(used, Parameters())
    tune_panel(sn.load(last_rows=60), Parameters(jobs=2, query="TEC01"))
    assert len(calls) == 1
    tune_panel(used, Parameters(seed=1))
    tune_panel(sn.load(last_rows=61), Parameters())
    assert len(calls) == 3


def test_a_retest_scores_each_period_on_its_own_tree():
    panels = {"long": sn.load(last_rows=500), "short": sn.load(last_rows=12)}
    quick = {"walks_per_node": 5, "walk_length": 20}
    scores = retest({"poor": quick | {"dim": 1}, "good": quick}, panels, seeds=2)["ami"]
    assert scores["long", "good"] > scores["long", "poor"] + 0.1
    assert scores["long", "good"] > scores["short", "good"] + 0.1


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (LABELS, {"grid": {"dims": [2]}}, "dims"),
        (LABELS, {"grid": {"dim": []}}, "list of values"),
        (LABELS, {"grid": {"dim": 8}}, "list of values"),
        (LABELS, {"grid": {"window": [2, 2.5]}}, "window"),
        (LABELS, {"seeds": 0}, "seeds"),
        (LABELS * 0, {}, "two classes"),
    ],
)
def test_bad_input_is_refused(labels, options, message):
    with pytest.raises(sn.InputError, match=message):
        tune_node2vec(GRAPH, labels, **options)


def test_industry_groups_are_scored_only_on_request():
    market = sn.simulate_market(n_stocks=40, n_days=80)
    stocks = market.stocks.assign(industry_group=market.stocks["sector"].str[0] < "F")
    panel = sn.load(prices=market.prices, stocks=stocks.astype(str))
    tree, wanted = sn.correlation_tree(panel.returns), ["industry_group", "sector"]
    vectors = sn.node2vec(tree)
    assert "industry_group" not in sn.cluster_scores(vectors, panel).index
    assert list(panel_labels(panel, groups=True))[:2] == ["sector", "industry_group"]
    scores = sn.cluster_scores(vectors, panel, levels=wanted)
    assert scores["clusters"].to_dict() == {"industry_group": 2, "sector": 4}
    tuning = tune_node2vec(tree, panel, levels=wanted, grid={"dim": [4]}, seeds=1)
    assert list(tuning.by_level().index) == wanted
    with pytest.raises(sn.InputError, match=r"industry_group.*country"):
        sn.cluster_scores(vectors, panel, levels=["country"])


def test_each_form_of_word2vec_is_what_node2vec_gives():
    graph, point = nx.barbell_graph(4, 1), PAPER_POINT | {"walks_per_node": 5}
    forms = word2vec_forms(graph, point, seeds=2, seed=3)
    assert len(forms) == 4
    for name, runs in forms.items():
        architecture, vectors = name.lower().split(", ")
        alone = sn.node2vec(graph, **point, architecture=architecture, vectors=vectors, seed=4)
        assert runs[1].vectors.equals(alone.vectors)
