import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

import stocknet_utils as sn

RNG = np.random.default_rng(0)
DAYS = pd.bdate_range("2015-01-01", "2019-12-31")
FACTORS = pd.DataFrame(RNG.normal(0, 0.01, (len(DAYS), 2)), DAYS, ["Mkt-RF", "SMB"])
RETURNS = FACTORS @ RNG.uniform(0, 1, (2, 9)) + RNG.normal(0.001, 0.01, (len(DAYS), 9))


def residuals(returns, factors):
    factors = np.asarray(factors).reshape(len(returns), -1)
    return returns - LinearRegression().fit(factors, returns).predict(factors)


def same(found, expected):
    pd.testing.assert_frame_equal(found, expected, atol=1e-12, rtol=0)


def test_the_market_is_the_mean_standardised_return():
    same(sn.remove_factors(RETURNS), residuals(RETURNS, (RETURNS / RETURNS.std()).mean(axis=1)))
    same(sn.remove_market(RETURNS), sn.remove_factors(RETURNS))


@pytest.mark.parametrize("rows", [7, 300], ids=["more stocks than days", "more days"])
def test_components_are_those_of_the_correlations(rows):
    returns = RETURNS[:rows]
    components = PCA(3).fit_transform(returns / returns.std())
    same(sn.remove_factors(returns, 3), residuals(returns, components))
    assert returns.corrwith(sn.factor_returns(returns, 3)["component 1"]).median() > 0


@pytest.mark.parametrize("nothing", [None, 0])
def test_no_factor_leaves_the_returns_less_their_means(nothing):
    same(sn.remove_factors(RETURNS, nothing), RETURNS - RETURNS.mean())


def test_own_factors_are_joined_by_date_in_any_unit_and_without_rf():
    returns = RETURNS[100:400]
    expected = residuals(returns, FACTORS[100:400])
    with_rate = (100 * FACTORS).assign(RF=RNG.uniform(0, 0.01, len(DAYS)))
    for held in (with_rate, FACTORS[::-1].reset_index(), FACTORS[100:400].to_numpy()):
        same(sn.remove_factors(returns, held), expected)
    same(sn.remove_factors(returns.tz_localize("Asia/Tokyo"), FACTORS).tz_localize(None), expected)


@pytest.mark.parametrize("rule", ["W-FRI", "ME", "BME"])
def test_daily_factors_are_summed_over_longer_rows(rule):
    returns, sums = (table.resample(rule).sum()[2:-2] for table in (RETURNS, FACTORS))
    same(sn.remove_factors(returns, FACTORS), residuals(returns, sums))


def test_monthly_factors_are_matched_by_month():
    returns, factors = RETURNS.resample("BME").sum()[3:], FACTORS.resample("MS").sum()
    for held in (factors, factors.to_period("M")):
        same(sn.remove_factors(returns, held), residuals(returns, factors[3:]))


@pytest.mark.parametrize("rows", [np.arange(0, 400, 2), np.r_[:600, 630:1200]])
def test_days_that_were_left_out_are_no_holidays(rows):
    same(
        sn.remove_factors(RETURNS.iloc[rows], FACTORS),
        residuals(RETURNS.iloc[rows], FACTORS.iloc[rows]),
    )


def test_a_holiday_in_either_market_loses_no_move():
    found = sn.factor_returns(RETURNS.drop(DAYS[10]), FACTORS.drop(DAYS[20]))
    found += FACTORS.iloc[0] - found.iloc[0]
    np.testing.assert_allclose(found.loc[DAYS[11]], FACTORS[10:12].sum())
    np.testing.assert_allclose(found.loc[DAYS[20]], 0, atol=1e-15)


@pytest.mark.parametrize(
    ("factors", "message"),
    [
        ("index", "a number of principal components"),
        (9, "from 0 to 8"),
        (1.5, "whole number"),
        (True, "whole number"),
        (FACTORS[:-1], "earlier end"),
        (FACTORS[1:], "later start"),
        (FACTORS.drop(DAYS[300:600]), "no row for"),
        (FACTORS.resample("ME").sum(), "at least as frequent"),
        (FACTORS.to_numpy()[1:], "with dates"),
        (FACTORS.mask(FACTORS > 0.02), "has no value at"),
        (FACTORS.assign(flat=0.0), "flat never moves"),
        (100 * np.exp(FACTORS.cumsum()), "price levels"),
        (FACTORS["SMB"].rename("RF"), "0 factors"),
    ],
)
def test_unfit_factors_are_refused(factors, message):
    with pytest.raises(sn.InputError, match=message):
        sn.remove_factors(RETURNS, factors)


def test_the_studies_that_cut_windows_remove_factors_in_each():
    history = sn.load_history(prices=np.exp(RETURNS[:400].cumsum()))
    rolling = sn.rolling_networks(history, span=100, step=100, penalty=0.05, factors=FACTORS)
    expected = sn.lasso_network(residuals(RETURNS[101:201], FACTORS[101:201]), 0.05)
    np.testing.assert_allclose(rolling.snapshots[1].network.coefficients, expected.coefficients)
    spells = sn.crisis_test(history, around=DAYS[200], span=40, factors=FACTORS).spells
    end = DAYS.get_loc(spells.index[0][1])
    rows = [row for row in range(end - 39, end + 1) if row % 2 == 0]
    tree = sn.mst(sn.correlation(residuals(RETURNS.iloc[rows], FACTORS.iloc[rows])))
    found = spells.loc["without factors", "tree_length"].iloc[0]
    assert found == pytest.approx(sn.tree_measures(tree)["tree_length"])
    plain, bare = (sn.rolling_embeddings(history, span=150, factors=f) for f in (None, FACTORS))
    assert not np.allclose(plain, bare)
