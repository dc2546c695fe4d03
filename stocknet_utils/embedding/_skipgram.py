"""Skip-gram with negative sampling, trained on pair counts instead of on the walks.

The skip-gram loss sees the walks only through C[i, j], how often j stands in the window around i:

    sum over i, j of  -C[i, j] log s(u_i . v_j) - N[i, j] log s(-u_i . v_j)

where s is the logistic function and N[i, j] the expected number of times that j is drawn as a
negative example for i. Adam minimises it here. Each step takes the frequent pairs exactly, and the
rest from one stripe of tiles of the matrix, so a step's cost grows with the number of nodes and
not with its square.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from stocknet_utils.common.compiled import kernel, kernel_step
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count
from stocknet_utils.common.threads import one_thread
from stocknet_utils.embedding._walker import skip, split_mix

NEGATIVES = 5
NOISE_EXPONENT = 0.75

_BASE_STEPS = 48
_PASSES = 3  # further steps: this many for each stripe
_RATE = 0.15  # at 16 dimensions
_TILE = 128
_FREQUENT_SHARE = 0.02  # of the pairs of either node, so a node has few frequent partners
_SMOOTHING_ROUNDS = 4
_START_LENGTH = 2.0
_SHORT_START_LENGTH = 0.3  # few nodes leave dimensions unused, where a long start stays as noise
_START_OFFSET = 2.0
_TAKEN = np.float32(-1)


def pair_counts(
    walks: np.ndarray, n_nodes: int, window: int, *, thinning: float = 1.0, seed: int = 0
) -> np.ndarray:
    """Count how often two nodes share a window, as a symmetric matrix.

    Word2Vec shrinks each window to a random size from 1 to `window`, so a pair d steps apart is
    seen with probability (window - d + 1) / window. That is its weight here. Before that, it
    thins frequent words: a visit to a node with the share f of all visits is kept with probability
    sqrt(thinning / f) + thinning / f. The default keeps all.

    Parameters
    ----------
    walks : array of shape (n_walks, walk_length)
        The numbers of the nodes visited.
    n_nodes, window : int
    thinning : float
    seed : int
        Of the thinning.

    Returns
    -------
    ndarray of shape (n_nodes, n_nodes)

    Examples
    --------
    >>> pair_counts(np.array([[0, 1, 2]]), 3, window=2)[0].tolist()
    [0.0, 1.0, 0.5]
    """
    checked_count("n_nodes", n_nodes)
    checked_count("window", window)
    walks = np.asarray(walks)
    if (
        walks.ndim != 2
        or walks.dtype.kind not in "iu"
        or not 0 <= walks.min() <= walks.max() < n_nodes
    ):
        raise InputError(f"walks must be rows of whole numbers from 0 to {n_nodes - 1}.")
    window = int(window)
    may_overflow = walks.size * window * (window + 1) // 2 >= 2**32
    forward = np.zeros((n_nodes, n_nodes), np.int64 if may_overflow else np.uint32)
    walks = np.ascontiguousarray(walks, np.int32).view(np.uint32)
    key = np.random.default_rng(seed).integers(2**64, dtype=np.uint64)
    keep = keep_chances(count_visits(walks, n_nodes), thinning)
    order = walks[:, 0].argsort()  # walks from one node meet the same pairs, which stay in cache
    _count_forward(forward, walks, order, window, keep, key, np.empty_like(walks[0]))
    counts = np.empty(forward.shape, np.float32)
    for first in range(0, n_nodes, _TILE):  # a band of columns stays in the processor's cache
        band = slice(first, first + _TILE)
        counts[band] = np.add(forward[band], forward[:, band].copy().T, dtype=np.float32) / window
    return counts


def count_visits(walks: np.ndarray, n_nodes: int) -> np.ndarray:
    """Like ``np.bincount``, which would copy the walks at twice their size."""
    visits = np.zeros(n_nodes, np.int64)
    _tally(visits, walks.ravel())
    return visits


@kernel()
def _tally(visits: np.ndarray, nodes: np.ndarray) -> None:
    for node in nodes:
        visits[node] += 1


def keep_chances(visits: np.ndarray, thinning: float) -> np.ndarray:
    """The chance that thinning keeps a visit to each node, on the scale of a 32-bit draw."""
    ratio = thinning * visits.sum() / visits.clip(min=1)
    return (np.sqrt(ratio) + ratio) * 2.0**32


@dataclass(frozen=True)
class _Loss:
    """The loss's weights, for nodes shuffled and padded to fill n_tiles x n_tiles square tiles."""

    order: np.ndarray
    frequent: sparse.csr_array
    rest: np.ndarray  # (stripe, tile, row, column); _TAKEN where the pair is frequent
    draws: np.ndarray  # negative examples drawn for each node
    noise: np.ndarray  # each node's chance to be drawn


