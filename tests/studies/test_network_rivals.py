import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.by_name import filtered_network
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.transforms import remove_market
from stocknet_utils.structure.groups import link_overlap, sector_purity
from stocknet_utils.studies.network_rivals import (
    compare_measures,
    compare_networks,
    rival_networks,
    split_half_stability,
)


def market(n_stocks=24, strength=1.0):
    rng = np.random.default_rng(0)
    sectors = pd.Series(np.arange(n_stocks) % 3)
    shocks = strength * rng.normal(size=(200, 3))[:, sectors] + rng.normal(size=(200, n_stocks))
    return pd.DataFrame(shocks), sectors


@pytest.mark.parametrize("n_stocks", [3, 5, 24])
@pytest.mark.parametrize("market_removed", [False, True])
def test_rivals_have_equal_size(n_stocks, market_removed):
    returns, _ = market(n_stocks)
    for size, links in ("planar", 3 * n_stocks - 6), ("tree", n_stocks - 1):
        graphs = rival_networks(returns, size=size, market_removed=market_removed)
        assert {graph.size() for graph in graphs.values()} == {links}


def test_summary_of_a_graph_that_can_be_checked_by_hand():
    graph = nx.Graph(["AB", "BC", "CA", "DE", "EF", "FD"])
    graph.add_edge("C", "D", weight=-0.3)
    graph.add_node("G")
    sectors = pd.Series([*"xxxyyy"], index=[*"ABCDEF"])
    assert compare_networks({"toy": graph}, sectors).summary.loc["toy"].to_dict() == pytest.approx(
        {
            "links": 7,
            "negative": 1,
            "isolated": 1,
            "purity": 6 / 7,
            "communities": 2,
            "modularity": 1 / 2,  # of the positive links
            "sector_match": 1,
            "hub_share": 3 / 14,
            "most_links": 3,
        }
    )


def test_no_labels_and_no_links():
    summary = compare_networks({"empty": nx.empty_graph(4), "path": nx.path_graph(4)}).summary
    assert summary[["purity", "sector_match"]].isna().all(axis=None)
    assert summary.isolated.tolist() == [4, 0]


def test_graphs_of_different_stocks_are_refused():
    with pytest.raises(InputError, match="same stocks"):
        compare_networks({"one": nx.path_graph("AB"), "other": nx.path_graph("AC")})


def test_stability_is_at_chance_on_noise_and_above_it_on_structure():
    density = 66 / (24 * 23 / 2)
    noise = split_half_stability(market(strength=0)[0], splits=5).mean()
    assert noise.links == pytest.approx(density / (2 - density), abs=0.04)
    assert abs(noise.communities) < 0.1
    structure = split_half_stability(market()[0], splits=2).groupby("network").mean()
    assert (structure.links > 2 * noise.links).all()
    assert (structure.communities > 0.8).all()


def test_stability_depends_on_the_seed_and_not_on_the_jobs():
    returns, _ = market(12)
    serial = split_half_stability(returns, splits=2)
    pd.testing.assert_frame_equal(split_half_stability(returns, splits=2, jobs=2), serial)
    assert not split_half_stability(returns, splits=2, seed=1).equals(serial)


def test_too_long_a_block_is_refused():
    with pytest.raises(InputError, match="two whole blocks"):
        split_half_stability(market()[0], block=101)


def test_each_cell_of_the_grid_is_the_network_that_it_names():
    returns, sectors = market()
    grid = compare_measures(returns, sectors)
    assert len(grid) == 14 * 5
    graph = filtered_network(returns, "tmfg", measure="rank", market_removed=True)
    lasso = lasso_network(remove_market(returns), pairs=graph.size()).to_undirected()
    assert grid.loc["Rank", "market removed", "TMFG"].tolist() == [
        sector_purity(graph, sectors),
        sector_purity(lasso, sectors),
        link_overlap(graph, lasso),
    ]


def test_the_grid_says_what_it_left_out():
    centred = market(8)[0] - market(8)[0].mean()
    grid = compare_measures(pd.DataFrame(np.linalg.qr(centred)[0]) + 0.01 * centred / 14)
    assert "pure noise" in grid.attrs["skipped"]["Pearson, denoised"]
    assert ("Pearson", "denoised", "MST") not in grid.index
