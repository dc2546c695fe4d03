"""The best few of many scores."""

import numpy as np


def take_highest(scores: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's ``n`` highest scores, falling, and their columns. They become -inf in ``scores``.

    Of tied scores the first comes first. For a small ``n`` this is quicker than a partial sort.
    """
    rows = np.arange(len(scores))
    highest, columns = np.empty((len(rows), n)), np.empty((len(rows), n), int)
    for place in range(n):
        best = columns[:, place] = scores.argmax(axis=1)
        highest[:, place], scores[rows, best] = scores[rows, best], -np.inf
    return highest, columns
