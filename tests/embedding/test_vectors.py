import numpy as np
import pandas as pd
import pytest
from gensim.models import KeyedVectors
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.vectors import Embedding

NAMES = [f"S{k}" for k in range(30)]


def random_embedding(seed, dim=6):
    rng = np.random.default_rng(seed)
    return Embedding(pd.DataFrame(rng.normal(size=(30, dim)) * rng.lognormal(size=(30, 1)), NAMES))


@pytest.mark.parametrize("seed", range(10))
def test_queries_give_gensims_answers(seed):
    ours, theirs = random_embedding(seed), KeyedVectors(6)
    theirs.add_vectors(NAMES, ours.vectors.to_numpy())
    for got, expected in (
        (ours.similar("S3", 7), theirs.most_similar("S3", topn=7)),
        (ours.analogy("S1", "S2", "S3"), theirs.most_similar(["S2", "S3"], ["S1"], topn=5)),
    ):
        assert list(got.index) == [name for name, _ in expected]
        np.testing.assert_allclose(got, [value for _, value in expected], atol=1e-6)
    assert ours.odd_one_out(NAMES[:5]) == theirs.doesnt_match(NAMES[:5])


def test_pair_similarities_are_scipys():
    embedding = random_embedding(0)
    np.testing.assert_allclose(
        embedding.pair_similarities(), 1 - pdist(embedding.vectors, "cosine")
    )


def test_the_projection_is_scikit_learns_up_to_sign():
    embedding = random_embedding(0)
    pca, view = PCA(3), embedding.project(3)
    np.testing.assert_allclose(view.points.abs(), abs(pca.fit_transform(embedding.unit_vectors)))
    np.testing.assert_allclose(view.shares, pca.explained_variance_ratio_)


def test_two_dimensions_project_to_a_flat_third():
    view = random_embedding(0, dim=2).project(3)
    assert (view.points["PC3"] == 0).all()
    assert view.shares.sum() == pytest.approx(1)


def test_asking_for_too_many_gives_all_the_others():
    assert sorted(random_embedding(0).similar("S0", 99).index) == sorted(NAMES[1:])


def test_bad_questions_are_refused():
    embedding = random_embedding(0)
    with pytest.raises(InputError, match="XYZ"):
        embedding.analogy("S1", "XYZ", "S2")
    with pytest.raises(InputError, match="three different"):
        embedding.odd_one_out(["S1", "S2", "S1"])
    with pytest.raises(InputError, match="at least 1"):
        embedding.similar("S1", -1)
