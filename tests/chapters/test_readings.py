import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import (
    balance_table,
    hardest_null,
    null_readings,
    null_table,
    too_few_draws,
)

NULLS = ["shuffled", "walks", "market"]


def invented_test(centres, observed=0.5, draws=39):
    """One statistic, whose draws under each null lie within 0.1 of a centre."""
    index = pd.MultiIndex.from_product(
        [["levels"], NULLS, range(draws)], names=["series", "null", "draw"]
    )
    values = np.add.outer(centres, np.linspace(-0.1, 0.1, draws)).ravel()
    return sn.NullTest(
        pd.DataFrame({"x": [observed]}, ["levels"]), pd.DataFrame({"x": values}, index)
    )


@pytest.mark.parametrize(
    ("centres", "reading"),
    [
        ([0.2, 0.2, 0.2], "beyond"),
        ([0.2, 0.2, 0.5], "market"),
        ([0.2, 0.5, 0.2], "mixed"),
        ([0.8, 0.2, 0.2], "mixed"),
        ([0.8, 0.8, 0.2], "between"),
        ([0.8, 0.8, 0.5], "less"),
        ([0.8, 0.5, 0.2], "chance"),
        ([0.5, 0.5, 0.5], "chance"),
    ],
)
def test_each_reading(centres, reading):
    assert null_readings(invented_test(centres)).at["x", "levels"] == reading


def test_39_draws_are_the_fewest_that_give_a_reading():
    few = invented_test([0.2] * 3, draws=38)
    assert too_few_draws(few) and not too_few_draws(invented_test([0.2] * 3))
    assert null_readings(few).at["x", "levels"] == "too few"


def test_a_share_of_nothing_has_no_reading_and_no_cells():
    test = invented_test([0.2] * 3, observed=np.nan)
    assert null_readings(test).at["x", "levels"] == "undefined"
    assert null_table(test, "levels").isna().all(axis=None)


def test_null_table_keeps_each_null_in_its_column():
    row = null_table(invented_test([0.2, 0.5, 0.8]), "levels").loc["x"]
    assert list(row.index) == ["the data", *NULLS]
    assert row.tolist() == [0.5, "20.0% (p = 0.05)", "50.0% (p = 1.00)", "80.0% (p = 0.05)"]


def test_balance_table_on_three_enemies_whose_shuffles_change_nothing():
    table = balance_table({"enemies": sn.balance_test(np.eye(3) - 1, draws=9)}).loc["enemies"]
    assert table.loc["triangles"].tolist() == ["0.0%", "0.0%", 1]
    assert table.loc["frustration"].tolist() == ["1", "1", 1]


def test_a_statistic_that_never_varies_is_no_finding():
    test = invented_test((0, 0, 0))
    test.draws["x"] = test.observed["x"] = 1.0
    assert null_readings(test).at["x", "levels"] == "constant"


def test_the_hardest_null_is_the_nearest_to_the_data():
    test = invented_test((0, 0, 0))
    nulls = test.draws.index.get_level_values("null")
    test.draws["x"] = nulls.map({"shuffled": 0.4, "walks": 0.5, "market": 0.2})
    test.observed["x"] = 0.1
    assert hardest_null(test, "levels", "x")[:2] == (0.1, 0.2)
    assert "market factor" in hardest_null(test, "levels", "x")[2]
    test.observed["x"] = 0.9
    assert hardest_null(test, "levels", "x") == (0.9, 0.5, "unrelated stocks")
    test.observed["x"] = float("nan")
    assert hardest_null(test, "levels", "x") is hardest_null(test, "levels", "y") is None
