import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters.toys import toy_correlations, toy_network
from stocknet_utils.structure.overlap import mst_overlap, overlap_sweep, tree_table

WALKS = pd.DataFrame(np.random.default_rng(2).normal(size=(60, 25)).cumsum(axis=0)).add_prefix("S")


@pytest.mark.parametrize(("absolute", "column"), [(False, "shared"), (True, "shared_absolute")])
def test_overlap_matches_networkx(absolute, column):
    corr, path = WALKS.corr(), sn.lasso_path(WALKS, [0.02, 0.6])
    distances = np.sqrt(2 * (1 - (corr.abs() if absolute else corr)))
    tree = nx.minimum_spanning_tree(nx.from_pandas_adjacency(distances))
    sweep = overlap_sweep(path, corr)
    for penalty in path.penalties:
        network = path.network(penalty)
        shared = nx.intersection(tree, network.to_undirected()).number_of_edges()
        assert mst_overlap(network, corr, absolute=absolute).share == shared / 24
        assert sweep[column][penalty] == shared


def test_a_full_network_holds_the_whole_tree_and_an_empty_one_none():
    sweep = overlap_sweep(sn.lasso_path(WALKS, [0, 1]), WALKS.corr())
    assert sweep.to_numpy().tolist() == [[24, 24, 24], [0, 0, 0]]


def test_arrows_that_cancel_are_no_shared_link():
    table = tree_table(toy_network(), toy_correlations())
    table.index = table["stock_1"] + table["stock_2"]
    assert table["shared"].to_dict() == {"AB": True, "BC": True, "AE": False, "DE": True}
    assert table.index[~table["closest"]].tolist() == ["DE"]


def test_a_missing_correlation_is_refused():
    corr = toy_correlations()
    corr.loc["A", "D"] = corr.loc["D", "A"] = np.nan
    with pytest.raises(sn.InputError, match="missing"):
        mst_overlap(toy_network(), corr)
