from functools import partial

import numpy as np
import p_value_trials as trials
import pandas as pd
import pytest
from null_markets import KINDS, most_alarms
from scipy.signal import lfilter
from scipy.stats import spearmanr

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.panel import load_history
from stocknet_utils.studies.crisis import CONCENTRATED, crisis_test, judge_spells

DATES = pd.bdate_range("2015-01-01", periods=761)


def market_with_a_star(late_stocks=0):
    """Forty unrelated stocks, but on rows 401 to 430 all follow the first, which is in turmoil."""
    returns = np.random.default_rng(0).normal(0, 0.01, (len(DATES), 40))
    returns[401:431, 0] = np.resize([0.03, 0.03, -0.03, -0.03], 30)
    returns[401:431, 1:] += returns[401:431, :1]
    prices = pd.DataFrame(100 * np.exp(returns.cumsum(axis=0)), DATES).add_prefix("S")
    prices.iloc[:200, 40 - late_stocks :] = np.nan
    return load_history(prices=prices)


def test_a_planted_crisis_is_found_and_judged_concentrated():
    test = crisis_test(market_with_a_star(), span=30)
    assert test.found
    assert test.end in DATES[429:431]  # the volatility sees only every other row
    verdicts = test.verdicts.loc["returns"]
    assert (verdicts["rank"] == 1).all()
    assert verdicts.loc[["tree_length", "hub_share"], "p"].tolist() == [1 / test.n_spells] * 2
    assert test.verdicts.loc[("without market", "tree_length"), "p"] > 0.05
    assert set(np.diff(DATES.get_indexer(test.spells.loc["returns"].index))) == {30}


def test_a_named_calm_spell_is_not_and_all_spells_have_equal_size():
    test = crisis_test(market_with_a_star(late_stocks=6), around=DATES[595], span=30)
    assert test.start < DATES[595] < test.end
    assert not test.found
    assert (test.verdicts["p"] > 0.05).all()
    assert test.n_stocks == len(test.crisis_tree) == len(test.usual_tree) == 34


@pytest.mark.parametrize("kind", KINDS)
def test_a_market_that_never_changes_raises_few_alarms(kind):
    """With the volatility and the trees from the same returns, nearly every market raises one."""
    found = trials.p_values(partial(trials.crisis, span=20), kind, 12, n_stocks=15, n_days=460)
    assert (found <= 0.05).sum().max() <= most_alarms(12)
    assert found.mean().min() > 0.25


def test_planted_crises_are_seen_by_both_tests():
    named, size = partial(trials.crisis, named=True, span=40), {"n_days": 1000}
    one = trials.p_values(named, "fat tails", 4, plant=trials.one_crisis(1000, 40), **size)
    many = trials.p_values(named, "fat tails", 4, plant=trials.many_crises(1000, 40), **size)
    assert (one["returns", "p"] <= 0.05).sum() >= 3
    assert (many["returns", "p_correlation"] <= 0.05).sum() >= 3


@pytest.mark.parametrize("span", [30, 31])
def test_the_returns_that_build_the_trees_neither_find_the_crisis_nor_measure_volatility(span):
    history = market_with_a_star()
    returns = np.log(history.prices).diff().fillna(0)
    returns.iloc[2::2] = np.random.default_rng(1).normal(0, 0.05, returns.iloc[2::2].shape)
    other = load_history(prices=100 * np.exp(returns.cumsum()), jumps="keep")
    before, after = (crisis_test(each, span=span).spells for each in (history, other))
    pd.testing.assert_series_equal(before["volatility"], after["volatility"])
    assert (before["tree_length"] != after["tree_length"]).all()


def test_both_p_values_hold_their_level_when_spells_resemble_their_neighbours():
    rng, smallest, naive = np.random.default_rng(0), [], []
    for _ in range(250):
        series = lfilter([1], [1, -0.7], rng.normal(size=(90, 4)), axis=0)[30:]
        spells = pd.DataFrame(series, columns=["volatility", *CONCENTRATED])
        verdicts = judge_spells(spells, spells["volatility"].idxmax())
        smallest.append(verdicts[["p", "p_correlation"]].min())
        rho, p = spearmanr(spells["volatility"], spells["hub_share"], alternative="greater")
        assert verdicts.loc["hub_share", "correlation"] == pytest.approx(rho)
        naive.append(p)
    assert (pd.DataFrame(smallest) <= 0.05).mean().between(0.015, 0.095).all()
    assert np.mean(np.array(naive) <= 0.05) > 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"span": 200}, "needs 1,201 days"),
        ({"around": "1999"}, "outside"),
        ({"around": "x"}, "date"),
    ],
)
def test_impossible_tests_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        crisis_test(market_with_a_star(), **options)
