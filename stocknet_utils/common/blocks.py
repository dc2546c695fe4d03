"""Resample the rows of a time series in blocks, so that neighbouring days stay together."""

from numbers import Integral

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count, expect


def default_block(n_rows: int) -> int:
    """Return the usual block length for a series: the cube root of its length, rounded up.

    Examples
    --------
    >>> default_block(252)
    7
    """
    return max(1, int(np.ceil(np.cbrt(n_rows) - 1e-9)))


def block_indices(n_rows: int, block: int | None, rng: np.random.Generator) -> NDArray[np.intp]:
    """Draw the row numbers of one circular block bootstrap sample.

    Runs of consecutive rows start at random places and are laid end to end. A run that passes the
    last row carries on from the first, so every row is equally likely. The scheme is that of
    Politis and Romano (1992).

    Parameters
    ----------
    n_rows : int
        Length of the series, and of the sample.
    block : int or None
        Length of a run. None means ``default_block(n_rows)``.
    rng : numpy.random.Generator
        Source of the starting places.

    Returns
    -------
    ndarray of shape (n_rows,)

    Examples
    --------
    >>> block_indices(8, 4, np.random.default_rng(0)).tolist()
    [6, 7, 0, 1, 5, 6, 7, 0]
    """
    checked_count("n_rows", n_rows)
    expect(rng, np.random.Generator, "rng", "numpy.random.default_rng")
    block = checked_block(n_rows, block)
    starts = rng.integers(n_rows, size=-(-n_rows // block))
    return ((starts[:, None] + np.arange(block)) % n_rows).ravel()[:n_rows]


def block_subsample(
    n_rows: int, size: int, block: int | None, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Draw `size` different row numbers, in runs of `block` consecutive rows.

    Examples
    --------
    >>> len(set(block_subsample(20, 12, 4, np.random.default_rng(0))))
    12
    """
    block = checked_block(n_rows, block)
    rows = np.roll(np.arange(n_rows), rng.integers(n_rows))
    turn = rng.permutation(-(-n_rows // block)).repeat(block)[:n_rows]
    return rows[np.argsort(turn, kind="stable")[:size]]


def resampled(values: NDArray, rows: NDArray) -> pd.DataFrame:
    """Take some rows, and label the columns by position.

    A thinly traded stock can stand still in all those rows. It is left out, and so has no link.
    """
    sample = values[rows]
    moving = np.flatnonzero((sample != sample[0]).any(axis=0))
    return pd.DataFrame(sample[:, moving], columns=moving, copy=False)


def checked_block(n_rows: int, block: int | None) -> int:
    """Return the block length to use, or refuse one that the series cannot hold."""
    if block is None:
        return default_block(n_rows)
    if not isinstance(block, Integral) or not 1 <= block <= n_rows:
        raise InputError(f"A block must hold between 1 and {n_rows} rows, not {block}.")
    return block


def block_of_a_half(n_rows: int, block: int | None) -> int:
    """As :func:`checked_block`, for a study whose samples must differ from the data."""
    if 2 * (block := checked_block(n_rows, block)) > n_rows:
        raise InputError(
            f"Blocks of {block} rows leave every sample nearly the same as the {n_rows} rows of "
            f"the data. Use at most {n_rows // 2}."
        )
    return block
