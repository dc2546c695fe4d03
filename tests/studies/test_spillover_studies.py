import numpy as np
import pytest
from null_markets import KINDS, most_alarms, null_market
from var_oracle import fitted_table, led_market, total_of

import stocknet_utils as sn

LINKS = "Own lags, factor and LASSO"


def test_each_window_is_statsmodels_on_its_complete_series():
    series = led_market(260)[0]
    series.iloc[:50, 2] = np.nan
    rolling = sn.rolling_spillovers(series, 2, span=100, step=60)
    assert rolling.summary["series"].to_dict() == {139: 3, 199: 4, 259: 4}
    for end, total in rolling.total.items():
        expected = fitted_table(series.loc[end - 99 : end].dropna(axis=1), 2)
        assert total == pytest.approx(total_of(expected))
        np.testing.assert_allclose(rolling.net.loc[end].dropna(), expected.sum(axis=0) - 100)


def test_an_unstable_window_is_a_gap_and_is_counted():
    series = led_market(200)[0]
    series.iloc[100:, 0] -= 1.1 ** np.arange(100)
    rolling = sn.rolling_spillovers(series, 1, span=100, step=100)
    assert rolling.total.isna().tolist() == [False, True]
    assert "1 with no stable VAR" in repr(rolling)
    with pytest.raises(sn.InputError, match="No window"):
        sn.rolling_spillovers(series[100:], 1, span=100)
    with pytest.raises(sn.ShortHistoryError, match="needs 300 rows"):
        sn.rolling_spillovers(series, span=300)


@pytest.mark.parametrize("wild", [False, True])
def test_intervals_hold_the_truth_and_find_the_leader(wild):
    held, found = [], []
    for seed in range(30):
        series, truth = led_market(500, lead=0.3, seed=seed, wild=wild)
        table = sn.spillover_intervals(sn.spillovers(series, 1), draws=60, seed=seed)
        true = np.r_[truth.sum(axis=0) - 100, total_of(truth)]
        rows = table.loc[["net", "total"]]
        held.append(((rows["low"] <= true) & (true <= rows["high"])).to_numpy())
        found.append(table.at[("net", 0), "low"] > 0)
    assert np.mean(held, axis=0).min() >= 0.65 and 0.75 <= np.mean(held) <= 0.97
    assert np.mean(found) >= 0.75


def test_intervals_correct_the_total_of_a_crowded_var():
    series, truth = led_market(200, 11)
    total = sn.spillover_intervals(sn.spillovers(series), draws=60).loc["total", "all"]
    assert total["low"] < total_of(truth) < total["estimate"] - 4
    assert total["high"] < total["estimate"]


def test_draws_follow_a_table_by_sector():
    result = sn.spillovers(sn.simulate_market(20, 120), 1, penalty=0.2).by_sector()
    table = sn.spillover_intervals(result, draws=10)
    np.testing.assert_allclose(table.loc["net", "estimate"], result.net)
    assert table.at[("total", "all"), "estimate"] == pytest.approx(result.total)
    assert (table["low"] < table["high"]).all()
    without_leads = sn.spillover_nulls(result, draws=4).at["No leads", "total"]
    assert without_leads == pytest.approx(result.total, abs=4)


def test_each_null_removes_what_it_says():
    def nulls(series):
        result = sn.spillovers(series, 1)
        return sn.spillover_nulls(result, draws=20)["total"] - result.total

    gaps = nulls(led_market(2000, 6, lead=0)[0])  # one factor on the same day, and nothing else
    assert gaps["Unrelated"] < -20 and abs(gaps[["No leads", "One factor"]]).max() < 2

    pairs = np.random.default_rng(0).normal(size=(2000, 6))
    pairs[1:, 1::2] += pairs[:-1, ::2]  # leads, and nothing on the same day
    assert nulls(pairs).max() < -20


def test_forecasts_use_no_later_row():
    values = led_market(120)[0].to_numpy()
    seen = values[:60]
    scores = (values - seen.mean(axis=0)) / seen.std(axis=0)
    lines = [np.polyfit(each[:59], each[1:60], 1) for each in scores.T]
    errors = [z[60:] - np.polyval(line, z[59:-1]) for line, z in zip(lines, scores.T, strict=True)]
    expected = 1 - np.mean(np.square(errors)) / np.mean(scores[60:] ** 2)
    table = sn.lead_forecasts(values, refits=1)
    assert table.at["Own lags", "r_squared"] == pytest.approx(expected)

    fit = sn.lagged_network(scores[:60])
    errors = scores[60:] - scores[59:-1] @ fit.matrices[0].T - fit.intercepts.to_numpy()
    expected = 1 - np.mean(errors**2) / np.mean(scores[60:] ** 2)
    assert table.at["LASSO", "r_squared"] == pytest.approx(expected)


@pytest.mark.parametrize("kind", KINDS)
def test_the_forecast_test_raises_few_false_alarms_and_sees_leads(kind):
    def plant(returns, _):
        returns[1:, 1::2] += 0.3 * returns[:-1, ::2]

    def alarms(n_markets, **options):
        markets = (null_market(kind, 10, 500, seed=seed, **options) for seed in range(n_markets))
        tables = (sn.lead_forecasts(sn.log_returns(each), refits=1) for each in markets)
        return sum(table.at[LINKS, "p_value"] < 0.05 for table in tables)

    assert alarms(20) <= most_alarms(20)
    assert alarms(6, plant=plant) >= 4


def test_planted_leads_are_found_the_right_way_round():
    found = sn.lead_study([60, 1000], n_stocks=20, strength=0.3, repeats=2)
    assert found.at[1000, "recall"] == found.at[1000, "strongest"] == 1 > found.at[60, "recall"]
    assert found.at[1000, "reversed"] < 0.25
    assert sn.lead_study([1000], n_stocks=20, strength=0, repeats=2).at[1000, "recall"] < 0.1
