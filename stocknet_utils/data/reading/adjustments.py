"""Applying a file's own columns of splits, dividends and delisting returns."""

from typing import Any

import numpy as np
import pandas as pd

from stocknet_utils.common.wording import counted
from stocknet_utils.data.reading.returns import REMNANT


def adjust(
    table: pd.DataFrame, others: dict[str, pd.DataFrame], values: str, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The adjusted table, the stocks whose splits it knows, and its (ticker, day) of delisting."""
    facts: dict[str, Any] = {"split_free": []}
    if values == "prices" and "factor" in others:
        table = table / others["factor"].fillna(1)
        facts["split_free"] += list(table.columns[others["factor"].notna().any()])
        notes.append("Prices were divided by the file's cumulative factor for splits.")
    if values == "prices" and "dividends" in others:
        factors = others["dividends"].where(lambda cells: np.isfinite(cells) & (cells > 0))
        table = table * factors.ffill().bfill().fillna(1)
        notes.append("Prices were multiplied by the file's factor for dividends.")
    if values == "prices" and "split" in others:
        ratios = others["split"]
        events = (ratios > 0) & (ratios != 1)
        # A column with words in it, or a cumulative one, is no list of a stock's splits.
        sound = ratios.notna().any() & ~np.isinf(ratios).any() & (events.sum() < table.count() / 5)
        table = _undo_splits(table, np.log(ratios.where(events & sound)), notes)
        facts["split_free"] += list(table.columns[sound])
    if "delisting" in others:
        last = others["delisting"].where(lambda cells: np.isfinite(cells) & (cells >= -1))
        growth, unit = (1 + last).clip(lower=REMNANT), 100 if values == "percent" else 1
        if values == "prices":
            ends = table.ffill() * growth
        elif values == "log-returns":
            ends = table.fillna(0) + np.log(growth)
        else:
            ends = (unit + table.fillna(0)) * growth - unit
        table = table.mask(last.notna(), ends)
        days = last.index.strftime("%Y-%m-%d")
        facts["delistings"] = [(last.columns[c], days[r]) for r, c in np.argwhere(last.notna())]
        notes.append(f"Included: {counted(len(facts['delistings']), 'delisting return')}.")
    return table, facts


def _undo_splits(prices: pd.DataFrame, sizes: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Rescale where the price does jump: some files list splits that they have adjusted for."""
    moves = np.log(prices.bfill() / prices.ffill().shift())
    # A ratio is written either way up. One small split is lost in the day's move, so all vote.
    powers = (-moves / sizes).round().clip(-1, 1)
    usual = np.clip(np.round(-np.nansum(moves * sizes) / (np.nansum(sizes**2) or 1)), -1, 1)
    shifts = (powers.where(sizes.abs() > 0.3, usual) * sizes).fillna(0)
    if n_splits := int(np.count_nonzero(shifts)):
        notes.append(f"Undone by the file's own column: {counted(n_splits, 'split')}.")
    return prices * np.exp(shifts.cumsum() - shifts.cumsum().iloc[-1])
