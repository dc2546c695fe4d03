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


def test_the_search_finds_the_leading_eigenvectors_of_a_larger_graph():
    returns = sn.log_returns(sn.simulate_market(n_stocks=300, n_days=250).prices)
    weights = recipe.link_weights(recipe.prepare_returns(returns)).toarray()
    scale = weights.sum(axis=1) ** -0.5
    values, directions = np.linalg.eigh((np.eye(300) + scale[:, None] * weights * scale) / 2)
    exact = sn.Embedding(pd.DataFrame((directions * values**8)[:, -64:]))
    found = sn.Embedding(pd.DataFrame(diffusion_vectors(weights, steps=8, dim=64)))
    np.testing.assert_allclose(found.pair_similarities(), exact.pair_similarities(), atol=0.01)


def test_every_stock_gets_a_unit_vector_whatever_its_units(returns):
    vectors = sn.embed_stocks(returns).vectors
    assert vectors.index.equals(returns.columns)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1)
    rescaled = sn.embed_stocks(returns * np.arange(1, 61)).vectors
    np.testing.assert_allclose(rescaled @ rescaled.T, vectors @ vectors.T, atol=1e-6)


@pytest.mark.parametrize(("n_stocks", "n_neighbours"), [(4, 1), (31, 10), (300, 40)])
@pytest.mark.parametrize("negative_links", [False, True])
def test_links_grow_as_the_squared_lead(n_stocks, n_neighbours, negative_links):
    returns = pd.DataFrame(np.random.default_rng(0).normal(size=(50, n_stocks)))
    corr, shares = returns.corr().to_numpy(), np.zeros((n_stocks, n_stocks))
    for stock in range(n_stocks):
        others = np.delete(corr[stock], stock)
        size = abs(others) if negative_links else others
        lead = (size - np.sort(size)[-n_neighbours - 1]).clip(min=0) ** 2
        signs = np.sign(others) if negative_links else 1
        shares[stock] = np.insert(lead / lead.sum() * signs, stock, 0)
    weights = recipe.link_weights(returns, negative_links=negative_links).toarray()
    np.testing.assert_allclose(weights, (shares + shares.T) / 2, atol=1e-12)


@pytest.mark.parametrize("n_days", [150, 400])
def test_styles_go_and_industries_stay(n_days):
    rng = np.random.default_rng(0)
    styles, industries = rng.normal(size=(n_days, 2)), rng.normal(size=(n_days, 10))
    noise = rng.normal(size=(n_days, 200))
    returns = pd.DataFrame(industries.repeat(20, 1) + styles @ rng.normal(0, 0.4, (2, 200)) + noise)

    def explained(table, factors):
        values = ((table - table.mean()) / table.std()).to_numpy()
        return ((np.linalg.qr(factors)[0].T @ values) ** 2).sum() / (values**2).sum()

    cleaned = recipe.remove_styles(returns)
    assert explained(cleaned, styles) < 0.2 * explained(returns, styles)
    assert explained(cleaned, industries) > explained(returns, industries)


@pytest.mark.parametrize("shape", [(4, 2), (5, 3), (4, 300), (25, 200)])
def test_the_smallest_samples_get_vectors(shape):
    vectors = sn.embed_stocks(np.random.default_rng(0).normal(0, 0.01, shape)).vectors
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1)


def test_more_copies_of_a_stock_than_neighbours_stay_together(returns):
    copies = pd.DataFrame({f"COPY{k}": returns.iloc[:, 0] for k in range(45)})
    nearest = sn.embed_stocks(returns.join(copies)).similar("COPY7", 5).index
    assert set(nearest) <= {*copies, returns.columns[0]}


def test_ranks_are_those_of_pandas_with_ties_or_without(returns):
    mixed = returns.join(returns.round(2).iloc[:, :3].add_suffix(" rounded"))
    pd.testing.assert_frame_equal(recipe.ranks(mixed), mixed.rank() / (len(mixed) + 1) - 0.5)


def test_transforms(returns):
    market = ((returns - returns.mean()) / returns.std()).mean(axis=1)
    assert remove_market(returns).corrwith(market).abs().max() < 1e-12
    pd.testing.assert_frame_equal(normal_scores(np.expm1(50 * returns)), normal_scores(returns))
    before, after = (np.linalg.svd(damp_factors(returns, n), compute_uv=False) for n in (0, 2))
    np.testing.assert_allclose(after, np.r_[(before[:2] * before[2]) ** 0.5, before[2:]])


@pytest.mark.parametrize("shape", [(199, 60), (30, 60), (199, 9), (3, 60)])
def test_damping_equals_that_by_a_full_decomposition(returns, shape):
    part = returns.iloc[: shape[0], : shape[1]]
    left, strengths, right = np.linalg.svd((part - part.mean()) / part.std(ddof=0), False)
    n = min(4, min(part.shape) // 4)
    strengths[:n] = np.sqrt(strengths[:n] * strengths[n])
    np.testing.assert_allclose(damp_factors(part), left * strengths @ right, atol=1e-9)
