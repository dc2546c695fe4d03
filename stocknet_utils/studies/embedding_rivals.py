"""Embeddings on trial: rival methods and ablations, scored period by period on the same stocks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, ward
from scipy.spatial.distance import squareform

from stocknet_utils.common.inputs import checked_count, refuse, standardise
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.threads import one_thread
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import calendar_periods
from stocknet_utils.embedding import stock_vectors as recipe
from stocknet_utils.embedding.diffusion import diffusion_vectors
from stocknet_utils.embedding.graphs import walk_graph
from stocknet_utils.embedding.hyperparameters import PAPER_POINT
from stocknet_utils.embedding.scores import (
    agreement,
    class_numbers,
    cluster_scores,
    fit_by_level,
    panel_labels,
)
from stocknet_utils.embedding.training import fit_vectors
from stocknet_utils.embedding.tree import correlation_tree
from stocknet_utils.embedding.vectors import as_vectors, unit_rows
from stocknet_utils.networks._elastic import elastic_net
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import Network, SignedNetwork
from stocknet_utils.networks.transforms import damp_factors, normal_scores, remove_market

Transform = Callable[[pd.DataFrame], pd.DataFrame]
Method = Callable[[pd.DataFrame, int], pd.DataFrame]
"""From returns and a seed to a row of numbers a stock."""

OURS = "embed_stocks"
PAPER = "Paper 2: Node2Vec on the MST"
JOINED = "Both papers: Node2Vec on the LASSO"
FIRST_TRY = "Both papers, normal scores less market"
TEN_NEIGHBOURS = "Ten neighbours, our cleaning"
WARD = "Ward, normal scores less market"
_LIGHT = 0.01  # the weight of a link that is there only to keep a stock in the graph


@dataclass(frozen=True)
class ByWard:
    """A method whose rows :func:`score_methods` clusters by Ward's rule on their correlations.

    See Ward (1963).

    Parameters
    ----------
    method : callable
        From returns and a seed to a row of numbers a stock.
    """

    method: Method

    def __call__(self, returns: pd.DataFrame, seed: int) -> pd.DataFrame:
        return self.method(returns, seed)


def score_methods(
    periods: History | Panel | Mapping[str, Panel],
    methods: Mapping[str, Method],
    *,
    seeds: int = 3,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """The AMI of each method's clusters with the labels, with as many clusters as classes.

    Parameters
    ----------
    periods : History, Panel or dict of Panel
        With labels. A history is cut into its :func:`calendar_periods`.
    methods : dict of callable
        By name. Each takes returns and a seed, and gives an ``Embedding`` or a row of numbers a
        stock. K-means clusters the rows, unless the method is wrapped in :class:`ByWard`.
    seeds : int
        Runs of each method in each period, with the seeds from ``seed`` on.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    DataFrame
        Columns ``period``, ``method``, ``seed``, ``level`` and ``ami``.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> periods = {"2021": sn.load(start=2021, end=2021)}
    >>> score_methods(periods, {WARD: RIVALS[WARD]})["level"].tolist()
    ['sector', 'industry', 'sub_industry']
    """
    if isinstance(periods, History | Panel):
        periods = (
            calendar_periods(periods) if isinstance(periods, History) else {"all rows": periods}
        )
    if not isinstance(periods, Mapping) or not all(isinstance(p, Panel) for p in periods.values()):
        refuse(periods, "periods", "a History, a Panel, or a dict of panels by name")
    if not isinstance(methods, Mapping) or not all(map(callable, methods.values())):
        refuse(methods, "methods", "a dict of functions by name")
    checked_count("seeds", seeds)
    shared = {name: (panel.returns, panel_labels(panel)) for name, panel in periods.items()}
    tasks = [
        (period, name, method, batch)
        for period, (_, labels) in shared.items()
        for name, method in methods.items()
        for batch in _batches(method, range(seed, seed + seeds))
        if not labels.columns.empty
    ]
    scored = map_seeded(_score, shared, tasks, jobs=jobs, label="Scoring embeddings")
    rows = [row for task_rows in scored for row in task_rows]
    return pd.DataFrame(rows, columns=["period", "method", "seed", "level", "ami"])


def mean_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """By method: the AMI at each level, and their ``mean``, averaged over periods and seeds."""
    table = scores.pivot_table("ami", "method", "level", sort=False).rename_axis(columns=None)
    return table.assign(mean=table.mean(axis=1))


def _batches(method: Method, seeds: range) -> list[Sequence[int]]:
    """The seeds to run together. Ward draws nothing, and a recipe's seeds share its graph."""
    if isinstance(method, ByWard):
        return [seeds[:1]]
    return [seeds] if isinstance(method, _Recipe) else [[seed] for seed in seeds]


