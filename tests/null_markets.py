"""Seeded markets in which nothing happens, and effects to plant in them.

They show a test's false alarms and its power, so they use nothing from the package.
"""

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.stats import binom

KINDS = ("one factor", "fat tails", "shared volatility")


def null_market(kind, n_stocks=30, n_days=250, *, seed=0, factor=1.0, plant=None):
    """Daily prices of stocks that share one factor and have no other link. No stock drifts.

    "one factor" is normal and independent from day to day. "fat tails" draws the factor and each
    stock's own shocks from Student's t with 4 degrees of freedom. "shared volatility" multiplies
    all of a day's normal moves by one scale, whose logarithm has a standard deviation of 0.5 and
    a half-life of 23 days.

    `factor` is the factor's size, and 0 leaves the stocks uncorrelated. `plant` is an effect from
    below, or any function of the returns (an array, in units of a stock's own shock) and a
    generator that changes them in place.
    """
    if kind not in KINDS:
        raise ValueError(kind)
    rng = np.random.default_rng(seed)
    shape = (n_days, 1 + n_stocks)
    shocks = rng.standard_t(4, shape) / 2**0.5 if kind == "fat tails" else rng.normal(size=shape)
    returns = factor * shocks[:, :1] * rng.uniform(0.3, 0.9, n_stocks) + shocks[:, 1:]
    sizes, first_prices = 0.01 * rng.lognormal(0, 0.25, n_stocks), rng.lognormal(3, 0.5, n_stocks)
    news = rng.normal(0, 0.5 * np.sqrt(1 - 0.97**2), n_days + 200)
    if plant:
        plant(returns, rng)
    if kind == "shared volatility":
        returns *= np.exp(lfilter([1], [1, -0.97], news)[200:, None] - 0.25)
    returns[0] = 0
    return pd.DataFrame(
        first_prices * np.exp((sizes * returns).cumsum(axis=0)),
        pd.bdate_range("2010-01-04", periods=n_days, name="date"),
        [f"S{i:03d}" for i in range(n_stocks)],
    )


def sectors_of(prices, n_sectors=5):
    """Labels by ticker, dealt out in turn. They mean nothing unless `sector_moves` is planted."""
    return pd.Series([f"Sector {i % n_sectors}" for i in range(prices.shape[1])], prices.columns)


def sector_moves(size=0.5, n_sectors=5):
    """Each sector of `sectors_of` has a move of its own."""

    def plant(returns, rng):
        moves = rng.normal(0, size, (len(returns), n_sectors))
        returns += moves[:, np.arange(returns.shape[1]) % n_sectors]

    return plant


def linked_pairs(n_pairs, size=0.5):
    """Stock 1 follows stock 0, 3 follows 2, and so on. A negative size makes them oppose."""

    def plant(returns, _):
        returns[:, 1 : 2 * n_pairs : 2] += size * returns[:, : 2 * n_pairs : 2]

    return plant


def cointegrated_pairs(n_pairs, half_life=5):
    """The same pairs, tied together: the gap between them closes with this half-life in days.

    "shared volatility" rescales each day's change in the gap, which loosens the tie.
    """

    def plant(returns, rng):
        gaps = lfilter(
            [1], [1, -(0.5 ** (1 / half_life))], rng.normal(size=(n_pairs, len(returns)))
        )
        changes = np.diff(gaps, prepend=0).T
        returns[:, 1 : 2 * n_pairs : 2] = returns[:, : 2 * n_pairs : 2] + changes

    return plant


def crises(*spells, size=2):
    """On each slice of rows, half the stocks follow the first, whose moves grow by `size`."""

    def plant(returns, _):
        for rows in spells:
            returns[rows, 0] *= size
            returns[rows, 1::2] += returns[rows, :1]

    return plant


def growing(prices, first):
    """The same market, but only `first` stocks are there at the start. The rest enter evenly."""
    n_days, n_stocks = prices.shape
    entries = np.r_[np.zeros(first), np.linspace(1, 0.8 * n_days, n_stocks - first)]
    return prices.where(np.arange(n_days)[:, None] >= entries)


def most_alarms(n_markets, level=0.05):
    """The count of false alarms that a calibrated test exceeds once in a thousand runs."""
    return int(binom.ppf(0.999, n_markets, level))
