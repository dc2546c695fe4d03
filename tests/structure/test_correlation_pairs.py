import numpy as np

from stocknet_utils.chapters.toys import toy_correlations
from stocknet_utils.structure.correlation_pairs import correlation_bands, pair_correlations


def test_each_pair_counts_once_and_an_edge_goes_to_the_stronger_band():
    bands = correlation_bands(toy_correlations())
    assert bands.to_dict("list") == {"positive": [1, 2, 0, 1, 2], "negative": [0, 1, 2, 0, 1]}


def test_perfect_correlations_are_counted():
    bands = correlation_bands(np.sign(toy_correlations()) * (1 + 1e-15))
    assert bands.iloc[0].tolist() == [6, 4]


def test_the_toy_correlations_could_come_from_real_series():
    assert np.linalg.eigvalsh(toy_correlations()).min() > 0
    assert 1 not in pair_correlations(toy_correlations())
