from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import (
    claims_beside_returns,
    clear_gap,
    compare_runs,
    form_scores,
    retest_periods,
    swings,
    ties_with_best,
)


def test_ties_lie_within_two_standard_errors_of_a_difference():
    table = pd.DataFrame({"v_measure": [0.5, 0.481, 0.479], "seed_sd": 0.02})
    assert ties_with_best(table, 8) == pytest.approx((0.02, 0.02, 1))
    assert ties_with_best(table, 1) is None and ties_with_best(table.head(1), 8) is None


def test_swings_leave_out_what_was_not_varied():
    effects = pd.Series({("p", 1): 0.4, ("q", 1): 0.4, ("q", 2): 0.5, ("w", 1): 0.6, ("w", 2): 0.3})
    found = swings(effects.rename_axis(["hyperparameter", "value"]))
    assert list(found.round(6).items()) == [("w", 0.3), ("q", 0.1)]


@pytest.mark.parametrize(("gap", "clear"), [(0.11, True), (-0.11, True), (0.09, False)])
def test_a_clear_gap_exceeds_two_standard_errors(gap, clear):
    rows = pd.DataFrame({"v_measure": [0.5 + gap, 0.5], "error": [0.03, 0.04]})
    assert clear_gap(rows.iloc[0], rows.iloc[1]) == clear


def test_the_other_period_is_named_by_its_side_and_needs_two_classes():
    early, late = (sn.load(start=year, end=year) for year in (2020, 2021))
    assert list(retest_periods(early, late)) == ["Same period", "Next period"]
    assert list(retest_periods(late, early)) == ["Same period", "Previous period"]
    lone = replace(late, prices=late.prices.iloc[:, :1], stocks=late.stocks.iloc[:1])
    assert list(retest_periods(early, lone)) == list(retest_periods(early, None)) == ["Same period"]


def test_a_mirrored_run_agrees_and_an_unrelated_one_does_not():
    first, other = (pd.DataFrame(rows) for rows in np.random.default_rng(0).normal(size=(2, 60, 4)))
    runs = {"mirrored": sn.Embedding(-first), "unrelated": sn.Embedding(other)}
    table = compare_runs(sn.Embedding(first), runs, first[[]])
    assert table.loc["mirrored"].tolist() == pytest.approx([1, 1])
    assert (table.loc["unrelated"].abs() < 0.2).all()


def test_the_mean_over_levels_leaves_industry_groups_out():
    vectors = sn.Embedding(pd.DataFrame({"x": [0, 1, 8, 9]}))
    labels = pd.DataFrame({"sector": list("aabb"), "industry_group": list("abab")})
    row = form_scores({"CBOW": [vectors, vectors]}, labels).loc["CBOW"]
    assert row.tolist() == pytest.approx([1, -0.5, 1, 0])


def test_scaling_lets_k_means_see_sectors_that_volatility_hides():
    rng = np.random.default_rng(0)
    labels = pd.DataFrame({"sector": np.arange(45) % 9, "industry": np.arange(45) % 15})
    returns = pd.DataFrame(rng.normal(size=(60, 9))[:, labels["sector"]] * rng.lognormal(0, 1, 45))
    table = claims_beside_returns(pd.DataFrame(rng.normal(size=(45, 4))), returns, labels)
    (row,) = table.to_dict("records")  # 45 stocks cannot form 59 clusters
    assert (row["Paper"], row["Scaled returns"]) == pytest.approx((0.35, 1))
    assert row["Raw returns"] < 0.8 and abs(row["Node2Vec"] - row["Chance"]) < 0.1
