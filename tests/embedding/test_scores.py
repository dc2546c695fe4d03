from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score, v_measure_score

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.scores import (
    agreement,
    analogy_accuracy,
    cluster_scores,
    neighbour_precision,
    scorable_levels,
    shared_neighbours,
)
from stocknet_utils.embedding.vectors import Embedding


def noisy_classes(sizes, noise):
    rng = np.random.default_rng(0)
    classes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    names = [f"S{k}" for k in range(len(classes))]
    points = np.eye(len(sizes))[classes] + rng.normal(0, noise, (len(classes), len(sizes)))
    return pd.DataFrame(points, names), pd.DataFrame({"sector": classes}, names)


@pytest.mark.parametrize("seed", range(25))
def test_agreement_is_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(10, 300)
    classes = rng.geometric(rng.uniform(0.02, 0.7), n)
    clusters = np.where(rng.random(n) < 0.5, classes, rng.integers(1 + seed, size=n))
    scores = agreement(classes, clusters)
    assert scores["v_measure"] == pytest.approx(v_measure_score(classes, clusters))
    assert scores["ami"] == pytest.approx(adjusted_mutual_info_score(classes, clusters))


@pytest.mark.parametrize(("n_classes", "n_clusters"), [(1, 5), (2, 2), (11, 300), (400, 3)])
def test_chance_holds_in_a_large_market_of_uneven_groups(n_classes, n_clusters):
    draws = np.random.default_rng(0).random((2, 3000)) ** 4
    classes, clusters = (draws * [[n_classes], [n_clusters]]).astype(int)
    expected = adjusted_mutual_info_score(classes, clusters)
    assert agreement(classes, clusters)["ami"] == pytest.approx(expected, abs=1e-9)


def test_chance_is_the_mean_over_every_deal():
    classes, clusters = list("aaabb"), [0, 0, 1, 1, 2]
    mean = np.mean([v_measure_score(classes, deal) for deal in permutations(clusters)])
    assert agreement(classes, clusters)["chance"] == pytest.approx(mean)


@pytest.mark.parametrize("groups", [[0, 0, 0], [0, 1, 2]])
def test_a_match_that_cannot_fail_earns_no_ami(groups):
    assert agreement(groups, groups) == {"v_measure": 1, "chance": 1, "ami": 0}


def test_scores_match_by_ticker_and_skip_unlabelled_stocks():
    vectors, labels = noisy_classes([10, 10, 10], 0.05)
    labels = labels.iloc[::-1].astype(float).iloc[2:]
    labels.iloc[0] = np.nan
    labels.loc["ELSEWHERE"] = 7
    scores = cluster_scores(vectors, labels).loc["sector"]
    assert (scores["clusters"], scores["ami"]) == pytest.approx((3, 1))
    assert cluster_scores(vectors, labels, n_clusters=[6])["v_measure"].item() < 0.9


@pytest.mark.parametrize("score", [cluster_scores, neighbour_precision])
def test_levels_score_together_as_they_do_alone(score):
    vectors, labels = noisy_classes([9, 8, 7], 1.0)
    labels = pd.DataFrame({"a": labels["sector"], "b": np.arange(24) % 4})
    labels = labels.assign(c=labels["a"].iloc[5:], d=labels["a"].iloc[:-5])
    alone = pd.concat([score(vectors, labels[[level]].dropna()) for level in labels])
    pd.testing.assert_frame_equal(score(vectors, labels), alone)


def test_neighbour_precision_matches_asking_stock_by_stock():
    vectors, labels = noisy_classes([12, 6, 2, 1], 0.6)
    sector, embedding = labels["sector"], Embedding(vectors)
    expected = np.mean([sector[embedding.similar(t, 3).index] == sector[t] for t in sector.index])
    scores = neighbour_precision(vectors, labels, n_neighbours=3).loc["sector"]
    assert scores["precision"] == pytest.approx(expected)
    assert scores["chance"] == pytest.approx((12 * 11 + 6 * 5 + 2) / (21 * 20))
    assert scores["best"] == pytest.approx((18 + 2 / 3) / 21)


def test_analogy_accuracy_estimates_the_mean_over_all_questions():
    vectors, labels = noisy_classes([4, 3, 2, 1], 0.45)
    sector, embedding = labels["sector"], Embedding(vectors)
    peers = {t: sector.index[sector == sector[t]].drop(t) for t in sector.index}
    asked = [t for t in peers if len(peers[t])]

    def share_right(answer):
        def right(a, c):
            return np.mean([answer(a, b, c) in peers[c] for b in peers[a]])

        return np.mean(
            [np.mean([right(a, c) for a in asked if sector[a] != sector[c]]) for c in asked]
        )

    exact = share_right(lambda a, b, c: embedding.analogy(a, b, c, 1).index[0])
    ranked = {c: embedding.similar(c).index for c in asked}
    lazy = share_right(lambda a, b, c: ranked[c].drop([a, b])[0])
    scores = analogy_accuracy(vectors, labels, per_stock=2000).loc["sector"]
    assert 0.2 < exact < 0.9
    assert scores["accuracy"] == pytest.approx(exact, abs=0.01)
    assert scores["nearest"] == pytest.approx(lazy, abs=0.01)
    assert scores["questions"] == 18_000


def test_random_vectors_score_at_chance():
    vectors, labels = noisy_classes([50] * 8, 1000)
    analogies = analogy_accuracy(vectors, labels).loc["sector"]
    assert analogies["accuracy"] == pytest.approx(analogies["chance"], abs=0.03)
    assert cluster_scores(vectors, labels)["ami"].item() == pytest.approx(0, abs=0.02)
    strangers = vectors.set_axis(np.roll(vectors.index, 1))
    assert shared_neighbours(vectors, strangers) == pytest.approx(5 / 399, abs=0.01)
    assert shared_neighbours(vectors, vectors.iloc[::-1]) == 1


def test_levels_that_tell_nothing_are_dropped():
    labels = pd.DataFrame({"one": "x", "own": list("abc"), "none": None, "good": list("aab")})
    assert list(scorable_levels(labels)) == ["good"]
    assert analogy_accuracy(pd.DataFrame(np.eye(3)), labels[["good"]])["accuracy"].isna().all()


def test_bad_input_is_refused():
    vectors, labels = noisy_classes([3, 3], 0.1)
    with pytest.raises(InputError, match="needs labels"):
        cluster_scores(vectors, labels[[]])
    with pytest.raises(InputError, match="none of these is a ticker"):
        cluster_scores(vectors, labels.reset_index(drop=True))
    vectors.loc["S4", 0] = np.nan
    with pytest.raises(InputError, match="S4"):
        neighbour_precision(vectors, labels)
