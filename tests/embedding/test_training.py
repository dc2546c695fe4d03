import os
import subprocess
import sys

import gensim
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.embedding.graphs import walk_graph
from stocknet_utils.embedding.hyperparameters import PAPER_POINT
from stocknet_utils.embedding.scores import cluster_scores, shared_neighbours
from stocknet_utils.embedding.training import fit_vectors, node2vec
from stocknet_utils.embedding.vectors import Embedding

SMALL = {"walk_length": 20, "walks_per_node": 10, "dim": 8}
both_engines = pytest.mark.parametrize("engine", ["counts", "gensim"])


def uneven_groups():
    """Three cliques of different sizes, whose names and order mix the groups."""
    graph = nx.disjoint_union_all(map(nx.complete_graph, (4, 7, 12)))
    graph.add_edges_from([(0, 4), (5, 11)], weight=0.1)
    names = [f"S{k}" for k in np.random.default_rng(0).permutation(23)]
    labels = pd.DataFrame({"group": np.repeat([0, 1, 2], (4, 7, 12))}, names)
    return nx.relabel_nodes(graph, dict(enumerate(names))), labels


@both_engines
def test_vectors_are_labelled_by_ticker_whatever_the_degrees(engine):
    graph, labels = uneven_groups()
    vectors = node2vec(graph, **SMALL, engine=engine).vectors
    assert list(vectors.index) == list(graph)
    assert vectors.shape == (23, 8)
    assert cluster_scores(vectors, labels)["ami"].item() == pytest.approx(1)


@both_engines
@pytest.mark.parametrize(
    "change",
    [{"walk_length": 21}, {"walks_per_node": 11}, {"p": 1}, {"q": 1}, {"window": 2}, {"dim": 9}],
    ids=str,
)
def test_every_hyperparameter_acts(engine, change):
    graph, _ = uneven_groups()
    before = node2vec(graph, **SMALL, engine=engine).pair_similarities()
    after = node2vec(graph, **SMALL | change, engine=engine).pair_similarities()
    assert np.abs(after - before).max() > 0.005


@pytest.mark.parametrize("architecture", ["skip-gram", "cbow"])
def test_architectures_and_mean_vectors_are_gensims(architecture, monkeypatch):
    models, fit = [], gensim.models.Word2Vec
    monkeypatch.setattr(
        gensim.models, "Word2Vec", lambda *a, **k: models.append(fit(*a, **k)) or models[-1]
    )
    graph = nx.barbell_graph(4, 1)  # its nodes are gensim's words
    mean = node2vec(graph, **SMALL, architecture=architecture, vectors="mean", engine="gensim")
    (model,) = models
    assert model.sg == (architecture == "skip-gram")
    for node in graph:
        expected = (model.wv[str(node)] + model.syn1neg[model.wv.get_index(str(node))]) / 2
        np.testing.assert_allclose(mean.vectors.loc[node], expected)
    # A word is drawn as a negative example according to its own count.
    odds = np.array([model.wv.get_vecattr(word, "count") for word in model.wv.index_to_key]) ** 0.75
    np.testing.assert_allclose(model.cum_table / 2**31, odds.cumsum() / odds.sum(), atol=1e-6)


@pytest.mark.parametrize("options", [{"architecture": "cbow"}, {"vectors": "mean"}], ids=str)
def test_the_other_forms_differ_and_find_the_groups(options):
    graph, labels = uneven_groups()
    embedding = node2vec(graph, dim=8, **options)
    assert cluster_scores(embedding, labels)["ami"].item() == pytest.approx(1)
    change = embedding.pair_similarities() - node2vec(graph, dim=8).pair_similarities()
    assert abs(change).max() > 0.1


def test_the_engines_agree_as_well_as_two_seeds_do():
    tree = nx.random_labeled_tree(80, seed=1)
    counts = node2vec(tree, walks_per_node=10)

    def likeness(**options):
        other = node2vec(tree, walks_per_node=10, seed=1, **options)
        correlation = np.corrcoef(counts.pair_similarities(), other.pair_similarities())[0, 1]
        return np.array([shared_neighbours(counts.vectors, other.vectors), correlation])

    across = likeness(engine="gensim")
    assert (across > likeness(engine="counts") - 0.05).all()
    assert (across > 0.8).all()


@pytest.fixture(scope="module")
def cbow_fits():
    tree, point = (
        walk_graph(nx.random_labeled_tree(40, seed=1)),
        PAPER_POINT | {"walks_per_node": 25},
    )
    runs = (None, 0), (None, 1), ("gensim", 1)
    return [fit_vectors(tree, point, [16], "cbow", engine, seed)[0] for engine, seed in runs]


