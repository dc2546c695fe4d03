"""The tests of links, change and hubs: their false alarms, power and coverage, and their speed."""

import sys
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import timed

import stocknet_utils as sn

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from linked_markets import linked_returns, planted_links

WILD = {"tails": True, "volatility": True}
FIRST_SEED = 1000  # the test suite's markets have smaller seeds
Rows = Iterator[tuple[str, dict[str, float]]]


def seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def link_rows() -> Rows:
    for name, n_stocks, n_days, size, kind in [
        ("a factor", 200, 250, 0.3, {}),
        ("fat tails", 200, 250, 0.3, {"tails": True}),
        ("shared volatility", 200, 250, 0.3, {"volatility": True}),
        ("both", 200, 250, 0.3, WILD),
        ("both", 200, 750, 0.3, WILD),
        ("both", 1000, 250, 0.3, WILD),
        ("both, links of 0.25", 200, 250, 0.25, WILD),
        ("both, links of 0.2", 200, 250, 0.2, WILD),
        ("both", 30, 250, 0.3, WILD),
        ("both", 12, 750, 0.3, WILD),
    ]:
        scores = []
        for seed in seeds(max(10, 6000 // n_stocks)):
            truth = planted_links(n_stocks, size, seed)
            returns = linked_returns(truth, n_days, seed=seed, **kind)
            pairs = sn.significant_links(returns).pairs
            true = pd.Series(truth[pairs["source"], pairs["target"]])
            right = (true * pairs["partial_correlation"] > 0)[pairs["q_value"] <= 0.1]
            plain = sn.significant_links(returns, robust=False).links
            covered = true.between(pairs["low"], pairs["high"])
            scores.append(
                {
                    "false": (~right).sum() / max(len(right), 1),
                    "found": right.sum() / n_stocks,
                    "false, not robust": np.mean(truth[plain["source"], plain["target"]] == 0),
                    "covers a link": covered[true != 0].mean(),
                    "covers a zero": covered[true == 0].mean(),
                }
            )
        yield f"{n_stocks} × {n_days}, {name}", dict(100 * pd.DataFrame(scores).mean())


def change_rows() -> Rows:
    for name, n_stocks, n_days, share in [
        ("only more volatile", 12, 750, 0),
        ("only more volatile", 50, 250, 0),
        ("only more volatile", 200, 60, 0),
        ("a tenth of the links gone", 50, 250, 0.1),
        ("half of the links gone", 50, 250, 0.5),
    ]:
        scores, labels = [], pd.Series(np.arange(n_stocks) % 4)
        for seed in seeds(100 if share else 300):
            old = planted_links(n_stocks, seed=seed)
            gone = np.random.default_rng(seed).permutation(np.argwhere(np.triu(old)))
            i, j = gone[: round(share * n_stocks)].T
            new = old.copy()
            new[i, j] = new[j, i] = 0
            before = linked_returns(old, n_days, seed=seed, **WILD)
            after = 2 * linked_returns(new, n_days, factor=3, seed=2 * seed, **WILD)
            found = sn.network_difference(before, after, labels=labels, draws=39, seed=seed)
            real = (old != new)[found.links["source"], found.links["target"]]
            scores.append(
                {
                    "overall": found.p_value <= 0.05,
                    "some sector": found.sectors["p_value"].min() <= 0.05,
                    "false": (~real).sum() / max(len(real), 1),
                    "found": real.sum() / len(i) if share else np.nan,
                }
            )
        yield f"Change, {n_stocks} × {n_days}, {name}", dict(100 * pd.DataFrame(scores).mean())


def spell_rows() -> Rows:
    alarms = []
    for seed in range(120, 620):
        market = sn.simulate_market(100, seed=seed)
        first, last = (market.returns.index.get_loc(day) for day in market.crisis)
        periods = market.returns[first - 250 : first], market.returns[first : last + 1]
        alarms.append(sn.network_difference(*periods, draws=39, seed=seed).p_value <= 0.05)
    yield "Change, the simulated market's turbulent spell", {"overall": 100 * np.mean(alarms)}


def hub_rows() -> Rows:
    truth, rng = planted_links(50, 0.2), np.random.default_rng(0)
    for hub, n_links in enumerate([12, 9, 6, 4]):
        others = rng.choice(np.arange(5, 50), n_links, replace=False)
        truth[hub, others] = truth[others, hub] = 0.18
    ranks = partial(sn.hub_ranks, penalty=0.12)
    true = ranks(linked_returns(truth, 40_000, **WILD), draws=20).summary["rank"]
    for n_days in (250, 750):
        tables = [ranks(linked_returns(truth, n_days, seed=s, **WILD)).summary for s in seeds(20)]
        table = pd.concat(tables)
        covered = (table["low"] <= true[table.index]) & (true[table.index] <= table["high"])
        yield f"Hubs, 50 × {n_days}", {"covers a rank": 100 * covered.mean()}


def speed_rows() -> Rows:
    for n_stocks, n_days in [(500, 250), (500, 1250), (5000, 250), (5000, 1250)]:
        returns = sn.simulate_market(n_stocks, n_days + 1).returns
        tracemalloc.start()
        penalty = sn.significant_links(returns).penalty
        peak = tracemalloc.get_traced_memory()[1] / 1e9
        tracemalloc.stop()
        ours, fit = (
            timed(work, repeats=2 if n_stocks > 500 else 7)[0]
            for work in (
                partial(sn.significant_links, returns),
                partial(sn.lasso_network, returns, penalty, threads=1),
            )
        )
        yield f"{n_stocks} × {n_days}", {"seconds": ours, "times one fit": ours / fit, "GB": peak}


def run() -> pd.DataFrame:
    rows = dict(
        row for part in (link_rows, change_rows, spell_rows, hub_rows, speed_rows) for row in part()
    )
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis("Stocks × days")
    return table.map("{:.3g}".format, na_action="ignore").fillna("")
