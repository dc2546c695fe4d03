import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.embedding.training import node2vec
from stocknet_utils.embedding.tree import correlation_tree, similarity_along_tree, tree_summary
from stocknet_utils.embedding.vectors import Embedding


def test_weights_are_correlations_and_a_contrary_stock_keeps_a_vector():
    rng = np.random.default_rng(0)
    returns = pd.DataFrame(
        rng.normal(size=(200, 1)) + rng.normal(size=(200, 5)), columns=[*"ABCDE"]
    )
    returns["E"] *= -1
    tree = correlation_tree(returns)
    for a, b, weight in tree.edges(data="weight"):
        assert weight == pytest.approx(0.01 if "E" in (a, b) else returns[a].corr(returns[b]))
    assert "E" in node2vec(tree).vectors.index


def test_the_summary_is_networkxs():
    tree = nx.random_labeled_tree(40, seed=0)
    nx.set_edge_attributes(tree, 0.3, "weight")
    summary = tree_summary(tree)
    assert summary["mean_path"] == pytest.approx(nx.average_shortest_path_length(tree))
    assert summary["longest_path"] == nx.diameter(tree)
    assert summary["leaves"] == nx.degree_histogram(tree)[1]


def test_similarity_is_grouped_by_path_length_in_any_row_order():
    angles = pd.Series([0.6, 0.0, 0.9, 0.3], list("CADB"))
    embedding = Embedding(pd.concat([np.cos(angles), np.sin(angles)], axis=1))
    along = similarity_along_tree(nx.path_graph("ABCD"), embedding)
    np.testing.assert_allclose(along["median"], np.cos([0.3, 0.6, 0.9]))
