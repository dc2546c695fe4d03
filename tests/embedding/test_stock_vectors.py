import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import stocknet_utils as sn
from stocknet_utils.embedding import stock_vectors as recipe
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.networks.transforms import damp_factors, normal_scores, remove_market


@pytest.fixture(scope="module")
def returns():
    return sn.log_returns(sn.simulate_market(n_stocks=60, n_days=200).prices)


@pytest.mark.parametrize("seed", range(5))
def test_diffusion_vectors_compare_where_walks_end(seed):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.normal(size=(12, 12)) * (rng.random((12, 12)) < 0.3), 2) + np.eye(12, k=1)
    weights = upper + upper.T
    degrees = abs(weights).sum(axis=1)
    ends = np.linalg.matrix_power((np.eye(12) + weights / degrees[:, None]) / 2, 4) / degrees**0.5
    ends /= np.linalg.norm(ends, axis=1, keepdims=True)
    vectors = diffusion_vectors(sparse.csr_array(weights), steps=4, dim=12, seed=seed)
    np.testing.assert_allclose(vectors @ vectors.T, ends @ ends.T, atol=1e-9)


def test_every_stock_gets_a_unit_vector_whatever_its_units(returns):
    vectors = sn.embed_stocks(returns).vectors
    assert vectors.index.equals(returns.columns)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1)
    rescaled = sn.embed_stocks(returns * np.arange(1, 61)).vectors
    np.testing.assert_allclose(rescaled @ rescaled.T, vectors @ vectors.T, atol=1e-6)


def test_a_stock_with_no_link_is_tied_to_its_closest(returns):
    weights = recipe.link_weights(returns, penalty=1.0).toarray()
    closest = (returns.corr().to_numpy() - 2 * np.eye(60)).argmax(axis=1)
    assert (weights[np.arange(60), closest] > 0).all()
    assert (weights == weights.T).all() and (weights > 0).sum() <= 120


def test_transforms(returns):
    market = ((returns - returns.mean()) / returns.std()).mean(axis=1)
    assert remove_market(returns).corrwith(market).abs().max() < 1e-12
    pd.testing.assert_frame_equal(normal_scores(np.expm1(50 * returns)), normal_scores(returns))
    before, after = (np.linalg.svd(damp_factors(returns, n), compute_uv=False) for n in (0, 2))
    np.testing.assert_allclose(after, np.r_[(before[:2] * before[2]) ** 0.5, before[2:]])
