"""Whether a network depends on the units of prices, shown by a pretend stock split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_prices, check_ticker
from stocknet_utils.common.results import Result
from stocknet_utils.networks.lasso import Scaling, lasso_network

_SCALINGS: tuple[Scaling, ...] = ("paper", "standard")


@dataclass(frozen=True, eq=False)
class PretendSplit(Result):
    """What a change of one stock's units does under each scaling.

    Attributes
    ----------
    ticker : str
        The stock that was split.
    changes : DataFrame
        By scaling and ratio: the stock's ``incoming`` and ``outgoing`` links, and the links of
        the whole network that were ``lost`` and ``gained``.
    stocks : DataFrame
        By ticker, before any split: the price's standard ``deviation``, and the number of
        incoming links under the ``paper`` and the ``standard`` scaling.
    """

    ticker: str
    changes: pd.DataFrame
    stocks: pd.DataFrame

    def __repr__(self) -> str:
        return f"PretendSplit({self.ticker}, {len(self.changes.index.unique('ratio'))} ratios)"

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``changes``."""
        return self.changes


def pretend_split(
    prices: Data,
    ticker: str | None = None,
    *,
    ratios: Sequence[float] = (1, 2, 3, 5, 10, 20, 50, 100),
    links: int | None = None,
) -> PretendSplit:
    """Divide one stock's whole price history by each ratio, and refit at the same penalty.

    That is what a data vendor does after a split. No return and no correlation changes.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_days, n_stocks)
    ticker : str, optional
        By default the stock with the most incoming links under the paper's scaling.
    ratios : sequence of float
        10 is a ten-for-one split, and 0.1 the reverse.
    links : int, optional
        Directed links before the split, which fixes each scaling's penalty.

    Returns
    -------
    PretendSplit

    Examples
    --------
    >>> from stocknet_utils.data.simulated import simulate_market
    >>> split = pretend_split(simulate_market(20, 100).prices, ratios=[100])
    >>> (split.changes["lost"] > 0).droplevel("ratio").to_dict()
    {'paper': True, 'standard': False}
    """
    prices = as_prices(prices)
    if not len(ratios) or not all(0 < ratio < np.inf for ratio in ratios):
        raise InputError(f"Split ratios must be positive numbers, not {list(ratios)}.")
    if ticker is not None:
        check_ticker(ticker, prices.columns)
    before = {scaling: lasso_network(prices, links=links, scaling=scaling) for scaling in _SCALINGS}
    incoming = {str(scaling): np.diff(before[scaling].matrix.indptr) for scaling in _SCALINGS}
    stocks = pd.DataFrame({"deviation": prices.std(ddof=0), **incoming})
    chosen = stocks["paper"].idxmax() if ticker is None else ticker
    is_chosen = prices.columns == chosen

    rows = {}
    for scaling, network in before.items():
        old = network.matrix != 0
        # An empty network's penalty sits on a knot, where rounding alone could add a link.
        penalty = network.penalty * (1 if network.n_links else 1.001)
        for ratio in ratios:
            split = prices / np.where(is_chosen, ratio, 1)
            new = lasso_network(split, penalty, scaling=scaling).matrix != 0
            rows[scaling, ratio] = {
                "incoming": new.sum(axis=1) @ is_chosen,
                "outgoing": new.sum(axis=0) @ is_chosen,
                "lost": (old > new).nnz,
                "gained": (new > old).nnz,
            }
    changes = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["scaling", "ratio"])
    return PretendSplit(chosen, changes, stocks)
