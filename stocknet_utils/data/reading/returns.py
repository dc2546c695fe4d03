"""Returns to a price index that gives the same returns back."""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed

BASE = 100.0
REMNANT = 1e-4
_GAP_CODES = (-99.99, -999.0)  # as in Kenneth French's data library


def price_index(table: pd.DataFrame, values: str, source: str, notes: list[str]) -> pd.DataFrame:
    """Each stock starts at 100 on the date before its first return; a gap stays a gap."""
    table = table.mask(table.isin(_GAP_CODES))
    returns = table.dropna(how="all")
    if returns.empty:
        raise InputError(f"{source} has dates, but no returns.")
    _check_scale(returns, values, source)
    earlier = table.index[table.index < returns.index[0]]
    first = earlier[-1] if len(earlier) else _date_before(returns.index)
    returns = returns.reindex(returns.index.insert(0, first))
    if values != "log-returns":
        with np.errstate(divide="ignore"):
            returns = np.log1p(returns / 100 if values == "percent" else returns)
    total_loss = np.isneginf(returns)
    if len(ruined := returns.columns[total_loss.any()]):
        notes.append(
            f"A total loss has no logarithm, so it counts as a loss of {1 - REMNANT:.2%} and "
            f"ends the stock's prices ({listed(ruined)})."
        )
    index = BASE * np.exp(returns.mask(total_loss, np.log(REMNANT)).cumsum())
    started = returns.notna().cummax()
    index = index.mask(started.shift(-1, fill_value=False) & ~started, BASE)
    return index.mask(total_loss.cummax().shift(fill_value=False))


def refuse_gross_returns(prices: pd.DataFrame, source: str) -> None:
    """A price stays near the one before it. A gross return goes back to 1 on every row."""
    sample = prices.iloc[-1000:, :200]
    if len(sample) >= 20 and (sample.median() - 1).abs().quantile(0.9) < 0.05:
        persistence = 1 - sample.diff().var() / (2 * sample.var())
        if persistence.median() < 0.25:
            raise InputError(
                f"{source} holds gross returns, not prices: every column hovers around 1, as if "
                "1.01 stood for a gain of 1%. Subtract 1, and give --values returns."
            )


def _date_before(dates: pd.DatetimeIndex) -> pd.Timestamp:
    step = int(np.median(np.diff(dates) / np.timedelta64(1, "D"))) if len(dates) > 1 else 1
    if step < 5:
        return dates[0] - (
            pd.Timedelta(days=1) if dates.day_of_week.max() > 4 else pd.offsets.BDay()
        )
    if step < 28:
        return dates[0] - pd.Timedelta(days=step)
    before = dates[0] - pd.DateOffset(months=round(step / 30.4))
    return before + pd.offsets.MonthEnd(0) if dates[0].is_month_end else before


def _check_scale(returns: pd.DataFrame, values: str, source: str) -> None:
    """Refuse numbers that cannot be what the user says they are."""
    numbers = returns.to_numpy()
    known = numbers[~np.isnan(numbers)]
    sizes = np.abs(known[known != 0])
    if len(sizes) >= 30:
        if known.min() >= 0:
            raise InputError(
                f"{source} holds no negative number, so these are not returns. If they are prices, "
                "leave out --values; if 1.01 stands for a gain of 1%, subtract 1."
            )
        if values != "percent" and np.median(sizes) > 0.3:
            raise InputError(
                f"{source}: a typical return is {np.median(sizes):.2f}, too large for a fraction. "
                "If 1 stands for 1%, give --values percent."
            )
        if values == "percent" and np.quantile(sizes, 0.9) < 0.25:
            raise InputError(
                f"{source}: a typical return is {np.median(sizes):.4f}, too small for percent. "
                "If 0.01 stands for 1%, give --values returns."
            )
    floor = {"returns": -1, "percent": -100}.get(values, -np.inf)
    if known.min() < floor:
        row, column = np.argwhere(numbers < floor)[0]
        advice = "give --values percent" if values == "returns" else "correct it"
        raise InputError(
            f"{source}: {returns.columns[column]} has a return of {numbers[row, column]:g} on "
            f"{returns.index[row]:%Y-%m-%d}, a loss of more than everything. If it marks a missing "
            f"value, leave the cell empty; otherwise {advice}."
        )
