from functools import partial
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.filtered import (
    knn_graph,
    mst,
    ranked_pairs,
    threshold_graph,
    tmfg,
)
from stocknet_utils.networks.planar import pmfg

FILTERS = [mst, pmfg, tmfg, partial(threshold_graph, links=5), partial(knn_graph, k=2)]


def returns_of(n, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(30, n)) + rng.normal(size=(30, 1)) * rng.normal(size=n))


def pairs(graph):
    return {tuple(sorted(edge)) for edge in graph.edges}


def ranked(corr):
    matrix = corr.to_numpy()
    return sorted(combinations(range(len(corr)), 2), key=lambda pair: -matrix[pair])


@pytest.mark.parametrize("absolute", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_mst_equals_kruskal_with_ties(seed, absolute):
    corr = returns_of(15, seed).corr().round(1)
    parts, expected = nx.utils.UnionFind(), set()
    for i, j in ranked(corr.abs() if absolute else corr):
        if parts[i] != parts[j]:
            parts.union(i, j)
            expected.add((i, j))
    assert pairs(mst(corr, absolute=absolute)) == expected


def test_mst_keeps_a_pair_at_distance_zero():
    returns = returns_of(6)
    returns[6] = 2 * returns[2]
    tree = mst(returns.corr())
    assert nx.is_tree(tree)
    assert tree.edges[2, 6]["distance"] == pytest.approx(0, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_tmfg_equals_trying_every_stock_in_every_triangle(seed):
    corr = returns_of(16, seed).corr()
    matrix = corr.to_numpy()
    mean = matrix[np.triu_indices(16, 1)].mean()
    strength = [sum(x for j, x in enumerate(matrix[i]) if j != i and x > mean) for i in range(16)]
    start = np.argsort(strength)[-4:].tolist()
    expected, triangles = nx.complete_graph(start), list(combinations(start, 3))
    while left := set(range(16)) - set(expected):
        _, stock, corners = max((matrix[s, list(t)].sum(), s, t) for s in left for t in triangles)
        expected.add_edges_from((stock, corner) for corner in corners)
        triangles.remove(corners)
        triangles += [(a, b, stock) for a, b in combinations(corners, 2)]
    graph = tmfg(corr)
    assert pairs(graph) == pairs(expected)
    assert nx.is_planar(graph)
    assert nx.is_chordal(graph)


@pytest.mark.parametrize("links", [0, 1, 17, 66])
def test_threshold_graph_keeps_the_strongest_pairs(links):
    corr = returns_of(12).corr().round(1)
    assert pairs(threshold_graph(corr, links=links)) == set(ranked(corr)[:links])


@pytest.mark.parametrize("count", [0, 1, 40, 700, 5000, None])
@pytest.mark.parametrize("misleading", [False, True])
def test_ranking_a_few_pairs_equals_sorting_them_all(count, misleading):
    corr = returns_of(80).corr().round(2)
    if misleading:  # the strongest pairs are all in the rows that set the bar
        corr.iloc[::4, ::4] += 2
    among = np.random.default_rng(0).random((80, 80)) < 0.8
    expected = [[i, j] for i, j in ranked(corr) if among[i, j] and among[j, i]]
    assert ranked_pairs(corr.to_numpy(), count, among).tolist() == expected[:count]


def test_a_lopsided_entry_is_found_far_from_the_diagonal():
    matrix = np.eye(600)
    matrix[590, 3] = 0.5
    with pytest.raises(InputError, match="symmetric"):
        mst(matrix)


@pytest.mark.parametrize("threshold", [-1, -0.2, 0, 0.3, 1])
def test_a_threshold_is_inclusive(threshold):
    corr = returns_of(12).corr().round(1)
    expected = {pair for pair in ranked(corr) if corr.loc[pair] >= threshold}
    assert pairs(threshold_graph(corr, threshold=threshold)) == expected


@pytest.mark.parametrize("k", [0, 1, 3, 11])
def test_neighbours_by_k_and_by_size_agree_with_the_definition(k):
    corr = returns_of(12).corr()
    expected = {tuple(sorted((i, j))) for i in corr for j in corr[i].drop(i).nlargest(k).index}
    assert pairs(knn_graph(corr, k=k)) == expected
    assert pairs(knn_graph(corr, links=len(expected))) == expected


def test_neighbours_reach_every_size():
    corr = returns_of(7).corr()
    assert [knn_graph(corr, links=links).size() for links in range(22)] == list(range(22))


@pytest.mark.parametrize("build", FILTERS)
def test_tickers_weights_and_distances(build):
    corr = returns_of(6).set_axis(list("FBDACE"), axis=1).corr()
    before = corr.copy()
    graph = build(corr)
    assert list(graph) == list("FBDACE")
    assert graph.size() >= 5
    for a, b, link in graph.edges(data=True):
        assert link["weight"] == corr.loc[a, b]
        assert link["distance"] == pytest.approx(np.sqrt(2 - 2 * corr.loc[a, b]))
    pd.testing.assert_frame_equal(corr, before)


@pytest.mark.parametrize("build", [mst, pmfg, tmfg])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5])
def test_very_few_stocks(build, n):
    graph = build(returns_of(n).corr())
    assert len(graph) == n
    assert graph.size() == (n - 1 if build is mst or n < 3 else 3 * n - 6)


@pytest.mark.parametrize("build", FILTERS)
@pytest.mark.parametrize("value", [1.0, np.nan])
def test_a_constant_or_missing_series_is_named(build, value):
    with pytest.raises(InputError, match=r"missing for FLAT\."):
        build(returns_of(6).assign(FLAT=value).corr())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda corr: returns_of(6), "same tickers"),
        (lambda corr: corr.iloc[::-1], "same order"),
        (lambda corr: corr * 1e-4, "Covariances"),
        (lambda corr: 1 - corr, "distances"),
        (lambda corr: corr.where(np.tri(6, dtype=bool), 0), "symmetric"),
        (lambda corr: corr.rename(index={1: 0}, columns={1: 0}), "more than once"),
        (lambda corr: corr.map(lambda value: "x"), "numbers"),
    ],
)
def test_other_tables_are_refused(spoil, cause):
    with pytest.raises(InputError, match=cause):
        mst(spoil(returns_of(6).corr()))


@pytest.mark.parametrize(
    ("build", "options"),
    [
        (threshold_graph, {}),
        (threshold_graph, {"links": 2, "threshold": 0.5}),
        (threshold_graph, {"links": 16}),
        (threshold_graph, {"threshold": np.nan}),
        (knn_graph, {}),
        (knn_graph, {"k": 6}),
        (knn_graph, {"k": 1.5}),
        (knn_graph, {"links": -1}),
    ],
)
def test_impossible_sizes_are_refused(build, options):
    with pytest.raises(InputError):
        build(returns_of(6).corr(), **options)
