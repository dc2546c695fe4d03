import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.structure.centrality import (
    centralities,
    centrality_score,
    degree,
    hub_share,
)


def eigenvector_centrality(graph):
    return centralities(graph)["eigenvector"]


@pytest.mark.parametrize("links", [0, 15, 40, 120])
def test_measures_equal_networkx_on_connected_and_broken_graphs(links):
    graph = nx.relabel_nodes(nx.gnm_random_graph(30, links, seed=links), "S{}".format)
    table = centralities(graph)
    assert table.degree.to_dict() == dict(graph.degree)
    assert table.betweenness.to_dict() == pytest.approx(nx.betweenness_centrality(graph), abs=1e-11)
    assert table.closeness.to_dict() == pytest.approx(nx.closeness_centrality(graph))


@pytest.mark.parametrize("n", [30, 200])
def test_eigenvector_equals_networkx_on_a_connected_graph(n):
    graph = nx.barabasi_albert_graph(n, 2, seed=0)
    expected = pd.Series(nx.eigenvector_centrality_numpy(graph))
    np.testing.assert_allclose(eigenvector_centrality(graph), expected / expected.max(), atol=1e-9)


@pytest.mark.parametrize("n", [2, 7, 401])
def test_eigenvector_of_a_path_is_a_sine(n):
    sine = np.sin(np.pi * np.arange(1, n + 1) / (n + 1))
    found = eigenvector_centrality(nx.path_graph(n))
    np.testing.assert_allclose(found, sine / sine.max(), atol=1e-8)
    assert found.equals(eigenvector_centrality(nx.path_graph(n)))


def test_eigenvector_treats_equal_parts_alike_and_a_lone_stock_as_zero():
    parts = [nx.complete_graph(4), nx.complete_graph(4), nx.path_graph(2), nx.empty_graph(1)]
    found = eigenvector_centrality(nx.disjoint_union_all(parts))
    np.testing.assert_allclose(found, [1] * 8 + [1 / 3] * 2 + [0])


def test_directions_signs_and_loops_are_ignored():
    arrows = nx.DiGraph([("A", "B", {"weight": -2}), ("B", "A"), ("C", "B"), ("C", "C")])
    assert degree(arrows).to_dict() == {"A": 1, "B": 2, "C": 1}


def test_score_tells_a_leaf_at_the_hub_from_one_far_away():
    score = centrality_score(nx.Graph(["Ha", "Hb", "Hc", "cd", "de"]))
    assert score["H"] > score["a"] == score["b"] > score["e"]


def test_hub_share():
    assert hub_share(nx.cycle_graph(40)) == 0.05
    assert np.isnan(hub_share(nx.empty_graph(3)))
