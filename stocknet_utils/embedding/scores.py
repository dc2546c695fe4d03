"""How well vectors agree with labels that they never saw.

A stock that lacks a vector or a label is left out of that level's score.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.special import entr, gammaln

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, Market, as_labels, checked_count, refuse
from stocknet_utils.common.ranking import take_highest
from stocknet_utils.data.panel import Panel
from stocknet_utils.embedding._kmeans import KMeans
from stocknet_utils.embedding.vectors import Vectors, as_vectors, unit_rows

Fit = TypeVar("Fit")

_BATCH = 256  # questions answered at once, to stay in the processor's cache


def cluster_scores(
    vectors: Vectors,
    labels: Labels,
    *,
    levels: Sequence[str] | None = None,
    n_clusters: Sequence[int] | None = None,
    starts: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """Cluster the vectors by K-means and compare the clusters with each level of labels.

    Parameters
    ----------
    vectors : Embedding or DataFrame of shape (n_stocks, dim)
        Used as they are; pass ``embedding.unit_vectors`` to cluster directions.
    labels : Panel, DataFrame or Series
        By ticker, a column a level. A column of companies' names is no level.
    levels : list of str, optional
        The columns of the labels to score. Of a panel, the default is ``sector``, ``industry`` and
        ``sub_industry``; name ``industry_group`` here to score it too.
    n_clusters : sequence of int, optional
        K for each level. By default, its number of classes.
    starts, seed : int
        K-means keeps the tightest of this many seeded runs.

    Returns
    -------
    DataFrame
        One row a level: ``clusters`` and the scores of `agreement`.

    Examples
    --------
    >>> vectors = pd.DataFrame({"x": [0, 1, 8, 9]}, index=list("ABCD"))
    >>> labels = pd.DataFrame({"sector": ["oil", "oil", "tech", "tech"]}, index=list("ABCD"))
    >>> cluster_scores(vectors, labels).round(2).loc["sector"].to_dict()
    {'clusters': 2.0, 'v_measure': 1.0, 'chance': 0.33, 'ami': 1.0}
    """
    points, scored = _labelled(vectors, at_levels(labels, levels))
    if n_clusters is not None and len(n_clusters) != len(scored):
        raise InputError(f"n_clusters needs one number for each of the {len(scored)} label levels.")
    rows = kmeans_scores(points, scored.values(), n_clusters, starts=starts, seed=seed)
    return pd.DataFrame(rows, pd.Index(scored, name="level"))


def kmeans_scores(
    points: np.ndarray,
    levels: Iterable[np.ndarray],
    n_clusters: Sequence[int] | None = None,
    *,
    starts: int = 10,
    seed: int,
) -> list[dict[str, float]]:
    """The rows of :func:`cluster_scores`, from checked arrays."""
    rows = []
    for level, (kmeans, classes) in enumerate(fit_by_level(KMeans, points, levels)):
        k = classes.max() + 1 if n_clusters is None else list(n_clusters)[level]
        clusters = kmeans.clusters(k, starts=starts, seed=seed)
        rows.append({"clusters": k, **_agreement(classes, clusters)})
    return rows


def fit_by_level(
    fit: Callable[[np.ndarray], Fit], points: np.ndarray, levels: Iterable[np.ndarray]
) -> Iterator[tuple[Fit, np.ndarray]]:
    """For each level, a fit to its labelled points, and their classes; -1 is a missing label.

    Levels that label the same points share one fit.
    """
    known = np.empty(0, bool)
    for classes in levels:
        if not np.array_equal(known, classes >= 0):
            known = classes >= 0
            fitted = fit(points[known])
        yield fitted, classes[known]


def agreement(classes: Sequence | pd.Series, clusters: Sequence | pd.Series) -> dict[str, float]:
    """Compare two groupings of the same stocks.

    The V-measure is that of Rosenberg and Hirschberg (2007), and the AMI that of Vinh et al.
    (2010).

    Parameters
    ----------
    classes, clusters : Series or sequence
        Two Series are matched by ticker, and anything else by position.

    Returns
    -------
    dict
        ``v_measure``; ``chance``, its exact mean if the stocks were dealt at random into clusters
        of the same sizes; and ``ami``, the adjusted mutual information, which equals
        (v_measure - chance) / (1 - chance).

    Examples
    --------
    >>> round(agreement(["oil", "oil", "tech", "tech"], [0, 0, 1, 2])["v_measure"], 2)
    0.8
    """
    for name, groups in (("classes", classes), ("clusters", clusters)):
        if np.ndim(groups) != 1:
            refuse(groups, name, "a Series or a list with a group for each stock")
    if isinstance(classes, pd.Series) and isinstance(clusters, pd.Series):
        clusters = (
            clusters if clusters.index.equals(classes.index) else clusters.reindex(classes.index)
        )
    first, second = (pd.factorize(pd.Series(groups))[0] for groups in (classes, clusters))
    if len(first) != len(second):
        raise InputError(f"The groupings hold {len(first)} and {len(second)} stocks.")
    known = (first >= 0) & (second >= 0)
    if not known.any():
        raise InputError("No stock has both a class and a cluster.")
    return _agreement(first[known], second[known])


def at_levels(labels: Labels, levels: Sequence[str] | None) -> Labels:
    """The named levels of the labels, which may be any column of a panel's stock table."""
    if levels is None:
        return labels
    table = as_labels(labels.stocks if isinstance(labels, Market) else labels)
    names = list(dict.fromkeys(levels if pd.api.types.is_list_like(levels) else [levels]))
    if not names or not set(names) <= set(table):
        raise InputError(f"levels must name some of {list(table)}, not {levels!r}.")
    return table[names]


