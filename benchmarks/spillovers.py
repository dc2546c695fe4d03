"""A cross-validated LASSO on lagged series, beside R's glmnet where that is installed."""

from functools import partial

import numpy as np
import pandas as pd
from harness import Row, in_r, timed

import stocknet_utils as sn
from stocknet_utils.networks.lagged import FOLDS, GRID, past_of, validation_errors

LAGS, ROWS = 2, 156


def race(series: pd.DataFrame) -> list[Row]:
    work = f"Lagged LASSO, cross-validated, {ROWS} × {series.shape[1]}, {LAGS} lags"
    past, present = past_of(series.to_numpy(), LAGS), series.to_numpy()[LAGS:]
    seconds, network = timed(partial(sn.lagged_network, series, LAGS), repeats=5)
    whole, curve = timed(partial(validation_errors, past, present, (len(GRID),)), repeats=5)
    assert curve.idxmin() == network.penalty
    rows = [
        Row(work, "stocknet", seconds, f"penalty {network.penalty:.4f}"),
        Row(work, "stocknet, made to try all 100 penalties", whole, "the same penalty"),
    ]
    edges = np.linspace(len(past) // 2, len(past), FOLDS + 1).astype(int)
    given = {"x": past, "y": present, "grid": curve.index, "edges": edges}
    if not (r := in_r("spillovers.R", "glmnet", given | {"penalty": [network.penalty]})):
        return rows
    gap = abs(r["slopes"] - np.hstack(list(network.matrices))).max()
    assert gap < 1e-5, gap
    chosen = f"penalty {curve.index[r['errors'].argmin()]:.4f}"
    return [
        *rows,
        Row(work, "R cv.glmnet", r["seconds"][0], f"coefficients within {gap:.0e} at our penalty"),
        Row(work, "R glmnet on our folds and penalties", r["seconds"][1], chosen),
    ]


def run() -> list[Row]:
    history = sn.load_history(data="sp500")
    weeks = sn.log_variances(history).tail(ROWS).dropna(axis=1)
    rows = race(weeks.iloc[:, :100])
    for lags, n_rows in ((2, ROWS), (4, ROWS), (4, 550)):
        market = sn.simulate_market(500, 5 * n_rows + 1)
        real = sn.log_variances(history).tail(n_rows).dropna(axis=1)
        for name, series in (("S&P", real), ("simulated", sn.log_variances(market))):
            seconds, result = timed(partial(sn.spillovers, series, lags, 10, "cv"), repeats=1)
            work = f"Spillover table, {name}, {n_rows} × {series.shape[1]}, {lags} lags"
            rows.append(Row(work, "stocknet", seconds, f"{result.network.n_links:,} links"))
    return rows
