"""A small market whose names try to be markup, for the explorers' tests."""

import numpy as np
import pandas as pd

from stocknet_utils.data.panel import load_history

HOSTILE = "</script><!--<script><b>A&B</b> $1$ \"'\\ 株"


def market(n_stocks=30, n_days=120, seed=0):
    """Returns, sectors and names. Mixed loadings make links leave the path and change sign."""
    rng = np.random.default_rng(seed)
    tickers = ["</script>", "$A$", "a", "A", *(f"S{k:02d}" for k in range(4, n_stocks))]
    common = rng.normal(size=(n_days, 4)) @ rng.normal(size=(4, n_stocks))
    returns = 0.003 * (common + 0.6 * rng.normal(size=(n_days, n_stocks)))
    labels = [HOSTILE, "Banks", "Mines", None]
    sectors = pd.Series([labels[k % 4] for k in range(n_stocks)], tickers)
    names = pd.Series([HOSTILE, *(f"Firm no. {k} Ltd" for k in range(1, n_stocks))], tickers)
    return (
        pd.DataFrame(returns, pd.bdate_range("2022-01-03", periods=n_days), tickers),
        sectors,
        names,
    )


def history():
    """Twenty stocks, of which S05 lists late and S06 leaves early."""
    prices = 50 * np.exp(market(n_stocks=24, n_days=300)[0].iloc[:, 4:].cumsum())
    prices.iloc[:90, 1] = prices.iloc[-90:, 2] = np.nan
    return load_history(prices=prices, jumps="keep")
