import networkx as nx
import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from stocknet_utils.embedding import _skipgram as module
from stocknet_utils.embedding._skipgram import pair_counts, train_on_counts
from stocknet_utils.embedding.graphs import walk_graph
from stocknet_utils.embedding.walks import sample_walks


def tree_counts(n_nodes):
    weights = walk_graph(nx.random_labeled_tree(n_nodes, seed=0)).weights
    return pair_counts(sample_walks(weights, 40, 10, 2, 0.5, 0), n_nodes, 5)


def loss_and_gradient(counts, vectors):
    """Skip-gram's loss, written out densely in double precision."""
    inputs, outputs = vectors.astype(float)
    totals = counts.sum(axis=1, dtype=float)
    negatives = 5 * np.outer(totals, totals**0.75 / (totals**0.75).sum())
    products = inputs @ outputs.T
    loss = counts * np.logaddexp(0, -products) + negatives * np.logaddexp(0, products)
    slopes = negatives * expit(products) - counts * expit(-products)
    return loss.sum(), np.stack([slopes @ outputs, slopes.T @ inputs])


@pytest.mark.parametrize("window", [1, 3, 20])
def test_counts_are_the_mean_over_every_shrunken_window(window):
    walks = np.random.default_rng(window).integers(6, size=(5, 9))
    expected = np.zeros((6, 6))
    for walk in walks:
        for centre, other in np.ndindex(9, 9):
            for reach in range(1, window + 1):
                expected[walk[centre], walk[other]] += (0 < abs(centre - other) <= reach) / window
    np.testing.assert_allclose(pair_counts(walks, 6, window), expected, rtol=1e-6)


def test_a_count_beyond_32_bits_does_not_overflow():
    gaps = np.arange(1, 3000)
    expected = 2 * ((3000 - gaps) * (3001 - gaps)).sum() / 3000
    assert pair_counts(np.zeros((1, 3000), int), 1, 3000).item() == pytest.approx(expected)


def test_thinning_keeps_each_node_as_often_as_gensim_does():
    from gensim.models import Word2Vec

    walks = np.random.default_rng(0).choice(4, size=(20, 10_000), p=[0.7, 0.2, 0.08, 0.02])
    model = Word2Vec(min_count=1, sample=0.02)
    model.build_vocab(walks.tolist())
    expected = [model.wv.get_vecattr(node, "sample_int") / 2**32 for node in range(4)]
    kept = pair_counts(walks, 4, 1, thinning=0.02).sum(axis=1) / 2
    np.testing.assert_allclose(kept / np.bincount(walks.ravel()), expected, rtol=0.03)


def test_thinning_leaves_no_node_without_a_pair():
    walks = sample_walks(walk_graph(nx.star_graph(50)).weights, 2, 1, 1, 1, 0)
    assert pair_counts(walks, 51, 5, thinning=1e-6).sum(axis=1).min() > 0


@pytest.mark.parametrize("n_nodes", [30, 301], ids=["one tile", "padded tiles"])
def test_the_stripes_average_to_the_exact_gradient(n_nodes):
    rng = np.random.default_rng(0)
    counts = tree_counts(n_nodes)
    loss = module._split(counts, rng)
    vectors = rng.standard_normal((2, len(loss.draws), 5), np.float32)
    estimates = np.empty((len(loss.rest), *vectors.shape), np.float32)
    for stripe, estimate in enumerate(estimates):
        module._gradient(estimate, vectors, loss, stripe)
    _, exact = loss_and_gradient(counts[np.ix_(loss.order, loss.order)], vectors[:, :n_nodes])
    error = estimates.mean(axis=0)[:, :n_nodes] - exact
    assert np.abs(error).max() < 1e-3 * np.abs(exact).max()


def test_the_fast_logistic_is_accurate_and_never_overflows():
    products = np.array([*np.linspace(-30, 30, 601), -1e30, 1e30], np.float32)
    ours = [module.slope(x, np.float32(0), np.float32(1)) for x in products]
    np.testing.assert_allclose(ours, expit(products), atol=1e-5)


@pytest.mark.parametrize(("n_nodes", "dim"), [(12, 128), (40, 4), (150, 16)])
def test_training_ends_near_the_minimum_that_scipy_finds(n_nodes, dim):
    counts = tree_counts(n_nodes)

    def objective(flat):
        loss, gradient = loss_and_gradient(counts, flat.reshape(2, n_nodes, dim))
        return loss, gradient.ravel()

    start = np.random.default_rng(0).normal(0, 0.1, 2 * n_nodes * dim)
    least = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 300}).fun
    assert objective(np.ravel(train_on_counts(counts, [dim], 0)))[0] < 1.03 * least
