import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding import walks as module
from stocknet_utils.embedding.walks import random_walks, step_probabilities, walk_reach


def weighted_graph(seed):
    """Triangles, uneven weights, a leaf and a second component."""
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(7, 0.55, seed=seed)
    graph.add_edges_from([*nx.utils.pairwise(range(8)), (8, 9)])
    nx.set_edge_attributes(graph, {edge: rng.uniform(0.1, 1) for edge in graph.edges}, "weight")
    return graph


def by_definition(graph, previous, current, p, q):
    def bias(node):
        if previous is None:
            return 1
        return [1 / p, 1, 1 / q][nx.shortest_path_length(graph, previous, node)]

    odds = pd.Series({x: link.get("weight", 1) * bias(x) for x, link in graph[current].items()})
    return odds / odds.sum()


def fit_to_definition(graph, walks, p, q):
    """The p-value of a chi-squared test over every first step and every later one."""
    paths = np.pad(walks.to_numpy(dtype=int), ((0, 0), (1, 0)), constant_values=-1)
    triples = np.lib.stride_tricks.sliding_window_view(paths, 3, axis=1).reshape(-1, 3)
    statistic = freedom = 0
    for (previous, current), rows in pd.DataFrame(triples).groupby([0, 1]):
        expected = len(rows) * by_definition(
            graph, None if previous < 0 else previous, current, p, q
        )
        seen = rows[2].value_counts()
        assert set(seen.index) <= set(expected.index)
        statistic += (seen.sub(expected, fill_value=0) ** 2 / expected).sum()
        freedom += len(expected) - 1
    return chi2.sf(statistic, freedom)


@pytest.mark.parametrize("tabled_degree", [64, 3, 0], ids=["tables", "both", "rejection"])
@pytest.mark.parametrize(("seed", "p", "q"), [(0, 2, 0.5), (1, 0.25, 4), (2, 3, 5), (3, 1, 1)])
def test_frequencies_match_the_exact_probabilities(monkeypatch, tabled_degree, seed, p, q):
    monkeypatch.setattr(module, "_MAX_TABLED_DEGREE", tabled_degree)
    graph = weighted_graph(seed)
    walks = random_walks(graph, walk_length=12, walks_per_node=2000, p=p, q=q, seed=seed)
    assert fit_to_definition(graph, walks, p, q) > 0.001


def test_the_frequency_test_detects_a_slightly_wrong_bias():
    graph = weighted_graph(0)
    walks = random_walks(graph, walk_length=12, walks_per_node=2000, p=2, q=0.55)
    assert fit_to_definition(graph, walks, 2, 0.5) < 1e-6


def test_a_large_hub_is_left_in_proportion_to_the_weights():
    weights = np.random.default_rng(0).lognormal(size=150)
    star = nx.Graph((0, leaf, {"weight": weight}) for leaf, weight in enumerate(weights, 1))
    walks = random_walks(star, walk_length=40, walks_per_node=100, p=1, q=1).to_numpy(dtype=int)
    seen = np.bincount(walks[:, 1:].ravel())[1:]
    expected = weights / weights.sum() * seen.sum()
    assert chi2.sf(((seen - expected) ** 2 / expected).sum(), 149) > 0.001


def test_step_probabilities_follow_the_definition():
    graph = weighted_graph(4)
    for previous, current in graph.to_directed().edges:
        exact = step_probabilities(graph, previous, current, p=3, q=0.2)
        assert exact.to_dict() == pytest.approx(
            by_definition(graph, previous, current, 3, 0.2).to_dict()
        )
    with pytest.raises(InputError, match="no link between 0 and 9"):
        step_probabilities(graph, 0, 9)


@pytest.mark.parametrize("length", [2, 7])
def test_a_walk_of_length_l_holds_l_nodes_and_r_start_at_each(length):
    walks = random_walks(nx.cycle_graph("ABCDE"), walk_length=length, walks_per_node=9)
    assert walks.shape == (45, length)
    assert walks[0].value_counts().to_dict() == dict.fromkeys("ABCDE", 9)


def test_on_a_tree_only_the_ratio_of_q_to_p_matters():
    tree = nx.random_labeled_tree(20, seed=0)
    assert random_walks(tree, p=2, q=0.5).equals(random_walks(tree, p=8, q=2))
    assert not random_walks(tree, p=2, q=0.5).equals(random_walks(tree, p=2, q=2))


def test_zero_weights_self_links_and_distances_are_not_followed():
    graph = nx.Graph()
    graph.add_edge("A", "B", weight=1e-6, distance=1)
    graph.add_edge("C", "D", weight=1)
    graph.add_edge("B", "C", weight=0, distance=100)
    graph.add_edge("A", "A", weight=1)
    walks = random_walks(graph, walk_length=4)
    assert set(walks.agg("".join, axis=1)) == {"ABAB", "BABA", "CDCD", "DCDC"}


def test_a_negative_weight_needs_a_rule():
    def triangle(*weights):
        links = zip(["AB", "BC", "AC"], weights, strict=True)
        return nx.Graph((*ends, {"weight": weight}) for ends, weight in links)

    signed = triangle(0.5, 0.2, -0.7)
    with pytest.raises(InputError, match=r"between A and C .* negative='drop'"):
        random_walks(signed)
    assert random_walks(signed, negative="drop").equals(random_walks(triangle(0.5, 0.2, 0)))
    assert random_walks(signed, negative="absolute").equals(random_walks(triangle(0.5, 0.2, 0.7)))
    assert signed["A"]["C"]["weight"] == -0.7


def test_reach_counts_new_nodes_and_walks_at_home():
    walks = pd.DataFrame([list("ABAC"), list("CDCD"), list("DCAB")])
    reach = walk_reach(walks, pd.Series({"A": "x", "B": "x", "C": "y"}))
    assert reach["visited"].tolist() == pytest.approx([1, 2, 7 / 3, 3])
    assert reach["at_home"].tolist() == [1, 0.5, 1, 0]
