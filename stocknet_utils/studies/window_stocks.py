"""A window's stocks by their places in a history, so that windows can be cut to one size."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from stocknet_utils.data.panel import History
from stocknet_utils.data.windows import places_at


@dataclass(frozen=True, eq=False)
class WindowStocks:
    """Some ``rows`` of a history's returns, and the ``places`` of some of its columns."""

    rows: slice
    places: np.ndarray

    def returns(self, history: History) -> pd.DataFrame:
        """Their log returns."""
        return history.returns.iloc[self.rows].take(self.places, axis=1)

    def only(self, kept: np.ndarray) -> Self:
        """Those of the stocks that a mask or positions pick."""
        return replace(self, places=self.places[kept])

    def longest_listed(self, ranks: np.ndarray, n: int) -> Self:
        """The first ``n`` by :func:`seniority`, in the history's order."""
        return self.only(np.sort(ranks[self.places].argsort()[:n]))


def stocks_at(history: History, end: int, span: int) -> WindowStocks | None:
    """The window's stocks, or None if they are too few."""
    places = places_at(history, end, span)
    return None if places is None else WindowStocks(slice(end - span, end), places)


def seniority(history: History) -> np.ndarray:
    """Least for the stock first quoted. Ties fall at random, since files are often sorted."""
    first_rows = history.traded.to_numpy().argmax(axis=0)
    return first_rows + np.random.default_rng(0).random(len(first_rows))


def market_volatility(returns: pd.DataFrame, rows_per_year: float) -> float:
    """Yearly standard deviation of the stocks' mean return."""
    return float(returns.to_numpy().mean(axis=1).std(ddof=1) * rows_per_year**0.5)
