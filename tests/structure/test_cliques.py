from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import stocknet_utils as sn
from stocknet_utils.chapters.toys import toy_network
from stocknet_utils.structure import cliques as module
from stocknet_utils.structure.cliques import (
    TooManyCliquesError,
    count_triangles,
    find_cliques,
    intensity_counts,
    pattern_counts,
    sector_counts,
)


def network_of(table):
    table = np.array(table, dtype=float)
    np.fill_diagonal(table, 0)
    tickers = pd.Index([f"S{k:03}" for k in range(len(table))])
    return sn.SignedNetwork(sparse.csr_array(table), tickers, 0.1)


def random_network(seed):
    return network_of(np.random.default_rng(seed).choice([-1, 0, 2], (14, 14), p=[0.15, 0.5, 0.35]))


def splits_into_camps(graph):
    sides = (dict(zip(graph, signs, strict=True)) for signs in product((1, -1), repeat=len(graph)))
    return any(all(s[a] * s[b] == sign for a, b, sign in graph.edges(data="sign")) for s in sides)


@pytest.mark.parametrize("size", [3, 4])
@pytest.mark.parametrize("seed", range(4))
def test_cliques_match_networkx(seed, size, monkeypatch):
    monkeypatch.setattr(module, "_CANDIDATES_AT_ONCE", 7)
    network = random_network(seed)
    graph, arrows = network.to_undirected(), network.to_networkx()
    sectors = pd.Series(["a"] * 7 + ["b"] * 3 + [None] * 4, network.tickers)
    expected = {}
    for members in (sorted(c) for c in nx.enumerate_all_cliques(graph) if len(c) == size):
        labels = set(sectors[members].fillna(""))
        expected[tuple(members)] = (
            pytest.approx(2 * arrows.subgraph(members).size() / (size * (size - 1)) - 1),
            splits_into_camps(graph.subgraph(members)),
            labels.pop() if len(labels) == 1 else "",
        )
    found = find_cliques(network, size, sectors=sectors[::-1]).fillna({"sector": ""})
    assert len(found) == len(expected) > 0
    rows = found.itertuples(index=False)
    assert {row[:size]: (row.intensity, row.balanced, row.sector) for row in rows} == expected


@pytest.mark.parametrize("seed", range(4))
def test_counted_triangles_match_listed_ones(seed):
    network = random_network(seed)
    counts = count_triangles(network.signs)
    by_negative = [
        counts.all_positive,
        counts.one_negative,
        counts.two_negative,
        counts.three_negative,
    ]
    assert by_negative == np.bincount(find_cliques(network)["negative"], minlength=4).tolist()


def test_patterns_tell_all_arrangements_of_a_four_clique_apart():
    shapes, types = {}, {}
    for signs in product((1, -1), repeat=6):
        table = np.zeros((4, 4))
        table[np.triu_indices(4, 1)] = signs
        clique = find_cliques(network_of(table), 4).iloc[0]
        both = table + table.T
        shape = min(tuple(both[np.ix_(order, order)].flat) for order in permutations(range(4)))
        shapes.setdefault(clique["pattern"], set()).add(shape)
        types[clique["pattern"]] = clique["type"]
    assert [len(found) for found in shapes.values()] == [1] * 11
    balanced = {pattern: kind for pattern, kind in types.items() if kind != "unbalanced"}
    assert balanced == {"0000": "4-1", "3111": "4-2", "2222": "4-3"}


@pytest.mark.parametrize("seed", range(3))
def test_triangles_around_hubs_match_the_traces_of_products(seed):
    rng = np.random.default_rng(seed)
    pull = rng.random(120) ** 3
    upper = np.triu(rng.random((120, 120)) < np.add.outer(pull, pull), 1)
    upper = upper * rng.choice([1, 1, -1], upper.shape)
    plus, minus = (1 * (upper + upper.T == sign) for sign in (1, -1))
    walks = plus @ plus @ plus / 6, plus @ plus @ minus / 2, plus @ minus @ minus / 2
    expected = [round(np.trace(closed)) for closed in (*walks, minus @ minus @ minus / 6)]
    assert count_triangles(upper + upper.T).summary["count"].tolist() == expected


def test_a_dense_network_is_counted_but_not_listed():
    network = network_of(np.ones((200, 200)))
    assert count_triangles(network.signs).total == 200 * 199 * 198 // 6
    with pytest.raises(TooManyCliquesError, match="Raise the penalty"):
        find_cliques(network, 4)


def test_the_limit_is_inclusive():
    network = network_of(np.ones((6, 6)))
    assert len(find_cliques(network, limit=20)) == len(list(combinations(range(6), 3)))
    with pytest.raises(TooManyCliquesError):
        find_cliques(network, limit=19)


def test_other_sizes_are_refused():
    with pytest.raises(sn.InputError, match="3 or 4"):
        find_cliques(toy_network(), 5)


def test_summaries_of_the_toy():
    sectors = pd.Series(["Banks", "Banks", "Banks", "Mines", None], list("ABCDE"))
    triangles = find_cliques(toy_network(), sectors=sectors)
    assert intensity_counts(triangles)["share"].tolist() == [0, 0.5, 0.5, 0]
    assert pattern_counts(triangles).to_numpy().tolist() == [["3-1", 1], ["3-2", 1]]
    table = sector_counts(triangles, sectors)
    assert table.T.to_dict("list") == {"Banks": [3, 1, 1, 1], "Mines": [1, 0, 0, 0]}


@pytest.mark.parametrize("size", [3, 4])
def test_an_empty_network_has_empty_tables(size):
    network = network_of(np.zeros((5, 5)))
    sectors = pd.Series("Banks", network.tickers)
    found = find_cliques(network, size, sectors=sectors)
    assert found.empty and np.isnan(count_triangles(network.signs).balanced_share)
    for table in (intensity_counts(found), pattern_counts(found), sector_counts(found, sectors)):
        assert len(table) and not table["cliques"].any()
