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
    names, recent = quotes.columns, quotes.iloc[-_ROWS:]
    returns = np.log(recent).diff()
    sizes = returns.abs().median()
    counts = ((recent % 1).max() == 0) & (recent.median() >= 1000)
    volume = counts & (sizes > max(0.05, 5 * sizes.quantile(0.25))) & (returns.count() >= 20)
    volume |= np.array([bool(_VOLUME_MARK.search(name)) for name in names])
    index = pd.Series([bool(_INDEX_MARK.search(name)) for name in names], names)
    rest = ~index & ~volume & (returns.count() >= _FEWEST_ROWS) & (sizes > 0)
    if rest.sum() >= _FEWEST_COLUMNS:
        index[_averages(returns.loc[:, rest])] = True
    reasons = {
        name: reason
        for reason, found in ((INDEX, index), (VOLUME, volume))
        if found.sum() < len(names) / 2 or (reason == VOLUME and not found.all())
        for name in names[found & names.isin(suspects)]
    }
    return dict(sorted(reasons.items()))


def _averages(returns: pd.DataFrame) -> pd.Index:
    """The columns that follow the mean of the others as no single stock does, and as calmly."""
    limit = 10 * returns.abs().median()  # a missed split is no evidence
    returns = returns.clip(-limit, limit, axis="columns")
    known = returns.notna().to_numpy()
    own = np.where(known, returns - returns.mean(), 0)
    others = (
        (own.sum(axis=1)[:, None] - own) * known / np.maximum(known.sum(axis=1) - 1, 1)[:, None]
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        fit = (own * others).sum(axis=0) / np.sqrt((own**2).sum(axis=0) * (others**2).sum(axis=0))
    fit, spread = np.nan_to_num(fit), returns.std().to_numpy()
    if np.median(fit) > 0.8:  # funds all follow the market
        return returns.columns[:0]
    unexplained = 1 - fit**2
    stands_out = (fit > 0.85) & (unexplained < 0.33 * np.quantile(unexplained, 0.25))
    named = np.array([bool(_KNOWN.fullmatch(key(name))) for name in returns.columns])
    named &= (fit > max(0.6, np.quantile(fit, 0.7))) & (1.3 * spread < np.median(spread))
    return returns.columns[named | (stands_out & (1.4 * spread < np.median(spread)))]
