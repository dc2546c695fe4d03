"""Which periods chapter 20 reports, and what it says of them."""

from dataclasses import replace

import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import against_best, sample_history, split_trial, target_verdict

HISTORY = sn.load_history(prices=sn.simulate_market(12, 500).prices)
TRIAL = sn.compare_risk_models(HISTORY, span=100, step=70)


def test_periods_that_chose_the_recipe_are_kept_apart():
    sp500 = replace(HISTORY, source="sp500")
    reported, seen = split_trial(TRIAL, sp500)
    assert reported.dates.year.tolist() == [2019] * 2 and seen.dates.year.tolist() == [2018] * 3
    assert split_trial(reported, sp500)[1] is None
    assert split_trial(seen, sp500) == (seen, seen)
    assert split_trial(TRIAL, replace(HISTORY, source="simulated")) == (TRIAL, TRIAL)
    assert split_trial(TRIAL, HISTORY) == (TRIAL, None)


def test_the_best_rival_is_never_a_variant():
    shrink = pd.Series(1.0, TRIAL.returns.columns)
    shrink[["Network", "Denoised", "No graph"]] = 0.45, 0.5, 0.1
    returns = pd.DataFrame({name: TRIAL.returns["Network"] * shrink[name] for name in shrink.index})
    best = against_best(replace(TRIAL, returns=returns)).loc["volatility"]
    assert best.tolist() == ["Denoised", pytest.approx(-0.1), "10.0% lower"]


def test_a_near_miss_is_a_miss():
    gaps = pd.Series({"volatility": 0.06, "left": -0.049})
    assert target_verdict(gaps) == "missed for portfolios and hedges"


def test_a_sample_keeps_the_stock_asked_for():
    assert sample_history(HISTORY, 12, keep=None, seed=0) is HISTORY
    for ticker in HISTORY.prices:
        stocks = sample_history(HISTORY, 5, keep=ticker, seed=0).window().stocks
        assert ticker in stocks.index and len(stocks) in (5, 6)
