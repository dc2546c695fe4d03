"""The compiled kernel of the minimum spanning tree: Prim's method on a full matrix."""

import numpy as np

from stocknet_utils.common.compiled import kernel


@kernel
def grow_tree(
    matrix: np.ndarray, outside: np.ndarray, best: np.ndarray, pair: np.ndarray, edges: np.ndarray
) -> None:
    """Grow the tree from stock 0, and take each stock that joins it from the list ``outside``.

    By stock, ``best`` is its strongest link to the tree, and ``pair`` that link as i * n + j,
    whose order settles ties.
    """
    n, newest = len(matrix), 0
    for step in range(n - 1):
        kept, pick, strongest = 0, 0, -np.inf
        for place in range(n - step):
            stock = outside[place]
            if stock == newest:
                continue
            outside[np.uint64(kept)] = stock
            kept += 1
            value = matrix[newest, stock]
            if value >= best[stock]:
                code = newest * n + stock if newest < stock else stock * n + newest
                if value > best[stock] or code < pair[stock]:
                    best[stock], pair[stock] = value, code
            if best[stock] >= strongest and (best[stock] > strongest or pair[stock] < pair[pick]):
                pick, strongest = stock, best[stock]
        edges[step] = pair[pick]
        newest = pick
