"""Walking risk models and hedges forward: the arithmetic, no look ahead, and calibration."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from null_markets import linked_pairs, most_alarms, null_market
from risk_trials import risk_trial
from scipy import stats

import stocknet_utils as sn

PRICES = null_market("one factor", 8, 221)
HISTORY = sn.load_history(prices=PRICES)
SIMPLE = PRICES.pct_change().iloc[1:]


def two_models(returns):
    return {"sample": returns.cov().iloc[::-1, ::-1], "diagonal": np.diag(returns.var())}


def run(history=HISTORY, models=two_models):
    return sn.compare_risk_models(history, models, span=50, step=25)


TRIAL = run()


def test_a_period_is_scored_as_by_least_squares():
    assert TRIAL.dates.tolist() == SIMPLE.index[50:200:25].tolist()  # 20 rows are left over
    past, later = SIMPLE[25:75], SIMPLE[75:100]
    weights = np.linalg.solve(past.cov(), np.ones(8))
    weights /= weights.sum()
    left = []
    for stock in past:
        others = past.columns.drop(stock)
        slopes = np.linalg.lstsq(past[others] - past[others].mean(), past[stock])[0]
        left.append(
            ((later[stock] - later[others] @ slopes) ** 2).sum() / (later[stock] ** 2).sum()
        )
    assert TRIAL.scores.loc[later.index[0], "sample"].to_dict() == pytest.approx(
        {
            "forecast": (past @ weights).std() * HISTORY.rows_per_year**0.5,
            "realised": (((later @ weights) ** 2).mean() * HISTORY.rows_per_year) ** 0.5,
            "leverage": np.abs(weights).sum(),
            "left": np.median(left),
        }
    )
    np.testing.assert_allclose(TRIAL.returns.loc[later.index, "sample"], later @ weights)
    assert TRIAL.summary.loc["diagonal", ["left", "leverage"]].tolist() == pytest.approx([1, 1])


def test_a_model_sees_only_the_past_of_members():
    stocks = pd.DataFrame(index=PRICES.columns, columns=["joined", "left"], dtype="datetime64[ns]")
    stocks.loc["S000", "joined"], stocks.loc["S001", "left"] = PRICES.index[[76, 100]]
    seen = []

    def spy(returns):
        seen.append((returns.index[-1], "S000" in returns, "S001" in returns))
        return two_models(returns)

    trial = run(replace(HISTORY, stocks=stocks), spy)
    last, joiner, leaver = map(list, zip(*seen, strict=True))
    assert last == SIMPLE.index[SIMPLE.index.get_indexer(trial.dates) - 1].tolist()
    assert joiner == [False] * 2 + [True] * 4 and leaver == [True] * 3 + [False] * 3


def test_a_stock_that_is_about_to_end_is_still_bought():
    prices = PRICES.copy()
    prices.iloc[61:, 0] = np.nan
    ended = run(sn.load_history(prices=prices))
    pd.testing.assert_frame_equal(ended.returns[:10], TRIAL.returns[:10])
    assert ended.scores.notna().all(axis=None)


def test_between_splits_the_periods_and_their_rows():
    early, late = TRIAL.between(end=TRIAL.dates[1]), TRIAL.between(TRIAL.dates[2])
    assert len(early.returns) == 50 and late.returns.index[0] == TRIAL.dates[2]
    assert pd.concat([early.scores, late.scores]).equals(TRIAL.scores)


def test_the_grouped_test_is_students():
    left = np.log(TRIAL.scores["left"]).unstack()
    test = stats.ttest_1samp(
        (left["sample"] - left["diagonal"]).to_numpy().reshape(3, 2).mean(1), 0
    )
    found = TRIAL.compare(draws=99).loc["left", "diagonal"]
    assert found["p"] == pytest.approx(test.pvalue)
    assert found[["low", "high"]].tolist() == pytest.approx(np.expm1(test.confidence_interval()))


def test_more_rivals_raise_the_bar_and_a_copy_never_differs():
    trial = run(models=lambda returns: two_models(returns) | {"copy": returns.cov()})
    both, alone = trial.compare(draws=99), trial.compare(["diagonal"], draws=99)
    assert both.at[("left", "diagonal"), "p"] == min(1, 2 * alone.at[("left", "diagonal"), "p"])
    assert not both.xs("copy", level="rival")["reliable"].any()


def test_false_alarms_are_rare_and_a_worse_model_is_seen():
    trials = pd.concat(risk_trial("shared volatility", seed, draws=39) for seed in range(12))
    counts = trials.groupby(level=0).sum()
    assert (counts["alarm"] <= most_alarms(12)).all()
    assert (counts["found"] > most_alarms(12, 0.025)).all() and counts.at["left", "found"] >= 10


def test_bad_input_is_named():
    for call, cause in (
        (lambda: run(models={"a": 1}), "models must be a function"),
        (lambda: run(models=lambda returns: returns.cov()), "dict of one or more"),
        (lambda: run(models=lambda _: {"mine": np.ones((8, 8))}), "mine gave no positive definite"),
        (lambda: run(models=lambda _: {"mine": np.eye(3)}), "mine gave no positive definite"),
        (lambda: sn.compare_risk_models(HISTORY), "Walking forward needs"),
        (lambda: TRIAL.compare(["sample"]), "other models: diagonal"),
        (lambda: TRIAL.between(TRIAL.dates[1]).compare(), "need 6 periods"),
        (lambda: TRIAL.between("2030-01-01"), "No period begins"),
    ):
        with pytest.raises(sn.InputError, match=cause):
            call()


@pytest.mark.parametrize(("size", "rule"), [(1, "Positive links"), (-1, "Negative links")])
def test_planted_links_find_hedges(size, rule):
    prices = null_market("one factor", 20, 400, factor=0, plant=linked_pairs(10, size))
    table = sn.compare_hedges(sn.load_history(prices=prices), n=1)
    for row in table.loc[[rule, "Risk model"]].itertuples():  # the pairs correlate by √½
        assert (row.covered, row.size, row.opposite) == (1, 1, size < 0)
        assert row.left == pytest.approx(0.5, abs=0.07) and row.random > 0.95
    assert (table.at["Most correlated", "left"] < 0.6) == (size > 0)


def test_hedges_take_the_matrices_that_a_trial_kept():
    options = {"span": 50, "step": 50}

    def hedges(models):
        trial = sn.compare_risk_models(HISTORY, models, keep=True, **options)
        return sn.compare_hedges(HISTORY, covariances=trial.covariances, **options)

    pd.testing.assert_frame_equal(hedges(sn.risk_models), sn.compare_hedges(HISTORY, **options))
    assert (hedges(lambda past: {"diagonal": np.diag(past.var())})["left"].dropna() == 1).all()
    assert not TRIAL.covariances