@pytest.mark.parametrize("kept", ["input", "mean"])
def test_our_cbow_learns_what_gensims_does(kept, cbow_fits):
    ours, again, theirs = (Embedding(fit[kept]) for fit in cbow_fits)
    # Lengths depend on the rates, the passes and the negative examples; angles hardly do.
    lengths = [np.linalg.norm(run.vectors, axis=1) for run in (again, theirs)]
    assert abs(lengths[0] / lengths[1] - 1).mean() < 0.045
    assert lengths[0].mean() == pytest.approx(lengths[1].mean(), rel=0.02)
    likeness = np.corrcoef([run.pair_similarities() for run in (ours, again, theirs)])[0]
    assert likeness[2] > max(0.5, likeness[1] - 0.03)


@both_engines
def test_the_seed_decides_and_the_order_of_building_the_graph_does_not(engine):
    graph, _ = uneven_groups()
    backwards = nx.Graph(reversed(list(graph.edges(data=True))))
    vectors = node2vec(graph, **SMALL, engine=engine).vectors
    assert vectors.equals(node2vec(backwards, **SMALL, engine=engine).vectors.loc[vectors.index])
    assert not vectors.equals(node2vec(graph, **SMALL, engine=engine, seed=1).vectors)


@pytest.mark.slow
def test_other_processes_with_other_hash_seeds_and_threads_give_the_same_vectors():
    code = """
import hashlib, networkx as nx, stocknet_utils as sn
graph = nx.Graph({(f"S{a}", f"S{b}") for a, b in nx.random_labeled_tree(300, seed=0).edges})
for engine in ("counts", "gensim"):
    vectors = sn.node2vec(graph, walk_length=20, walks_per_node=4, dim=64, engine=engine).vectors
    print(hashlib.sha256(vectors.sort_index().to_numpy().tobytes()).hexdigest())
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code],
            env=os.environ | {"PYTHONHASHSEED": number, "OPENBLAS_NUM_THREADS": number},
        )
        for number in "12"
    )
    assert first == second
    assert len(first.split()) == 2


@both_engines
def test_an_isolated_node_is_named_and_gets_no_vector(engine):
    graph = nx.path_graph("ABC")
    graph.add_node("LONE")
    graph.add_edge("A", "ZERO", weight=0)
    with pytest.raises(InputError, match="LONE, ZERO"):
        node2vec(graph, engine=engine)
    embedding = node2vec(graph, **SMALL, engine=engine, isolated="drop")
    assert list(embedding.vectors.index) == ["A", "B", "C"]
    assert embedding.isolated == ("LONE", "ZERO")
    with pytest.raises(InputError, match="LONE has no vector"):
        embedding.similar("LONE")


@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.star_graph(200), nx.complete_graph(80), nx.grid_2d_graph(3, 3)],
    ids=["pair", "star", "complete", "tuples as names"],
)
@pytest.mark.parametrize("dim", [1, 128])
def test_extreme_graphs_give_finite_vectors(graph, dim):
    vectors = node2vec(graph, dim=dim, walk_length=3, walks_per_node=1).vectors
    assert list(vectors.index) == list(graph)
    assert np.isfinite(vectors.to_numpy()).all()


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (pd.DataFrame(np.eye(2)), {}, "networkx Graph"),
        (nx.path_graph(3), {"architecture": "cbow", "engine": "counts"}, "pair counts"),
        (nx.empty_graph(3), {"isolated": "drop"}, "no link"),
        (nx.Graph([("A", "B", {"weight": -1})]), {"negative": "drop"}, "no link"),
        (nx.Graph([("A", "B", {"weight": np.nan})]), {}, "A and B .* finite"),
        *(
            (nx.path_graph(3), {name: value}, name)
            for name, value in [
                *[("p", 0), ("q", np.nan), ("q", "2"), ("dim", 0), ("dim", 2.5), ("window", 0)],
                *[("walk_length", 1), ("walks_per_node", 0), ("walks_per_node", 10**9)],
                *[("seed", -1), ("engine", "fast"), ("negative", "abs"), ("isolated", "keep")],
                *[("architecture", "sg"), ("vectors", "output")],
            ]
        ),
    ],
)
def test_bad_input_is_refused_by_name(graph, options, message):
    with pytest.raises(InputError, match=message):
        node2vec(graph, **options)
