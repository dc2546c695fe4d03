"""Scan Node2Vec's hyperparameters, scoring each point by K-means against labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_labels
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.panel import Panel
from stocknet_utils.embedding.graphs import WalkGraph, walk_graph
from stocknet_utils.embedding.hyperparameters import PAPER_POINT, Point, check_settings, describe
from stocknet_utils.embedding.scores import at_levels, class_numbers, kmeans_scores, scorable_levels
from stocknet_utils.embedding.training import Engine, Kept, fit_vectors
from stocknet_utils.embedding.tree import correlation_tree
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.networks.signed import Network, as_undirected

Grid = Mapping[Any, Sequence[float]]

DEFAULT_GRID: Grid = {
    "walk_length": (20, 100),
    "walks_per_node": (10, 50),
    "p": (0.5, 2.0),
    "q": (0.5, 2.0),
    "window": (2, 5, 10),
    "dim": (8, 16, 32),
}
"""144 points, the paper's among them."""

_NAMES = list(PAPER_POINT)
_SCORES = ["v_measure", "chance", "ami"]


@dataclass(frozen=True, eq=False)
class Tuning(Result):
    """The scores of a scan.

    Attributes
    ----------
    runs : DataFrame
        One row a point, seed and label level: ``point`` (its number), the six hyperparameters,
        ``seed``, ``level``, and the columns of `cluster_scores`. Giving a row's point and seed to
        `node2vec`, and the seed to `cluster_scores`, repeats it.
    """

    runs: pd.DataFrame

    def __repr__(self) -> str:
        return f"Tuning({self.runs['point'].nunique()} points, best {describe(self.best)})"

    @property
    def summary(self) -> pd.DataFrame:
        """The same as :attr:`table`."""
        return self.table

    @property
    def table(self) -> pd.DataFrame:
        """One row a point, best first.

        The columns are the hyperparameters; each level's V-measure; the means over levels of
        ``v_measure`` (which ranks the points), ``chance`` and ``ami``; and the ``lowest``,
        ``highest`` and standard deviation (``seed_sd``) of that mean V-measure over the seeds.
        """
        by_point = self.runs.groupby("point")
        levels = self.runs.pivot_table("v_measure", "point", "level", sort=False)
        by_seed = self.runs.groupby(["point", "seed"])["v_measure"].mean()
        spread = by_seed.groupby("point").agg(lowest="min", highest="max", seed_sd="std")
        parts = [by_point[_NAMES].first(), levels, by_point[_SCORES].mean(), spread]
        return pd.concat(parts, axis=1).sort_values("v_measure", ascending=False, kind="stable")

    @property
    def best(self) -> Point:
        """The point with the highest mean V-measure. Its score is in-sample."""
        return self.ranked(0)

    def ranked(self, place: int) -> Point:
        """Return the point at a place in `table`: 0 is the best and -1 the worst."""
        return self.table[_NAMES].iloc[[place]].to_dict("records")[0]

    def place_of(self, point: Point) -> int | None:
        """Return a point's place in `table`, from 0, or None if the scan did not hold it."""
        matches = (self.table[_NAMES] == pd.Series(point)[_NAMES]).all(axis=1)
        return int(matches.argmax()) if matches.any() else None

    def by_level(self, place: int = 0) -> pd.DataFrame:
        """Return one point's scores at each label level, averaged over the seeds."""
        runs = self.runs[self.runs["point"] == self.table.index[place]]
        means = runs.groupby("level", sort=False)[["clusters", *_SCORES]].mean()
        return means.astype({"clusters": int})

    def effects(self) -> pd.Series:
        """Return the mean V-measure at each value of each hyperparameter."""
        means = {name: self.runs.groupby(name)["v_measure"].mean() for name in _NAMES}
        return pd.concat(means, names=["hyperparameter", "value"])


def tune_node2vec(
    graph: Network,
    labels: Labels,
    *,
    levels: Sequence[str] | None = None,
    grid: Grid | None = None,
    seeds: int = 3,
    engine: Engine = "counts",
    seed: int = 0,
    jobs: int = 1,
) -> Tuning:
    """Embed a graph at every point of a grid, and score each embedding against labels.

    Parameters
    ----------
    graph : SignedNetwork or networkx.Graph
        As for `node2vec`; it must have no negative weight and no isolated node.
    labels : Panel, DataFrame or Series
        By ticker, one column a level. K-means looks for as many clusters as a level has classes.
    levels : list of str, optional
        The columns of the labels to score. Of a panel, the default is ``sector``, ``industry`` and
        ``sub_industry``; name ``industry_group`` here to score it too.
    grid : mapping, optional
        The values to try for any of ``walk_length``, ``walks_per_node``, ``p``, ``q``, ``window``
        and ``dim``; the others stay at the paper's point. By default, 144 points.
    seeds : int
        Runs at each point, each with a seed drawn from `seed`. Points that differ only in ``dim``
        share their seeds, and so their walks.
    engine : {"counts", "gensim"}
    seed, jobs : int
        The number of processes does not change the result.

    Returns
    -------
    Tuning

    Examples
    --------
    >>> labels = pd.DataFrame({"sector": ["oil"] * 5 + ["tech"] * 5})
    >>> tuning = tune_node2vec(nx.barbell_graph(5, 0), labels, grid={"dim": [2, 4]})
    >>> tuning.table["v_measure"].round(2).tolist()
    [1.0, 1.0]
    """
    graph = as_undirected(graph)
    labels = as_labels(at_levels(labels, levels), graph)
    choices = {name: [value] for name, value in PAPER_POINT.items()}
    for name, values in (DEFAULT_GRID if grid is None else grid).items():
        if name not in choices:
            raise InputError(f"The grid may hold {', '.join(_NAMES)}, but not {name!r}.")
        if np.ndim(values) != 1 or len(values) == 0:
            raise InputError(f"The grid needs a list of values for {name}, not {values!r}.")
        choices[name] = list(dict.fromkeys(values))
    points = [dict(zip(_NAMES, values, strict=True)) for values in product(*choices.values())]
    return score_points(graph, labels, points, seeds=seeds, engine=engine, seed=seed, jobs=jobs)


