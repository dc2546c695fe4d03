"""Node2Vec: random walks on a graph, read as sentences by Word2Vec."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import check_choice
from stocknet_utils.embedding._cbow import PASSES, train_cbow
from stocknet_utils.embedding._skipgram import (
    NEGATIVES,
    NOISE_EXPONENT,
    pair_counts,
    train_on_counts,
)
from stocknet_utils.embedding.graphs import IsolatedRule, NegativeRule, WalkGraph, walk_graph
from stocknet_utils.embedding.hyperparameters import Point, check_settings
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.embedding.walks import sample_walks
from stocknet_utils.networks.signed import Network

Engine = Literal["counts", "gensim"]
Architecture = Literal["skip-gram", "cbow"]
Kept = Literal["input", "mean"]

MAX_COUNTED_NODES = 15_000  # the table of pair counts then takes about 3 GB
_GENSIM_SENTENCE_LIMIT = 10_000  # gensim ignores the words after these


def node2vec(
    graph: Network,
    *,
    dim: int = 16,
    window: int = 5,
    walk_length: int = 100,
    walks_per_node: int = 50,
    p: float = 2.0,
    q: float = 0.5,
    architecture: Architecture = "skip-gram",
    vectors: Kept = "input",
    engine: Engine | None = None,
    seed: int = 0,
    negative: NegativeRule = "raise",
    isolated: IsolatedRule = "raise",
) -> Embedding:
    """Give each node a vector, so that nodes which random walks visit together lie close.

    The method is that of Grover and Leskovec (2016), on the Word2Vec of Mikolov et al. (2013).
    The defaults are the point that Sarmah et al. (2022) are reported to have chosen.

    Parameters
    ----------
    graph : SignedNetwork or networkx.Graph
        The attribute ``weight`` is a similarity (1 where missing), and a pair's two arrows are
        averaged. A weight of zero is no link, and a link from a node to itself is ignored.
    dim : int
        Length of each vector.
    window : int
        Largest number of steps between two nodes that count as each other's context (w).
    walk_length : int
        Nodes in one walk, the first included (l).
    walks_per_node : int
        Walks that start at each node (r).
    p, q : float
        A step back is weighted by 1/p, and a step away from the previous node by 1/q.
    architecture : {"skip-gram", "cbow"}
        Skip-gram predicts each node in a window from the one at its centre. CBOW, the continuous
        bag of words, predicts the centre from the mean of the others.
    vectors : {"input", "mean"}
        Word2Vec fits an input and an output vector for each node. Keep the first, as gensim does,
        or the mean of the two, as Sarmah et al. describe.
    engine : {"counts", "gensim"}, optional
        Both lower the same loss on the same walks, with 5 negative examples, skipping some visits
        to the most frequent nodes. "gensim" makes five passes over the walks. "counts" first
        reduces them to a table of pair counts, which is far faster, and is the default for
        skip-gram. CBOW needs whole windows, so by default it makes gensim's five passes in a
        faster loop of our own.
    seed : int
        The same seed gives the same vectors.
    negative : {"raise", "drop", "absolute"}
        What to do with a negative weight: refuse the graph, ignore the link, or use its size.
    isolated : {"raise", "drop"}
        What to do with a node that has no link: refuse the graph, or give the node no vector and
        list it in ``Embedding.isolated``.

    Returns
    -------
    Embedding
        In the order of the graph's nodes.

    Examples
    --------
    >>> import networkx as nx
    >>> two_groups = nx.barbell_graph(5, 0)  # nodes 0 to 4 and 5 to 9, joined by one link
    >>> print(node2vec(two_groups, dim=4).odd_one_out([0, 1, 2, 9]))
    9
    """
    check_choice("vectors", vectors, Kept)
    walked = walk_graph(graph, negative=negative, isolated=isolated)
    point = {"walk_length": walk_length, "walks_per_node": walks_per_node, "p": p, "q": q}
    (fit,) = fit_vectors(walked, point | {"window": window}, [dim], architecture, engine, seed)
    return Embedding(fit[vectors], walked.isolated, getattr(graph, "stocks", None))


def fit_vectors(
    graph: WalkGraph,
    point: Point,
    dims: Sequence[int],
    architecture: Architecture,
    engine: Engine | None,
    seed: int,
) -> list[dict[Kept, pd.DataFrame]]:
    """Both kinds of :func:`node2vec`'s vectors, for each of ``dims``, from one set of walks."""
    check_choice("architecture", architecture, Architecture)
    if engine is not None:
        check_choice("engine", engine, Engine)
    if (architecture, engine) == ("cbow", "counts"):
        raise InputError("CBOW cannot be fitted from pair counts. Leave the engine out.")
    window, n_nodes = point["window"], len(graph.nodes)
    for dim in dims:
        check_settings(dim=dim, window=window)
    by_counts = architecture == "skip-gram" and engine != "gensim"
    if by_counts and n_nodes > MAX_COUNTED_NODES:
        raise InputError(
            f"The counts engine takes up to {MAX_COUNTED_NODES:,} nodes, and the graph has "
            f"{n_nodes:,}. Use engine='gensim'."
        )

    walks = sample_walks(
        graph.weights, point["walk_length"], point["walks_per_node"], point["p"], point["q"], seed
    )
    # gensim's default from 500 nodes up; in a smaller market that would thin every stock.
    thinning = max(0.001, 0.5 / n_nodes)
    if by_counts:
        counts = pair_counts(walks, n_nodes, window, thinning=thinning, seed=seed)
        fits = train_on_counts(counts, dims, seed)
    else:
        train = partial(_train_with_gensim, architecture) if engine else train_cbow
        fits = [train(walks, n_nodes, dim, window, thinning, seed) for dim in dims]

    def labelled(vectors: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(vectors[graph.as_given], graph.nodes[graph.as_given], dtype=float)

    return [{"input": labelled(u), "mean": labelled((u + v) / 2)} for u, v in fits]


@dataclass(frozen=True)
class _Sentences:
    """Walks as gensim reads them, made one at a time to save memory."""

    walks: np.ndarray
    words: np.ndarray

    def __iter__(self) -> Iterator[list[str]]:
        return (self.words[walk].tolist() for walk in self.walks)


def _train_with_gensim(
    architecture: Architecture,
    walks: np.ndarray,
    n_nodes: int,
    dim: int,
    window: int,
    thinning: float,
    seed: int,
) -> tuple[np.ndarray, np.ndarray]:
    from gensim.models import Word2Vec

    if walks.shape[1] > _GENSIM_SENTENCE_LIMIT:
        raise InputError(f"gensim reads walks of up to {_GENSIM_SENTENCE_LIMIT:,} nodes.")
    rng = np.random.default_rng(seed)
    # Given numbers as words, gensim takes them for ranks, and draws the wrong negative examples.
    words = np.array([str(node) for node in range(n_nodes)], dtype=object)
    model = Word2Vec(
        _Sentences(rng.permutation(walks), words),
        vector_size=dim,
        window=window,
        sg=int(architecture == "skip-gram"),
        negative=NEGATIVES,
        ns_exponent=NOISE_EXPONENT,
        epochs=PASSES,
        min_count=1,
        sample=thinning,
        workers=1,  # more would not repeat
        seed=int(rng.integers(2**31)),
    )
    rows = [model.wv.key_to_index[word] for word in words]
    return model.wv.vectors[rows], model.syn1neg[rows]
