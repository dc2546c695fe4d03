"""How often each test rejects at 5%: where nothing happens, and on a planted effect."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

import stocknet_utils as sn

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import null_markets as markets
import p_value_trials as trials
from backtest_trials import backtest_trial
from risk_trials import risk_trial

MARKETS = 100
COLUMNS = [*map(str.capitalize, markets.KINDS), "Planted effect"]
Rows = Iterator[tuple[str, list[str]]]


def rejections(trial: Callable, plant: Callable | None, **market: float) -> list[pd.DataFrame]:
    """For each column, whether each p-value of each market is at most 5%."""
    cases = [(kind, None) for kind in markets.KINDS] + [("fat tails", plant)] * bool(plant)
    # The test suite's markets have smaller seeds.
    run = partial(trials.p_values, trial, n_markets=MARKETS, first_seed=1000, **market)
    return [run(kind, plant=effect) <= 0.05 for kind, effect in cases]


def percent(rejected: pd.DataFrame | pd.Series) -> str:
    return f"{rejected.mean(axis=None):.0%}"


def network_rows() -> Rows:
    for null in ("market", "shuffled", "walks"):
        factor = float(null == "market")  # the other two nulls say that there is none
        trial = partial(trials.null_statistics, null=null)
        found = rejections(trial, markets.sector_moves(), factor=factor)
        sizes = {"n_markets": MARKETS, "first_seed": 1000, "factor": factor}
        opposed = trials.p_values(trial, "fat tails", plant=markets.linked_pairs(10, -0.5), **sizes)
        for series, statistic in opposed:
            cells = [percent(each[series, statistic]) for each in found]
            cells[-1] += f", {percent(opposed[series, statistic] <= 0.05)}"
            yield f"`null_test`, {null}, {series}: {statistic}", cells
        trial = partial(trials.cointegrated_links, null=null)
        found = rejections(trial, markets.cointegrated_pairs(10), factor=factor)
        yield f"`cointegration_test`, {null}", [*map(percent, found)]


def pair_rows() -> Rows:
    found = rejections(trials.named_pairs, markets.cointegrated_pairs(15))
    yield "`engle_granger`, pairs named in advance", [*map(percent, found)]
    found = rejections(trials.chosen_pairs, None)
    shares = [percent(each.iloc[:, :168]) for each in found]  # every network has at least 168
    yield "`engle_granger`, the LASSO's links", [*shares, ""]


def balance_rows() -> Rows:
    random = rejections(partial(trials.balance, signs="random"), None, n_stocks=20)
    camps = partial(trials.balance, signs="camps")
    random.append(trials.p_values(camps, "fat tails", MARKETS, n_stocks=20) <= 0.05)
    fitted = rejections(partial(trials.balance, signs="fitted"), None, n_stocks=20)
    for measure in random[0]:
        yield f"`balance_test`, random signs: {measure}", [percent(x[measure]) for x in random]
    for measure in random[0]:
        cells = [percent(each[measure]) for each in fitted]
        yield f"`balance_test`, fitted signs: {measure}", [*cells, ""]


def crisis_rows() -> Rows:
    size = {"n_days": 1680, "span": 40}
    for spell in ("found", "named"):
        trial = partial(trials.crisis, named=spell == "named", span=size["span"])
        found = rejections(trial, trials.one_crisis(**size), n_days=size["n_days"])
        for series in ("returns", "without market"):
            yield f"`crisis_test`, {spell}, {series}: `p`", [percent(x[series, "p"]) for x in found]
    plant = trials.many_crises(**size)
    found[-1] = trials.p_values(trial, "fat tails", MARKETS, plant=plant, n_days=1680) <= 0.05
    for series in ("returns", "without market"):
        cells = [percent(each[series, "p_correlation"]) for each in found]
        yield f"`crisis_test`, {series}: `p_correlation`", cells


def strategy_rows() -> Rows:
    seeds = range(1000, 1000 + MARKETS)
    found = {kind: pd.DataFrame(backtest_trial(kind, s) for s in seeds) for kind in markets.KINDS}
    for measure in ("sharpe", "volatility"):
        cells = [percent(each[f"{measure} alarm"]) for each in found.values()]
        power = percent(found["fat tails"][f"{measure} found"])
        yield f"`compare_strategies`: {measure}", [*cells, power]


def risk_rows() -> Rows:
    seeds = range(2000, 2000 + MARKETS)  # those from 1000 chose the bootstrap's block
    found = {kind: pd.concat(risk_trial(kind, s) for s in seeds) for kind in markets.KINDS}
    for measure in ("volatility", "left", "forecast"):
        cells = [percent(each.loc[measure, "alarm"]) for each in found.values()]
        power = percent(found["fat tails"].loc[measure, "found"])
        yield f"`RiskTrial.compare`: {measure}", [*cells, power]


def robustness_rows() -> Rows:
    def passes(seed: int, *, shuffled: bool) -> pd.Series:
        market = sn.simulate_market(60, 505, seed=seed)
        first, other = market.returns[:252], market.returns[252:]
        if shuffled:
            other = other.sample(frac=1, axis=1, random_state=seed).set_axis(other.columns, axis=1)
        found = sn.robustness(first, other, labels=market.stocks, draws=99, seed=seed)
        return found.summary.loc["Another window", "p_value"] <= 0.05

    alarms, power = (
        pd.DataFrame(passes(seed, shuffled=shuffled) for seed in range(MARKETS))
        for shuffled in (True, False)
    )
    for finding in alarms:
        yield (
            f"`robustness`: {finding}",
            [percent(alarms[finding]), "", "", percent(power[finding])],
        )


def run() -> pd.DataFrame:
    parts = (network_rows, pair_rows, balance_rows, crisis_rows, strategy_rows, risk_rows)
    rows = dict(row for part in (*parts, robustness_rows) for row in part())
    return pd.DataFrame.from_dict(rows, orient="index", columns=COLUMNS).rename_axis("Test")