def scorable_levels(labels: pd.DataFrame) -> pd.DataFrame:
    """Keep the levels that can tell vectors apart: two classes or more, and one shared by two."""
    classes = labels.nunique()
    return labels.loc[:, (classes > 1) & (classes < labels.count())]


def neighbour_precision(vectors: Vectors, labels: Labels, *, n_neighbours: int = 5) -> pd.DataFrame:
    """Measure, over all stocks, the share of a stock's nearest neighbours that carry its label.

    Parameters
    ----------
    vectors : Embedding or DataFrame of shape (n_stocks, dim)
    labels : Panel, DataFrame or Series
        By ticker, a column a level. A column of companies' names is no level.
    n_neighbours : int

    Returns
    -------
    DataFrame
        One row a level: ``precision``; ``chance``, for neighbours picked at random; and ``best``,
        the most that any vectors can score, which small classes hold below 1.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [1, 0.1], [0, 1], [0.1, 1]], index=list("ABCD"))
    >>> labels = pd.DataFrame({"sector": ["oil", "oil", "tech", "tech"]}, index=list("ABCD"))
    >>> neighbour_precision(vectors, labels, n_neighbours=1).round(2).loc["sector"].to_dict()
    {'precision': 1.0, 'chance': 0.33, 'best': 1.0}
    """
    checked_count("n_neighbours", n_neighbours)
    points, levels = _labelled(vectors, labels)
    search, rows = partial(nearest_rows, n=n_neighbours), []
    for nearest, classes in fit_by_level(search, points, levels.values()):
        n, peers = nearest.shape[1], np.bincount(classes)[classes] - 1
        rows.append(
            {
                "precision": (classes[nearest] == classes[:, None]).mean(),
                "chance": peers.mean() / (len(classes) - 1),
                "best": np.minimum(peers, n).mean() / n,
            }
        )
    return pd.DataFrame(rows, pd.Index(levels, name="level"))


