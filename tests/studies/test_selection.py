import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso

from stocknet_utils.common.blocks import block_subsample
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.studies.recovery import score_links
from stocknet_utils.studies.selection import select_penalty

MARKET = simulate_market(30, 1001, factors=False)
RETURNS = log_returns(MARKET.prices)
SMALL = log_returns(simulate_market(6, 61).prices)
SCALED = ((SMALL - SMALL.mean()) / SMALL.std(ddof=0)).to_numpy()


def test_ebic_equals_its_formula():
    curve = select_penalty(SMALL, "ebic", gamma=0.7).curve
    for penalty, score in curve["score"].iloc[::4].items():
        expected = 0
        for stock, chosen in enumerate(lasso_network(SMALL, penalty).matrix.toarray() != 0):
            x, y = SCALED[:, chosen], SCALED[:, stock]
            residuals = y - x @ np.linalg.lstsq(x, y)[0]
            expected += 60 * np.log(np.mean(residuals**2))
            expected += chosen.sum() * (np.log(60) + 1.4 * np.log(5))
        assert score == pytest.approx(expected, abs=1e-6)


def test_cross_validation_equals_scikit_learn_with_gaps():
    errors = []
    for held_out, training in [
        (np.r_[0:20], np.r_[23:60]),
        (np.r_[20:40], np.r_[0:17, 43:60]),
        (np.r_[40:60], np.r_[0:37]),
    ]:
        deviations = SCALED[training].std(axis=0)
        values = SCALED / deviations
        for stock in range(6):
            x, y = np.delete(values, stock, axis=1), values[:, stock]
            model = Lasso(0.1, tol=1e-12).fit(x[training], y[training])
            errors.append((y[held_out] - model.predict(x[held_out])) * deviations[stock])
    curve = select_penalty(SMALL, "cv", penalties=[0.1], folds=3, block=3).curve
    assert curve["score"][0.1] == pytest.approx(np.mean(np.square(errors)))


def test_stars_equals_a_plain_loop():
    choice = select_penalty(SMALL, "stars", subsamples=8, block=3, threshold=0.1, seed=1)
    rows = [block_subsample(60, 48, 3, rng) for rng in np.random.default_rng(1).spawn(8)]
    scores = choice.curve["score"]
    for penalty, score in scores.iloc[::4].items():
        arrows = np.array([lasso_network(SMALL.iloc[r], penalty).coefficients != 0 for r in rows])
        share = (arrows | arrows.transpose(0, 2, 1)).mean(axis=0)[np.triu_indices(6, 1)]
        assert score == pytest.approx(np.mean(2 * share * (1 - share)))
    assert (scores[scores.index >= choice.penalty] <= 0.1).all()
    assert scores[scores.index < choice.penalty].iloc[0] > 0.1


@pytest.mark.parametrize(("method", "precision"), [("stars", 0.8), ("ebic", 0.7), ("cv", 0.15)])
def test_each_rule_finds_a_planted_truth(method, precision):
    choice = select_penalty(RETURNS, method, subsamples=20)
    scores = score_links(choice.network, MARKET.precision)
    assert scores["recall"] > 0.7
    assert scores["precision"] > precision
    assert choice.note == ""


@pytest.mark.parametrize("method", ["stars", "ebic", "cv"])
@pytest.mark.parametrize("grid", [[0.9, 0.8], [0.011, 0.01]])
def test_grid_that_misses_the_choice_is_extended(method, grid):
    usual = select_penalty(RETURNS, method, subsamples=5)
    choice = select_penalty(RETURNS, method, penalties=grid, subsamples=5)
    assert choice.penalty == pytest.approx(usual.penalty, rel=0.25)
    assert choice.curve.index.is_monotonic_decreasing
    assert not choice.at_edge


def test_empty_choice_says_so():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 10)))
    choice = select_penalty(noise, "ebic", gamma=1)
    assert choice.network.n_links == 0
    assert "no link" in choice.note


def test_full_choice_says_so():
    rng = np.random.default_rng(0)
    alike = pd.DataFrame(rng.normal(size=(500, 1)) + rng.normal(size=(500, 3)))
    assert "every possible link" in select_penalty(alike, "ebic").note


def test_choice_that_stays_at_the_edge_says_so():
    rng = np.random.default_rng(0)
    copies = pd.DataFrame(rng.normal(size=(200, 3)).repeat(2, axis=1))
    choice = select_penalty(copies + 0.001 * rng.normal(size=(200, 6)), "cv")
    assert choice.at_edge
    assert "smallest penalty tried" in repr(choice)


@pytest.mark.parametrize("method", ["stars", "ebic", "cv"])
def test_duplicate_stock_and_more_stocks_than_days(method):
    wide = RETURNS.iloc[:22].assign(copy=RETURNS.iloc[:22, 0])
    choice = select_penalty(wide, method, subsamples=5)
    assert np.isfinite(choice.curve["score"]).all()
    assert choice.network.coefficients["copy"].iloc[0] > 0


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (MARKET.prices, {}, "price levels"),
        (SMALL.iloc[:10], {}, "20 rows"),
        (SMALL, {"method": "aic"}, "method"),
        (SMALL, {"gamma": -1}, "gamma"),
        (SMALL, {"penalties": [0, 0.1]}, "above zero"),
        (SMALL, {"method": "stars", "threshold": 5}, "threshold"),
        (SMALL, {"method": "cv", "folds": 1}, "folds"),
        (SMALL, {"method": "cv", "block": 30}, "shorter block"),
    ],
)
def test_bad_input_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        select_penalty(data, **options)
