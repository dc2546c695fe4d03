import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding._kmeans import KMeans as Ours


def kmeans(points, k, **options):
    return Ours(points).clusters(k, **options)


def inertia(points, clusters):
    return ((points - pd.DataFrame(points).groupby(clusters).transform("mean")) ** 2).sum().sum()


@pytest.mark.parametrize("k", [3, 20, 90])
def test_clusters_are_as_tight_as_scikit_learns(k):
    ratios = []
    for seed in range(4):
        points, _ = make_blobs(300, 8, centers=25, cluster_std=3, random_state=seed)
        theirs = KMeans(k, n_init=10, random_state=seed).fit(points).inertia_
        ratios.append(inertia(points, kmeans(points, k, seed=seed)) / theirs)
    assert np.mean(ratios) == pytest.approx(1, abs=0.015)


@pytest.mark.parametrize("seed", range(10))
def test_every_point_ends_at_its_nearest_centre_at_any_scale(seed):
    rng = np.random.default_rng(seed)
    points = (rng.normal(size=(80, 1 + seed)) + 1000) * 10.0 ** (5 * (seed - 5))
    clusters = kmeans(points, 2 + 3 * seed, starts=1, seed=seed)
    centres = pd.DataFrame(points).groupby(clusters).mean()
    assert len(centres) == 2 + 3 * seed
    np.testing.assert_array_equal(cdist(points, centres).argmin(axis=1), clusters)


def test_fewer_distinct_points_than_clusters():
    points = np.repeat([[0.0, 1], [1, 0], [5, 5]], 4, axis=0)
    assert inertia(points, kmeans(points, 7)) == 0
    assert len(set(kmeans(np.ones((5, 2)), 3))) == 1


def test_impossible_requests_are_refused():
    with pytest.raises(InputError, match="3 points cannot form 4"):
        kmeans(np.eye(3), 4)
    with pytest.raises(InputError, match="finite"):
        kmeans(np.full((3, 2), np.nan), 2)
