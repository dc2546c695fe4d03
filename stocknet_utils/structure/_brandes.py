"""The compiled kernel of betweenness and closeness."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def shortest_paths(
    starts: np.ndarray,
    neighbours: np.ndarray,
    whole: np.ndarray,
    real: np.ndarray,
    between: np.ndarray,
    closeness: np.ndarray,
) -> None:
    """Brandes's method: search breadth first from each stock, then share credit on the way back."""
    n = len(between)
    queue, depth, paths, credit = whole[0], whole[1], real[0], real[1]
    for source in range(n):
        for stock in range(n):
            depth[stock], paths[stock], credit[stock] = -1, 0.0, 0.0
        queue[0], depth[source], paths[source] = source, 0, 1.0
        done, found, total = 0, 1, 0
        while done < found:
            stock = queue[done]
            done += 1
            total += depth[stock]
            for slot in range(starts[stock], starts[stock + 1]):
                other = neighbours[slot]
                if depth[other] < 0:
                    depth[other], queue[found] = depth[stock] + 1, other
                    found += 1
                if depth[other] == depth[stock] + 1:
                    paths[other] += paths[stock]
        for place in range(found - 1, 0, -1):
            stock = queue[place]
            between[stock] += credit[stock]
            share = (1 + credit[stock]) / paths[stock]
            for slot in range(starts[stock], starts[stock + 1]):
                other = neighbours[slot]
                if depth[other] == depth[stock] - 1:
                    credit[other] += paths[other] * share
        if total:
            closeness[source] = (found - 1) ** 2 / (total * (n - 1))
