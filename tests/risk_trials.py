"""The comparison of risk models, from prices on, where neither is truly better."""

import numpy as np
import pandas as pd
from null_markets import null_market

import stocknet_utils as sn


def _models(returns):
    """One estimator on the even dates, on the odd ones, and on two thirds of the odd ones."""
    number = np.busday_count("2010-01-04", returns.index.to_numpy().astype("datetime64[D]"))
    rows = {"even": number % 2 == 0, "odd": number % 2 == 1, "fewer": np.isin(number % 6, [1, 3])}
    return {name: np.cov(returns.to_numpy()[kept].T) for name, kept in rows.items()}


def risk_trial(kind, seed, *, quarters=19, draws=199):
    """By measure, whether the test finds a gap with none there; and then a real one."""
    prices = null_market(kind, 30, 253 + 63 * quarters, seed=seed)
    history = sn.load_history(prices=prices, jumps="keep")
    trial = sn.compare_risk_models(history, _models, span=252, step=63)
    nothing, real = (trial.compare(name, draws=draws).droplevel(1) for name in ("odd", "fewer"))
    found = real["reliable"] & (real["difference"] < 0)
    return pd.DataFrame({"alarm": nothing["reliable"], "found": found})
