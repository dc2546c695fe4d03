from functools import partial

import numpy as np
import p_value_trials as trials
import pytest
from null_markets import KINDS, most_alarms

from stocknet_utils.studies.balance_null import balance_test


def symmetric(table):
    return np.triu(table, 1) + np.triu(table, 1).T


def test_noisy_camps_beat_every_shuffle():
    rng = np.random.default_rng(0)
    camps = rng.choice([-1, 1], 40)
    flips = np.where(rng.random((40, 40)) < 0.05, -1, 1)
    signs = symmetric((rng.random((40, 40)) < 0.3) * np.outer(camps, camps) * flips)
    test = balance_test(signs, draws=19)
    assert test.p_values.tolist() == [0.05] * 3
    assert test.frustration.exact
    assert (test.draws["frustration_lower"] <= test.draws["frustration_upper"]).all()


def test_p_values_are_calibrated_on_random_signs():
    rng = np.random.default_rng(0)
    networks = (symmetric(rng.choice([-1, 0, 0, 1], (10, 10))) for _ in range(40))
    values = np.array(
        [balance_test(signs, draws=9, seed=i).p_values for i, signs in enumerate(networks)]
    )
    triangles, walks, frustration = values.mean(axis=0)
    assert 0.42 < walks < 0.68  # uniform on 0.1, ..., 1 has mean 0.55
    assert min(triangles, frustration) > 0.42  # ties make these cautious


def test_nothing_to_shuffle_gives_no_evidence():
    assert balance_test(1 - np.eye(5), draws=5).p_values.tolist() == [1, 1, 1]


@pytest.mark.parametrize("kind", KINDS)
def test_from_prices_it_tests_the_signs_and_not_the_market(kind):
    def alarms(signs, n_markets):
        trial = partial(trials.balance, signs=signs)
        return (trials.p_values(trial, kind, n_markets, n_stocks=20) <= 0.05).sum()

    assert alarms("random", 15).max() <= most_alarms(15)
    assert alarms("camps", 4)["walks"] == 4
    assert alarms("fitted", 6)["triangles"] > most_alarms(6)  # as its documentation warns
