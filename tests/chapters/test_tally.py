import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters import (
    NETWORK_STRATEGIES,
    calmer_peripheries,
    dominant_row,
    free_gains_seen,
    passing_margin,
    planned_tests,
    reliable_differences,
    tally_differences,
    wildest_spell,
)
from stocknet_utils.portfolios import standard_strategies


def noise(n_rows, names, seed=0):
    values = np.random.default_rng(seed).normal(0, 0.01, (n_rows, len(names)))
    return pd.DataFrame(values, pd.bdate_range("2020-01-01", periods=n_rows), names)


@pytest.fixture(scope="module", params=[1, -1], ids=["rival last", "rival first"])
def planted(request):
    """One strategy earns more, one less, one is wilder and one calmer; the rest are alike."""
    returns = noise(900, [*NETWORK_STRATEGIES, "Rival"][:: request.param])
    returns -= returns.mean()
    returns["PMFG central"] += 0.005
    returns["Embedding clusters"] -= 0.005
    returns["MST central"] *= 2
    returns["LASSO peripheral"] /= 2
    return sn.compare_strategies(returns, rows_per_year=252, draws=300), returns.columns


def test_the_network_strategies_are_those_of_the_backtest():
    assert set(NETWORK_STRATEGIES) < set(standard_strategies())


def test_planted_differences_are_found_on_the_right_side(planted):
    comparisons, names = planted
    assert reliable_differences(comparisons, "Rival") == {
        "Better Sharpe": ["PMFG central"],
        "Worse Sharpe": ["Embedding clusters"],
        "Better volatility": ["LASSO peripheral"],
        "Worse volatility": ["MST central"],
    }
    assert tally_differences(comparisons, names).T.to_dict("list") == {"Rival": [1, 1, 1, 1]}
    assert calmer_peripheries(comparisons) == 2


def test_the_margin_is_about_three_standard_errors(planted):
    assert 2.5 < passing_margin(planted[0], "Rival") / np.sqrt(2 * 252 / 900) < 4


@pytest.mark.parametrize("n_rows", [12, 60, 1000])
def test_plain_noise_has_no_dominant_row_and_seldom_a_wild_spell(n_rows):
    markets = [noise(n_rows, ["A", "B"], seed) for seed in range(50)]
    assert not any(map(dominant_row, markets))
    assert sum(bool(wildest_spell(market["A"])) for market in markets) <= 2


def test_a_kept_split_dominates():
    returns = noise(400, ["A", "B"])
    returns.iloc[100, 1] = -0.5
    row = dominant_row(returns)
    assert (row.strategy, row.date) == ("B", returns.index[100])
    assert row.share == pytest.approx(0.25 / (returns["B"] ** 2).sum())


def test_a_stormy_spell_is_found_where_no_row_dominates():
    returns = noise(400, ["A"])
    returns.iloc[100:120] = 0.04
    spell = wildest_spell(returns["A"])
    assert (spell.date, spell.rows) == (returns.index[119], 20)
    assert dominant_row(returns) is None


def test_each_question_is_corrected_on_its_own():
    history = sn.load_history(prices=sn.simulate_market(15, 400).prices)
    backtest = sn.walk_forward(history, span=100, draws=3)
    planned = planned_tests(backtest, draws=99)
    assert len(planned) == 2 * (5 * 7 + 3)
    alone = backtest.compare(
        pairs=[(name, "Equal weight") for name in NETWORK_STRATEGIES], draws=99
    )
    assert planned.loc[alone.index].equals(alone)


@pytest.mark.parametrize(("gain", "expected"), [(0, 0), (0.08, 7)])
def test_a_free_gain_is_seen_and_an_earned_one_is_first_taken_away(gain, expected):
    returns = noise(2500, [*NETWORK_STRATEGIES, "Rival"]) / 4 + noise(2500, ["A"], 1).to_numpy()
    returns["MST central"] += 0.01
    assert free_gains_seen(returns, "Rival", gain, rows_per_year=252, draws=200) == expected
