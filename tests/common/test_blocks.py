import numpy as np
import pytest

from stocknet_utils.common.blocks import block_indices, block_subsample, default_block
from stocknet_utils.common.errors import InputError


def test_rows_within_a_block_are_consecutive():
    rows = block_indices(23, 5, np.random.default_rng(0))
    assert len(rows) == 23
    for start in range(0, 23, 5):
        assert (np.diff(rows[start : start + 5]) % 23 == 1).all()


def test_every_row_is_equally_likely():
    rng = np.random.default_rng(0)
    counts = np.bincount(np.concatenate([block_indices(20, 6, rng) for _ in range(4000)]))
    assert counts / 4000 == pytest.approx(np.ones(20), abs=0.06)


def test_blocks_keep_the_autocorrelation_that_single_rows_lose():
    rng = np.random.default_rng(0)
    series = np.convolve(rng.normal(size=3000), np.ones(4), "valid")

    def lag_one(block):
        sample = series[block_indices(len(series), block, rng)]
        return np.corrcoef(sample[1:], sample[:-1])[0, 1]

    assert lag_one(50) == pytest.approx(0.75, abs=0.05)
    assert lag_one(1) == pytest.approx(0, abs=0.05)


def test_default_block_is_the_cube_root_rounded_up():
    assert [default_block(n) for n in (1, 27, 28, 1000)] == [1, 3, 4, 10]


@pytest.mark.parametrize("block", [0, -1, 11])
def test_impossible_block_is_refused(block):
    with pytest.raises(InputError, match="between 1 and 10"):
        block_indices(10, block, np.random.default_rng(0))


def test_subsample_takes_runs_and_repeats_no_row():
    rng = np.random.default_rng(0)
    samples = np.array([block_subsample(23, 12, 5, rng) for _ in range(2000)])
    assert (np.diff(np.sort(samples)) > 0).all()
    assert ((np.diff(samples) % 23 != 1).sum(axis=1) <= 2).all()
    assert np.bincount(samples.ravel()) / 2000 == pytest.approx(np.full(23, 12 / 23), abs=0.04)
