"""From quotes to evenly spaced rows of prices, with a note of each thing that is done to them."""

import numpy as np
import pandas as pd

from stocknet_utils.common.wording import counted, listed
from stocknet_utils.data.frequency import holes, period_ends, sparse_rows, still_rows
from stocknet_utils.data.screening import long_runs

Rows = tuple[pd.DataFrame, pd.DataFrame]
"""Prices with their halts bridged, and which of them were traded."""


def trading_days(quotes: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop the dates on which the market was shut."""
    for find, what in ((sparse_rows, "most stocks have no price"), (still_rows, "no price moves")):
        if len(dates := find(quotes)):
            quotes = quotes.drop(dates)
            notes.append(
                f"Skipped {counted(len(dates), 'date')} on which {what}, "
                f"starting with {dates[0]:%Y-%m-%d}."
            )
    return quotes


def bridge(quotes: pd.DataFrame, period: str, notes: list[str], *, vetted: bool) -> Rows:
    """Fill each halt with the last earlier price. A `vetted` data set has no hidden halts."""
    prices, traded = quotes.ffill(limit_area="inside"), quotes.notna()
    if vetted:
        return prices, traded
    # Vendors fill a halt with a long run of one price.
    repeats = (prices == prices.shift()).to_numpy()
    frozen = long_runs(repeats, 20 if period == "day" else 6) & traded.to_numpy()
    # A stock that lacks only the last few rows was downloaded earlier than the others.
    lately = 5 if period == "day" else 2
    late = traded.iloc[-lately - 1 :].any() & ~traded.iloc[-1]
    prices.loc[:, late] = prices.loc[:, late].ffill()
    if frozen.any():
        stocks = listed(quotes.columns[frozen.any(axis=0)])
        notes.append(f"A long run of one price is a halt, and counts as missing: {stocks}.")
    return prices, traded & ~frozen


def thin(prices: pd.DataFrame, traded: pd.DataFrame, period: str, notes: list[str]) -> Rows:
    """Keep the last price of each week or month."""
    ends = period_ends(prices.index, period)
    unfinished = f" The last {period} had barely begun, and was left out." * ends.hasnans
    notes.append(f"Each row holds the last prices of a {period}.{unfinished}")
    return prices.groupby(ends).last(), traded.groupby(ends).any()


def close_holes(prices: pd.DataFrame, traded: pd.DataFrame, notes: list[str]) -> Rows:
    """Leave out the return across each long gap, by rescaling the prices before it."""
    rows, dates = holes(prices.index), prices.index
    if not len(rows):
        return prices, traded
    # A stock that is halted over the gap makes its move when it trades again.
    resumed = prices.where(traded).bfill().to_numpy()
    values = prices.to_numpy(copy=True)
    for row in rows:
        waiting = ~np.logical_or.accumulate(traded.to_numpy()[row:])
        factors = np.nan_to_num(resumed[row] / values[row - 1], nan=1)
        values[:row] *= factors
        values[row:] *= np.where(waiting, factors, 1)
    gaps = listed(f"{dates[row - 1]:%Y-%m-%d} to {dates[row]:%Y-%m-%d}" for row in rows)
    notes.append(
        f"There is a gap in the dates from {gaps}. The return across a gap was left out, and the "
        "prices before it were rescaled to join those after it."
    )
    return pd.DataFrame(values, dates, prices.columns).drop(dates[rows]), traded.drop(dates[rows])
