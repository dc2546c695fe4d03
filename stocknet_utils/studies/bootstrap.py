"""Resample the rows of a time series in blocks, so that neighbouring days stay together."""

import numpy as np
from numpy.typing import NDArray

from stocknet_utils.data.errors import InputError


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

    Runs of consecutive rows start at random places and are laid end to end. A run that
    passes the last row carries on from the first, so every row is equally likely.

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
    block = default_block(n_rows) if block is None else block
    if not 1 <= block <= n_rows:
        raise InputError(f"A block must hold between 1 and {n_rows} rows, not {block}.")
    starts = rng.integers(n_rows, size=-(-n_rows // block))
    return ((starts[:, None] + np.arange(block)) % n_rows).ravel()[:n_rows]
