"""How often the spillover intervals hold the truth, and how often the forecast test rejects."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from null_markets import KINDS, null_market
from var_oracle import led_market, total_of

import stocknet_utils as sn

SEEDS = range(1000, 1100)  # the test suite's markets have smaller ones


def coverage(n_rows: int, n_series: int, *, wild: bool = False, **model: object) -> list[float]:
    held = []
    for seed in SEEDS:
        series, truth = led_market(n_rows, n_series, seed=seed, wild=wild)
        table = sn.spillover_intervals(sn.spillovers(series, **model), draws=100, seed=seed)
        rows, true = table.loc[["net", "total"]], np.r_[truth.sum(axis=0) - 100, total_of(truth)]
        inside = ((rows["low"] <= true) & (true <= rows["high"])).to_numpy()
        held.append([inside[-1], inside[:-1].mean(), table.at[("net", 0), "low"] > 0])
    return np.mean(held, axis=0).tolist()


def rejections(kind: str, measure: Callable, plant: Callable | None = None) -> float:
    markets = (null_market(kind, 20, 1000, seed=seed, plant=plant) for seed in SEEDS)
    tables = (sn.lead_forecasts(measure(sn.log_returns(each)), refits=2) for each in markets)
    return np.mean([table.at["Own lags, factor and LASSO", "p_value"] < 0.05 for table in tables])


def leads(returns: np.ndarray, _: object) -> None:
    returns[1:, 1::2] += 0.15 * returns[:-1, ::2]


def run() -> pd.DataFrame:
    intervals = {
        "500 × 4, 1 lag": coverage(500, 4, lags=1),
        "500 × 4, 1 lag, shared volatility": coverage(500, 4, lags=1, wild=True),
        "200 × 11, 4 lags": coverage(200, 11, lags=4),
        "156 × 20, 2 lags, LASSO": coverage(156, 20, lags=2, penalty="cv"),
    }
    names = ["total held", "net held", "leader's net above zero"]
    shares = {
        f"Intervals, {case}: {name}": share
        for case, found in intervals.items()
        for name, share in zip(names, found, strict=True)
    }
    for kind in KINDS:
        shares[f"Forecasts, {kind}: false alarms, returns"] = rejections(kind, pd.DataFrame)
        shares[f"Forecasts, {kind}: false alarms, volatility"] = rejections(kind, sn.log_variances)
        shares[f"Forecasts, {kind}: leads seen"] = rejections(kind, pd.DataFrame, leads)
    return pd.DataFrame({"Share of markets": shares}).rename_axis("Trial")
