"""Choose stocks from a network or an embedding, as a step of a skfolio pipeline."""

from abc import abstractmethod
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from stocknet_utils.common.inputs import (
    Data,
    as_simple_returns,
    check_choice,
    checked_count,
    standardise,
)
from stocknet_utils.embedding._kmeans import KMeans
from stocknet_utils.embedding.stock_vectors import embed_stocks
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.filtered import mst
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.planar import pmfg
from stocknet_utils.structure.centrality import centrality_score

Network = Literal["mst", "pmfg", "lasso"]
NETWORKS: tuple[Network, ...] = ("mst", "pmfg", "lasso")


def portfolio_size(n_stocks: int, holdings: int | None = None) -> int:
    """How many stocks to hold: ``holdings``, or else a fifth of them, from 2 to 30.

    Examples
    --------
    >>> portfolio_size(500), portfolio_size(40), portfolio_size(40, holdings=5)
    (30, 8, 5)
    """
    if holdings is None:
        holdings = min(30, max(2, n_stocks // 5))
    checked_count("holdings", holdings)
    return min(holdings, n_stocks)


class _Picker(SelectorMixin, BaseEstimator):
    holdings: int | None
    to_keep_: np.ndarray

    def fit(self, X: Data, y: Any = None) -> Self:
        """Choose from a panel, or from simple returns of shape (n_rows, n_stocks)."""
        return self._fit(as_simple_returns(X))

    def transform(self, X: Data) -> Any:
        """The simple returns of the stocks that were kept."""
        return super().transform(as_simple_returns(X))

    def fit_transform(self, X: Data, y: Any = None) -> Any:
        """Choose, and give the simple returns of the stocks that were kept."""
        table = as_simple_returns(X)
        kept = table.to_numpy()[:, self._fit(table).to_keep_]
        # scikit-learn labels the result like X itself, so the tickers need no second check.
        return kept if table is X else super().transform(table)

    def _fit(self, table: pd.DataFrame) -> Self:
        validate_data(self, table, skip_check_array=True)  # its check goes column by column
        names = table.columns
        if not hasattr(self, "feature_names_in_"):
            names = [f"x{i}" for i in range(len(names))]
        with np.errstate(divide="ignore"):  # a total loss is refused by name further on
            returns = pd.DataFrame(np.log1p(table.to_numpy()), columns=names, copy=False)
        chosen = self._choose(returns, portfolio_size(len(names), self.holdings))
        self.to_keep_ = np.isin(np.arange(len(names)), chosen)
        return self

    @abstractmethod
    def _choose(self, returns: pd.DataFrame, size: int) -> np.ndarray:
        """The positions of the stocks to keep, from their log returns."""

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.to_keep_


class SelectByCentrality(_Picker):
    """Keep the most central, or the most peripheral, stocks of a network.

    The score is :func:`~stocknet_utils.structure.centrality.centrality_score`. Of two stocks that
    tie, the one that correlates more with the rest of the market counts as the more central. Pozzi
    et al. (2013) propose peripheral portfolios.

    Parameters
    ----------
    network : {"mst", "pmfg", "lasso"}
        Built on log returns. The LASSO network has two directed links for each of the PMFG's.
    central : bool
        False keeps the periphery.
    holdings : int, optional
        See :func:`portfolio_size`.

    Attributes
    ----------
    scores_ : Series
        Every stock's centrality.

    Examples
    --------
    >>> from skfolio.optimization import EqualWeighted
    >>> from sklearn.pipeline import make_pipeline
    >>> shocks = np.random.default_rng(0).normal(0, 0.01, (500, 5))
    >>> chain = pd.DataFrame(shocks.cumsum(axis=1), columns=[*"ABCDE"])
    >>> picker = SelectByCentrality("mst", central=False, holdings=2)
    >>> model = make_pipeline(picker, EqualWeighted()).set_output(transform="pandas")
    >>> model.fit(chain).predict(chain).assets.tolist()
    ['A', 'E']
    """

    def __init__(
        self, network: Network = "mst", *, central: bool = True, holdings: int | None = None
    ) -> None:
        self.network = network
        self.central = central
        self.holdings = holdings

    def _choose(self, returns: pd.DataFrame, size: int) -> np.ndarray:
        check_choice("network", self.network, NETWORKS)
        values, tickers = returns.to_numpy().tobytes("F"), tuple(returns.columns.tolist())
        scores, order = _ranking(self.network, values, tickers)
        self.scores_ = scores.copy()
        return order[-size:] if self.central else order[:size]


class SelectAcrossClusters(_Picker):
    """Split the stocks' embedding into clusters, and keep the most typical stock of each.

    Parameters
    ----------
    holdings : int, optional
        The number of K-means clusters. See :func:`portfolio_size`.
    seed : int

    Attributes
    ----------
    clusters_ : Series
        Every stock's cluster.

    Examples
    --------
    >>> from stocknet_utils.data.simulated import simulate_market
    >>> returns = simulate_market(n_stocks=30, n_days=200).prices.pct_change().dropna()
    >>> int(SelectAcrossClusters(holdings=4).fit(returns).get_support().sum())
    4
    """

    def __init__(self, *, holdings: int | None = None, seed: int = 0) -> None:
        self.holdings = holdings
        self.seed = seed

    def _choose(self, returns: pd.DataFrame, size: int) -> np.ndarray:
        vectors = embed_stocks(returns, seed=self.seed).vectors
        clusters = KMeans(vectors.to_numpy()).clusters(size, seed=self.seed)
        self.clusters_ = pd.Series(clusters, returns.columns, name="cluster")
        off_centre = np.linalg.norm(vectors - vectors.groupby(clusters).transform("mean"), axis=1)
        # Rounded, because the two stocks of a pair are equally far from its centre.
        return pd.Series(off_centre.round(6)).groupby(clusters).idxmin().to_numpy()


@lru_cache(maxsize=len(NETWORKS))  # the central and peripheral pickers share a window's networks
def _ranking(
    network: Network, values: bytes, tickers: tuple[str, ...]
) -> tuple[pd.Series, np.ndarray]:
    """Each stock's score, and the stocks' positions from the periphery to the centre."""
    returns = pd.DataFrame(np.frombuffer(values).reshape(len(tickers), -1).T, columns=tickers)
    if network == "lasso":
        scores = centrality_score(lasso_network(returns))
    else:
        scores = centrality_score((mst if network == "mst" else pmfg)(correlation(returns)))
    standardised = standardise(returns)[0]
    with_market = standardised.mean(axis=1) @ standardised  # in proportion to the mean correlation
    return scores, np.lexsort((with_market, scores.round(12)))
