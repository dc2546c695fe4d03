"""Small markets on which every chapter must still build and tell the truth."""

import numpy as np
import pandas as pd

HOSTILE = "<b>A&B</b> *x* $1$ =SUM(1)"


def _prices(n_stocks, dates, *, volatility, seed):
    rng = np.random.default_rng(seed)
    shape = (len(dates), n_stocks)
    groups = rng.normal(size=(len(dates), 4))[:, np.arange(n_stocks) % 4]
    returns = volatility * (rng.normal(size=(len(dates), 1)) + groups + rng.normal(size=shape))
    levels = rng.uniform(5, 200, n_stocks) * np.exp(returns.cumsum(axis=0))
    tickers = [f"S{i:02d}" for i in range(n_stocks)]
    return pd.DataFrame(levels, dates.rename("date"), tickers).round(4)


def write_markets(folder):
    """Write the files, and give each market's notebook parameters by its name."""

    def save(name, prices, stocks=None):
        paths = {"prices": str(folder / f"{name}.csv")}
        prices.to_csv(paths["prices"])
        if stocks is not None:
            paths["stocks"] = str(folder / f"{name}-stocks.csv")
            stocks = pd.DataFrame(stocks, pd.Index(prices.columns, name="ticker"))
            stocks.to_csv(paths["stocks"])
        return paths

    tiny = _prices(12, pd.bdate_range("2023-01-02", periods=60), volatility=0.008, seed=1)

    wide = _prices(80, pd.bdate_range("2023-01-02", periods=50), volatility=0.008, seed=2)
    wide.columns = [f"<i>$_{i}^$" for i in range(77)] + ["005930", "NAN", "=A1"]
    wide_stocks = {
        "name": [f"{HOSTILE} {i}" for i in range(80)],
        "sector": [f"{HOSTILE} {i % 4}" if i % 10 else None for i in range(80)],
    }

    months = pd.date_range("2008-01-31", periods=150, freq="ME")
    monthly = _prices(40, months, volatility=0.025, seed=3)
    monthly.iloc[:40, 0] = monthly.iloc[-30:, 1] = np.nan  # one lists late, one leaves
    monthly_stocks = {
        "sector": [f"Sector {i % 4}" for i in range(40)],
        "industry": [f"Industry {i % 8}" for i in range(40)],
    }

    return {
        "tiny": save("tiny", tiny),
        "wide": save("wide", wide, wide_stocks),
        "monthly": save("monthly", monthly, monthly_stocks),
    }
