"""The comparison of strategies, from prices on, where no strategy is truly better."""

import numpy as np
import pandas as pd
from null_markets import null_market

import stocknet_utils as sn

_PICKS = [f"pick {number}" for number in range(7)]


def backtest_trial(kind, seed, *, n_days=2520, draws=199):
    """Whether the test finds a gap: in Sharpe ratio or volatility with none there, then a real one.

    No stock is expected to gain, so every true Sharpe ratio is zero. Seven random portfolios,
    drawn afresh each week, are set against an eighth, which has the same true volatility. The
    real gaps are a free 8% a year for one of them, and a volatility 10% higher.
    """
    prices = (1 + sn.log_returns(null_market(kind, 30, n_days, seed=seed))).cumprod()
    rng, dates = np.random.default_rng(seed), prices.index[:-1:5]
    rows = pd.MultiIndex.from_product([dates, [*_PICKS, "rival"]])
    held = rng.permuted(np.tile(np.arange(30) < 6, (len(rows), 1)), axis=1) / 6
    earned = sn.trade(prices, pd.DataFrame(held, rows, prices.columns), cost=0).returns

    def reliable(returns):
        pairs = [(name, "rival") for name in _PICKS]
        table = sn.compare_strategies(returns, rows_per_year=252, pairs=pairs, draws=draws)
        return table["reliable"].droplevel("second").unstack("measure")

    changed = earned.copy()
    changed[_PICKS[0]] += 0.08 / 252
    changed[_PICKS[1]] *= 1.1
    nothing, planted = reliable(earned), reliable(changed)
    return {
        "sharpe alarm": nothing["sharpe"].any(),
        "volatility alarm": nothing["volatility"].any(),
        "sharpe found": planted.at[_PICKS[0], "sharpe"],
        "volatility found": planted.at[_PICKS[1], "volatility"],
    }
