"""The risk model, its rivals and its hedges, against formulas and markets whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from skfolio.moments import DenoiseCovariance, EmpiricalCovariance
from skfolio.optimization import MeanRisk
from skfolio.prior import EmpiricalPrior
from sklearn.base import clone

import stocknet_utils as sn
from stocknet_utils.portfolios import hedges, risk, shrinkage


def groups(n_rows, n_stocks, seed=0):
    """Returns with a market and groups of five, and their true covariance."""
    rng, group = np.random.default_rng(seed), np.arange(n_stocks) // 5
    sizes = 0.01 * rng.uniform(0.5, 2, n_stocks)
    truth = (0.3 + 0.3 * (group[:, None] == group) + 0.4 * np.eye(n_stocks)) * np.outer(
        sizes, sizes
    )
    values = rng.normal(size=(n_rows, n_stocks)) @ np.linalg.cholesky(truth).T
    return pd.DataFrame(values).add_prefix("S"), truth


def divergence(estimate, truth):
    ratio = np.linalg.solve(estimate, truth)
    return np.trace(ratio) - np.linalg.slogdet(ratio)[1] - len(truth)


def nonlinear(values):
    return shrinkage.nonlinear_shrinkage(shrinkage.spectrum(values), len(values))


def textbook_shrinkage(values):
    """Ledoit and Wolf's formulas in real numbers, on the full set of eigenvalues."""
    n, p = len(values) - 1, values.shape[1]
    c, (sample, vectors) = p / n, np.linalg.eigh(np.cov(values.T))
    x, h = 1 / sample[-min(n, p) :], min(c**2, c**-2) ** 0.35 / p**0.35
    theta = np.array([np.mean(x * (x - at) / ((x - at) ** 2 + h**2 * x**2)) for at in x])
    conjugate = np.array([np.mean(h * x**2 / ((x - at) ** 2 + h**2 * x**2)) for at in x])
    square = theta**2 + conjugate**2
    if p <= n:
        shrunk = 1 / ((1 - c) ** 2 * x + 2 * c * (1 - c) * x * theta + c**2 * x * square)
    else:
        shrunk = np.r_[np.full(p - n, 1 / ((c - 1) * x.mean())), 1 / (x * square)]
    return vectors * shrunk @ vectors.T * sample.sum() / shrunk.sum()


@pytest.mark.parametrize("shape", [(100, 30), (31, 30), (30, 30), (40, 90)])
def test_nonlinear_shrinkage_follows_the_formulas(shape):
    values, _ = shrinkage.scaled_days(groups(*shape)[0])
    np.testing.assert_allclose(nonlinear(values), textbook_shrinkage(values), atol=1e-7)


@pytest.mark.parametrize("shape", [(100, 30), (40, 90)])
def test_shrinking_to_a_target_whitens_shrinks_and_colours(shape):
    returns, truth = groups(*shape)
    values, target = shrinkage.scaled_days(returns)[0], shrinkage.rescaled(truth)
    root = np.linalg.cholesky(target)
    expected = root @ textbook_shrinkage(values @ np.linalg.inv(root).T) @ root.T
    found = shrinkage.shrunk_towards(values, target)
    np.testing.assert_allclose(found, shrinkage.rescaled(expected), atol=1e-7)


@pytest.mark.parametrize("least", [0.1, 1.5, 9])
def test_the_floor_raises_the_eigenvalues_below_it_and_no_others(least):
    axes = np.linalg.qr(np.random.default_rng(0).normal(size=(4, 4)))[0]
    sizes = np.array([0.2, 1, 2, 3])
    found = shrinkage.floored(axes * sizes @ axes.T, least)
    np.testing.assert_allclose(found, axes * sizes.clip(min=least) @ axes.T, atol=1e-12)


@pytest.mark.parametrize("shape", [(300, 12), (100, 60), (30, 30), (40, 90)])
def test_the_denoised_rival_is_skfolios(shape):
    returns, _ = groups(*shape)
    values = shrinkage.scaled_days(returns)[0][int(shape[0] == shape[1]) :]  # it fails on a square
    theirs = DenoiseCovariance(EmpiricalCovariance(nearest=False), nearest=False).fit(values)
    models = sn.risk_models(returns, variants=False)
    assert list(models) == ["Network", *sn.portfolios.RISK_RIVALS]
    expected = shrinkage.rescaled(theirs.covariance_, returns.std().to_numpy())
    np.testing.assert_allclose(models["Denoised"], expected, rtol=1e-8)


def test_nonlinear_shrinkage_finds_the_true_variance_along_each_eigenvector():
    returns, truth = groups(300, 150)
    values = (returns - returns.mean()).to_numpy()
    vectors = np.linalg.eigh(np.cov(values.T))[1]
    best, shrunk, sample = (
        np.diag(vectors.T @ matrix @ vectors)
        for matrix in (truth, nonlinear(values), np.cov(values.T))
    )
    assert np.abs(np.log(shrunk / best)).mean() < 0.1 < 0.4 < np.abs(np.log(sample / best)).mean()


def test_a_repeated_row_is_no_direction_without_risk():
    returns, _ = groups(40, 90)
    returns.iloc[:3] = 0  # holidays
    least = np.linalg.eigvalsh(nonlinear(shrinkage.scaled_days(returns)[0]))[0]
    assert least > 0.1


