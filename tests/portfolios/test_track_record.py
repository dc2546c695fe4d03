import numpy as np
import pandas as pd
import pytest
from backtest_trials import backtest_trial
from null_markets import KINDS, most_alarms
from skfolio import Portfolio

from stocknet_utils.common.errors import InputError
from stocknet_utils.portfolios.track_record import against, compare_strategies, performance


def equal_strategies(rng, n_rows=1000, n_strategies=6):
    """Equally good by construction, with a common market, fat tails and turbulent spells."""
    turbulence = np.exp(
        np.convolve(rng.normal(0, 0.12, n_rows + 59), 0.93 ** np.arange(60), "valid")
    )
    shocks = rng.standard_t(6, (n_rows, 1)) + 0.4 * rng.standard_t(6, (n_rows, n_strategies))
    return pd.DataFrame(0.0005 + 0.008 * turbulence[:, None] * shocks).add_prefix("s")


def test_performance_by_hand_with_a_fall_on_the_first_row():
    returns = pd.DataFrame({"mine": [-0.2, -0.25, 1.0, 0.2]})
    row = performance(returns, rows_per_year=2).loc["mine"]
    spread = np.std(returns["mine"], ddof=1)
    assert row["return"] == pytest.approx(0.2)
    assert row["drawdown"] == pytest.approx(0.4)
    assert row["volatility"] == pytest.approx(spread * 2**0.5)
    assert row["sharpe"] == pytest.approx(0.1875 / spread * 2**0.5)


def test_performance_is_skfolios():
    returns = equal_strategies(np.random.default_rng(0), 300, 3)
    for name, row in performance(returns, rows_per_year=250).iterrows():
        theirs = Portfolio(returns[[name]], [1.0], compounded=True, annualization_factor=250)
        expected = theirs.annualized_standard_deviation, theirs.annualized_sharpe_ratio
        assert row.tolist()[1:] == pytest.approx([*expected, theirs.max_drawdown])


def test_the_correction_holds_false_findings_near_their_level():
    rng = np.random.default_rng(0)
    tables = [
        compare_strategies(equal_strategies(rng), rows_per_year=250, draws=99, seed=seed)
        for seed in range(150)
    ]
    alarms = pd.DataFrame(table["reliable"].groupby("measure").any() for table in tables).mean()
    assert alarms.between(0.01, 0.09).all()
    assert np.mean([(table["p_alone"] <= 0.05).any() for table in tables]) > 0.4
    for table in tables:
        assert table["reliable"].equals((table["low"] > 0) | (table["high"] < 0))


def test_pairing_finds_a_small_steady_edge_that_the_market_would_hide():
    returns = equal_strategies(np.random.default_rng(1), n_strategies=2)
    returns["edge"] = 0.9 * returns["s0"] + 0.1 * returns["s1"] + 0.0002
    table = compare_strategies(returns, rows_per_year=250, draws=500)
    sharpe = performance(returns, rows_per_year=250)["sharpe"]
    row = against(table, "s0").loc["sharpe", "edge"]
    assert row["reliable"]
    assert row["difference"] == pytest.approx(sharpe["edge"] - sharpe["s0"], rel=1e-3)
    assert 0 < row["low"] < row["difference"] < row["high"]


def test_repeats_of_a_strategy_are_averaged_and_a_copy_differs_in_nothing():
    returns = equal_strategies(np.random.default_rng(2), n_strategies=3)
    returns["copy"] = returns["s0"]
    returns.columns = ["mine", "random", "random", "copy"]
    table = compare_strategies(returns, rows_per_year=250, draws=100)
    measures = performance(returns, rows_per_year=250).groupby(level=0).mean()
    ratio = measures.loc["random", "volatility"] / measures.loc["mine", "volatility"]
    assert against(table, "mine").loc[("volatility", "random"), "difference"] == pytest.approx(
        ratio - 1
    )
    assert table.xs(("mine", "copy"), level=[1, 2])[["p", "p_alone"]].eq(1).all(axis=None)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda returns: returns[:5], {}, "20 rows"),
        (lambda returns: returns.shift(), {}, "missing"),
        (lambda returns: returns.assign(s1=0.0), {}, "s1 has a constant"),
        (lambda returns: returns[["s0"]], {}, "two strategies"),
        (lambda returns: returns, {"pairs": [("s0", "other")]}, "other"),
        (lambda returns: returns, {"block": 50}, "from 1 to 12"),
        (lambda returns: returns, {"draws": 5}, "draws"),
    ],
)
def test_bad_comparisons_are_refused(change, options, message):
    returns = change(equal_strategies(np.random.default_rng(0), n_rows=50))
    with pytest.raises(InputError, match=message):
        compare_strategies(returns, rows_per_year=250, **options)


@pytest.mark.parametrize("kind", KINDS)
def test_from_prices_on_false_alarms_are_rare_and_real_gaps_are_found(kind):
    counts = pd.DataFrame(backtest_trial(kind, seed, draws=99) for seed in range(20)).sum()
    assert counts.filter(like="alarm").max() <= most_alarms(20)
    assert counts.filter(like="found").min() >= 7


def test_a_noisy_volatility_does_not_blunt_the_sharpe_test():
    returns = equal_strategies(np.random.default_rng(3), n_strategies=2)
    returns.iloc[100:110, 0] *= 8
    row = compare_strategies(returns, rows_per_year=250).loc["sharpe"].iloc[0]
    assert row["p"] == row["p_alone"]
