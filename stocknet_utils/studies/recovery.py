"""How well each network finds the links of a simulated market, whose truth is known."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import SupportsFloat

import networkx as nx
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import as_frame
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import (
    graph_of,
    knn_graph,
    mst,
    ranked_pairs,
    threshold_graph,
    tmfg,
)
from stocknet_utils.networks.lasso import lasso_network, lasso_path
from stocknet_utils.networks.planar import pmfg
from stocknet_utils.networks.signed import SignedNetwork, as_signed
from stocknet_utils.networks.similarities import similarity

NETWORKS = (
    "LASSO",
    "Graphical lasso",
    "Threshold on |ρ|",
    "Threshold",
    "Neighbours",
    "MST",
    "PMFG",
    "TMFG",
)
PENALTIES = tuple(np.geomspace(0.6, 0.04, 25))


@dataclass(frozen=True, eq=False)
class Recovery(Result):
    """The scores of :func:`score_links`, each a mean over the simulated markets.

    Attributes
    ----------
    by_penalty : DataFrame
        The LASSO network, by days and penalty.
    by_network : DataFrame
        By days and network. Those whose size is free have as many links as the truth.
    true_links, true_negative : float
        The mean number of truly linked pairs, and of negative ones among them.
    """

    by_penalty: pd.DataFrame
    by_network: pd.DataFrame
    true_links: float
    true_negative: float

    def __repr__(self) -> str:
        networks = self.by_network.index.unique("network")
        return f"Recovery({len(networks)} networks, {self.true_links:.0f} true links)"

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``by_network``."""
        return self.by_network


def score_links(network: SignedNetwork | nx.Graph, precision: pd.DataFrame) -> dict[str, float]:
    """Compare a network's linked pairs, and their signs, with a true precision matrix.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
        Arrows are ignored. A graph's signs are those of its ``weight``.
    precision : DataFrame of shape (n_stocks, n_stocks)
        An inverse covariance matrix. A negative entry is a positive link.

    Returns
    -------
    dict
        ``links``, the pairs found; ``precision``, the share of them that are true; ``recall``,
        the share of true pairs found; ``signed_precision`` and ``signed_recall``, which also ask
        for the right sign; and ``negative_recall``, the signed recall of the negative links
        alone. A share of nothing is NaN.

    Examples
    --------
    >>> truth = pd.DataFrame([[1, -0.3, 0], [-0.3, 1, 0.3], [0, 0.3, 1]])
    >>> scores = score_links(nx.path_graph(3), truth)
    >>> scores["recall"], scores["signed_recall"]
    (1.0, 0.5)
    """
    network, precision = as_signed(network), as_frame(precision, "precision", "a DataFrame")
    if set(network.tickers) != set(precision.index) or not precision.index.equals(
        precision.columns
    ):
        raise InputError("The network and the precision matrix must hold the same stocks.")
    order = network.tickers.get_indexer(precision.index)
    return _scores(network.signs.toarray()[np.ix_(order, order)], _true_signs(precision))


def recovery_study(
    *,
    n_stocks: int = 100,
    days: Sequence[int] = (60, 125, 250, 500, 1000),
    penalties: ArrayLike = PENALTIES,
    networks: Sequence[str] = NETWORKS,
    factors: bool = False,
    repeats: int = 10,
    seed: int = 0,
    jobs: int = 1,
) -> Recovery:
    """Fit every network to simulated markets of several lengths, and score it against the truth.

    Parameters
    ----------
    n_stocks : int
    days : sequence of int
        Numbers of daily returns.
    penalties : array-like
        Of the LASSO, under the standard scaling.
    networks : sequence of str
        Any of ``NETWORKS``. The graphical lasso keeps the largest partial correlations by size.
    factors : bool
        Add market and sector moves. The truth stays the links between the stocks' own shocks.
    repeats : int
        Markets drawn for each length.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    Recovery

    Examples
    --------
    >>> study = recovery_study(n_stocks=20, days=[2000], networks=["LASSO"], repeats=1)
    >>> bool(study.by_network["signed_recall"].iloc[0] > 0.9)
    True
    """
    if not networks or not set(networks) <= set(NETWORKS):
        raise InputError(f"Choose networks from {list(NETWORKS)}, not {networks!r}.")
    if repeats < 1 or not len(days):
        raise InputError("A recovery study needs at least one repeat and one number of days.")
    tasks = [length for length in days for _ in range(repeats)]
    shared = n_stocks, factors, np.atleast_1d(penalties), tuple(networks)
    markets = map_seeded(_one_market, shared, tasks, seed=seed, jobs=jobs, label="Recovery")
    by_penalty, by_network, truths = zip(*markets, strict=True)

    def mean(tables: Sequence[pd.DataFrame], name: str) -> pd.DataFrame:
        table = pd.concat(tables, keys=tasks, names=["days", name])
        return table.groupby(["days", name], sort=False).mean()

    true_links, true_negative = np.mean(truths, axis=0).tolist()
    return Recovery(
        mean(by_penalty, "penalty"), mean(by_network, "network"), true_links, true_negative
    )


def _true_signs(precision: pd.DataFrame) -> NDArray:
    return np.triu(-np.sign(precision.to_numpy()), 1)


def _scores(found: NDArray, truth: NDArray) -> dict[str, float]:
    found = np.triu(found, 1)
    links, true_links = np.count_nonzero(found), np.count_nonzero(truth)
    hits, right = np.count_nonzero(found * truth), found * truth > 0
    return {
        "links": int(links),
        "precision": _share(hits, links),
        "recall": _share(hits, true_links),
        "signed_precision": _share(right.sum(), links),
        "signed_recall": _share(right.sum(), true_links),
        "negative_recall": _share(right[truth < 0].sum(), np.sum(truth < 0)),
    }


def _share(part: SupportsFloat, whole: SupportsFloat) -> float:
    return float(part) / float(whole) if whole else np.nan


def _strongest_by_size(table: pd.DataFrame, links: int) -> nx.Graph:
    matrix = table.to_numpy()
    return graph_of(ranked_pairs(np.abs(matrix), links), matrix, table.columns)


def _one_market(
    shared: tuple[int, bool, NDArray, tuple[str, ...]], days: int, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame, tuple[int, int]]:
    n_stocks, factors, penalties, networks = shared
    market = simulate_market(n_stocks, days + 1, factors=factors, seed=int(rng.integers(2**31)))
    returns, truth = log_returns(market.prices), _true_signs(market.precision)
    corr, size = correlation(returns), int(np.count_nonzero(truth))
    build = {
        "LASSO": lambda: lasso_network(returns, pairs=size, threads=1),
        "Graphical lasso": lambda: _strongest_by_size(similarity(returns, "partial"), size),
        "Threshold on |ρ|": lambda: _strongest_by_size(corr, size),
        "Threshold": lambda: threshold_graph(corr, links=size),
        "Neighbours": lambda: knn_graph(corr, links=size),
        "MST": lambda: mst(corr),
        "PMFG": lambda: pmfg(corr),
        "TMFG": lambda: tmfg(corr),
    }
    path = lasso_path(returns, penalties, threads=1)
    by_penalty = [_scores(path.network(penalty).signs.toarray(), truth) for penalty in penalties]
    by_network = [score_links(build[name](), market.precision) for name in networks]
    return (
        pd.DataFrame(by_penalty, penalties),
        pd.DataFrame(by_network, list(networks)),
        (size, int(np.sum(truth < 0))),
    )