def _score(
    shared: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]],
    task: tuple[str, str, Method, Sequence[int]],
    _: np.random.Generator,
) -> list[tuple[str, str, int, str, float]]:
    period, name, method, seeds = task
    returns, labels = shared[period]
    embed = method.on(returns) if isinstance(method, _Recipe) else partial(method, returns)
    rows = []
    for seed in seeds:
        vectors = as_vectors(embed(seed), f"The result of {name}")
        if isinstance(method, ByWard):
            amis = _ward_amis(vectors, labels)
        else:
            amis = list(cluster_scores(vectors, labels, seed=seed)["ami"])
        rows += [(period, name, seed, level, ami) for level, ami in zip(labels, amis, strict=True)]
    return rows


def _ward_amis(series: pd.DataFrame, labels: pd.DataFrame) -> list[float]:
    rows, levels = series.loc[labels.index].to_numpy(), class_numbers(labels).values()
    return [
        agreement(classes, fcluster(tree, classes.max() + 1, "maxclust"))["ami"]
        for tree, classes in fit_by_level(_ward_tree, rows, levels)
    ]


def _ward_tree(rows: np.ndarray) -> np.ndarray:
    # Between standardised series, Euclid's distance is a function of the correlation.
    corr = correlation_array(standardise(pd.DataFrame(rows.T))[0])
    return ward(np.sqrt(2 - 2 * squareform(corr, checks=False)))


def _apply(returns: pd.DataFrame, transforms: Sequence[Transform]) -> pd.DataFrame:
    for transform in transforms:
        returns = transform(returns)
    return returns


def _series(returns: pd.DataFrame, _: int, transforms: Sequence[Transform] = ()) -> pd.DataFrame:
    return pd.DataFrame(standardise(_apply(returns, transforms))[0].T, returns.columns)


def _tree_weights(prepared: pd.DataFrame) -> sparse.csr_array:
    return nx.to_scipy_sparse_array(correlation_tree(prepared), nodelist=list(prepared))


def _ten_neighbours(prepared: pd.DataFrame) -> sparse.csr_array:
    """Weighted by correlation. A one-sided link counts half, which scores better than in full."""
    partners, corr = recipe.most_correlated(prepared, min(10, prepared.shape[1] - 1))
    arrows = recipe.as_arrows(partners, corr.clip(min=_LIGHT))
    return (arrows + arrows.T) / 2


def _lasso_weights(prepared: pd.DataFrame, penalty: float | None = None) -> sparse.csr_array:
    standardised = pd.DataFrame(standardise(prepared)[0])
    return _positive_links(lasso_network(standardised, penalty).matrix, prepared)


def _elastic_weights(prepared: pd.DataFrame) -> sparse.csr_array:
    """At the penalty (1.9 standard errors) and ridge that scored best on the S&P of 2013-18."""
    beta = elastic_net(standardise(prepared)[0], 1.9 / np.sqrt(len(prepared)), ridge=2)
    return _positive_links(beta, prepared)


def _positive_links(beta: sparse.sparray, prepared: pd.DataFrame) -> sparse.csr_array:
    """Each pair's mean coefficient, if positive. A stock with no link is tied to its closest."""
    weights = ((beta + beta.T) / 2).maximum(0)
    alone = weights.sum(axis=1) == 0
    if not alone.any():
        return weights
    ties = recipe.as_arrows(recipe.most_correlated(prepared, 1)[0], _LIGHT * alone)
    return weights + ties.maximum(ties.T)


