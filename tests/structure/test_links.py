from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import stocknet_utils as sn
from stocknet_utils.chapters.examples import telling_stock
from stocknet_utils.chapters.toys import toy_network, toy_network_later
from stocknet_utils.structure.links import (
    SINGULAR_CASES,
    coefficient_paths,
    count_links,
    last_penalty,
    link_sweep,
    singular_links,
    stock_degrees,
)

TABLES = arrays(float, (5, 5), elements=st.sampled_from([-2.0, -1e-200, 0.0, 1e-200, 0.5]))
PAIRS = list(permutations(range(5), 2))


def network_of(table):
    matrix = sparse.csr_array(table * (1 - np.eye(5)))
    return sn.SignedNetwork(matrix, pd.Index(list("ABCDE")), 0.1)


@pytest.fixture(scope="module")
def path():
    walks = np.random.default_rng(0).normal(size=(40, 15)).cumsum(axis=0)
    return sn.lasso_path(pd.DataFrame(walks).add_prefix("S"), [0.3, 0, 0.01, 0.01, 1])


@given(TABLES)
def test_kinds_of_link_match_their_definitions(table):
    kinds = [(np.sign(table[i, j]), np.sign(table[j, i])) for i, j in PAIRS if table[i, j]]
    counts = count_links(network_of(table))
    assert counts.links == len(kinds)
    assert counts.negative == sum(there < 0 for there, _ in kinds)
    assert counts.homogeneous == sum(there == back for there, back in kinds)
    assert counts.heterogeneous == sum(there == -back for there, back in kinds)
    assert counts.unilateral == sum(back == 0 for _, back in kinds)
    assert 2 * counts.bilateral_pairs + counts.unilateral == counts.links


@given(TABLES, TABLES)
def test_singular_cases_match_their_definitions(before, after):
    word = {1: "positive", 0: "zero", -1: "negative"}
    changes = [f"{word[np.sign(before[k])]}_to_{word[np.sign(after[k])]}" for k in PAIRS]
    found = singular_links(network_of(before), network_of(after))
    assert found == {case: changes.count(case) for case in SINGULAR_CASES}


def test_the_toys_have_the_singular_links_that_the_book_describes():
    found = singular_links(toy_network(), toy_network_later())
    assert {case for case in found if found[case]} == {"negative_to_positive", "zero_to_negative"}


def test_networks_of_other_stocks_are_refused(path):
    with pytest.raises(sn.InputError, match="same stocks"):
        singular_links(toy_network(), path.network(0.3))


def test_a_sweep_rises_and_compares_each_penalty_with_the_one_below(path):
    sweep = link_sweep(path)
    assert sweep.index.tolist() == [0, 0.01, 0.3, 1]
    assert sweep["density"].iloc[[0, -1]].tolist() == [1, 0]
    before, after = (np.sign(path.network(x).coefficients.to_numpy()) for x in (0.01, 0.3))
    assert sweep["singular"][0.3] == ((after != 0) & (after != before)).sum() > 0
    assert sweep["singular"][0] == sweep["heterogeneous"][0] == 0


def test_a_sweep_needs_a_penalty(path):
    with pytest.raises(sn.InputError, match="at least one"):
        link_sweep(path, [])


def test_last_penalty_looks_past_a_gap():
    counts = pd.Series([12, 0, 10, 3], [0.1, 0.2, 0.3, 0.4])
    assert [last_penalty(counts, at_least=n) for n in (1, 10, 13)] == [0.4, 0.3, None]


def test_degrees_follow_the_arrows():
    degrees, graph = stock_degrees(toy_network()), toy_network().to_networkx()
    assert degrees["incoming"].to_dict() == dict(graph.in_degree)
    assert degrees["outgoing"].to_dict() == dict(graph.out_degree)


def test_coefficient_paths_are_one_stocks_regression(path):
    table = coefficient_paths(path, "S3", [0.3, 1])
    row = path.network(0.3).coefficients.loc["S3"]
    assert table.loc[0.3].to_dict() == row[row != 0].to_dict() != {}
    assert not table.loc[1].any()


def test_the_stock_asked_for_must_exist():
    assert telling_stock(toy_network(), "E") == "E"
    assert telling_stock(toy_network()) != "E"  # it has the fewest links
    with pytest.raises(sn.InputError, match="'Z'"):
        telling_stock(toy_network(), "Z")
