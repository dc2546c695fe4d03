import numpy as np
import pandas as pd
import pytest
from linked_markets import linked_returns, planted_links

import stocknet_utils as sn

TRUTH = np.zeros((40, 40))
TRUTH[0, 2:10] = TRUTH[2:10, 0] = 0.3
TRUTH[1, 10:15] = TRUTH[10:15, 1] = -0.3
RETURNS = linked_returns(TRUTH, 750, volatility=True)


@pytest.mark.parametrize(("by", "hub"), [("strength", 0), ("positive", 0), ("negative", 1)])
def test_a_planted_hub_is_surely_first(by, hub):
    ranks = sn.hub_ranks(RETURNS, by=by, draws=40)
    assert ranks.summary.loc[hub, ["rank", "low", "high"]].tolist() == [1, 1, 1]
    assert ranks.sectors.empty


def test_a_sector_is_ranked_by_its_mean_stock():
    labels = pd.Series(np.repeat([*"ABCD"], 10))[:-1]
    ranks = sn.hub_ranks(RETURNS, labels=labels, by="signed_strength", draws=40)
    means = ranks.summary["signed_strength"].groupby(labels).mean()
    np.testing.assert_allclose(ranks.sectors["signed_strength"].sort_index(), means)
    assert ranks.sectors["rank"][["A", "B"]].tolist() == [1, 4]
    assert ranks.summary.index[-1] == 1


def test_among_equals_the_winner_could_be_nearly_anywhere():
    ring = np.abs(planted_links(30))
    for seed in range(5):
        winner = sn.hub_ranks(linked_returns(ring, 250, seed=seed), draws=60).summary.iloc[0]
        assert winner["high"] >= 24


def test_bad_options_are_named():
    faults = [({"by": "size"}, "one of 'strength'"), ({"block": 400}, "Use at most")]
    for options, message in faults:
        with pytest.raises(sn.InputError, match=message):
            sn.hub_ranks(RETURNS, **options)
