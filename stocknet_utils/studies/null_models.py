"""Markets with no links between stocks, made from a real one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_prices, standardise
from stocknet_utils.data.market import log_returns

NULLS = ("shuffled", "walks", "market")


def null_prices(
    prices: Data, null: str = "shuffled", *, seed: int | np.random.Generator = 0
) -> pd.DataFrame:
    """Draw a market like the given one, in which no stock is linked to another.

    Every stock keeps its first price and the size of its moves.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_days, n_stocks)
    null : {"shuffled", "walks", "market"}
        ``"shuffled"`` puts each stock's log returns in an order of its own, which keeps its
        drift and so its last price. ``"walks"`` draws independent normal log returns with mean
        zero. ``"market"`` keeps each stock's drift and its regression on the market, and
        gives each residual a random sign (a wild bootstrap). Every residual stays on its date, so
        this null alone keeps the calm and stormy spells that stocks share.
    seed : int or numpy.random.Generator

    Returns
    -------
    DataFrame of shape (n_days, n_stocks)

    Examples
    --------
    >>> prices = pd.DataFrame({"A": [1, 2, 6, 3], "B": [5, 4, 8, 7]})
    >>> null_prices(prices).iloc[-1].round(6).tolist()
    [3.0, 7.0]
    """
    prices = as_prices(prices)
    check_nulls([null])
    levels = NullMarket.of(prices).draw(null, np.random.default_rng(seed))["levels"]
    return pd.DataFrame(levels, prices.index, prices.columns)


def market_only(returns: pd.DataFrame, flipped: NDArray[np.bool_]) -> pd.DataFrame:
    """The returns of the "market" null, given which residuals change their sign."""
    return pd.DataFrame(_OneFactor.of(returns).draw(flipped), returns.index, returns.columns)


def check_nulls(nulls: Sequence[str]) -> None:
    if not nulls or not set(nulls) <= set(NULLS) or len(set(nulls)) < len(nulls):
        raise InputError(f"Choose nulls from {list(NULLS)}, each once, not {nulls!r}.")


@dataclass(frozen=True)
class _OneFactor:
    returns: NDArray
    deviations: NDArray
    market: NDArray  # of length 1, so that projecting on it is one product
    residuals: NDArray  # of the standardised returns

    @classmethod
    def of(cls, returns: pd.DataFrame) -> "_OneFactor":
        standardised, deviations = standardise(returns)
        market = standardised.mean(axis=1)
        market /= np.linalg.norm(market) or 1
        residuals = standardised - np.outer(market, market @ standardised)
        return cls(returns.to_numpy(), deviations, market, residuals)

    def draw(self, flipped: NDArray[np.bool_]) -> NDArray:
        """Flip residuals, then restore what the regression imposed on the real ones.

        Those have mean zero, are uncorrelated with the market and sum to zero each day. Without
        the same constraints the draws have noisier betas and higher correlations than the data,
        and a market that has one factor and nothing else is often rejected.
        """
        squares = np.square(self.residuals)
        by_stock, by_day = squares.sum(axis=0) + 1e-30, squares.sum(axis=1)
        new = np.where(flipped, -self.residuals, self.residuals)
        for repeat in range(3):
            if repeat:  # the constraints flatten the wildest days, so give each its size back
                new *= np.sqrt(by_day / (np.einsum("ti,ti->t", new, new) + 1e-30))[:, None]
            new -= new.mean(axis=0)
            new -= np.outer(self.market, self.market @ new)
            new -= np.outer(new.sum(axis=1), by_stock / by_stock.sum())
            new *= np.sqrt(by_stock / (np.einsum("ti,ti->i", new, new) + 1e-30))
        return self.returns + (new - self.residuals) * self.deviations


@dataclass(frozen=True)
class NullMarket:
    first_prices: NDArray
    factor: _OneFactor

    @classmethod
    def of(cls, prices: pd.DataFrame) -> "NullMarket":
        standardise(prices)  # names a stock with gaps or text
        return cls(prices.iloc[0].to_numpy(float), _OneFactor.of(log_returns(prices)))

    def draw(self, null: str, rng: np.random.Generator) -> dict[str, NDArray]:
        real = self.factor.returns
        if null == "shuffled":
            returns = rng.permuted(real, axis=0)
        elif null == "walks":
            returns = rng.standard_normal(real.shape) * self.factor.deviations
        else:
            returns = self.factor.draw(rng.integers(2, size=real.shape, dtype=bool))
        growth = np.vstack([np.zeros_like(self.first_prices), returns.cumsum(axis=0)])
        return {"levels": self.first_prices * np.exp(growth), "returns": returns}
