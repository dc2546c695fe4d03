"""Each method's cost as a multiple of the product X'X, which none of them can avoid."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from harness import timed
from scipy.linalg.blas import dsyrk

import stocknet_utils as sn

DAYS = 252


def methods(prices: pd.DataFrame) -> dict[str, Callable[[], object]]:
    returns = sn.log_returns(prices)
    return {
        "`correlation`": partial(sn.correlation, returns),
        "`lasso_network`, λ = 0.25": partial(sn.lasso_network, returns, 0.25, threads=1),
        "`pmfg`, from correlations": partial(sn.pmfg, sn.correlation(returns)),
        "`embed_stocks`": partial(sn.embed_stocks, returns),
        "`null_test`, 2 draws": partial(sn.null_test, prices, draws=2),
    }


def multiples(n_stocks: int) -> dict[str, str]:
    prices = sn.simulate_market(n_stocks=n_stocks, n_days=DAYS + 1, seed=23).prices
    product = partial(dsyrk, 1.0, np.asfortranarray(sn.log_returns(prices)), trans=1)
    limit, _ = timed(product, repeats=7)
    column = {"X'X, seconds": f"{limit:.2g}"}
    for name, work in methods(prices).items():
        slow = n_stocks > 500 and "null_test" in name  # and compiled by now
        column[name] = f"{timed(work, repeats=1 if slow else 3)[0] / limit:.1f}"
    return column


def run() -> pd.DataFrame:
    columns = {f"{n_stocks:,}": multiples(n_stocks) for n_stocks in (500, 2000, 5000)}
    return pd.DataFrame(columns).rename_axis(f"Times X'X on {DAYS} days, by number of stocks")