def _exact_walks(weights: sparse.csr_array) -> Callable[[int], np.ndarray]:
    return lambda seed: diffusion_vectors(weights, steps=recipe.STEPS, dim=recipe.DIM, seed=seed)


def _papers_walks(graph: Network, dim: int = PAPER_POINT["dim"]) -> Callable[[int], np.ndarray]:
    fit = partial(fit_vectors, walk_graph(graph), PAPER_POINT, [dim], "skip-gram", "counts")
    return lambda seed: fit(seed)[0]["input"].to_numpy()


def _sampled_walks(weights: sparse.csr_array) -> Callable[[int], np.ndarray]:
    walks = _papers_walks(_as_network(weights), recipe.DIM)
    return lambda seed: unit_rows(walks(seed))


def _lasso_graph(returns: pd.DataFrame) -> SignedNetwork:
    return _as_network(_lasso_weights(returns))


def _as_network(weights: sparse.csr_array) -> SignedNetwork:
    return SignedNetwork(weights, pd.RangeIndex(weights.shape[0]), penalty=np.nan)


@dataclass(frozen=True)
class _Recipe:
    """A method in three steps, which are those of ``embed_stocks`` unless exchanged."""

    transforms: Sequence[Transform] = (recipe.prepare_returns,)
    graph: Callable[[pd.DataFrame], Any] = recipe.link_weights
    walks: Callable[[Any], Callable[[int], np.ndarray]] = _exact_walks

    def __call__(self, returns: pd.DataFrame, seed: int) -> pd.DataFrame:
        with one_thread():
            return self.on(returns)(seed)

    def on(self, returns: pd.DataFrame) -> Callable[[int], pd.DataFrame]:
        """Build the graph, which no seed changes, and give the function from a seed to vectors."""
        walks = self.walks(self.graph(_apply(returns, self.transforms)))
        return lambda seed: pd.DataFrame(walks(seed), returns.columns)


def _without(step: Transform) -> Method:
    return _Recipe([other for other in _CLEANING if other is not step])


_SCORES_LESS_MARKET = (normal_scores, remove_market)
_CLEANING = (remove_market, recipe.ranks, recipe.remove_styles, damp_factors)
_GRAPHS = {
    "MST": _tree_weights,
    "LASSO": _lasso_weights,
    "Elastic net": _elastic_weights,
    "Ten neighbours": _ten_neighbours,
}

BASELINES: dict[str, Method] = {
    "K-means on the returns": _series,
    "Ward on the returns": ByWard(_series),
    WARD: ByWard(partial(_series, transforms=_SCORES_LESS_MARKET)),
    "Ward on our cleaned returns": ByWard(partial(_series, transforms=_CLEANING)),
}
"""Clusters of the returns themselves."""

RIVALS: dict[str, Method] = {
    OURS: _Recipe(),
    PAPER: _Recipe((), correlation_tree, _papers_walks),
    JOINED: _Recipe((), _lasso_graph, _papers_walks),
    FIRST_TRY: _Recipe(_SCORES_LESS_MARKET, partial(_lasso_weights, penalty=0.2), _sampled_walks),
    TEN_NEIGHBOURS: _Recipe(graph=_ten_neighbours),
    **BASELINES,
}
"""Our recipe, the other embeddings, and the baselines that need none."""

ABLATIONS: dict[str, Method] = {
    "Market left in": _without(remove_market),
    "No ranks": _without(recipe.ranks),
    "Styles left in": _without(recipe.remove_styles),
    "No damping of factors": _without(damp_factors),
    "No cleaning at all": _Recipe(transforms=()),
    **{f"{name} as the graph": _Recipe(graph=graph) for name, graph in _GRAPHS.items()},
    "Negative links kept": _Recipe(graph=partial(recipe.link_weights, negative_links=True)),
    "Node2Vec in place of exact walks": _Recipe(walks=_sampled_walks),
    JOINED: RIVALS[JOINED],
}
"""Our recipe with one step changed, and last with all three changed to the papers' own."""

UNCLEANED: dict[str, Method] = {
    name: _Recipe(transforms=(), graph=graph) for name, graph in _GRAPHS.items()
}
"""Exact walks on each rival graph of the raw returns."""
