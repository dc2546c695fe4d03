"""The continuous bag of words with negative sampling, by stochastic gradient descent on the walks.

The passes, rates and starting scale are gensim's, which takes ten times as long on vectors as
short as ours: it calls BLAS for every sum, and searches a table for every negative example.
"""

import numpy as np

from stocknet_utils.common.compiled import kernel
from stocknet_utils.embedding._skipgram import (
    NEGATIVES,
    NOISE_EXPONENT,
    count_visits,
    keep_chances,
    slope,
)
from stocknet_utils.embedding._walker import split_mix

PASSES = 5
_FIRST_RATE, _LAST_RATE = 0.025, 0.0001
_SETTLED = 6  # Word2Vec learns nothing from a product beyond this, which keeps the vectors short
_SLOTS_A_NODE = 64  # in the table that negative examples are drawn from


def train_cbow(
    walks: np.ndarray, n_nodes: int, dim: int, window: int, thinning: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return CBOW's input and output vectors."""
    rng = np.random.default_rng(seed)
    walks = rng.permutation(walks).view(np.uint32)
    visits = count_visits(walks, n_nodes)
    shares = np.cumsum(visits**NOISE_EXPONENT)
    noise = shares.searchsorted(np.linspace(0, shares[-1], _SLOTS_A_NODE * n_nodes))
    inputs = (rng.uniform(-1, 1, (n_nodes, dim)) / dim).astype(np.float32)
    outputs = np.zeros_like(inputs)
    _descend(
        inputs,
        outputs,
        walks,
        np.linspace(_FIRST_RATE, _LAST_RATE, PASSES * len(walks), dtype=np.float32),
        int(window),
        keep_chances(visits, thinning),
        noise.astype(np.uint32),
        rng.integers(2**64, dtype=np.uint64),
    )
    return inputs, outputs


@kernel(fastmath=True, _nrt=True)  # arrays made inside overlap with none, so loops run faster
def _descend(
    inputs: np.ndarray,
    outputs: np.ndarray,
    walks: np.ndarray,
    rates: np.ndarray,
    window: int,
    keep: np.ndarray,
    noise: np.ndarray,
    key: np.uint64,
) -> None:
    """Read one walk for each rate, going round the walks as often as that takes."""
    dim = inputs.shape[1]
    kept, targets = np.empty(walks.shape[1], np.uint32), np.empty(1 + NEGATIVES, np.uint32)
    context, change = np.empty(dim, np.float32), np.empty(dim, np.float32)
    sizes = np.empty(len(targets), np.float32)
    for turn in range(len(rates)):
        length = 0
        for step in range(walks.shape[1]):
            key, _, coin = split_mix(key)
            kept[length] = walks[turn % len(walks), step]
            length += (coin < keep[kept[length]]) | (step < 2)
        for centre in range(length):
            key, pick, _ = split_mix(key)
            reach = 1 + (pick * window >> 32)
            first, stop = max(centre - reach, 0), min(centre + reach + 1, length)
            targets[0] = kept[centre]
            for t in range(1, len(targets)):
                key, pick, _ = split_mix(key)
                targets[t] = noise[pick * len(noise) >> 32]

            share = np.float32(1 / (stop - first - 1))
            for k in range(dim):
                context[k] = change[k] = 0
            for place in range(first, stop):
                if place != centre:
                    node = kept[place]
                    for k in range(dim):
                        context[k] += share * inputs[node, k]
            for t in range(len(targets)):
                node, product = targets[t], np.float32(0)
                for k in range(dim):
                    product += context[k] * outputs[node, k]
                is_true, is_false = np.float32(t == 0), np.float32(node != targets[0])
                rate = rates[turn] if abs(product) < _SETTLED else np.float32(0)
                sizes[t] = rate * slope(product, is_true, is_false)
            for t in range(len(targets)):
                node, size = targets[t], sizes[t]
                for k in range(dim):
                    change[k] -= size * outputs[node, k]
                    outputs[node, k] -= size * context[k]
            # As in Word2Vec, each node of the window takes the whole change, not its share.
            for place in range(first, stop):
                if place != centre:
                    node = kept[place]
                    for k in range(dim):
                        inputs[node, k] += change[k]
