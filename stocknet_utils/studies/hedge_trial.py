"""Judge ways to choose the few stocks of a hedge, by the variance that they leave afterwards."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count, refuse
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.ranking import take_highest
from stocknet_utils.data.frequency import Day, select_rows
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import too_few_stocks
from stocknet_utils.embedding.stock_vectors import embed_stocks
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.portfolios.hedges import basket_weights, best_baskets
from stocknet_utils.portfolios.risk import network_covariance
from stocknet_utils.studies.held_periods import Period, Schedule, schedule


def compare_hedges(
    history: History | Panel,
    *,
    n: int = 5,
    start: Day = None,
    span: int | None = None,
    step: int | None = None,
    covariances: Mapping[pd.Timestamp, Any] | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Walk forward, giving each stock a basket by each of six rules.

    The rules are :func:`hedge`; the most correlated stocks; the nearest in :func:`embed_stocks`;
    the positive and the negative arrows into the stock in :func:`lasso_network`; and the negative
    arrows in that network of price levels, which is what paper 1 fits. Arrows are taken strongest
    first, and may be fewer than ``n``. Every basket is weighted by :func:`network_covariance`, so
    only the choice of stocks differs.

    Parameters
    ----------
    history : History or Panel
    n : int
        The most stocks in a basket.
    start : str, date or int, optional
        Judge only the periods that begin on or after it.
    span, step, jobs
        As for :func:`compare_risk_models`.
    covariances : mapping, optional
        Matrices by a period's first date, such as a :class:`RiskTrial`'s, to stand in for
        :func:`network_covariance` in those periods.
    seed : int
        Draws the random baskets.

    Returns
    -------
    DataFrame
        By rule, means over the periods: the share of stocks ``covered`` by a basket; its
        ``size``; the median share of their variance ``expected`` to be left, actually ``left``,
        and left by ``random`` baskets of the same sizes; and the share of partners that went on
        to move ``opposite`` to their stock. A rule that never finds a basket has NaN.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> table = compare_hedges(sn.load_history(prices=sn.simulate_market(30, 400).prices))
    >>> bool(table.loc["Risk model", "left"] < table.loc["Risk model", "random"])
    True
    """
    plan = schedule(history, span, step)
    shared = (plan, checked_count("n", n))
    first = select_rows(plan.history.prices.index, start, None).start
    if not isinstance(covariances, Mapping | None):
        refuse(covariances, "covariances", "a dict of covariance matrices by date")
    given, dates = covariances or {}, plan.history.prices.index
    tasks = [(end, given.get(dates[end + 1])) for end in plan.ends if end + 1 >= first]
    judged = map_seeded(_judge, shared, tasks, seed=seed, jobs=jobs, label="Periods")
    tables = [table for table in judged if table is not None]
    if len(tables) < 2:
        raise too_few_stocks("Walking forward", 2)
    return pd.concat(tables).groupby(level=0, sort=False).mean().rename_axis("rule")


class _Baskets(NamedTuple):
    """For each stock, its partners from the best down, and how many of them its basket holds."""

    partners: np.ndarray
    sizes: np.ndarray


def _judge(
    shared: tuple[Schedule, int], task: tuple[int, Any], rng: np.random.Generator
) -> pd.DataFrame | None:
    (plan, n), (end, given) = shared, task
    if (period := plan.period(end)) is None:
        return None
    if given is None:
        covariance = network_covariance(period.past).to_numpy()
    else:
        covariance, _ = period.checked("covariances", given)
    n, later = min(n, len(covariance) - 1), period.later.to_numpy()
    products = later.T @ later
    random = _strongest(rng.random(covariance.shape), n).partners
    rows = {}
    for rule, (partners, sizes) in _baskets(period, covariance, n).items():
        sizes = sizes * period.judged
        rows[rule] = {"covered": np.count_nonzero(sizes) / period.judged.sum()}
        if sizes.any():
            expected, left = _left(covariance, products, _Baskets(partners, sizes))
            together = np.take_along_axis(products, partners, axis=1)[np.arange(n) < sizes[:, None]]
            rows[rule] |= {
                "size": len(together) / np.count_nonzero(sizes),
                "expected": expected,
                "left": left,
                "random": _left(covariance, products, _Baskets(random, sizes))[1],
                "opposite": np.mean(together < 0),
            }
    return pd.DataFrame(rows, ["covered", "size", "expected", "left", "random", "opposite"]).T


def _baskets(period: Period, covariance: np.ndarray, n: int) -> dict[str, _Baskets]:
    vectors = embed_stocks(period.past).vectors.to_numpy()
    on_returns, on_levels = (
        lasso_network(table, threads=1).matrix.toarray() * table.to_numpy().std(axis=0)
        for table in (period.past, period.prices)
    )
    best, _ = best_baskets(covariance, np.arange(len(covariance)), n)
    return {
        "Risk model": _Baskets(best, np.full(len(best), n)),
        "Most correlated": _strongest(2 + np.corrcoef(period.past.to_numpy().T), n),
        "Embedding neighbours": _strongest(2 + vectors @ vectors.T, n),
        "Positive links": _strongest(on_returns, n),
        "Negative links": _strongest(-on_returns, n),
        "Negative links of levels": _strongest(-on_levels, n),
    }


def _strongest(scores: np.ndarray, n: int) -> _Baskets:
    """For each row, the ``n`` other columns with the highest scores, if those are positive."""
    scores = scores.copy()
    np.fill_diagonal(scores, 0)
    highest, partners = take_highest(scores, n)
    return _Baskets(partners, (highest > 0).sum(axis=1))


def _left(covariance: np.ndarray, products: np.ndarray, baskets: _Baskets) -> np.ndarray:
    """The median share of a stock's variance that its hedge leaves: by the model, and later."""
    shares = []
    for size in np.unique(baskets.sizes[baskets.sizes > 0]):
        stocks = np.flatnonzero(baskets.sizes == size)
        held = np.column_stack([baskets.partners[stocks, :size], stocks])
        weights = np.ones(held.shape)
        weights[:, :-1] = basket_weights(covariance, stocks, held[:, :-1])
        among = held[:, :, None], held[:, None, :]
        left = [
            np.einsum("si,sij,sj->s", weights, matrix[among], weights) / matrix[stocks, stocks]
            for matrix in (covariance, products)
        ]
        shares.append(np.column_stack(left))
    return np.median(np.vstack(shares), axis=0)
