import os
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.structure.groups import (
    chance_purity,
    communities,
    link_overlap,
    modularity,
    sector_purity,
)


def test_overlap_ignores_direction():
    assert link_overlap(nx.DiGraph(["AB", "BA", "CB"]), nx.Graph(["BC", "CD"])) == 1 / 3
    assert np.isnan(link_overlap(nx.empty_graph(2), nx.empty_graph(2)))


def test_purity_leaves_out_unlabelled_stocks():
    labels = pd.Series({"C": "y", "B": "x", "A": "x", "D": None, "E": None})
    assert sector_purity(nx.path_graph("ABCDEF"), labels) == 0.5
    assert np.isnan(sector_purity(nx.path_graph("DEF"), labels))


def test_purity_of_a_lasso_network_is_that_of_its_undirected_graph():
    network = lasso_network(pd.DataFrame(np.random.default_rng(0).normal(size=(50, 20))))
    labels = pd.Series(np.arange(18) % 3)
    assert sector_purity(network, labels) == sector_purity(network.to_undirected(), labels)


def test_chance_purity_is_that_of_the_complete_graph():
    labels = pd.Series(np.random.default_rng(0).choice(["x", "y", "z", None], 30))
    assert chance_purity(labels) == pytest.approx(sector_purity(nx.complete_graph(30), labels))


def test_planted_groups_are_found_and_numbered_by_size():
    graph = nx.random_partition_graph([10, 20, 15], 0.9, 0.02, seed=0)
    graph.add_node("alone")
    assert communities(graph).tolist() == [2] * 10 + [0] * 20 + [1] * 15 + [3]


def test_a_graph_with_no_link():
    groups = communities(nx.empty_graph(3))
    assert groups.tolist() == [0, 1, 2]
    assert np.isnan(modularity(nx.empty_graph(3), groups))


def test_communities_do_not_depend_on_the_hash_seed():
    code = (
        "import networkx as nx; from stocknet_utils.structure.groups import communities;"
        "print(communities(nx.relabel_nodes(nx.gnm_random_graph(60, 150, seed=0), str)).tolist())"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_communities_are_those_of_networkx(resolution):
    for seed in range(12):
        tree, loose = nx.random_labeled_tree(90, seed=seed), nx.gnm_random_graph(80, 150, seed)
        for graph in (tree, loose, nx.cycle_graph(5 + 7 * seed)):
            graph = nx.from_numpy_array(nx.to_numpy_array(graph))  # neighbours in order
            theirs = nx.community.louvain_communities(graph, resolution=resolution, seed=seed)
            ours = communities(graph, resolution=resolution, seed=seed)
            expected = sorted(theirs, key=lambda group: (-len(group), min(group)))
            assert [set(members.index) for _, members in ours.groupby(ours)] == expected
