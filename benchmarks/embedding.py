"""Node2Vec at the paper's point, from a correlation tree to vectors, and K-means beside it."""

import json
import os
import subprocess
import tempfile
import venv
from functools import partial
from pathlib import Path

import fastnode2vec
import networkx as nx
import numpy as np
import pandas as pd
from harness import Row, timed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score

import stocknet_utils as sn
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.embedding.hyperparameters import PAPER_POINT
from stocknet_utils.embedding.scores import cluster_scores
from stocknet_utils.embedding.tree import correlation_tree

HERE = Path(__file__).parent
PECANPY_HOME = HERE.parent / ".venv-pecanpy"  # it needs NumPy 1
LEVELS = ["sector", "industry", "sub_industry"]
SEEDS = 5


def with_fastnode2vec(tree: nx.Graph, walks_per_node: int) -> pd.DataFrame:
    graph = fastnode2vec.Graph(
        list(tree.edges(data="weight")), directed=False, weighted=True, verbose=False
    )
    options = {name: value for name, value in PAPER_POINT.items() if name != "walks_per_node"}
    model = fastnode2vec.Node2Vec(graph, **options, workers=1, seed=0)
    model.train(epochs=walks_per_node, verbose=False)  # an epoch is one walk from each node
    return pd.DataFrame(model.wv[list(tree)], list(tree))


def with_pecanpy(tree: nx.Graph) -> tuple[float, pd.DataFrame]:
    """Its mode for small graphs, with its default of one pass; compilation is subtracted."""
    python = PECANPY_HOME / "bin" / "python"
    if not python.exists():
        venv.create(PECANPY_HOME, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "pecanpy==2.0.9"], check=True)
    one_thread = {f"{pool}_NUM_THREADS": "1" for pool in ("NUMBA", "OMP", "OPENBLAS")}
    with tempfile.TemporaryDirectory() as folder:
        edges, result = Path(folder, "tree.edg"), Path(folder, "result.npz")
        nx.write_weighted_edgelist(tree, edges, delimiter="\t")
        command = [python, HERE / "embedding_pecanpy.py", edges, json.dumps(PAPER_POINT), result]
        subprocess.run(command, check=True, env=os.environ | one_thread)
        with np.load(result) as saved:
            return float(saved["seconds"]), pd.DataFrame(saved["vectors"], saved["nodes"])


def quality(runs: list[pd.DataFrame], labels: pd.DataFrame) -> str:
    """Mean AMI over the levels and runs. Five seeds of K-means a run take out most of its noise."""
    scores = [
        cluster_scores(vectors.loc[labels.index], labels, seed=seed)["ami"].mean()
        for vectors in runs
        for seed in range(SEEDS)
    ]
    return f"AMI {np.mean(scores):.3f}" + (f" over {len(runs)} seeds" if len(runs) > 1 else "")


def with_node2vec(work: str, tree: nx.Graph, labels: pd.DataFrame, **options: str) -> Row:
    """Ours runs with several seeds. A peer is slow enough to be timed by one run."""
    embed = partial(sn.node2vec, tree, **PAPER_POINT, **options)
    embed(walks_per_node=1)  # compiles and imports
    program, seeds = ("gensim, five passes", 1) if "engine" in options else ("stocknet", SEEDS)
    runs = [timed(partial(embed, seed=seed), repeats=1) for seed in range(seeds)]
    check = quality([embedding.vectors for _, embedding in runs], labels)
    return Row(work, program, min(seconds for seconds, _ in runs), check)


def race(work: str, tree: nx.Graph, labels: pd.DataFrame) -> list[Row]:
    rows = [with_node2vec(work, tree, labels)]
    with_fastnode2vec(tree, 1)  # compiles
    seconds, vectors = timed(
        partial(with_fastnode2vec, tree, PAPER_POINT["walks_per_node"]), repeats=1
    )
    rows.append(Row(work, "fastnode2vec", seconds, quality([vectors], labels)))
    seconds, vectors = with_pecanpy(tree)
    rows.append(Row(work, "PecanPy", seconds, quality([vectors], labels)))
    return rows


def scoring(vectors: pd.DataFrame, labels: pd.DataFrame) -> list[Row]:
    def ours() -> float:
        return cluster_scores(vectors, labels)["ami"].mean()

    def theirs() -> float:
        scores = []
        for _, classes in labels.items():
            clusters = KMeans(classes.nunique(), n_init=10, random_state=0).fit_predict(vectors)
            scores.append(adjusted_mutual_info_score(classes, clusters))
        return float(np.mean(scores))

    work = "K-means with ten starts and AMI, three levels, 499 stocks"
    results = {"stocknet": timed(ours), "scikit-learn": timed(theirs)}
    return [Row(work, name, seconds, f"AMI {ami:.3f}") for name, (seconds, ami) in results.items()]


def on_the_papers_data() -> list[Row]:
    panel = sn.load(data="sp500", start="2021-01-01", end="2021-12-31")
    tree, labels = correlation_tree(panel.returns), panel.stocks[LEVELS]
    skip_gram, cbow = (f"{name}, S&P 2021 tree, 499 stocks" for name in ("Node2Vec", "CBOW"))
    return [
        *race(skip_gram, tree, labels),
        with_node2vec(skip_gram, tree, labels, engine="gensim"),
        with_node2vec(cbow, tree, labels, architecture="cbow"),
        with_node2vec(cbow, tree, labels, architecture="cbow", engine="gensim"),
        *scoring(sn.node2vec(tree).vectors, labels),
    ]


def on_a_large_market() -> list[Row]:
    market = simulate_market(n_stocks=5000, n_days=253, seed=1)
    tree = correlation_tree(sn.log_returns(market.prices))
    return race("Node2Vec, simulated tree, 5,000 stocks", tree, market.stocks[LEVELS])


def run() -> list[Row]:
    return [*on_the_papers_data(), *on_a_large_market()]
