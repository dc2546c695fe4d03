from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stocknet_utils.networks.faces import Faces
from stocknet_utils.networks.filtered import mst
from stocknet_utils.networks.planar import pmfg


def plain_loop(matrix, is_planar=lambda edges: nx.is_planar(nx.Graph(edges))):
    """The definition. Python's sort is stable, which gives the documented order of ties."""
    kept = []
    for pair in sorted(combinations(range(len(matrix)), 2), key=lambda pair: -matrix[pair]):
        if is_planar([*kept, pair]):
            kept.append(pair)
    return set(kept)


def pairs(graph):
    return {tuple(sorted(edge)) for edge in graph.edges}


def symmetric(values):
    upper = np.triu(values, 1)
    return upper + upper.T + np.eye(len(values))


def market(n, rng):
    sectors = rng.normal(size=(60, 4))[:, rng.integers(4, size=n)] * rng.uniform(-0.5, 1.5, n)
    returns = rng.normal(size=(60, 1)) * rng.uniform(0, 1, n) + sectors + rng.normal(size=(60, n))
    return np.corrcoef(returns.T)


def points(n, rng):
    """Long chains and rings, whose graphs hinge at many pairs."""
    places = rng.normal(size=(n, rng.integers(1, 4)))
    if places.shape[1] > 1 and rng.random() < 0.5:
        places /= np.linalg.norm(places, axis=1, keepdims=True)
    return np.exp(-np.linalg.norm(places[:, None] - places, axis=2))


def hubs(n, rng):
    loadings = rng.uniform(-0.9, 0.9, n)
    return np.outer(loadings, loadings)


def noise(n, rng):
    return rng.uniform(-1, 1, (n, n))


@settings(max_examples=80)
@given(st.data(), st.integers(1, 11))
def test_equals_the_plain_loop_with_ties_and_negative_correlations(data, n):
    entries = st.lists(st.integers(-3, 3), min_size=n * n, max_size=n * n)
    matrix = symmetric(np.reshape(data.draw(entries), (n, n)) / 3)
    assert pairs(pmfg(pd.DataFrame(matrix))) == plain_loop(matrix)


@pytest.mark.parametrize("shape", [market, points, hubs, noise])
def test_equals_the_networkx_loop_on_larger_graphs(shape):
    matrix = symmetric(shape(30, np.random.default_rng(0)))
    assert pairs(pmfg(pd.DataFrame(matrix))) == plain_loop(matrix)


@pytest.mark.parametrize("shape", [market, points, hubs, noise])
@pytest.mark.parametrize("decimals", [1, 12])
def test_equals_the_planarity_loop_on_many_graphs(shape, decimals):
    planarity = pytest.importorskip("planarity")
    rng = np.random.default_rng(decimals)
    for n in rng.integers(6, 50, size=20):
        matrix = symmetric(shape(n, rng)).round(decimals)
        assert pairs(pmfg(pd.DataFrame(matrix))) == plain_loop(matrix, planarity.is_planar)


@pytest.mark.parametrize("shape", [market, points, hubs, noise])
def test_is_maximal_planar_and_holds_the_tree(shape):
    corr = pd.DataFrame(symmetric(shape(300, np.random.default_rng(1))).round(2))
    graph = pmfg(corr)
    assert graph.size() == 3 * 300 - 6
    assert nx.is_planar(graph)
    assert pairs(mst(corr)) <= pairs(graph)


@pytest.mark.parametrize("shape", [market, hubs, lambda n, rng: np.zeros((n, n))])
def test_searches_grow_with_the_stocks_and_not_with_the_pairs(shape, monkeypatch):
    searches, route = [], Faces.route
    monkeypatch.setattr(Faces, "route", lambda *given: searches.append(1) or route(*given))
    pmfg(pd.DataFrame(symmetric(shape(200, np.random.default_rng(0)))))
    assert 200 < len(searches) < 10 * 200


def test_sums_found_by_the_plain_loop_on_the_real_panels(shared):
    asx = pd.read_csv(shared / "data/asx/prices.csv", index_col=0)
    prices = pd.read_csv(shared / "data/sp500/prices.csv.gz", index_col=0)
    returns = np.log(prices.loc["2021":"2022"].dropna(axis=1)).diff().dropna()
    assert pmfg(asx.corr()).size("weight") == pytest.approx(460.5477101, abs=1e-7)
    assert pmfg(returns.corr()).size("weight") == pytest.approx(925.3125265, abs=1e-7)
