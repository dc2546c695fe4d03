import numpy as np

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
