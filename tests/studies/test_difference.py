import numpy as np
import pandas as pd
import pytest
from linked_markets import linked_returns, planted_links
from null_markets import most_alarms
from sklearn.metrics.pairwise import cosine_similarity

import stocknet_utils as sn
from stocknet_utils.studies.difference import _distances
from stocknet_utils.studies.sector_pairs import SectorPairs

WILD = {"tails": True, "volatility": True}
TRUTH = planted_links(40)
BEFORE, AFTER = (linked_returns(TRUTH, 250, seed=seed, **WILD) for seed in (0, 1))


@pytest.mark.parametrize(
    ("n_stocks", "n_days", "factors"),
    [(12, 500, "market"), (200, 40, "market"), (40, 100, 4)],
    ids=["few stocks", "more stocks than days", "components that are noise"],
)
def test_a_period_that_is_only_more_volatile_raises_no_alarm(n_stocks, n_days, factors):
    alarms, labels = np.zeros(3), pd.Series(np.arange(n_stocks) % 3)
    for seed in range(20):
        truth = planted_links(n_stocks, seed=seed)
        calm = linked_returns(truth, n_days, seed=seed, **WILD)
        stormy = 2 * linked_returns(truth, n_days + 20, factor=3, seed=seed + 100, **WILD)
        found = sn.network_difference(calm, stormy, factors=factors, labels=labels, draws=19)
        alarms += (
            found.p_value <= 0.05,
            found.sectors["p_value"].min() <= 0.05,
            len(found.links) > 0,
        )
    assert alarms.max() <= most_alarms(20)


def test_a_change_is_found_in_its_sector_and_its_links():
    changed = np.zeros((40, 40))
    changed[[0, 2, 4], [1, 3, 5]] = changed[[1, 3, 5], [0, 2, 4]] = 0.6
    before, after = linked_returns(0 * changed, 400, **WILD), linked_returns(changed, 300, seed=1)
    labels = pd.Series(np.repeat([*"ABCD"], 10))
    found = sn.network_difference(before, after, labels=labels, fdr=0.01, draws=99)
    assert found.p_value == 0.01 and found.change == pytest.approx(0.6 * (3 / 780) ** 0.5, rel=0.3)
    assert found.sectors.query("p_value <= 0.05").index.tolist() == [("A", "A")]
    assert sorted(found.links[["source", "target"]].to_numpy().tolist()) == [[0, 1], [2, 3], [4, 5]]
    np.testing.assert_allclose(found.links["change"], 0.6, atol=0.2)  # three standard errors


def test_only_the_stocks_of_both_periods_are_compared():
    before, after = BEFORE.drop(columns=0), AFTER.drop(columns=1).iloc[:, ::-1].copy()
    after.loc[:20, 2] = np.nan
    found = sn.network_difference(before, after, draws=5)
    expected = sn.network_difference(BEFORE.iloc[:, 3:], AFTER.iloc[:, 3:], draws=5)
    assert sorted(found.left_out) == [0, 1, 2] and found.sectors.empty
    pd.testing.assert_frame_equal(found.summary, expected.summary)


def test_one_table_of_factors_serves_both_periods():
    days = pd.bdate_range("2020-01-01", periods=500)
    returns = pd.concat([BEFORE, AFTER]).set_axis(days)
    rng = np.random.default_rng(0)
    oil = pd.Series(rng.normal(0, 0.01, 500) * np.repeat([0.1, 3], 250), days)
    returns += np.outer(oil, rng.normal(size=40))
    own = pd.DataFrame({"oil": oil, "index": pd.concat([BEFORE, AFTER]).mean(axis=1).to_numpy()})
    periods = returns[:250], returns[250:]
    assert sn.network_difference(*periods, draws=39).p_value < 0.05
    assert sn.network_difference(*periods, factors=own, draws=39).p_value > 0.05


@pytest.mark.parametrize(
    ("after", "options", "message"),
    [
        (AFTER[:20], {}, "needs 30 rows of returns in each period; one of these has 20"),
        (AFTER.iloc[:, :4], {}, "needs 5 stocks with every return in both"),
        (AFTER, {"block": 126}, "Use at most"),
    ],
)
def test_periods_that_cannot_be_compared_are_refused(after, options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.network_difference(BEFORE, after, **options)


@pytest.mark.parametrize("n_stocks", [12, 150])  # more days than stocks, and far fewer
@pytest.mark.parametrize("labelled", [True, False])
def test_distances_are_those_of_the_correlation_matrices(n_stocks, labelled):
    rng = np.random.default_rng(n_stocks)
    first, second = rng.normal(size=(20, n_stocks)), rng.normal(size=(25, n_stocks))
    sectors = pd.Series(["A", "B", None] * (n_stocks // 3))
    pairs = SectorPairs(sectors if labelled else None, sectors.index)
    change = cosine_similarity(first.T) - cosine_similarity(second.T)
    np.fill_diagonal(change, np.nan)
    blocks = [change[np.ix_(sectors == one, sectors == other)] for one, other in pairs.index]
    expected = [np.nanmean(block**2) ** 0.5 for block in (change, *blocks)]
    np.testing.assert_allclose(_distances(first, second, pairs), expected)
