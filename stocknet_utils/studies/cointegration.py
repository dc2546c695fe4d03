"""Test whether the prices of linked stocks are tied together, or only seem to be."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_prices, checked_count, standardise
from stocknet_utils.common.wording import listed
from stocknet_utils.data.market import log_returns
from stocknet_utils.networks.lasso import Scaling, lasso_network
from stocknet_utils.networks.signed import Network, as_signed
from stocknet_utils.studies.null_models import NULLS
from stocknet_utils.studies.nulls import NullTest, against_nulls

FEWEST_PRICES = 20
_AT_ONCE = 200_000  # residuals


def engle_granger(prices: Data, network: Network, *, lags: int = 1) -> pd.DataFrame:
    """Test each link for cointegration, by the two steps of Engle and Granger (1987).

    The target's log price is regressed on the source's, and an augmented Dickey-Fuller test asks
    whether the gap that remains tends to close. The statistic is that of statsmodels' ``coint``
    with ``maxlag=lags, autolag=None``, for all links at once, and the p-value is statsmodels'.

    A p-value holds for a pair that was named in advance. Links that were chosen from the same
    prices pass far more often by luck: :func:`cointegration_test` allows for that.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_days, n_stocks)
    network : SignedNetwork or networkx.Graph
        A link with no direction is tested each way.
    lags : int
        Earlier changes of the gap in the Dickey-Fuller regression.

    Returns
    -------
    DataFrame
        The network's ``links``, with each one's ``statistic`` and ``p_value``.

    Examples
    --------
    >>> import networkx as nx
    >>> steps = np.random.default_rng(0).normal(0, 0.01, (3, 250))
    >>> walk, other = steps[:2].cumsum(axis=1)
    >>> prices = np.exp(pd.DataFrame({"A": walk, "B": walk + steps[2], "C": other}) + 3)
    >>> links = engle_granger(prices, nx.DiGraph(["AB", "AC"]))
    >>> links.loc[links["p_value"] <= 0.05, "target"].tolist()
    ['B']
    """
    from statsmodels.tsa.adfvalues import mackinnonp  # slow to import

    prices, links = as_prices(prices), as_signed(network).links
    log_returns(prices)  # refuses what is no price
    ends = pd.Index(links[["source", "target"]].to_numpy().ravel())
    if len(absent := ends.difference(prices.columns)):
        raise InputError(f"The network has stocks with no prices: {listed(absent)}.")
    sources, targets = prices.columns.get_indexer(ends).reshape(-1, 2).T
    statistics = _statistics(prices, sources, targets, lags)
    p_values = np.array([mackinnonp(value, "c", N=2) for value in statistics], dtype=float)
    return links.assign(statistic=statistics, p_value=p_values)


def cointegration_test(
    prices: Data,
    *,
    links: int | None = None,
    scaling: Scaling = "paper",
    lags: int = 1,
    nulls: Sequence[str] = NULLS,
    draws: int = 200,
    seed: int = 0,
    jobs: int = 1,
) -> NullTest:
    """Ask whether more links of the network of price levels are cointegrated than luck gives.

    The LASSO links prices that stayed close, and those are the pairs that look cointegrated. So
    each null market goes through the same selection, and then through :func:`engle_granger`.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_days, n_stocks)
    links : int, optional
        Directed links in every network; by default paper 1's 2(3N − 6).
    scaling : {"paper", "standard"}
    lags : int
        See :func:`engle_granger`.
    nulls, draws, seed, jobs
        As for :func:`null_test`.

    Returns
    -------
    NullTest
        Of the series "levels" and the statistic "cointegrated links": the share of directed links
        that pass at 5%.

    Examples
    --------
    >>> from stocknet_utils.data.simulated import simulate_market
    >>> test = cointegration_test(simulate_market(20, 250).prices, nulls=["market"], draws=39)
    >>> test.summary["verdict"].tolist()
    ['within']
    """
    from scipy.optimize import brentq
    from statsmodels.tsa.adfvalues import mackinnonp

    critical = brentq(lambda value: mackinnonp(value, "c", N=2) - 0.05, -5, -2)
    measure = partial(_passing, links=links, scaling=scaling, lags=lags, critical=critical)
    return against_nulls(
        as_prices(prices), {"levels": measure}, nulls, draws=draws, seed=seed, jobs=jobs
    )


def _passing(
    prices: pd.DataFrame, *, links: int | None, scaling: Scaling, lags: int, critical: float
) -> dict[str, float]:
    arrows = lasso_network(prices, links=links, scaling=scaling, threads=1).matrix.tocoo()
    passed = _statistics(prices, arrows.col, arrows.row, lags) <= critical
    return {"cointegrated links": float(passed.mean()) if len(passed) else np.nan}


def _statistics(prices: pd.DataFrame, sources: NDArray, targets: NDArray, lags: int) -> NDArray:
    checked_count("lags", lags, least=0)
    if len(prices) < (needed := max(FEWEST_PRICES, 4 * lags)):
        raise InputError(f"Testing cointegration needs {needed} rows of prices, not {len(prices)}.")
    logs = np.ascontiguousarray(standardise(np.log(prices))[0].T)
    batches = np.array_split(np.arange(len(sources)), 1 + len(sources) * len(prices) // _AT_ONCE)
    found = []
    for batch in batches:
        source, target = logs[sources[batch]], logs[targets[batch]]
        slopes = (source * target).mean(axis=1, keepdims=True)
        found.append(_dickey_fuller(target - slopes * source, lags))
    return np.concatenate(found)


def _dickey_fuller(gaps: NDArray, lags: int) -> NDArray:
    """For each row, the t-statistic of its level in a regression for its next change."""
    changes = np.diff(gaps)
    n_rows = changes.shape[1] - lags
    earlier = [changes[:, lags - k : -k] for k in range(1, lags + 1)]
    terms = np.stack([*earlier, gaps[:, lags:-1], changes[:, lags:]], axis=1)
    # The factor's last row holds the level's part of the fit, and then the root of the RSS.
    root = np.linalg.cholesky(terms @ terms.swapaxes(1, 2) + 1e-12 * np.eye(lags + 2))
    statistics = root[:, -1, -2] / root[:, -1, -1] * np.sqrt(n_rows - lags - 1)
    return np.where(gaps.var(axis=1) < 1e-12, -np.inf, statistics)  # one price fixes the other
