"""The compiled kernel of betweenness and closeness."""

import numpy as np

from stocknet_utils.common.compiled import kernel


@kernel
def shortest_paths(
    starts: np.ndarray,
    neighbours: np.ndarray,
    whole: np.ndarray,
    real: np.ndarray,
    between: np.ndarray,
    closeness: np.ndarray,
) -> None:
    """Brandes's method: search breadth first from each stock, then share credit on the way back.

    ``whole`` and ``real`` are room to work in. The whole numbers are unsigned, which spares each
    index a check for wrapping round.
    """
    n = len(between)
    unseen = n + 1  # no stock is so deep
    queue, depth, nearer, farther = whole[0], whole[1], whole[2], whole[3]
    paths, credit = real[0], real[1]
    for source in range(n):
        for stock in range(n):
            depth[stock], paths[stock], credit[stock] = unseen, 0.0, 0.0
        queue[0], depth[source], paths[source] = source, 0, 1.0
        done, found, steps, total = 0, 1, 0, 0
        while done < found:
            stock = queue[done]
            done += 1
            total += int(depth[stock])
            beyond = int(depth[stock]) + 1
            for slot in range(starts[stock], starts[stock + 1]):
                # Written before it is known to count, since a branch here is hard to predict.
                other = neighbours[slot]
                queue[found], nearer[steps], farther[steps] = other, stock, other
                found += depth[other] == unseen
                steps += depth[other] >= beyond
                depth[other] = min(depth[other], beyond)
        for step in range(steps):
            paths[farther[step]] += paths[nearer[step]]
        for step in range(steps - 1, -1, -1):
            stock, other = nearer[step], farther[step]
            credit[stock] += paths[stock] * (1 + credit[other]) / paths[other]
        credit[source] = 0
        for stock in range(n):
            between[stock] += credit[stock]
        if total:
            closeness[source] = (found - 1) ** 2 / (total * (n - 1))
