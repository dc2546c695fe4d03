import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.by_name import filtered_network
from stocknet_utils.networks.filtered import knn_graph, mst, threshold_graph, tmfg
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.planar import pmfg
from stocknet_utils.networks.similarities import similarity


def returns_of(n_days, n_stocks):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(n_days, n_stocks)) + rng.normal(size=(n_days, 1)))


@pytest.mark.parametrize(
    ("method", "build", "size"),
    [
        ("mst", mst, {}),
        ("pmfg", pmfg, {}),
        ("tmfg", tmfg, {}),
        ("threshold", threshold_graph, {"links": 54}),
        ("knn", knn_graph, {"links": 54}),
    ],
)
def test_one_call_equals_the_two_steps(method, build, size):
    returns = returns_of(80, 20)
    options = {"measure": "partial", "denoised": True, "penalty": 0.05}
    expected = build(similarity(returns, **options), **size)
    assert filtered_network(returns, method, **options).edges == expected.edges


@pytest.mark.parametrize(
    ("method", "links", "cause"), [("pmfg", 10, "54 links"), ("tree", None, "one of 'mst'")]
)
def test_impossible_requests_are_refused(method, links, cause):
    with pytest.raises(InputError, match=cause):
        filtered_network(returns_of(80, 20), method, links=links)


@pytest.mark.parametrize("n_days", [15, 80])
@pytest.mark.parametrize("links", [0, 1, 19, 54, 120])
def test_pairs_gives_the_lasso_network_of_the_wanted_size(n_days, links):
    returns = returns_of(n_days, 20)
    graph = lasso_network(returns, pairs=links).to_undirected()
    assert graph.size() == links
    refitted = lasso_network(returns, graph.graph["penalty"]).to_undirected()
    assert set(graph.edges) == set(refitted.edges)


def test_the_search_for_pairs_ends_when_the_data_allow_fewer_links():
    assert 20 <= lasso_network(returns_of(4, 20), pairs=190).n_pairs <= 20 * 3
