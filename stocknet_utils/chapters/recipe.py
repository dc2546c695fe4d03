"""Which series, scaling, penalty and grid paper 1's chapters use on a panel."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.data.market import log_returns
from stocknet_utils.data.panel import Panel
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.lasso import LassoPath, Scaling, lasso_network, lasso_path
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.studies.null_models import null_prices

PUBLISHED_PENALTY = 0.189
PUBLISHED_GRID = np.arange(301) / 1000

_MOST_STEPS = 250
_MOST_STOCKS_FROM_ZERO = 250  # the whole path costs about N⁴ operations


@dataclass(frozen=True, eq=False)
class Recipe:
    """A panel with the choices that turn it into networks. Each result is computed on first use.

    Attributes
    ----------
    data : DataFrame of shape (n_days, n_stocks)
        What the regressions are fitted to.
    series : {"levels", "returns"}
    scaling : {"paper", "standard"}
    published_model : bool
        Whether these are paper 1's market, series and scaling, at whatever penalty.
    prices : DataFrame
        The panel's prices, from which null markets are drawn.
    """

    data: pd.DataFrame
    series: Literal["levels", "returns"]
    scaling: Scaling
    published_model: bool
    _params: Parameters
    prices: pd.DataFrame

    @property
    def series_name(self) -> str:
        """The series in words."""
        return "price levels" if self.series == "levels" else "log returns"

    @property
    def description(self) -> str:
        """The series and the scaling in words."""
        scaling = "the paper's" if self.scaling == "paper" else "standard"
        return f"{self.series_name} with {scaling} scaling"

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """The Pearson correlations of `data`."""
        return correlation(self.data)

    @cached_property
    def network(self) -> SignedNetwork:
        """The network at the penalty or size asked for, else the default one."""
        penalty, links = self._params.penalty, self._params.links
        if penalty is None and links is None:
            return self.default_network
        return lasso_network(self.data, penalty, links=links, scaling=self.scaling)

    @cached_property
    def default_network(self) -> SignedNetwork:
        """The network at the published penalty for the published model, else at 2(3N − 6) links."""
        penalty = PUBLISHED_PENALTY if self.published_model else None
        return lasso_network(self.data, penalty, scaling=self.scaling)

    @property
    def penalty(self) -> float:
        """The penalty of `network`."""
        return self.network.penalty

    @cached_property
    def penalties(self) -> np.ndarray:
        """The rising grid of a sweep: the one asked for, the paper's, or one made for the data."""
        if self._params.penalties is not None:
            return np.unique(self._params.penalties)
        if self.published_model:
            return PUBLISHED_GRID[int(not self._has_least_squares) :].copy()
        centre = self.default_network.penalty
        # A round step, so that the grid's points print exactly.
        digits = -int(np.floor(np.log10(2 * centre / _MOST_STEPS)))
        steps = np.array([1, 2, 5, 10]) * 10.0**-digits
        step = steps[np.argmax(2 * centre / steps <= _MOST_STEPS)]
        first = np.floor(self._lowest_share * centre / step)
        return np.round(np.arange(first, np.ceil(2 * centre / step) + 1) * step, digits)

    @cached_property
    def path(self) -> LassoPath:
        """The LASSO path over `penalties`. It can be read at any larger penalty too."""
        return lasso_path(self.data, self.penalties, scaling=self.scaling)

    @property
    def is_published(self) -> bool:
        """Whether `network` follows the paper in every choice."""
        return self.published_model and self.penalty == PUBLISHED_PENALTY

    @property
    def is_published_sweep(self) -> bool:
        """Whether `path` follows the paper in every choice."""
        return self.published_model and np.array_equal(self.penalties, PUBLISHED_GRID)

    def shuffled(self, *, seed: int = 0) -> "Recipe":
        """The same recipe on a market whose stocks have had their returns shuffled apart.

        Its `network` has as many links as `default_network` has here.
        """
        prices = null_prices(self.prices, "shuffled", seed=seed)
        data = prices if self.series == "levels" else log_returns(prices)
        params = Parameters.from_values({"links": self.default_network.n_links})
        return replace(self, data=data, published_model=False, _params=params, prices=prices)

    @property
    def _has_least_squares(self) -> bool:
        return self.data.shape[0] > self.data.shape[1]

    @property
    def _lowest_share(self) -> float:
        """Where a derived grid starts, as a share of the default penalty."""
        n_stocks = self.data.shape[1]
        if self._has_least_squares and n_stocks <= _MOST_STOCKS_FROM_ZERO:
            return 0
        return float(np.interp(n_stocks, [300, 2000], [0.05, 0.3]))


def lasso_recipe(panel: Panel, params: Parameters | None = None) -> Recipe:
    """Choose how to fit paper 1's model to a panel.

    The ASX panel gets the published recipe: price levels, the paper's scaling, a penalty of 0.189
    and a grid from 0 in steps of 0.001. Other data get log returns, standard scaling, the penalty
    that gives 2(3N − 6) links, and an even grid up to twice that penalty. That grid starts at 0
    when there are more days than stocks and at most 250 stocks.

    Parameters
    ----------
    panel : Panel
    params : Parameters, optional
        Its ``series``, ``scaling``, ``penalty``, ``links`` and ``penalties`` override the choice.
        The published penalty and grid are in dollars, so they go when series or scaling change,
        or when factors are removed.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> recipe = lasso_recipe(sn.load(last_rows=253), Parameters(links=100))
    >>> recipe.description, recipe.network.n_links
    ('log returns with standard scaling', 100)
    """
    params = params or Parameters.from_values({})
    asx = panel.source == "asx" and params.factors is None
    series = params.series or ("levels" if asx else "returns")
    scaling = params.scaling or ("paper" if asx and series == "levels" else "standard")
    data = panel.prices if series == "levels" else panel.returns
    published = asx and (series, scaling) == ("levels", "paper")
    return Recipe(data, series, scaling, published, params, panel.prices)
