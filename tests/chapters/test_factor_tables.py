import numpy as np
import pytest
from linked_markets import linked_returns

import stocknet_utils as sn
from stocknet_utils import chapters

PANEL = sn.load(last_rows=253)


def test_the_tables_agree_with_the_networks():
    network = sn.lasso_network(sn.remove_factors(PANEL, 3), links=500)
    table = chapters.removal_table(PANEL, chapters.usual_removals(PANEL.returns), 500)
    assert table.loc["Nothing", ["variance left", "overlap"]].tolist() == pytest.approx([1, 1])
    assert table["variance left"].is_monotonic_decreasing
    assert table.at["3 components", "negative"] == sn.count_links(network).negative / 500
    degrees = chapters.hub_table(PANEL, {"links": network})["links"]
    assert degrees.to_dict() == dict(network.to_undirected().degree)


def test_only_a_halfs_own_factors_make_negative_links():
    own, borrowed = chapters.borrowed_factors(linked_returns(np.zeros((24, 24)), 5000)).iloc[0]
    assert own > 0.9 and borrowed < 0.1


def test_removing_the_market_brings_planted_links_back():
    recall = chapters.planted_recall([0, 1], repeats=1)["all"]
    assert recall[0] + 0.1 < recall[1] < recall["no factors"]
