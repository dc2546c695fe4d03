import numpy as np
import pandas as pd
import pytest
from scipy import stats

from stocknet_utils.chapters import beats_luck, has_fat_tails, structure_lasts


def test_fat_tails_are_found_in_students_t_and_seldom_in_normal_returns():
    rng, size = np.random.default_rng(0), 10_000

    def alarms(draw):
        far = [(np.abs(stats.zscore(draw())) > 4).sum() for _ in range(200)]
        return np.mean([has_fat_tails(count, size * 2 * stats.norm.sf(4)) for count in far])

    assert alarms(lambda: rng.normal(size=size)) <= 0.02
    assert alarms(lambda: rng.standard_t(5, size=size)) == 1


def test_luck_is_the_luckier_null():
    assert beats_luck(25, 3, 10) and not beats_luck(24, 3, 10) and not beats_luck(4, 0, 0)


@pytest.mark.parametrize(
    ("lasso", "chance", "lasts"),
    [
        ([0.3, 0.25], 0.02, True),
        ([0.3, 0.1], 0.02, False),
        ([0.3, 0.25], 0.2, False),
        ([0.9, 0.9], 0.02, False),
        ([0.3], 0.02, False),
    ],
    ids=["level", "fading", "near chance", "little lost", "one gap"],
)
def test_a_structure_lasts_if_survival_is_low_level_and_above_chance(lasso, chance, lasts):
    assert structure_lasts(pd.DataFrame({"lasso": lasso, "chance": chance})) == lasts
