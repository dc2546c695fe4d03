import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters.toys import toy_correlations, toy_network
from stocknet_utils.structure.consistency import consistency_sweep, pair_table, sign_consistency

WALKS = pd.DataFrame(np.random.default_rng(1).normal(size=(60, 20)).cumsum(axis=0)).add_prefix("S")


@pytest.mark.parametrize("penalty", [0, 0.01, 0.05])
def test_quadrants_match_dense_arithmetic(penalty):
    network, corr = sn.lasso_network(WALKS, penalty), WALKS.corr().to_numpy()
    mean = np.triu(network.coefficients + network.coefficients.T)
    sides = [(1, 1), (-1, 1), (-1, -1), (1, -1)]
    expected = tuple(((x * corr > 0) & (y * mean > 0)).sum() for x, y in sides)
    found = sign_consistency(network, corr)
    assert found.quadrants == expected
    assert found.consistent_share == (corr * mean > 0).sum() / np.count_nonzero(mean)


def test_correlations_are_matched_by_ticker():
    reordered = toy_correlations().iloc[::-1, [2, 0, 1, 4, 3]]
    table = pair_table(toy_network(), reordered).set_index(["stock_1", "stock_2"])
    assert table.loc["D", "E"].tolist() == [-0.1, 0.1, 2]


def test_a_correlation_of_zero_agrees_with_nothing():
    found = sign_consistency(toy_network(), np.eye(5))
    assert (found.pairs, found.consistent_share, sum(found.quadrants)) == (7, 0, 0)


@pytest.mark.parametrize(
    ("corr", "cause"),
    [
        (toy_correlations().drop(columns="C"), "lack C"),
        (np.eye(6), "shape"),
        (toy_correlations().replace(0.7, np.nan), "B and C"),
    ],
)
def test_unusable_correlations_are_refused(corr, cause):
    with pytest.raises(sn.InputError, match=cause):
        sign_consistency(toy_network(), corr)


def test_a_sweep_has_no_share_where_no_pair_is_linked():
    sweep = consistency_sweep(sn.lasso_path(WALKS, [1, 0]), WALKS.corr())
    assert sweep["pairs"].tolist() == [190, 0]
    assert sweep.loc[0].filter(like="quadrant").sum() == pytest.approx(1)
    assert np.isnan(sweep["consistent"][1])
