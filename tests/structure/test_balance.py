from itertools import combinations, product
from math import factorial

import numpy as np
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.structure import frustration
from stocknet_utils.structure.balance import (
    frustration_index,
    triangle_balance,
    walk_balance,
)
from stocknet_utils.structure.signs import sign_matrix


def random_signs(seed, sizes=(3, 13)):
    rng = np.random.default_rng(seed)
    n = rng.integers(*sizes)
    linked = rng.random((n, n)) < rng.uniform(0.2, 1)
    above = np.triu(linked * np.where(rng.random((n, n)) < rng.uniform(0.1, 1), -1, 1), 1)
    return above + above.T


def broken_links(signs, camps):
    return (np.outer(camps, camps) * signs < 0).sum() // 2


def least_broken(signs):
    splits = np.array(list(product((1, -1), repeat=len(signs))))
    agreement = ((splits @ signs) * splits).sum(axis=1).max()
    return (np.abs(signs).sum() - agreement) // 4


@pytest.mark.parametrize("seed", range(20))
def test_triangle_share_equals_a_count_of_all_triples(seed):
    signs = random_signs(seed)
    products = [
        signs[a, b] * signs[b, c] * signs[a, c] for a, b, c in combinations(range(len(signs)), 3)
    ]
    closed = [value > 0 for value in products if value]
    expected = np.mean(closed) if closed else np.nan
    assert triangle_balance(signs) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("seed", range(8))
def test_walk_balance_equals_a_count_of_all_closed_walks(seed):
    signs = random_signs(seed, sizes=(3, 5))
    n = len(signs)
    signed = unsigned = 0.0
    # One entry a walk: where it began, where it is, and the product of its signs.
    began, at, sign = np.arange(n), np.arange(n), np.ones(n)
    for steps in range(12):
        signed += sign[began == at].sum() / factorial(steps)
        unsigned += (began == at).sum() / factorial(steps)
        walk, onward = np.nonzero(signs[at])
        began, at, sign = began[walk], onward, sign[walk] * signs[at[walk], onward]
    assert walk_balance(signs) == pytest.approx(signed / unsigned, abs=2e-4)


def test_walk_balance_does_not_overflow_on_a_dense_network():
    assert walk_balance(1 - np.eye(800)) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(40))
def test_frustration_equals_the_best_of_all_splits(seed):
    signs = random_signs(seed)
    truth = least_broken(signs)
    exact, quick = frustration_index(signs), frustration_index(signs, refine=False)
    assert exact.lower == exact.upper == truth == broken_links(signs, exact.camps)
    assert quick.lower <= truth <= quick.upper == broken_links(signs, quick.camps)


@pytest.mark.parametrize("seed", range(15))
def test_frustration_is_exact_even_when_annealing_fails(seed, monkeypatch):
    monkeypatch.setattr(frustration, "_annealed", lambda links, *_: np.ones(links.n_nodes, int))
    signs = random_signs(seed, sizes=(3, 10))
    result = frustration_index(signs)
    assert result.lower == result.upper == least_broken(signs)


def test_a_gap_is_reported_as_bounds(monkeypatch):
    monkeypatch.setattr(frustration, "MAX_LINKS_INTEGER", 0)
    result = frustration_index(np.eye(7) - 1)
    assert not result.exact
    assert str(result) == "between 7 and 9"


def test_two_camps_are_balanced_by_every_measure():
    rng = np.random.default_rng(0)
    camps = rng.choice([-1, 1], 200)
    above = np.triu(rng.random((200, 200)) < 0.03, 1)
    signs = (above + above.T) * np.outer(camps, camps)
    assert triangle_balance(signs) == 1
    assert walk_balance(signs) == pytest.approx(1)
    assert frustration_index(signs, refine=False).upper == 0


def test_network_without_links():
    signs = np.zeros((4, 4))
    assert np.isnan(triangle_balance(signs))
    assert walk_balance(signs) == 1
    assert str(frustration_index(signs)) == "0"


def test_shuffle_keeps_links_and_numbers_of_signs():
    signs = random_signs(1, sizes=(12, 13))
    links = frustration.Links.of(sign_matrix(signs)).shuffled(np.random.default_rng(0))
    shuffled = links.matrix(links.sign).toarray()
    assert (np.abs(shuffled) == np.abs(signs)).all()
    assert (shuffled == shuffled.T).all()
    assert shuffled.sum() == signs.sum()
    assert (shuffled != signs).any()


@pytest.mark.parametrize(
    "bad", [[[0, 1], [0, 0]], [[1, 1], [1, 0]], [[0, np.nan], [np.nan, 0]], [[0, 1, 1]], "network"]
)
def test_table_that_is_no_signed_network_is_refused(bad):
    with pytest.raises(InputError, match=r"table of signs"):
        walk_balance(bad)