def shared_neighbours(first: pd.DataFrame, second: pd.DataFrame, *, n_neighbours: int = 5) -> float:
    """Return the share of each stock's nearest neighbours on which two sets of vectors agree.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [1, 0.1], [0, 1], [0.1, 1]], index=list("ABCD"))
    >>> shared_neighbours(vectors, -vectors, n_neighbours=1)
    1.0
    """
    common = first.index.intersection(second.index)
    n = min(n_neighbours, len(common) - 1)
    if n < 1:
        raise InputError("Comparing neighbours needs at least one, and two stocks in common.")
    a, b = (nearest_rows(side.loc[common], n) for side in (first, second))
    return float((a[:, :, None] == b[:, None, :]).any(axis=2).mean())


def nearest_rows(vectors: np.ndarray | pd.DataFrame, n: int) -> np.ndarray:
    """For each stock, the row numbers of the ``n`` others nearest by cosine, in order."""
    stocks = np.arange(len(vectors))[:, None]
    return _answers(unit_rows(vectors), stocks, [1], min(n, len(vectors) - 1))


def analogy_accuracy(
    vectors: Vectors, labels: Labels, *, per_stock: int = 10, seed: int = 0
) -> pd.DataFrame:
    """Ask "a is to b as c is to what?" of every stock c that has a peer in its class.

    a and b are random peers from another class. An answer is right if it is a peer of c.

    Parameters
    ----------
    vectors : Embedding or DataFrame of shape (n_stocks, dim)
    labels : Panel, DataFrame or Series
        By ticker, a column a level. A column of companies' names is no level.
    per_stock : int
        Questions for each stock c.
    seed : int

    Returns
    -------
    DataFrame
        One row a level: ``accuracy``; ``nearest``, the accuracy of ignoring a and b and naming the
        stock nearest to c; ``chance``, that of a random answer; and the number of ``questions``.
        The scores are NaN where fewer than two classes hold two stocks.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [1, 0.1], [0, 1], [0.1, 1]], index=list("ABCD"))
    >>> labels = pd.DataFrame({"sector": ["oil", "oil", "tech", "tech"]}, index=list("ABCD"))
    >>> float(analogy_accuracy(vectors, labels).loc["sector", "accuracy"])
    1.0
    """
    checked_count("per_stock", per_stock)
    rng = np.random.default_rng(seed)
    points, levels = _labelled(vectors, labels)
    rows = []
    for unit, classes in fit_by_level(unit_rows, points, levels.values()):
        sizes = np.bincount(classes)
        if (sizes > 1).sum() < 2:
            rows.append({"accuracy": np.nan, "nearest": np.nan, "chance": np.nan, "questions": 0})
            continue
        questions = _analogy_questions(classes, per_stock, rng)
        wanted = classes[questions[:, 2]]
        # Of c's three nearest, one at least is neither a nor b.
        near = nearest_rows(unit, 3)[questions[:, 2]]
        unasked = (near != questions[:, :1]) & (near != questions[:, 1:2])
        nearest = near[np.arange(len(near)), unasked.argmax(axis=1)]
        rows.append(
            {
                "accuracy": (classes[_answers(unit, questions, [-1, 1, 1])[:, 0]] == wanted).mean(),
                "nearest": (classes[nearest] == wanted).mean(),
                "chance": (sizes[wanted] - 1).mean() / (len(unit) - 3),
                "questions": len(questions),
            }
        )
    return pd.DataFrame(rows, pd.Index(levels, name="level"))


def _labelled(vectors: Vectors, labels: Labels) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the vectors, and their :func:`class_numbers`."""
    vectors = as_vectors(vectors)
    labels = as_labels(labels, vectors.index)
    if labels.columns.empty:
        raise InputError("Scoring needs labels, such as sectors, and the stocks have none.")
    levels = class_numbers(labels.reindex(vectors.index))
    for level, classes in levels.items():
        if (classes >= 0).sum() < 2:
            raise InputError(f"Fewer than two stocks have both a vector and a label in {level}.")
    return vectors.to_numpy(dtype=float), levels


def class_numbers(labels: pd.DataFrame) -> dict[str, np.ndarray]:
    """By level, each stock's class as a number from 0, or -1 if it has no label."""
    return {level: pd.factorize(column)[0] for level, column in labels.items()}


