"""Prices with the labels of their stocks, and what follows from the two."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import Data, as_prices
from stocknet_utils.common.results import Result


def log_returns(prices: Data) -> pd.DataFrame:
    """The logarithm of each price over the one before.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_rows, n_stocks)
        Positive. Dates, in the index or in a column, may run either way; rows without
        dates are taken as oldest first.

    Returns
    -------
    DataFrame of shape (n_rows - 1, n_stocks)
        NaN where either price is missing. Nothing is filled in: :func:`load` bridges halts.

    Examples
    --------
    >>> log_returns(pd.DataFrame({"A": [100, 110, 99]}))["A"].round(3).tolist()
    [0.095, -0.105]
    """
    prices = as_prices(prices)
    changes = np.diff(np.log(prices.to_numpy()), axis=0)
    return pd.DataFrame(changes, prices.index[1:], prices.columns, copy=False)


def market_sectors(sectors: pd.Series) -> tuple[Hashable, ...]:
    """All the sectors of the market that these labels were taken from, the largest first."""
    whole = sectors.attrs.get("sectors", ())
    if set(sectors.dropna().unique()) <= set(whole):
        return tuple(whole)
    sizes = sectors.value_counts()
    return tuple(sorted(sizes.index[sizes > 0], key=lambda name: (-sizes[name], str(name))))


@dataclass(frozen=True, eq=False, repr=False)
class PricedStocks(Result):
    """What a panel, a history and a simulated market share."""

    prices: pd.DataFrame
    stocks: pd.DataFrame

    def __post_init__(self) -> None:
        # pandas hands attrs on to every selection, so a part of the market keeps its colours.
        if (sectors := self.sectors) is not None:
            stocks = self.stocks.copy(deep=False)
            stocks.attrs["sectors"] = market_sectors(sectors)
            object.__setattr__(self, "stocks", stocks)

    @cached_property
    def returns(self) -> pd.DataFrame:
        """The log returns of ``prices``."""
        return log_returns(self.prices)

    @property
    def levels(self) -> list[str]:
        """Those of ``sector``, ``industry`` and ``sub_industry`` that have two or more classes."""
        return list(self._levels())

    @property
    def sectors(self) -> pd.Series | None:
        """The coarsest level of labels by ticker, or None if the stocks have none."""
        return next((self.stocks[level] for level in self._levels()), None)

    @property
    def summary(self) -> pd.DataFrame:
        """``stocks``, with the number, ``mean`` and ``deviation`` of each one's log ``returns``."""
        moves = self.returns
        return self.stocks.assign(returns=moves.count(), mean=moves.mean(), deviation=moves.std())

    def _levels(self) -> Iterator[str]:
        present = (name for name in ("sector", "industry", "sub_industry") if name in self.stocks)
        return (level for level in present if self.stocks[level].nunique() > 1)
