"""The compiled kernel of the minimum spanning tree: Prim's method on a full matrix."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def grow_tree(matrix: np.ndarray, best: np.ndarray, pair: np.ndarray, edges: np.ndarray) -> None:
    """Grow the tree from stock 0. ``pair`` holds i * n + j, whose order settles ties."""
    n = len(matrix)
    newest = 0
    for step in range(n - 1):
        pair[newest] = -1
        pick = -1
        for stock in range(n):
            if pair[stock] < 0:
                continue
            value = matrix[newest, stock]
            if value >= best[stock]:
                code = newest * n + stock if newest < stock else stock * n + newest
                if value > best[stock] or code < pair[stock]:
                    best[stock], pair[stock] = value, code
            if (
                pick < 0
                or best[stock] > best[pick]
                or (best[stock] == best[pick] and pair[stock] < pair[pick])
            ):
                pick = stock
        edges[step, 0], edges[step, 1] = pair[pick] // n, pair[pick] % n
        newest = pick