def _agreement(classes: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    n = len(classes)
    cells = classes.astype(np.int64) * (clusters.max() + 1) + clusters
    sizes = [np.unique(groups, return_counts=True)[1] for groups in (classes, clusters, cells)]
    if len(sizes[0]) == len(sizes[1]) in (1, n):
        return {"v_measure": 1.0, "chance": 1.0, "ami": 0.0}  # every deal would match
    of_classes, of_clusters, joint = (entr(size / n).sum() for size in sizes)
    v_measure, chance = (
        max(0.0, float(2 - 2 * entropy / (of_classes + of_clusters)))
        for entropy in (joint, _joint_entropy_by_chance(sizes[0], sizes[1]))
    )
    return {"v_measure": v_measure, "chance": chance, "ami": (v_measure - chance) / (1 - chance)}


def _joint_entropy_by_chance(class_sizes: np.ndarray, cluster_sizes: np.ndarray) -> float:
    """The mean entropy of (class, cluster) over all deals of the stocks into groups of these sizes.

    The stocks that a class of a and a cluster of b share are hypergeometric in number. Many groups
    have one size, so each pair of sizes is worked out once.
    """
    n = class_sizes.sum()
    with_size = np.bincount(class_sizes), np.bincount(cluster_sizes)
    a, b = (grid.ravel() for grid in np.meshgrid(*map(np.flatnonzero, with_size)))
    most, least = np.minimum(a, b), np.maximum(a + b - n, 1)
    terms = most - least + 1
    a, b = a.repeat(terms), b.repeat(terms)
    shared = np.arange(len(a)) + (most + 1 - terms.cumsum()).repeat(terms)
    log_factorial = gammaln(np.arange(n + 1) + 1)

    def log_choose(whole: np.ndarray, part: np.ndarray) -> np.ndarray:
        return log_factorial[whole] - log_factorial[part] - log_factorial[whole - part]

    chances = np.exp(log_choose(a, shared) + log_choose(n - a, b - shared) - log_choose(n, b))
    return (with_size[0][a] * with_size[1][b] * chances * entr(shared / n)).sum()


def _analogy_questions(classes: np.ndarray, per_stock: int, rng: np.random.Generator) -> np.ndarray:
    """Draw rows (a, b, c) of stock numbers: a and b share a class, and c has peers in another."""
    members = np.flatnonzero(np.bincount(classes)[classes] > 1)
    members = members[np.argsort(classes[members], kind="stable")]
    _, firsts, sizes = np.unique(classes[members], return_index=True, return_counts=True)
    first, size = np.repeat(firsts, sizes), np.repeat(sizes, sizes)
    c = np.repeat(np.arange(len(members)), per_stock)
    a = (first[c] + rng.integers(size[c], len(members))) % len(members)
    b = first[a] + (a - first[a] + rng.integers(1, size[a])) % size[a]
    return members[np.column_stack([a, b, c])]


def _answers(unit: np.ndarray, questions: np.ndarray, signs: list[int], n: int = 1) -> np.ndarray:
    """Find the n stocks nearest to each signed sum of stocks, leaving out those in the sum."""
    found = []
    for first in range(0, len(questions), _BATCH):
        batch = questions[first : first + _BATCH]
        similarity = np.array(signs) @ unit[batch] @ unit.T
        np.put_along_axis(similarity, batch, -np.inf, axis=1)
        found.append(take_highest(similarity, n)[1])
    return np.concatenate(found)


def panel_labels(panel: Panel, *, groups: bool = False) -> pd.DataFrame:
    """Return the panel's label levels that can score an embedding; there may be none.

    With ``groups``, the industry group is among them, if the panel has it.
    """
    levels = [name for name in panel.stocks if name in {*panel.levels, "industry_group"}]
    return scorable_levels(panel.stocks[levels] if groups else as_labels(panel))
