"""Find two groups of stocks whose markets close at different hours.

News that comes after one market's close reaches its prices a day later than the other's. Daily
returns then understate every link between the two.
"""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed

_ROWS, _FEWEST_ROWS, _FEWEST_STOCKS = 750, 60, 2
_STANDARD_ERRORS = 4.5


def require_one_close(prices: pd.DataFrame) -> None:
    """Stop if one group follows another's day before more closely than its same day."""
    returns = np.log(prices.iloc[-_ROWS:]).diff().iloc[1:]
    returns = returns.loc[:, (returns.count() > len(returns) / 2) & (returns.std() > 0)]
    if len(returns) < _FEWEST_ROWS or returns.shape[1] < 2 * _FEWEST_STOCKS:
        return
    scores = (returns.rank(pct=True) - 0.5).fillna(0).to_numpy()  # ranks: no one day decides
    scores = scores - scores.mean(axis=0)
    today, before = scores[1:], scores[:-1]
    # The groups are chosen on every second day and judged on the others, or noise would pass.
    halves = np.arange(len(today)) % 2 == 0
    judged = []
    for half in (halves, ~halves):
        if (groups := _groups(today[half], before[half])) is None:
            return
        judged.append(_lagged_and_same(today[~half], before[~half], *groups))
    lagged, same = np.mean(judged, axis=0)
    if lagged > max(same, _STANDARD_ERRORS / np.sqrt(len(today))):
        early, late = (returns.columns[group] for group in _groups(today, before) or groups or ())
        raise InputError(
            f"{listed(early, 3)} follow the day before of {listed(late, 3)} (correlation "
            f"{lagged:.2f}) more closely than their same day ({same:.2f}). They seem to close at "
            "different hours, so a daily network would miss the links between them. Give "
            "--frequency weekly, or --frequency daily to go on with daily rows."
        )


def _groups(today: np.ndarray, before: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """The stocks that close early and those that close late, each refined by the other in turn."""
    leads = (before - today).T @ today.mean(axis=1)
    found = []
    for share in (1, 0.5, 0.1):
        late = leads >= np.quantile(leads, 1 - share)
        for _ in range(3):
            early = today.T @ ((before - today) @ late) > 0
            late = ((before - today).T @ (today @ early) > 0) & ~early
        if min(early.sum(), late.sum()) >= _FEWEST_STOCKS:
            found.append((early, late))
    return max(found, key=lambda pair: _lagged_and_same(today, before, *pair)[0], default=None)


def _lagged_and_same(
    today: np.ndarray, before: np.ndarray, early: np.ndarray, late: np.ndarray
) -> np.ndarray:
    return np.corrcoef([today @ early, before @ late, today @ late])[0, 1:]
