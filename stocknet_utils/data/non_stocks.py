"""Find the columns of a price table that are no stocks: an index, or traded volume."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from stocknet_utils.data.reading.names import key

INDEX = "an index, not a stock (list it in the table of stocks to keep it)"
VOLUME = "traded volume, not a price (list it in the table of stocks to keep it)"
_INDEX_MARK = re.compile(r"^[\^.$]\w+$|(?<![a-z])(index|indice|benchmark)$", re.IGNORECASE)
_VOLUME_MARK = re.compile(r"(?<![a-z])(volumen?|turnover)$", re.IGNORECASE)
# Somewhere each of these is also a stock's ticker, so the numbers must agree.
_KNOWN = re.compile(
    r"spy|voo|ivv|vti|qqq|dia|iwm|spx|gspc|ndx|djia?|sp500|nasdaq\d*|ftse\d*|dax|cac40|stoxx\d+"
    r"|nikkei\d*|topix|kospi|hsi|csi300|nifty\d*|sensex|asx200|xjo|ibov|market|mkt"
)
_ROWS, _FEWEST_ROWS, _FEWEST_COLUMNS = 1500, 40, 6


def find_non_stocks(quotes: pd.DataFrame, suspects: Collection[str]) -> dict[str, str]:
    """Give the reason for each of the suspects that is no stock. A panel of indices has none."""
    if not suspects:
        return {}
    names, recent = quotes.columns, quotes.to_numpy()[-_ROWS:]
    returns = np.diff(np.log(recent), axis=0)
    sizes, n_returns = _medians(np.abs(returns)), np.count_nonzero(~np.isnan(returns), axis=0)
    volume = ~(recent > np.floor(recent)).any(axis=0) & (n_returns >= 20)  # whole numbers
    volume &= sizes > max(0.05, 5 * pd.Series(sizes).quantile(0.25))
    volume[volume] = _medians(recent[:, volume]) >= 1000
    volume |= np.array([bool(_VOLUME_MARK.search(name)) for name in names])
    index = np.array([bool(_INDEX_MARK.search(name)) for name in names])
    rest = ~index & ~volume & (n_returns >= _FEWEST_ROWS) & (sizes > 0)
    if rest.sum() >= _FEWEST_COLUMNS:
        limit = 10 * sizes[rest]  # a missed split is no evidence
        index[rest] = _averages(returns[:, rest].clip(-limit, limit), names[rest])
    reasons = {
        name: reason
        for reason, found in ((INDEX, index), (VOLUME, volume))
        if found.sum() < len(names) / 2 or (reason == VOLUME and not found.all())
        for name in names[found & names.isin(suspects)]
    }
    return dict(sorted(reasons.items()))


def _medians(values: np.ndarray) -> np.ndarray:
    """Each column's median, without its gaps. One sort is far quicker than ``np.nanmedian``."""
    if not len(values):
        return np.full(values.shape[1], np.nan)
    count = np.count_nonzero(~np.isnan(values), axis=0)
    middle = np.array([(count - 1) // 2, count // 2])
    return np.take_along_axis(np.sort(values, axis=0), middle, axis=0).mean(axis=0)


def _averages(returns: np.ndarray, names: pd.Index) -> np.ndarray:
    """Mark the columns that follow the others' mean as no single stock does, and as calmly."""
    known = ~np.isnan(returns)
    own = np.where(known, returns - returns.mean(axis=0, where=known), 0)
    squares = (own**2).sum(axis=0)
    others = (
        (own.sum(axis=1)[:, None] - own) * known / np.maximum(known.sum(axis=1) - 1, 1)[:, None]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        fit = (own * others).sum(axis=0) / np.sqrt(squares * (others**2).sum(axis=0))
    fit, spread = np.nan_to_num(fit), np.sqrt(squares / (known.sum(axis=0) - 1))
    if np.median(fit) > 0.8:  # funds all follow the market
        return np.zeros(len(names), bool)
    unexplained = 1 - fit**2
    stands_out = (fit > 0.85) & (unexplained < 0.33 * np.quantile(unexplained, 0.25))
    named = np.array([bool(_KNOWN.fullmatch(key(name))) for name in names])
    named &= (fit > max(0.6, np.quantile(fit, 0.7))) & (1.3 * spread < np.median(spread))
    return named | (stands_out & (1.4 * spread < np.median(spread)))
