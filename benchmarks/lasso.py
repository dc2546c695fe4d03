"""The node-wise LASSO path at 100 penalties, from a DataFrame to each program's own result."""

import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pyhuge
import spams
from harness import Row, timed
from sklearn.linear_model import lars_path_gram

import stocknet_utils as sn


def others(corr: np.ndarray, stock: int) -> tuple[np.ndarray, np.ndarray]:
    keep = np.delete(np.arange(len(corr)), stock)
    return corr.take(keep, 0).take(keep, 1).T, corr[stock, keep]


def with_scikit_learn(data: pd.DataFrame, penalties: np.ndarray) -> np.ndarray:
    """LARS on the Gram matrix, the faster of its two routes; gives the last coefficients."""
    corr, last = np.corrcoef(data.T), []
    for stock in range(len(corr)):
        gram, target = others(corr, stock)
        options = {"n_samples": 1, "alpha_min": penalties[-1], "method": "lasso"}
        knots = lars_path_gram(target, gram, copy_Gram=False, **options)[2]
        last.append(np.insert(knots[:, -1], stock, 0))
    return np.array(last)


def with_spams(data: pd.DataFrame, penalties: np.ndarray, most_active: int = -1) -> np.ndarray:
    centred = (data - data.mean()).to_numpy()
    unit = np.asfortranarray(centred / np.linalg.norm(centred, axis=0))
    corr, last = unit.T @ unit, []
    options = {"lambda1": penalties[-1], "numThreads": 1, "return_reg_path": True, "L": most_active}
    for stock in range(len(corr)):
        gram, target = others(corr, stock)
        beta, _ = spams.lasso(unit[:, stock : stock + 1], Q=gram, q=target[:, None], **options)
        last.append(np.insert(beta.toarray()[:, 0], stock, 0))
    return np.array(last)


def with_pyhuge(data: pd.DataFrame, penalties: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return pyhuge.huge_mb(data.to_numpy(), lambda_=penalties, verbose=False).path[-1].toarray()


def optimality_gap(data: pd.DataFrame, network: sn.SignedNetwork) -> float:
    corr, deviations = np.corrcoef(data.T), data.std().to_numpy()
    beta = network.coefficients.to_numpy() * deviations / deviations[:, None]
    pull, limit = corr - beta @ corr, network.penalty
    excess = np.where(beta != 0, abs(pull - limit * np.sign(beta)), abs(pull) - limit)
    np.fill_diagonal(excess, 0)
    return excess.max()


def pairs(coefficients: np.ndarray) -> np.ndarray:
    linked = abs(coefficients) > 1e-13
    return np.triu(linked | linked.T)


def race(work: str, data: pd.DataFrame, smallest: float, repeats: int) -> list[Row]:
    penalties = np.geomspace(1, smallest, 100)
    solve = partial(sn.lasso_path, data, penalties, threads=1)

    def read_out() -> list[int]:
        path = solve()
        return [path.network(penalty).n_links for penalty in penalties]

    seconds, path = timed(solve, repeats=repeats)
    network = path.network(smallest)
    # On one thread too, or idle threads would go on spinning into the next count of CPU seconds.
    _, gap = timed(partial(optimality_gap, data, network), repeats=1)
    assert gap < 1e-9, gap
    rows = [Row(work, "stocknet", seconds, f"optimal to {gap:.0e}")]
    seconds, _ = timed(read_out, repeats=repeats)
    rows.append(Row(work, "stocknet, with all 100 networks read out", seconds))
    exact = pairs(network.matrix.toarray())
    peers = {"pyhuge": with_pyhuge, "scikit-learn": with_scikit_learn}
    if data.shape[1] < 1000:  # SPAMS keeps memory from each call: over 24 GB at 2,000 stocks
        # It is much quicker with a cap on the predictors, which only the answer can tell it.
        cap = int(np.diff(network.matrix.indptr).max()) + 5
        peers["SPAMS"] = with_spams
        peers["SPAMS, capped with hindsight"] = partial(with_spams, most_active=cap)
    for name, peer in peers.items():
        seconds, last = timed(partial(peer, data, penalties), enough=0.5)
        wrong = (pairs(last) != exact).sum()
        rows.append(Row(work, name, seconds, f"{wrong} of {exact.sum():,} last pairs differ"))
    return rows


def market(n_days: int, n_stocks: int) -> pd.DataFrame:
    return sn.log_returns(sn.simulate_market(n_stocks=n_stocks, n_days=n_days + 1, seed=7).prices)


def two_threads(data: pd.DataFrame) -> list[Row]:
    rows = []
    for threads, program in ((2, "stocknet"), (1, "stocknet on one thread")):
        solve = partial(sn.lasso_path, data, [0.05], threads=threads)
        seconds, _ = timed(solve, repeats=2, threads=threads, clock=time.perf_counter)
        rows.append(Row("LASSO path, 750 × 2,000, two threads (wall time)", program, seconds))
    return rows


def peak_memory() -> Row:
    data = market(1250, 5000)
    tracemalloc.start()
    seconds, _ = timed(partial(sn.lasso_path, data, [0.05], threads=1), repeats=1)
    peak = tracemalloc.get_traced_memory()[1] / 1e9
    tracemalloc.stop()
    return Row("LASSO path, 1,250 × 5,000", "stocknet", seconds, f"peak {peak:.2f} GB allocated")


def run() -> list[Row]:
    asx = sn.load(data="asx").prices
    sp500 = sn.load(data="sp500", start="2021-01-01", end="2021-12-31").returns
    large = market(750, 2000)
    return [
        *race("LASSO path, ASX levels, 253 × 194", asx, 0.01, 9),
        *race("LASSO path, S&P 2021 returns, 251 × 499", sp500, 0.05, 9),
        *race("LASSO path, 750 × 2,000", large, 0.05, 1),
        *two_threads(large),
        peak_memory(),
    ]