def score_points(
    graph: nx.Graph,
    labels: pd.DataFrame,
    points: Sequence[Point],
    *,
    seeds: int = 3,
    engine: Engine = "counts",
    seed: int = 0,
    jobs: int = 1,
) -> Tuning:
    """Score a list of points, numbered from 0, as `tune_node2vec` scores a grid."""
    check_settings(seeds=seeds, seed=seed)
    for point in points:
        check_settings(**point)
    labels = scorable_levels(labels.reindex(list(graph)))
    if labels.columns.empty:
        raise InputError("Tuning needs labels with two classes or more, one of them shared.")
    families: dict[tuple, dict[int, Point]] = {}
    for number, point in enumerate(PAPER_POINT | point for point in points):
        families.setdefault(tuple((point | {"dim": None}).values()), {})[number] = point
    tasks = [family for family in families.values() for _ in range(seeds)]
    shared = (walk_graph(graph), class_numbers(labels), engine)
    runs = map_seeded(_score_runs, shared, tasks, seed=seed, jobs=jobs, label="Scoring embeddings")
    table = pd.DataFrame([row for rows in runs for row in rows])
    return Tuning(table.sort_values("point", kind="stable", ignore_index=True))


def retest(
    points: Mapping[str, Point],
    panels: Mapping[str, Panel],
    *,
    seeds: int = 5,
    engine: Engine = "counts",
    seed: int = 1,
    jobs: int = 1,
) -> pd.DataFrame:
    """Score named points afresh on the trees of named panels, using the stocks common to all.

    Give a `seed` other than the scan's, so that the luck which chose a point is drawn anew.

    Returns
    -------
    DataFrame
        By panel and point: ``v_measure``, its standard ``error`` over the seeds, and ``ami``.
    """
    first, *others = panels.values()
    stocks = first.stocks.index
    for other in others:
        stocks = stocks.intersection(other.stocks.index)
    labels = first.stocks.loc[stocks, list(first.levels)]
    tables = {}
    for name, panel in panels.items():
        tree = correlation_tree(panel.returns[stocks])
        tuning = score_points(
            tree, labels, list(points.values()), seeds=seeds, engine=engine, seed=seed, jobs=jobs
        )
        table = tuning.table.sort_index().set_axis(list(points))
        table["error"] = table["seed_sd"] / seeds**0.5
        tables[name] = table[["v_measure", "error", "ami"]]
    return pd.concat(tables, names=["period", "point"])


def word2vec_forms(
    graph: nx.Graph, point: Point, *, seeds: int = 1, seed: int = 0, jobs: int = 1
) -> dict[str, list[Embedding]]:
    """Skip-gram and CBOW, each with its input and its mean vectors: by name, a run for each seed.

    The seeds run from ``seed`` on, and with one seed all four read the same walks.
    """
    check_settings(seeds=seeds, seed=seed)
    names = {"skip-gram": "Skip-gram", "cbow": "CBOW"}
    tasks = list(product(names, range(seed, seed + seeds)))
    shared = walk_graph(graph), point
    fits = map_seeded(_fit_form, shared, tasks, jobs=jobs, label="Fitting Word2Vec")
    forms: dict[str, list[Embedding]] = {}
    for (architecture, _), fit in zip(tasks, fits, strict=True):
        for kept, vectors in fit.items():
            forms.setdefault(f"{names[architecture]}, {kept}", []).append(Embedding(vectors))
    return forms


def _fit_form(
    shared: tuple[WalkGraph, Point], task: tuple[Any, int], _: np.random.Generator
) -> dict[Kept, pd.DataFrame]:
    (graph, point), (architecture, seed) = shared, task
    return fit_vectors(graph, point, [point["dim"]], architecture, engine=None, seed=seed)[0]


def _score_runs(
    shared: tuple[WalkGraph, dict[str, np.ndarray], Engine],
    family: dict[int, Point],
    rng: np.random.Generator,
) -> list[dict[str, Any]]:
    """One run of each point in a family, whose points differ only in ``dim``."""
    graph, levels, engine = shared
    points, seed = list(family.values()), int(rng.integers(2**31))
    dims = [point["dim"] for point in points]
    fits = fit_vectors(graph, points[0], dims, "skip-gram", engine, seed)
    rows = []
    for (number, point), fit in zip(family.items(), fits, strict=True):
        scores = kmeans_scores(fit["input"].to_numpy(), levels.values(), seed=seed)
        for level, score in zip(levels, scores, strict=True):
            rows.append({"point": number, **point, "seed": seed, "level": level} | score)
    return rows
