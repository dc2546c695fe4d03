import numpy as np
import pandas as pd
import pytest
from linked_markets import linked_returns, planted_links

import stocknet_utils as sn
from stocknet_utils import chapters

TRUTH = planted_links(60)
TESTED = sn.significant_links(linked_returns(TRUTH, 500))


def test_only_the_last_method_keeps_its_promise():
    false = chapters.planted_trials(0.1, repeats=2)["false"]
    assert false.iloc[-1] < 0.15 < false.iloc[:-1].min()


def test_luck_is_judged_at_the_real_links_bar():
    assert chapters.passing_by_luck(TESTED, TESTED) == len(TESTED.links)


def test_signs_last_only_where_the_links_do():
    same, opposite = (linked_returns(sign * TRUTH, 500, seed=1).iloc[:, 5:] for sign in (1, -1))
    kept = chapters.lasting_signs(TESTED, sn.significant_links(same))
    assert kept["links"].sum() == (TESTED.links[["source", "target"]].min(axis=1) >= 5).sum()
    assert kept["same"].min() > 0.8
    assert chapters.lasting_signs(TESTED, sn.significant_links(opposite))["same"].max() < 0.2


def test_the_calm_pair_is_clear_of_the_crisis():
    history = sn.load_history()
    crisis, calm = chapters.compared_periods(history).values()
    assert crisis.split == history.crisis[0]
    days = pd.concat(each.returns for pair in (crisis, calm) for each in (pair.before, pair.after))
    assert days.index.is_unique and len(days) == 4 * history.rows_per_year


def test_an_event_near_the_end_shortens_the_periods():
    pair = chapters.compared_periods(sn.load_history(), event="2023-10-02")["Around the event"]
    assert pair.split == pd.Timestamp("2023-10-02")
    assert len(pair.before.returns) == len(pair.after.returns) == 65


@pytest.mark.parametrize(("n_days", "n_pairs"), [(60, 0), (61, 1), (121, 2)])
def test_a_short_history_gives_fewer_pairs(n_days, n_pairs):
    history = sn.load_history(prices=sn.simulate_market(12, n_days).prices)
    assert len(chapters.compared_periods(history)) == n_pairs


def test_the_mean_correlation_is_that_of_all_pairs():
    returns = linked_returns(TRUTH, 50)
    expected = returns.corr().to_numpy()[np.triu_indices(60, 1)].mean()
    assert chapters.mean_correlation(returns) == pytest.approx(expected)