def test_least_squares_regressions_give_back_the_sample_matrix(monkeypatch):
    values, _ = shrinkage.scaled_days(groups(200, 10)[0])
    split = shrinkage.FactorSplit(values, np.eye(10, 1))
    split.rest, split.joined = values, lambda rest: rest
    monkeypatch.setattr(risk, "shrunk_towards", lambda _, target: target)
    coefficients = np.zeros((10, 10))
    for i, others in enumerate(~np.eye(10, dtype=bool)):
        coefficients[i, others] = np.linalg.lstsq(values[:, others], values[:, i])[0]
    found = risk.from_regressions(values, split, sparse.csr_array(coefficients))
    np.testing.assert_allclose(found, np.corrcoef(values.T), atol=1e-10)


@pytest.mark.parametrize("shape", [(10, 2), (10, 60), (60, 59), (300, 12)])
@pytest.mark.parametrize("copy", [False, True], ids=["distinct", "one stock twice"])
def test_every_model_is_positive_definite_with_the_sample_variances(shape, copy):
    returns, _ = groups(*shape)
    if copy:
        returns["copy"] = 2 * returns["S0"]
    models = sn.risk_models(returns)
    np.testing.assert_allclose(models["Network"], sn.network_covariance(returns), rtol=1e-6)
    for name, covariance in models.items():
        assert covariance.equals(covariance.T), name
        np.testing.assert_allclose(np.diag(covariance), returns.var(), err_msg=name)
        np.linalg.cholesky(covariance)


def test_each_network_brings_the_estimate_nearer_the_truth():
    returns, truth = groups(120, 150)
    errors = {name: divergence(model, truth) for name, model in sn.risk_models(returns).items()}
    assert max(errors["No LASSO"], errors["No embedding"]) < 0.7 * errors["No graph"]
    assert errors["Network"] < min(errors["No LASSO"], errors["No embedding"])
    assert errors["Thresholded factors"] < errors["Nonlinear shrinkage"] < errors["Ledoit-Wolf"]


@pytest.mark.parametrize("n_stocks", [2, 10, 100])
def test_a_long_history_gives_the_truth(n_stocks):
    returns, truth = groups(20_000, n_stocks)
    found = sn.network_covariance(returns).to_numpy()
    np.testing.assert_allclose(found, truth, rtol=0.2)
    assert found.sum() == pytest.approx(truth.sum(), rel=0.08)  # the variance of an index


def test_units_and_the_order_of_stocks_do_not_matter():
    returns, _ = groups(100, 40)
    expected = sn.network_covariance(returns)
    found = sn.network_covariance(100 * returns.iloc[:, ::-1]).iloc[::-1, ::-1]
    np.testing.assert_allclose(found, 1e4 * expected, rtol=1e-5)


def test_the_estimator_drops_into_skfolio():
    returns, _ = groups(60, 80)
    prior = EmpiricalPrior(covariance_estimator=clone(sn.NetworkCovariance()))
    model = MeanRisk(prior_estimator=prior, min_weights=None, max_weights=None).fit(returns)
    weights = np.linalg.solve(sn.network_covariance(returns), np.ones(80))
    np.testing.assert_allclose(model.weights_, weights / weights.sum(), atol=1e-3)


def test_a_hedge_is_forward_selection_on_the_matrix():
    returns, _ = groups(250, 30)
    covariance, chosen, removed = sn.network_covariance(returns), [], []

    def explained(basket):
        shared = covariance.loc[basket, "S7"]
        return shared @ np.linalg.solve(covariance.loc[basket, basket], shared)

    for _ in range(6):
        others = returns.columns.drop(["S7", *chosen])
        chosen.append(max(others, key=lambda ticker: explained([*chosen, ticker])))
        removed.append(explained(chosen) / returns["S7"].var())
    found = sn.hedge(returns, "S7", n=6)
    assert found.weights.index.tolist() == chosen
    assert set(chosen) > {"S5", "S6", "S8", "S9"}  # its own group
    np.testing.assert_allclose(found.summary["removed"], removed)
    held = pd.concat([found.weights, pd.Series({"S7": 1.0})])
    left = held @ covariance.loc[held.index, held.index] @ held / returns["S7"].var()
    assert left == pytest.approx(1 - found.removed)


def test_many_stocks_at_once_get_the_baskets_that_each_gets_alone():
    covariance, held = groups(100, 70)[0].cov().to_numpy(), np.arange(70)[::-1]
    alone = [hedges.best_baskets(covariance, one, 3) for one in held[:, None]]
    np.testing.assert_allclose(hedges.best_baskets(covariance, held, 3), np.hstack(alone))


def test_a_stock_that_moves_against_another_is_bought():
    returns, _ = groups(250, 20)
    returns["S1"] = 0.3 * returns["S1"] - returns["S0"]
    found = sn.hedge(returns, "S0", n=99)
    assert found.weights.index[0] == "S1" and found.weights.iloc[0] > 0.5
    assert sorted(found.weights.index) == sorted(returns.columns.drop("S0"))


def test_bad_input_is_named():
    returns, _ = groups(30, 6)
    for call, cause in (
        (lambda: sn.hedge(returns, "JPM"), "JPM is not among the 6"),
        (lambda: sn.hedge(returns, "S0", n=0), "n must be"),
        (lambda: sn.network_covariance(returns[:9]), "needs 10 rows"),
        (lambda: sn.network_covariance(returns[["S0"]]), "2 stocks"),
        (lambda: sn.network_covariance(returns.assign(S2=0.0)), "S2: a constant"),
        (lambda: sn.network_covariance(returns.assign(S3=np.nan)), "S3: missing"),
    ):
        with pytest.raises(sn.InputError, match=cause):
            call()
