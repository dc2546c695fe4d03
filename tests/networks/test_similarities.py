from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import graphical_lasso
from sklearn.metrics import mutual_info_score

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks import similarities as module
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import mst
from stocknet_utils.networks.similarities import (
    denoise,
    mutual_information,
    noise_edge,
    partial_correlation,
    similarity,
)

MEASURES = ["pearson", "rank", "partial", "information"]


def two_sectors(n_days=200, n_stocks=12):
    rng = np.random.default_rng(0)
    sectors = rng.normal(size=(n_days, 2))[:, np.arange(n_stocks) % 2]
    values = rng.normal(size=(n_days, 1)) + sectors + rng.normal(size=(n_days, n_stocks))
    return pd.DataFrame(values / 100).add_prefix("S")


@pytest.mark.parametrize(("measure", "method"), [("pearson", "pearson"), ("rank", "spearman")])
def test_correlations_equal_those_of_pandas(measure, method):
    returns = two_sectors().round(2)
    pd.testing.assert_frame_equal(similarity(returns, measure), returns.corr(method))


@pytest.mark.parametrize("n_stocks", [512, 513, 1100])
def test_correlations_formed_in_strips_are_right_and_exactly_symmetric(n_stocks):
    returns = two_sectors(401, n_stocks)
    returns[returns.columns[-1]] = -3 * returns["S0"]
    matrix = correlation(returns).to_numpy()
    np.testing.assert_allclose(matrix, np.corrcoef(returns.T), atol=1e-14)
    assert (matrix == matrix.T).all() and (matrix.diagonal() == 1).all() and matrix.min() >= -1


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("market_removed", [False, True])
def test_every_measure_finds_the_sectors_in_any_units(measure, market_removed):
    # Four sectors: without the market, two would be mirror images, and information has no sign.
    rng = np.random.default_rng(0)
    sectors = rng.normal(size=(600, 4))[:, np.arange(24) % 4] + rng.normal(size=(600, 1))
    returns = pd.DataFrame(sectors + rng.normal(size=(600, 24))).add_prefix("S") / 100
    for denoised in [False] if measure == "information" else [False, True]:
        options = {"market_removed": market_removed, "denoised": denoised}
        table = similarity(returns, measure, **options)
        assert sum(int(a[1:]) % 4 != int(b[1:]) % 4 for a, b in mst(table).edges) == 3
        rescaled = similarity(returns.assign(S3=returns.S3 * 1000), measure, **options)
        np.testing.assert_allclose(rescaled, table, atol=1e-6)


def test_removing_the_market_removes_the_common_correlation():
    returns = two_sectors()
    assert similarity(returns).loc["S0", "S1"] > 0.2
    assert similarity(returns, market_removed=True).loc["S0", "S1"] < 0


def test_mutual_information_equals_scikit_learn_across_batches(monkeypatch):
    monkeypatch.setattr(module, "_COUNTS_AT_ONCE", 5 * 12 * 4**2)
    returns = two_sectors()[:64]  # which makes four bins
    quartiles = returns.apply(pd.qcut, q=4, labels=False)
    table = mutual_information(returns)
    for a, b in product(returns.columns[::2], returns):
        assert table.loc[a, b] == pytest.approx(mutual_info_score(quartiles[a], quartiles[b]))


def test_mutual_information_sees_a_curve_that_correlation_misses():
    x = np.random.default_rng(1).permutation(np.linspace(-1, 1, 300))
    returns = pd.DataFrame(
        {"x": x, "square": x**2, "noise": np.random.default_rng(0).normal(size=300)}
    )
    assert abs(similarity(returns).loc["x", "square"]) < 1e-9
    table = similarity(returns, "information")
    assert table.loc["x", "square"] > 0.9 > 0.5 > table.loc["x", "noise"]


def test_days_with_no_move_do_not_share_information_through_their_order():
    rng = np.random.default_rng(0)
    returns = pd.DataFrame(rng.normal(size=(2000, 2)) * (rng.random((2000, 2)) < 0.5))
    assert mutual_information(returns).loc[0, 1] < 0.02


