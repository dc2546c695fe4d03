from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import (
    change_verdict,
    graph_by_cleaning,
    next_period_correlation,
    question_scores,
    repeated_misfits,
    split_periods,
    standing,
)


def history(last_year, source):
    dates = pd.bdate_range("2017-01-01", f"{last_year}-12-31")
    moves = np.random.default_rng(0).normal(0, 0.01, (len(dates), 12))
    prices = pd.DataFrame(np.exp(moves.cumsum(axis=0)), dates).add_prefix("S")
    return replace(sn.load_history(prices=prices), source=source)


@pytest.mark.parametrize(
    ("last_year", "source", "held_out", "seen", "flattered"),
    [
        (2020, "sp500", ["2019", "2020"], ["2017", "2018"], False),
        (2018, "sp500", ["2017", "2018"], ["2017", "2018"], True),
        (2018, "huge", ["2017", "2018"], ["2017", "2018"], True),
        (2018, "asx", ["2017", "2018"], [], False),
    ],
)
def test_years_that_chose_the_recipe_are_reported_only_with_a_warning(
    last_year, source, held_out, seen, flattered
):
    periods = split_periods(history(last_year, source))
    assert [*periods.held_out] == held_out
    assert [*periods.seen] == seen
    assert periods.flattered == flattered


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [([-0.01] * 5, -1), ([0.004] * 5, 0), ([0.02] * 4 + [-0.01], 1), ([0.1, -0.01, -0.01], 0)],
)
def test_a_gain_must_be_large_and_steady(changes, verdict):
    assert change_verdict(pd.Series(changes)) == verdict


@pytest.fixture(scope="module")
def years():
    return sn.calendar_periods(sn.load_history(), most=3)


def perfect_vectors(panel):
    return pd.get_dummies(panel.sectors, dtype=float)


def test_perfect_vectors_answer_every_question_on_sectors(years):
    panel = next(iter(years.values()))
    scores = question_scores({"ideal": perfect_vectors(panel)}, panel.stocks[["sector"]])
    assert scores["ideal"].to_dict() == {"Neighbours, sector": 1, "Analogies, sector": 1}
    assert (scores["Chance"] < 0.2).all()


def test_neighbours_are_judged_in_the_period_after_their_own(years):
    vectors = {name: {"own": panel.returns.T} for name, panel in years.items()}
    first, second, _ = years
    table = next_period_correlation(vectors, {name: years[name] for name in (first, second)})
    before, after = years[first].returns.corr(), years[second].returns.corr()
    chosen = [after.loc[t, before[t].drop(t).nlargest(5).index].mean() for t in before]
    assert table.at["own", "returns"] == pytest.approx(np.mean(chosen), abs=0.005)
    assert next_period_correlation(vectors, {first: years[first]}) is None


def test_misfits_are_counted_over_the_periods(years):
    vectors = {name: perfect_vectors(panel) for name, panel in years.items()}
    *_, last = vectors.values()
    once, always, host = last.index[[0, 1, -1]]
    for rows in vectors.values():
        rows.loc[always] = rows.loc[host]
    last.loc[once] = last.loc[host]
    table, n_periods = repeated_misfits(vectors, years, "sector")
    assert (list(table["periods"].items()), n_periods) == ([(always, 3), (once, 1)], 3)


def test_a_standing_needs_a_real_gap_and_counts_the_periods():
    ours = pd.Series([0.5, 0.6])
    assert standing(ours, pd.Series([0.4, 0.61])).startswith("ahead on average, leading in 1 of")
    assert standing(ours, ours + 0.01) == "behind on average, leading in none of the 2 periods"
    assert standing(ours[:1], ours[:1] - 0.004) == "level"


def test_each_graph_is_set_beside_itself_on_cleaned_returns():
    def scores(amis):
        return pd.DataFrame({"method": list(amis), "level": "sector", "ami": list(amis.values())})

    altered = {"MST as the graph": 0.2, "No cleaning at all": 0.3, "No ranks": 0.9}
    table = graph_by_cleaning(scores({"MST": 0.1}), scores({"embed_stocks": 0.4}), scores(altered))
    assert table.T.to_dict("list") == {"MST": [0.1, 0.2], "Ours": [0.3, 0.4]}
