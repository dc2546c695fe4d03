"""The compiled kernels that sample biased walks."""

import numpy as np

from stocknet_utils.common.compiled import kernel, kernel_step

# Walkers advance in groups, so that the processor overlaps their memory reads.
GROUP = 32
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@kernel_step()
def _hops(starts: np.ndarray, heads: np.ndarray, previous: int, node: int) -> int:
    """Return 0 for a step back, 1 for a neighbour of the previous node, 2 for a step onward."""
    low = starts[previous]
    span = starts[previous + 1] - low
    while span > 1:  # with no branch on the data, which the processor could not foresee
        half = span >> 1
        low += half * (heads[np.uint64(low + half)] <= node)
        span -= half
    return (node != previous) * (1 + (heads[np.uint64(low)] != node))


@kernel()
def fill_alias_tables(
    tables: np.ndarray,
    states: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    weights: np.ndarray,
    biases: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Walker's alias method: equally likely slots of (threshold, link if below, link if not)."""
    for state in range(len(states)):
        offset, size, previous = states[state, 0], states[state, 1], states[state, 3]
        first = starts[states[state, 2]]
        total = 0.0
        for k in range(size):
            mass[k] = weights[first + k]
            if previous >= 0:
                mass[k] *= biases[_hops(starts, heads, previous, heads[first + k])]
            total += mass[k]
        for k in range(size):
            mass[k] = mass[k] / total * size
            tables[offset + k, 0] = 0
            tables[offset + k, 1] = tables[offset + k, 2] = first + k
        donor = 0
        for k in range(size):
            slot = k
            while mass[slot] < 1:
                while donor < size and mass[donor] < 1:
                    donor += 1
                if donor == size:  # only rounding error is left
                    break
                tables[offset + slot, 0] = int(mass[slot] * 2.0**32)
                tables[offset + slot, 2] = first + donor
                mass[donor] -= 1 - mass[slot]
                if donor > k:  # the outer loop has yet to reach it
                    break
                slot = donor


@kernel_step()
def split_mix(key: np.uint64) -> tuple[np.uint64, int, int]:
    """Advance the SplitMix64 generator; return its state and two 32-bit draws."""
    key += _STRIDE
    bits = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return key, np.int64(bits >> np.uint64(32)), np.int64(np.uint32(bits))  # type: ignore[return-value]


@kernel_step()
def skip(key: np.uint64, draws: int) -> np.uint64:
    """The generator's state after so many calls of :func:`split_mix`."""
    return key + np.uint64(draws) * _STRIDE


@kernel()
def walk(
    walks: np.ndarray,
    tables: np.ndarray,
    states: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    acceptance: np.ndarray,
    key: np.uint64,
    work: np.ndarray,
) -> None:
    n_nodes, n_links = len(starts) - 1, len(heads)
    at, slots, coins = work[0], work[1], work[2]
    for first in range(0, len(walks), GROUP):
        group = walks[first : first + GROUP]
        for walker in range(len(group)):
            group[walker, 0] = (first + walker) % n_nodes
            at[walker] = n_links + group[walker, 0]
        for step in range(1, walks.shape[1]):
            for walker in range(len(group)):
                state = np.uint64(at[walker])
                tabled = states[state, 1] > 0
                table = state if tabled else np.uint64(n_links + states[state, 2])
                while True:
                    key, pick, coins[walker] = split_mix(key)
                    slots[walker] = states[table, 0] + (pick * states[table, 1] >> 32)
                    if tabled:
                        break
                    head = heads[_link(tables, slots[walker], coins[walker])]
                    key, _, coin = split_mix(key)
                    previous, chance = states[state, 3], coin / 2.0**32
                    if head != previous and chance < acceptance[1] and chance < acceptance[2]:
                        break  # with no need for the search
                    if chance < acceptance[_hops(starts, heads, previous, head)]:
                        break
            for walker in range(len(group)):
                at[walker] = _link(tables, slots[walker], coins[walker])
            for walker in range(len(group)):
                group[walker, step] = states[np.uint64(at[walker]), 2]


@kernel_step()
def _link(tables: np.ndarray, slot: int, coin: int) -> int:
    return tables[np.uint64(slot), 1 + (coin >= tables[np.uint64(slot), 0])]
