"""The LASSO network beside the filtered graphs, all with the same number of links."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.common.blocks import default_block
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    Labels,
    as_returns,
    as_sectors,
    check_choice,
    checked_count,
    refuse,
    standardise,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.embedding.scores import agreement
from stocknet_utils.networks.by_name import Filter, apply_filter
from stocknet_utils.networks.filtered import planar_size
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import Network, as_undirected, signed_weight
from stocknet_utils.networks.similarities import Measure, similarity
from stocknet_utils.networks.transforms import remove_market
from stocknet_utils.structure.centrality import degree, hub_share
from stocknet_utils.structure.groups import communities, link_overlap, modularity, sector_purity

Size = Literal["planar", "tree"]

LASSO = "LASSO"
FILTER_NAMES: dict[Filter, str] = {
    "threshold": "Threshold",
    "knn": "Neighbours",
    "pmfg": "PMFG",
    "tmfg": "TMFG",
    "mst": "MST",
}
MEASURE_NAMES: dict[Measure, str] = {
    "pearson": "Pearson",
    "rank": "Rank",
    "partial": "Partial",
    "information": "Mutual information",
}
_TREATMENT_NAMES = {  # by (market_removed, denoised)
    (False, False): "as is",
    (False, True): "denoised",
    (True, False): "market removed",
    (True, True): "market removed, denoised",
}
_FILTERS_OF_SIZE: dict[Size, tuple[Filter, ...]] = {
    "planar": ("threshold", "knn", "pmfg", "tmfg"),
    "tree": ("threshold", "knn", "mst"),
}


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """Several networks of the same stocks, side by side.

    Attributes
    ----------
    summary : DataFrame by network
        ``links``; the ``negative`` ones; ``isolated``, the stocks with no link; ``purity``, the
        share of links inside a sector; ``communities`` of two stocks or more; their ``modularity``;
        ``sector_match``, their adjusted mutual information with the sectors; ``hub_share``, the
        share of link ends held by the top 5% of stocks; and the ``most_links`` of any stock.
        What needs labels is NaN without them.
    overlap : DataFrame, network by network
        Of the pairs linked in either, the share linked in both.
    degrees, communities : DataFrame, ticker by network
    """

    summary: pd.DataFrame
    overlap: pd.DataFrame
    degrees: pd.DataFrame
    communities: pd.DataFrame

    def __repr__(self) -> str:
        return f"Comparison({', '.join(map(str, self.summary.index))})"


def rival_networks(
    returns: Data,
    *,
    size: Size = "planar",
    measure: Measure = "pearson",
    market_removed: bool = False,
    denoised: bool = False,
) -> dict[str, nx.Graph]:
    """The LASSO network and every filtered graph that can have the same size, by name.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    size : {"planar", "tree"}
        3N - 6 links, with the PMFG and TMFG, or N - 1, with the MST.
    measure, denoised
        The similarity that the filters use. The LASSO needs none.
    market_removed : bool
        Applies to all, the LASSO included.

    Returns
    -------
    dict of networkx.Graph
        By name. All are undirected, and sizes count linked pairs.

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
    >>> {name: graph.size() for name, graph in rival_networks(returns, size="tree").items()}
    {'LASSO': 7, 'Threshold': 7, 'Neighbours': 7, 'MST': 7}
    """
    returns = as_returns(returns)
    check_choice("size", size, _FILTERS_OF_SIZE)
    if market_removed:
        returns = remove_market(returns)
    table = similarity(returns, measure, denoised=denoised)
    links = planar_size(len(table)) if size == "planar" else len(table) - 1
    return {LASSO: lasso_network(returns, pairs=links).to_undirected()} | {
        FILTER_NAMES[method]: apply_filter(table, method, links=links)
        for method in _FILTERS_OF_SIZE[size]
    }


def compare_networks(
    graphs: Mapping[str, Network], sectors: Labels | None = None, *, seed: int = 0
) -> Comparison:
    """Measure shared links, sector purity, communities and hubs of any graphs of the same stocks.

    Parameters
    ----------
    graphs : dict of SignedNetwork or networkx.Graph
        By name. Sizes count linked pairs.
    sectors : Series, DataFrame or Panel, optional
        Labels by ticker.
    seed : int
        Of the search for communities.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> graphs = {"path": nx.path_graph(4), "star": nx.star_graph(3)}
    >>> compare_networks(graphs).overlap.loc["path", "star"].item()
    0.2
    """
    if not isinstance(graphs, Mapping):
        refuse(graphs, "graphs", "a dict of networks by name")
    graphs = {name: as_undirected(graph) for name, graph in graphs.items()}
    if len({frozenset(graph) for graph in graphs.values()}) != 1:
        raise InputError("Give one or more graphs, all of the same stocks.")
    degrees = pd.DataFrame({name: degree(graph) for name, graph in graphs.items()})
    groups = pd.DataFrame({name: communities(graph, seed=seed) for name, graph in graphs.items()})
    labels = pd.Series(as_sectors(sectors, groups.index)).reindex(groups.index)
    summary = [
        {
            "links": degrees[name].sum() // 2,
            "negative": sum(signed_weight(link) < 0 for *_, link in graph.edges(data=True)),
            "isolated": (degrees[name] == 0).sum(),
            "purity": sector_purity(graph, labels),
            "communities": (groups[name].value_counts() > 1).sum(),
            "modularity": modularity(graph, groups[name]),
            "sector_match": agreement(labels, groups[name])["ami"] if labels.count() else np.nan,
            "hub_share": hub_share(graph),
            "most_links": degrees[name].max(),
        }
        for name, graph in graphs.items()
    ]
    overlap = [[link_overlap(one, other) for one in graphs.values()] for other in graphs.values()]
    names = pd.Index(list(graphs), name="network")
    return Comparison(
        pd.DataFrame(summary, names), pd.DataFrame(overlap, names, list(names)), degrees, groups
    )


def split_half_stability(
    returns: Data,
    *,
    size: Size = "planar",
    measure: Measure = "pearson",
    market_removed: bool = False,
    denoised: bool = False,
    splits: int = 10,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """How alike each of the :func:`rival_networks` is when built twice, from different days.

    Runs of ``block`` rows are dealt at random into two halves. The halves share no row, so noise
    cannot agree with itself, as it does between bootstrap samples. Each half is a short sample:
    the figures rank the methods, and understate the stability of a network built from all rows.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    size, measure, market_removed, denoised
        As for :func:`rival_networks`.
    splits : int
        How often the rows are dealt.
    block : int, optional
        Consecutive rows that stay together; by default the cube root of their number.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    DataFrame by network and split
        ``links``, the overlap of the two link sets; ``communities``, the adjusted mutual
        information of the two groupings; ``hubs``, the rank correlation of the stocks' degrees.

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
    >>> split_half_stability(returns, size="tree", splits=2).shape
    (8, 3)
    """
    returns = as_returns(returns)
    standardise(returns)
    block = default_block(len(returns)) if block is None else block
    if len(returns) < 8 or not 1 <= block <= len(returns) // 2:
        raise InputError(
            f"Two halves need at least 8 rows and two whole blocks; there are {len(returns)} rows "
            f"and a block holds {block}."
        )
    checked_count("splits", splits)
    build = partial(
        rival_networks, size=size, measure=measure, market_removed=market_removed, denoised=denoised
    )
    rounds = map_seeded(
        _compare_halves, (returns, block, build), splits, seed=seed, jobs=jobs, label="Splitting"
    )
    return pd.concat(dict(enumerate(rounds)), names=["split", "network"]).swaplevel()


def _compare_halves(
    shared: tuple[pd.DataFrame, int, Callable[[pd.DataFrame], dict[str, nx.Graph]]],
    split: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    returns, block, build = shared
    runs = np.arange(len(returns)) // block
    order = np.argsort(rng.permutation(runs[-1] + 1)[runs], kind="stable")
    firsts, seconds = (build(returns.iloc[half]) for half in np.array_split(order, 2))
    rows = {}
    for name, first in firsts.items():
        second = seconds[name]
        # Different seeds, or the same order of visits would make the groupings look alike.
        groups = [communities(graph, seed=int(rng.integers(2**31))) for graph in (first, second)]
        degrees = pd.DataFrame({"first": degree(first), "second": degree(second)})
        rows[name] = {
            "links": link_overlap(first, second),
            "communities": agreement(*groups)["ami"],
            "hubs": degrees.corr("spearman").iloc[0, 1],
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def compare_measures(returns: Data, sectors: Labels | None = None) -> pd.DataFrame:
    """Every filter on every similarity, with and without the market and denoising.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
    sectors : Series, DataFrame or Panel, optional
        Labels by ticker.

    Returns
    -------
    DataFrame by measure, treatment and network
        ``purity`` (NaN without labels); ``lasso_purity``, that of the LASSO network of the same
        size, fitted with or without the market as the row is; and ``overlap`` with that network.
        Similarities that these data do not allow are left out, with the reason in
        ``attrs["skipped"]``.

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
    >>> compare_measures(returns).loc["Rank"].shape[1]
    3
    """
    returns = as_returns(returns)
    labels = pd.Series(as_sectors(sectors, returns.columns))
    series = {False: returns, True: remove_market(returns)}
    sizes = {returns.shape[1] - 1, planar_size(returns.shape[1])}
    lassos = {
        key: lasso_network(series[key[0]], pairs=key[1]).to_undirected()
        for key in product(series, sizes)
    }
    rows, skipped = [], {}
    for measure, (market_removed, denoised) in product(MEASURE_NAMES, _TREATMENT_NAMES):
        if denoised and measure == "information":
            continue
        names = MEASURE_NAMES[measure], _TREATMENT_NAMES[market_removed, denoised]
        try:
            table = similarity(series[market_removed], measure, denoised=denoised)
        except InputError as error:
            skipped[", ".join(names)] = str(error)
            continue
        for method, network in FILTER_NAMES.items():
            graph = apply_filter(table, method)
            lasso = lassos[market_removed, graph.number_of_edges()]
            purities = sector_purity(graph, labels), sector_purity(lasso, labels)
            rows.append((*names, network, *purities, link_overlap(graph, lasso)))
    keys = ["measure", "treatment", "network"]
    result = pd.DataFrame(rows, columns=[*keys, "purity", "lasso_purity", "overlap"])
    result = result.set_index(keys)
    result.attrs["skipped"] = skipped
    return result
