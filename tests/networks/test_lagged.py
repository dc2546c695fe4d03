import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso
from statsmodels.tsa.api import VAR

import stocknet_utils as sn
from stocknet_utils.networks import lagged


def leading(n_rows=200, n_series=5, seed=0):
    """Persistent series in mixed units with a common shock, in which the first leads the second."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(n_rows, n_series)) + rng.normal(size=(n_rows, 1))
    for t in range(1, n_rows):
        values[t] += 0.4 * values[t - 1]
        values[t, 1] += 0.5 * values[t - 1, 0]
    values = values * rng.lognormal(0, 2, n_series) + rng.normal(0, 5, n_series)
    return pd.DataFrame(values).add_prefix("S")


def scikit_learn(past, present, penalty):
    """Predictions by coordinate descent, with each side standardised."""
    x_mean, x_scale, y_scale = past.mean(axis=0), past.std(axis=0), present.std(axis=0)
    fit = Lasso(penalty, tol=1e-13, max_iter=100_000).fit(
        (past - x_mean) / x_scale, present / y_scale
    )
    return lambda rows: fit.predict((rows - x_mean) / x_scale) * y_scale


def test_least_squares_is_statsmodels_var():
    series = leading()
    ours, theirs = sn.lagged_network(series, 3, 0), VAR(series).fit(3)
    np.testing.assert_allclose(ours.matrices, theirs.coefs, rtol=1e-7)
    np.testing.assert_allclose(ours.intercepts, theirs.intercept, rtol=1e-7)
    pd.testing.assert_frame_equal(ours.residuals, theirs.resid, atol=1e-8)


@pytest.mark.parametrize(("n_rows", "n_series"), [(200, 5), (40, 30), (50, 110)])
def test_the_lasso_is_scikit_learns(n_rows, n_series):
    series = leading(n_rows, n_series)
    past = np.hstack([series.shift(k)[2:] for k in (1, 2)])
    expected = series[2:] - scikit_learn(past, series[2:].to_numpy(), 0.1)(past)
    found = sn.lagged_network(series, 2, 0.1).residuals
    np.testing.assert_allclose(found / series.std(), expected / series.std(), atol=1e-7)


def test_each_fold_is_forecast_from_earlier_rows_only():
    values = leading(101, 4).to_numpy()
    past, present = values[:-1], values[1:]
    curve = lagged.validation_errors(past, present, (100,))
    assert len(curve) == 100
    for penalty in curve.index[[0, 7, 40, 99]]:
        misses = [
            scikit_learn(past[:k], present[:k], penalty)(past[k : k + 5]) - present[k : k + 5]
            for k in range(50, 100, 5)
        ]
        assert curve[penalty] == pytest.approx(np.mean((misses / present.std(axis=0)) ** 2))


@pytest.mark.parametrize("shape", [(80, 40), (300, 8), (2000, 3), (60, 120)])
def test_stopping_early_chooses_the_penalty_of_the_whole_grid(shape):
    series = leading(*shape)
    curve = lagged.validation_errors(series[:-1].to_numpy(), series[1:].to_numpy(), (100,))
    assert sn.lagged_network(series).penalty == curve.idxmin()


def test_the_arrow_runs_from_the_leader():
    network = sn.lagged_network(leading(1000), 1, 0.3)
    assert network.links[["source", "target", "lag"]].to_numpy().tolist() == [["S0", "S1", 1]]
    assert network.summary["leads"].tolist() == [1, 0, 0, 0, 0]
    assert network.summary["follows"].tolist() == [0, 1, 0, 0, 0]
    assert sn.lagged_network(leading(), 2, 1).n_links == 0


def test_a_series_that_stands_still_in_the_early_folds_does_no_harm():
    series = leading()
    series.iloc[:150, 3] = 0.1
    assert np.isfinite(sn.lagged_network(series).residuals).all(axis=None)


@pytest.mark.parametrize("n_series", [3, 40])
@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("root", [0.2, 0.99, 1.0, 1.01, 50])
def test_stability_is_that_of_the_largest_root(n_series, signed, root):
    matrices = np.random.default_rng(0).uniform(-signed, 1, (2, n_series, n_series))
    companion = np.block([[*matrices], [np.eye(n_series), np.zeros((n_series, n_series))]])
    scale = root / abs(np.linalg.eigvals(companion)).max()
    assert lagged.is_stable(matrices * [[[scale]], [[scale**2]]]) == (root < 1)


@pytest.mark.parametrize(
    ("series", "options", "cause"),
    [
        (leading(30), {"lags": 4, "penalty": 0}, "needs 34 rows, and there are 30.*'cv'"),
        (leading(20), {}, "The LASSO on 5 series with 1 lag needs 31 rows"),
        (leading(), {"lags": 0}, "lags must be"),
        (leading(), {"penalty": -1}, "penalty must be"),
        (leading(), {"penalty": "bic"}, "penalty must be"),
        (leading(), {"penalty": [0.1]}, "penalty must be"),
        (leading().assign(S2=np.nan), {}, "S2: missing"),
        (leading().assign(S2=1.0), {}, "S2: a constant"),
        (leading().eval("S2 = S0 + S1"), {"penalty": 0}, "copy or a combination"),
        (leading().set_axis(pd.to_datetime([0, 1] * 100, unit="D")), {}, "order of date"),
        (sn.simulate_market(10, 300).prices, {}, "price levels"),
        (sn.simulate_market(10, 40).prices, {}, "price levels"),
        (leading(40, 3000), {"lags": 4}, "10,000 predictors"),
    ],
)
def test_bad_input_is_named(series, options, cause):
    with pytest.raises(sn.InputError, match=cause):
        sn.lagged_network(series, **options)


def test_log_variances_are_of_whole_spells_that_end_on_the_last_row():
    market = sn.simulate_market(20, 24)
    returns = market.returns.copy()
    returns.iloc[5, 0], returns.iloc[-5:, 1] = np.nan, 0
    found = sn.log_variances(returns)
    expected = np.log((returns**2).rolling(5).mean().iloc[7::5] + 1e-300)
    expected.iloc[-1, 1] = expected.iloc[:-1, 1].median() + np.log(1e-3)
    pd.testing.assert_frame_equal(found, expected)

    name, sectors = market.sectors.iloc[0], sn.log_variances(returns, 1, labels=market)
    members = returns.loc[:, market.sectors == name]
    np.testing.assert_allclose(sectors[name], np.log((members**2).mean(axis=1)))
    with pytest.raises(sn.InputError, match="price levels"):
        sn.log_variances(market.prices.mask(market.prices > 100))
    with pytest.raises(sn.ShortHistoryError):
        sn.log_variances(returns, 30)
