"""The compiled kernels that bound the frustration index."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_SWEEPS = 150


@njit(cache=True, nogil=True)
def anneal(
    starts: NDArray,
    neighbours: NDArray,
    link_at: NDArray,
    sign: NDArray,
    start: NDArray,
    heat: float,
    rng: np.random.Generator,
) -> NDArray:
    """Move one node at a time to the other camp while cooling; return the best split seen."""
    camps, best = start.copy(), start.copy()
    change = least = 0
    for sweep in range(_SWEEPS):
        temperature = heat * (1 - sweep / _SWEEPS)
        for node in range(len(camps)):
            cost = 0
            for at in range(starts[node], starts[node + 1]):
                cost += sign[link_at[at]] * camps[neighbours[at]]
            cost *= camps[node]
            if cost <= 0 or (
                cost < 12 * temperature and rng.random() < np.exp(-cost / temperature)
            ):
                camps[node] = -camps[node]
                change += cost
        if change < least:
            least, best = change, camps.copy()
    return best


@njit(cache=True, nogil=True)
def pack_cycles(
    starts: NDArray,
    neighbours: NDArray,
    link_at: NDArray,
    first: NDArray,
    second: NDArray,
    broken: NDArray,
) -> int:
    """Count negative cycles that share no link, shortest first.

    A cycle of one broken link and any number of whole ones is negative.
    """
    n = len(starts) - 1
    taken, waiting = broken.copy(), broken.copy()
    queue, depth = np.zeros(n, np.int64), np.zeros(n, np.int64)
    seen, reached_by = np.zeros(n, np.int64), np.zeros(n, np.int64)
    count = search = 0
    for longest in (2, 3, 4, 6, n):
        for link in range(len(waiting)):
            if not waiting[link]:
                continue
            search += 1
            source, goal = first[link], second[link]
            queue[0], depth[source], seen[source] = source, 0, search
            head, tail = 0, 1
            while head < tail and seen[goal] != search and depth[queue[head]] < longest:
                node = queue[head]
                head += 1
                for at in range(starts[node], starts[node + 1]):
                    other = neighbours[at]
                    if not taken[link_at[at]] and seen[other] != search:
                        seen[other], depth[other] = search, depth[node] + 1
                        reached_by[other], queue[tail] = link_at[at], other
                        tail += 1
            if seen[goal] == search:
                count += 1
                waiting[link] = False
                while goal != source:
                    step = reached_by[goal]
                    taken[step] = True
                    goal = first[step] + second[step] - goal
    return count
