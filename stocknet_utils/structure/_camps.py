"""The compiled kernels that bound the frustration index."""

from numpy.typing import NDArray

from stocknet_utils.common.compiled import kernel


@kernel
def anneal(
    starts: NDArray,
    neighbours: NDArray,
    signs: NDArray,
    chances: NDArray,
    draws: NDArray,
    state: NDArray,
) -> int:
    """Move one node at a time to the other camp while cooling; return the ``draws`` used.

    ``chances[sweep, cost]`` is that of a move which breaks so many more links than it mends.
    ``state`` holds each node's camp, its camp in the best split seen, and the pull of its links.
    """
    camps, best, pull = state[0], state[1], state[2]
    change = least = used = 0
    for sweep in range(len(chances)):
        for node in range(len(camps)):
            cost = camps[node] * pull[node]
            if cost > 0:
                if cost >= chances.shape[1] or chances[sweep, cost] == 0:
                    continue
                used += 1
                if draws[used - 1] >= chances[sweep, cost]:
                    continue
            camps[node] = -camps[node]
            change += cost
            for at in range(starts[node], starts[node + 1]):
                pull[neighbours[at]] += 2 * camps[node] * signs[at]
        if change < least:
            least = change
            for node in range(len(camps)):
                best[node] = camps[node]
    return used


@kernel
def pack_cycles(
    starts: NDArray,
    neighbours: NDArray,
    link_at: NDArray,
    first: NDArray,
    second: NDArray,
    broken: NDArray,
    room: NDArray,
) -> int:
    """Count negative cycles that share no link, shortest first.

    A cycle of one broken link and any number of whole ones is negative. ``broken`` holds two
    copies of the links' marks, and ``room`` four rows of zeros by node. Both are written to.
    """
    n = len(starts) - 1
    taken, waiting = broken[0], broken[1]
    queue, depth, seen, reached_by = room[0], room[1], room[2], room[3]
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
