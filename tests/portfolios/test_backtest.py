import numpy as np
import pandas as pd
import pytest
from skfolio.optimization import EqualWeighted, InverseVolatility
from skfolio.pre_selection import SelectKExtremes
from sklearn.pipeline import make_pipeline

import stocknet_utils as sn
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.panel import load_history
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.portfolios.backtest import RANDOM_PICKS, walk_forward
from stocknet_utils.portfolios.pickers import SelectByCentrality

PRICES = simulate_market(n_stocks=24, n_days=241).prices
LATE, HALTED, DOOMED = PRICES.columns[:3]
TODAY = 160  # the third of four rebalances


def run(prices, strategies=None, **options):
    history = load_history(prices=prices, jumps="keep")
    return walk_forward(history, strategies, **{"span": 80, "step": 40, "draws": 5} | options)


def changing_market():
    prices = PRICES.copy()
    prices.loc[prices.index[:30], LATE] = np.nan
    prices.loc[prices.index[TODAY - 1 : TODAY + 1], HALTED] = np.nan
    return prices


@pytest.fixture(scope="module")
def backtest():
    return run(changing_market())


def other_returns(prices):
    noise = np.random.default_rng(1).normal(0, 0.03, prices.iloc[TODAY + 1 :].shape)
    prices.iloc[TODAY + 1 :] *= np.exp(noise.cumsum(axis=0))
    return prices


def delistings(prices):
    prices.loc[prices.index[TODAY + 1 :], [HALTED, DOOMED]] = np.nan
    return prices


def crash(prices):
    prices.loc[prices.index[TODAY + 1 :], DOOMED] /= 10
    return prices


@pytest.mark.parametrize("change", [other_returns, delistings, crash])
def test_future_prices_change_no_earlier_weight_or_choice(backtest, change):
    other, today = run(change(changing_market())), PRICES.index[TODAY]
    for name in ("weights", "random_picks", "eligible"):
        ours, theirs = getattr(backtest, name), getattr(other, name)
        earlier = ours.index.get_level_values("date") <= today
        pd.testing.assert_frame_equal(ours[earlier], theirs[earlier], check_exact=True)
    assert not backtest.weights.equals(other.weights)


def test_cutting_off_the_future_changes_no_earlier_weight_or_return(backtest):
    shorter = run(changing_market()[:190], jobs=2)
    pd.testing.assert_frame_equal(shorter.weights, backtest.weights[: len(shorter.weights)])
    pd.testing.assert_frame_equal(shorter.ledger.returns, backtest.ledger.returns[:109])


def test_only_stocks_with_a_full_window_and_a_quote_today_are_held(backtest):
    assert backtest.eligible[LATE].tolist() == [False, True, True, True]
    assert backtest.eligible[HALTED].tolist() == [True, True, False, True]
    ever_held = (backtest.weights > 0).groupby(level="date").any()
    pd.testing.assert_frame_equal(ever_held, backtest.eligible, check_freq=False)
    np.testing.assert_allclose(backtest.weights.sum(axis=1), 1)
    assert backtest.summary.loc[["MST central", RANDOM_PICKS], "holdings"].tolist() == [4, 4]


def test_equal_weight_earns_the_mean_growth_between_rebalances():
    backtest = run(PRICES, {"Equal": EqualWeighted()}, cost=0, draws=0)
    growth = (PRICES[80::40].pct_change().dropna() + 1).mean(axis=1)
    np.testing.assert_allclose(backtest.wealth["Equal"][40::40], growth.cumprod())
    assert backtest.summary.index.tolist() == ["Equal"]


def test_a_stock_that_is_delisted_while_held_is_counted_and_can_lose_all():
    prices = PRICES.copy()
    prices.loc[prices.index[100:], DOOMED] = np.nan
    sold = run(prices, {"Equal": EqualWeighted()}, cost=0)
    lost = sold.with_frictions(delisting_return=-1)
    assert sold.summary.loc["Equal", "delistings"] == 1
    gap = (sold.wealth - lost.wealth)["Equal"][prices.index[100]]
    assert gap == pytest.approx(prices[DOOMED].iloc[99] / prices[DOOMED].iloc[80] / 24)


def test_costs_fall_on_those_who_trade(backtest):
    drag = backtest.with_frictions(cost=0).summary["return"] - backtest.summary["return"]
    assert drag[RANDOM_PICKS] > 2 * drag["Equal weight"] > 0
    assert len(backtest.compare(draws=50)) == 2 * 12 * 11 // 2


def test_a_pipeline_of_skfolios_steps_and_ours_is_a_strategy():
    steps = SelectByCentrality("pmfg", holdings=10), SelectKExtremes(k=3), InverseVolatility()
    model = make_pipeline(*steps).set_output(transform="pandas")
    weights = run(PRICES, {"Mine": model}).weights.iloc[0]
    returns = PRICES[:81].pct_change().dropna()
    expected = model.fit(returns).predict(returns)
    np.testing.assert_allclose(weights[expected.assets], expected.weights)


def test_what_cannot_be_run_is_refused():
    with pytest.raises(InputError, match="needs 161 days"):
        run(PRICES[:100])
    with pytest.raises(InputError, match="Picker gave no single set of weights"):
        run(PRICES, {"Picker": SelectByCentrality()})


def test_a_stock_is_bought_only_while_it_is_a_member():
    market = sn.simulate_market(12, 500)
    late, gone = market.stocks.index[:2]
    dates = {"joined": pd.Series({late: "2019-03-01"}), "left": pd.Series({gone: "2019-03-01"})}
    history = sn.load_history(prices=market.prices, stocks=market.stocks.assign(**dates))
    options = {"span": 100, "step": 50, "draws": 30}
    backtest = walk_forward(history, **options)
    after = (backtest.eligible.index > "2019-03-01").tolist()
    assert backtest.eligible[late].tolist() == (~backtest.eligible[gone]).tolist() == after
    for table in (backtest.weights, backtest.random_picks):
        assert (table[late] > 0).groupby("date").any().tolist() == after
    assert walk_forward(history, membership=False, **options).eligible.all(axis=None)