def train_on_counts(
    counts: np.ndarray, dims: Sequence[int], seed: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Skip-gram's input and output vectors in each of ``dims``, from symmetric pair counts."""
    rng = np.random.default_rng(seed)
    loss = _split(counts, rng)
    return [_minimise(loss, dim, deepcopy(rng)) for dim in dims]


def _minimise(loss: _Loss, dim: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    vectors = _smooth_start(loss, dim, rng)
    gradient, mean, square = (np.zeros_like(vectors) for _ in range(3))
    steps = _BASE_STEPS + _PASSES * len(loss.rest)
    rate = _RATE * (16 / dim) ** 0.5
    # More threads gain nothing on tiles this small, and could change the order of sums.
    with one_thread():
        for step in range(1, steps + 1):
            _gradient(gradient, vectors, loss, stripe=step % len(loss.rest))
            size = rate * (1 - (step - 1) / steps) * (1 - 0.9**step) ** 0.5 / (1 - 0.8**step)
            _adam(vectors.ravel(), gradient.ravel(), mean.ravel(), square.ravel(), np.float32(size))
    inputs, outputs = vectors[:, np.argsort(loss.order)]
    return inputs, outputs


def _split(counts: np.ndarray, rng: np.random.Generator) -> _Loss:
    n_nodes = len(counts)
    n_tiles = -(-n_nodes // _TILE)
    side = -(-n_nodes // n_tiles)
    order = rng.permutation(n_nodes)
    padding = (0, n_tiles * side - n_nodes)
    totals = np.pad(counts.sum(axis=1)[order], padding)
    noise = totals**NOISE_EXPONENT

    rest = np.zeros((n_tiles, n_tiles, side, side), np.float32)
    pairs = np.empty((2 * n_nodes * int(1 / _FREQUENT_SHARE + 1), 2), np.int32)
    found = _deal(rest, pairs, counts, order, _FREQUENT_SHARE * totals)
    rows, columns = pairs[:found].T
    frequent = sparse.csr_array(
        (counts[order[rows], order[columns]], (rows, columns)), shape=(len(totals),) * 2
    )
    return _Loss(order, frequent, rest, NEGATIVES * totals, noise / noise.sum())


def _smooth_start(loss: _Loss, dim: int, rng: np.random.Generator) -> np.ndarray:
    """Average random vectors over frequent partners, so that neighbours start close together."""
    start = rng.standard_normal((len(loss.draws), dim), np.float32)
    totals = loss.frequent.sum(axis=1)[:, None] + np.float32(1e-9)
    for _ in range(_SMOOTHING_ROUNDS):
        start += loss.frequent @ start / totals
        start -= start.mean(axis=0)
    length = _START_LENGTH if len(start) > _TILE else _SHORT_START_LENGTH
    start *= length / (np.linalg.norm(start, axis=1, keepdims=True) + np.float32(1e-9))
    # Most pairs never meet, so a typical product must be negative: shift the two sets apart.
    offset = np.float32(_START_OFFSET / dim**0.5)
    return np.stack([start + offset, start - offset])


def _gradient(gradient: np.ndarray, vectors: np.ndarray, loss: _Loss, stripe: int) -> None:
    """Estimate the loss's gradient. The mean over all stripes is the exact gradient."""
    n_tiles, _, side, _ = loss.rest.shape
    across = (np.arange(n_tiles) + stripe) % n_tiles
    tiled, tiled_gradient = (array.reshape(2, n_tiles, side, -1) for array in (vectors, gradient))
    inputs, outputs = tiled[0], tiled[1, across]
    slopes = inputs @ outputs.transpose(0, 2, 1)
    _tile_slopes(slopes, loss.rest[stripe], loss.draws, loss.noise, stripe)
    tiled_gradient[0] = slopes @ outputs
    tiled_gradient[1, across] = slopes.transpose(0, 2, 1) @ inputs
    pairs = loss.frequent
    _add_frequent(
        gradient, vectors, pairs.indptr, pairs.indices, pairs.data, loss.draws, loss.noise
    )


@kernel()
def _count_forward(
    forward: np.ndarray,
    walks: np.ndarray,
    order: np.ndarray,
    window: int,
    keep: np.ndarray,
    key: np.uint64,
    kept: np.ndarray,
) -> None:
    for walk in order:
        length, own_key = 0, skip(key, walk * walks.shape[1])
        for step in range(walks.shape[1]):
            own_key, _, coin = split_mix(own_key)
            kept[length] = walks[walk, step]
            # The first step always counts, so that no node is left without a pair to learn from.
            length += (coin < keep[walks[walk, step]]) | (step < 2)
        for gap in range(1, min(window + 1, length)):
            for step in range(length - gap):
                forward[kept[step], kept[np.uint64(step + gap)]] += window + 1 - gap


@kernel()
def _deal(
    rest: np.ndarray, pairs: np.ndarray, counts: np.ndarray, order: np.ndarray, cut: np.ndarray
) -> int:
    """Deal the counts into tiles, list the frequent pairs, and return how many there are."""
    n_tiles, side = rest.shape[1], rest.shape[2]
    found = 0
    for i in range(len(order)):
        tile, row = i // side, i % side
        for across in range(n_tiles):
            stripe = (across - tile) % n_tiles
            for j in range(across * side, min((across + 1) * side, len(order))):
                count = counts[order[i], order[j]]
                if count > cut[i] or count > cut[j]:
                    pairs[found, 0], pairs[found, 1] = i, j
                    found += 1
                    count = _TAKEN
                rest[stripe, tile, row, j - across * side] = count
    return found


@kernel_step(fastmath=True)
def slope(product: np.float32, positive: np.float32, negative: np.float32) -> np.float32:
    """Differentiate one pair's loss. exp is a cubic to the 32nd power, which vectorises."""
    one, limit = np.float32(1), np.float32(20)
    x = (product if product > -limit else -limit) if product < limit else limit
    x *= np.float32(-1 / 32)
    power = one + x * (one + x * (np.float32(1 / 2) + x * np.float32(1 / 6)))
    for _ in range(5):
        power *= power
    return (positive + negative) / (one + power) - positive


@kernel(fastmath=True)
def _tile_slopes(
    products: np.ndarray, counts: np.ndarray, draws: np.ndarray, noise: np.ndarray, stripe: int
) -> None:
    n_tiles, side = products.shape[0], products.shape[1]
    for tile in range(n_tiles):
        chances = noise[(tile + stripe) % n_tiles * side :]
        for i in range(side):
            drawn = draws[tile * side + i]
            for j in range(side):
                size = slope(products[tile, i, j], counts[tile, i, j], drawn * chances[j])
                scale = np.float32(0) if counts[tile, i, j] == _TAKEN else np.float32(n_tiles)
                products[tile, i, j] = scale * size


@kernel(fastmath=True)
def _add_frequent(
    gradient: np.ndarray,
    vectors: np.ndarray,
    starts: np.ndarray,
    partners: np.ndarray,
    counts: np.ndarray,
    draws: np.ndarray,
    noise: np.ndarray,
) -> None:
    dim = vectors.shape[2]
    for i in range(len(draws)):
        for pair in range(starts[i], starts[i + 1]):
            j = np.uint32(partners[pair])
            product = np.float32(0)
            for k in range(dim):
                product += vectors[0, i, k] * vectors[1, j, k]
            size = slope(product, counts[pair], draws[i] * noise[j])
            for k in range(dim):
                gradient[0, i, k] += size * vectors[1, j, k]
            for k in range(dim):
                gradient[1, j, k] += size * vectors[0, i, k]


@kernel(fastmath=True)
def _adam(
    vectors: np.ndarray,
    gradient: np.ndarray,
    mean: np.ndarray,
    square: np.ndarray,
    size: np.float32,
) -> None:
    for k in range(len(vectors)):
        mean[k] += np.float32(0.2) * (gradient[k] - mean[k])
        square[k] += np.float32(0.1) * (gradient[k] * gradient[k] - square[k])
        vectors[k] -= size * mean[k] / (np.sqrt(square[k]) + np.float32(1e-8))
