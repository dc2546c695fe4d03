"""The PMFG beside the usual loop, which runs one planarity test a candidate."""

from functools import partial

import pandas as pd
import planarity
from harness import Row, timed

import stocknet_utils as sn
from stocknet_utils.networks.filtered import ranked_pairs
from stocknet_utils.structure.groups import linked_pairs


def is_planar(n_stocks: int, edges: list[tuple[int, int]]) -> bool:
    """Through the package's low-level class, which is over twice as fast as its ``is_planar``."""
    graph = planarity.Graph()
    graph.gp_EnsureVertexCapacity(n_stocks)
    for i, j in edges:
        graph.gp_AddEdge(i + 1, 0, j + 1, 0)
    return graph.gp_Embed(planarity.EMBEDFLAGS_PLANAR) == planarity.OK


def planarity_loop(corr: pd.DataFrame) -> set[frozenset]:
    kept: list[tuple[int, int]] = []
    for i, j in ranked_pairs(corr.to_numpy()).tolist():
        if is_planar(len(corr), [*kept, (i, j)]):
            kept.append((i, j))
            if len(kept) == 3 * len(corr) - 6:
                break
    return {frozenset(corr.index[list(pair)]) for pair in kept}


def simulated(n_stocks: int) -> pd.DataFrame:
    return sn.log_returns(sn.simulate_market(n_stocks=n_stocks, n_days=253, seed=1).prices)


def run() -> list[Row]:
    panels = {
        "simulated": simulated(30),
        "ASX levels": sn.load(data="asx").prices,
        "S&P 2021 returns": sn.load(data="sp500", start="2021-01-01", end="2021-12-31").returns,
    }
    rows = []
    for name, data in panels.items():
        corr = sn.correlation(data)
        work = f"PMFG, {name}, {len(corr):,} stocks"
        ours, graph = timed(partial(sn.pmfg, corr), repeats=9)
        theirs, links = timed(partial(planarity_loop, corr), enough=1)
        if links != linked_pairs(graph):
            raise AssertionError(f"{work}: the two programs keep different links")
        rows.append(Row(work, "stocknet", ours, f"sum of correlations {graph.size('weight'):.7f}"))
        rows.append(Row(work, "planarity loop", theirs, "the same links"))
    for n_stocks in (2000, 5000):  # the loop's time grows with the cube, so it is left out
        work = f"PMFG, simulated, {n_stocks:,} stocks"
        seconds, graph = timed(partial(sn.pmfg, sn.correlation(simulated(n_stocks))), repeats=1)
        if graph.size() != 3 * n_stocks - 6 or not planarity.is_planar(list(graph.edges)):
            raise AssertionError(f"{work}: not a maximal planar graph")
        rows.append(Row(work, "stocknet", seconds, "planar, with 3N - 6 links"))
    return rows