def test_partial_correlation_tends_to_that_of_regression_residuals():
    returns = two_sectors(n_stocks=6)
    centred = (returns - returns.mean()).to_numpy()
    pair, others = centred[:, :2], centred[:, 2:]
    residuals = pair - others @ np.linalg.lstsq(others, pair)[0]
    found = partial_correlation(returns.corr(), 1e-5).loc["S0", "S1"]
    assert found == pytest.approx(np.corrcoef(residuals.T)[0, 1], abs=1e-3)


@pytest.mark.parametrize("penalty", [0.02, 0.2, 0.5])
def test_partial_correlation_equals_scikit_learn(penalty):
    corr = two_sectors().corr()
    _, precision = graphical_lasso(corr.to_numpy(), penalty, tol=1e-8, enet_tol=1e-10, max_iter=999)
    scale = np.sqrt(precision.diagonal())
    expected = 2 * np.eye(12) - precision / np.outer(scale, scale)
    np.testing.assert_allclose(partial_correlation(corr, penalty), expected, atol=1e-4)


def test_graphical_lasso_is_optimal_with_a_strong_market_and_few_days():
    corr = two_sectors(30, 100).corr().to_numpy()
    precision, _ = module._graphical_lasso(corr, 0.1)
    slope = np.linalg.inv(precision) - corr
    kept = (precision != 0) & ~np.eye(100, dtype=bool)
    np.testing.assert_allclose(slope[kept], 0.1 * np.sign(precision[kept]), atol=2e-3)
    np.testing.assert_allclose(slope.diagonal(), 0, atol=2e-3)
    assert np.abs(slope).max() < 0.102


def test_pairs_set_to_zero_make_no_false_hub():
    corr = two_sectors().corr()
    table = partial_correlation(corr, 0.99)
    np.testing.assert_array_equal(table.round(10), np.eye(12))
    assert set(mst(table).edges) == set(mst(corr).edges)


@pytest.mark.parametrize("n_days", [20, 200])
@pytest.mark.parametrize("gap", [0, 1e-9])
def test_partial_correlation_survives_near_copies(n_days, gap):
    returns = two_sectors(n_days, 30)
    table = similarity(returns.assign(COPY=returns.S4 + gap * returns.S5), "partial")
    assert table["COPY"].drop("COPY").idxmax() == "S4"


def test_a_failed_graphical_lasso_names_the_near_copies():
    returns = two_sectors(8)
    with pytest.raises(InputError, match=r"S4 and COPY.*Raise the penalty"):
        similarity(returns.assign(COPY=returns.S4), "partial", penalty=1e-9)


def test_the_noise_edge_is_where_the_eigenvalues_of_noise_end():
    values = np.linalg.eigvalsh(np.corrcoef(np.random.default_rng(0).normal(size=(300, 900))))
    assert noise_edge(values, 900) == pytest.approx(values.max(), rel=0.04)


@pytest.mark.parametrize("n_days", [40, 200])
def test_denoising_moves_towards_the_true_correlations(n_days):
    sample = two_sectors(n_days, 60).corr()
    sector = np.arange(60) % 2
    truth = (1 + (sector[:, None] == sector) + np.eye(60)) / 3
    cleaned = denoise(sample, n_days)
    assert np.linalg.norm(cleaned - truth) < np.linalg.norm(sample - truth)
    assert np.linalg.eigvalsh(cleaned).min() > 0


def test_denoising_pure_noise_is_refused():
    with pytest.raises(InputError, match="pure noise"):
        denoise(pd.DataFrame(np.eye(5)), 100)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize("value", [0.01, np.nan, np.r_[np.inf, np.arange(199)]])
def test_a_faulty_stock_is_named(measure, value):
    with pytest.raises(InputError, match="FAULTY"):
        similarity(two_sectors().assign(FAULTY=value), measure)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measure": "kendall"}, "one of 'pearson'"),
        ({"penalty": 0.1}, "Only partial"),
        ({"measure": "partial", "penalty": 0}, "above 0"),
        ({"measure": "information", "denoised": True}, "not mutual information"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        similarity(two_sectors(), **options)
