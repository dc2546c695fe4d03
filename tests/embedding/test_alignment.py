import numpy as np
import pandas as pd
import pytest
from scipy.stats import ortho_group

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.alignment import (
    align,
    align_periods,
    follow,
    lasting_moves,
    self_similarity,
)

TICKERS = [f"{group}{i}" for group in "ABCD" for i in range(10)]


def periods_with_a_mover(n_periods=6):
    """Four groups in a new random frame each period. A0 joins group B halfway; C0 wanders."""
    rng = np.random.default_rng(0)
    periods = []
    for period in range(n_periods):
        vectors = np.eye(6)[np.repeat(range(4), 10)] + rng.normal(0, 0.05, (40, 6))
        vectors = pd.DataFrame(vectors, index=TICKERS)
        if period >= n_periods // 2:
            vectors.loc["A0"] = np.eye(6)[1]
        vectors.loc["C0"] = rng.normal(size=6)
        periods.append(vectors @ ortho_group.rvs(6, random_state=rng))
    return periods


@pytest.mark.parametrize("seed", range(5))
def test_a_rotation_is_undone_also_for_stocks_that_the_reference_lacks(seed):
    rng = np.random.default_rng(seed)
    truth = pd.DataFrame(rng.normal(size=(40, 5)), index=TICKERS)
    turned = (truth @ ortho_group.rvs(5, random_state=rng)).iloc[5:].sample(frac=1, random_state=1)
    aligned = align(turned, truth.iloc[:30])
    np.testing.assert_allclose(aligned, truth.loc[turned.index], atol=1e-10)


def test_alignment_keeps_every_similarity_and_accepts_unequal_dimensions():
    rng = np.random.default_rng(0)
    vectors = pd.DataFrame(rng.normal(size=(40, 3)), index=TICKERS)
    aligned = align(vectors, pd.DataFrame(rng.normal(size=(40, 5)), index=TICKERS))
    np.testing.assert_allclose(aligned @ aligned.T, vectors @ vectors.T, atol=1e-10)


def test_embeddings_with_no_stocks_in_common_are_refused():
    vectors = periods_with_a_mover()[0]
    with pytest.raises(InputError, match="share 0"):
        align(vectors.iloc[:10], vectors.iloc[10:])


def test_later_periods_do_not_change_earlier_ones():
    periods = periods_with_a_mover()
    whole, part = align_periods(periods, range(6)), align_periods(periods[:3], range(3))
    pd.testing.assert_frame_equal(whole.loc[[0, 1, 2]], part, check_index_type=False)
    assert self_similarity(whole.loc[0], whole.loc[5]).median() > 0.95
    assert self_similarity(periods[0], periods[5]).median() < 0.6


def test_the_planted_mover_is_found_and_followed_while_stocks_enter_and_leave():
    periods = periods_with_a_mover()
    periods[:3] = [vectors.drop("D1") for vectors in periods[:3]]
    periods[5] = periods[5].drop("D2")
    aligned = align_periods(periods, range(6))

    moves = lasting_moves(aligned)
    assert moves.index[0] == "A0"
    assert moves.loc["A0", "move"] > 0.8 > 0.3 > moves.loc["C0", "move"]
    assert "D1" not in moves.index

    journey = follow(aligned, "A0")
    assert {peer[0] for peer in journey.early_peers} == {"A"}
    assert {peer[0] for peer in journey.late_peers} == {"B"}
    assert journey.path["x"].iloc[:3].max() < 0 < journey.path["x"].iloc[3:].min()
    assert len(follow(aligned, "D1").path) == 3
    with pytest.raises(InputError, match="ZZZ"):
        follow(aligned, "ZZZ")
