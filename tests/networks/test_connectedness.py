import numpy as np
import pandas as pd
import pytest
from var_oracle import fitted_table, led_market, total_of

import stocknet_utils as sn

SERIES = led_market(300, 6)[0].set_axis(list("ABCDEF"), axis=1)


@pytest.mark.parametrize(("lags", "horizon"), [(1, 1), (4, 2), (4, 10), (2, 60)])
def test_the_table_is_that_of_statsmodels_var(lags, horizon):
    result, expected = sn.spillovers(SERIES, lags, horizon), fitted_table(SERIES, lags, horizon)
    np.testing.assert_allclose(result.table, expected)
    np.testing.assert_allclose(result.received, 100 - expected.diagonal())
    np.testing.assert_allclose(result.given, expected.sum(axis=0) - expected.diagonal())
    np.testing.assert_allclose(result.net, expected.sum(axis=0) - 100)
    assert result.total == pytest.approx(total_of(expected))


@pytest.mark.parametrize("penalty", [0, 0.05, "cv"])
def test_order_and_units_do_not_matter(penalty):
    other = (SERIES * [1e-6, 1, 1e5, 3, 2, 1] - 7).iloc[:, ::-1]
    tables = [sn.spillovers(each, penalty=penalty).table for each in (SERIES, other)]
    np.testing.assert_allclose(tables[0], tables[1].iloc[::-1, ::-1], rtol=1e-5)


def test_a_lasso_on_more_predictors_than_rows_is_near_the_truth():
    series, truth = led_market(150, 60)
    assert sn.spillovers(series, 3, penalty="cv").total == pytest.approx(total_of(truth), abs=8)


def test_a_sectors_flows_are_those_of_its_mean_stock():
    result = sn.spillovers(SERIES)
    sectors = result.by_sector({"A": "x", "B": "y", "C": "x", "D": "x", "E": "y"})
    inside, outside = list("ACD"), list("BEF")
    assert sectors.table.index.tolist() == ["Unlabelled", "x", "y"]
    np.testing.assert_allclose(sectors.table.sum(axis=1), 100)
    assert sectors.given["x"] == pytest.approx(result.table.loc[outside, inside].sum().mean())
    assert sectors.received["x"] == pytest.approx(result.table.loc[inside, outside].T.sum().mean())
    assert sectors.net["x"] == pytest.approx(result.net[inside].mean())
    with pytest.raises(sn.InputError, match="no sectors"):
        result.by_sector()


def test_a_panel_brings_its_sectors():
    market = sn.simulate_market(20, 200)
    assert set(sn.spillovers(market, 1).by_sector().table) == set(market.sectors)


@pytest.mark.parametrize(
    ("series", "options", "cause"),
    [
        (SERIES.assign(B=SERIES["B"] - 1.03 ** np.arange(300)), {}, "unstable"),
        (SERIES.assign(B=np.roll(SERIES["A"], 1)), {"lags": 1}, "B: known exactly"),
        (SERIES[:30], {}, "needs 38 rows"),
        (SERIES, {"horizon": 0}, "horizon must be"),
        (SERIES[["A"]], {}, "2 stocks"),
    ],
)
def test_bad_input_is_named(series, options, cause):
    with pytest.raises(sn.InputError, match=cause):
        sn.spillovers(series, **options)


def test_the_published_table_is_reproduced(shared):
    series = pd.read_csv(shared / "data/dy2012/log_variances.csv", index_col=0)
    published = [
        [88.76, 7.29, 0.35, 3.61],
        [10.21, 81.45, 2.73, 5.61],
        [0.47, 3.70, 93.69, 2.14],
        [5.69, 7.03, 1.55, 85.73],
    ]
    result = sn.spillovers(series)
    np.testing.assert_allclose(result.table, published, atol=0.00501)
    assert round(result.total, 2) == 12.59
