"""Judge ways to choose the few stocks of a hedge, by the variance that they leave afterwards."""

import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import checked_count
from stocknet_utils.common.parallel import map_seeded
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
    ends = [end for end in plan.ends if end + 1 >= first]
    judged = map_seeded(_judge, shared, ends, seed=seed, jobs=jobs, label="Periods")
    tables = [table for table in judged if table is not None]
    if len(tables) < 2:
        raise too_few_stocks("Walking forward", 2)
    return pd.concat(tables).groupby(level=0, sort=False).mean().rename_axis("rule")


def _judge(shared: tuple[Schedule, int], end: int, rng: np.random.Generator) -> pd.DataFrame | None:
    plan, n = shared
    if (period := plan.period(end)) is None:
        return None
    covariance, later = network_covariance(period.past).to_numpy(), period.later.to_numpy()
    n, products = min(n, len(covariance) - 1), later.T @ later
    random = _strongest(rng.random(covariance.shape), n)
    rows = {}
    for rule, baskets in _baskets(period, covariance, n).items():
        stocks = [i for i, basket in enumerate(baskets) if len(basket) and period.judged[i]]
        rows[rule] = {"covered": len(stocks) / period.judged.sum()}
        if stocks:
            own = _left(covariance, products, {i: baskets[i] for i in stocks})
            luck = _left(covariance, products, {i: random[i][: len(baskets[i])] for i in stocks})
            together = np.concatenate([products[i, baskets[i]] for i in stocks])
            expected, left = np.median(own, axis=0)
            rows[rule] |= {
                "size": len(together) / len(stocks),
                "expected": expected,
                "left": left,
                "random": np.median(luck, axis=0)[1],
                "opposite": np.mean(together < 0),
            }
    return pd.DataFrame(rows, ["covered", "size", "expected", "left", "random", "opposite"]).T


def _baskets(period: Period, covariance: np.ndarray, n: int) -> dict[str, list[np.ndarray]]:
    vectors = embed_stocks(period.past).vectors.to_numpy()
    on_returns, on_levels = (
        lasso_network(table, threads=1).coefficients.to_numpy() * table.std().to_numpy()
        for table in (period.past, period.prices)
    )
    return {
        "Risk model": list(best_baskets(covariance, np.arange(len(covariance)), n)[0]),
        "Most correlated": _strongest(2 + np.corrcoef(period.past.T), n),
        "Embedding neighbours": _strongest(2 + vectors @ vectors.T, n),
        "Positive links": _strongest(on_returns, n),
        "Negative links": _strongest(-on_returns, n),
        "Negative links of levels": _strongest(-on_levels, n),
    }


def _strongest(scores: np.ndarray, n: int) -> list[np.ndarray]:
    """For each row, the ``n`` other columns with the highest scores, if those are positive."""
    scores = np.where(np.eye(len(scores)), 0, scores)
    best = np.argsort(-scores, axis=1, kind="stable")[:, :n]
    return [columns[row[columns] > 0] for row, columns in zip(scores, best, strict=True)]


def _left(
    covariance: np.ndarray, products: np.ndarray, baskets: dict[int, np.ndarray]
) -> np.ndarray:
    """The share of each stock's variance that its hedge leaves: by the model, and in later rows."""
    shares = []
    for size in {len(basket) for basket in baskets.values()}:
        held = np.array([[*basket, i] for i, basket in baskets.items() if len(basket) == size])
        stocks, weights = held[:, -1], np.ones(held.shape)
        weights[:, :-1] = basket_weights(covariance, stocks, held[:, :-1])
        among = held[:, :, None], held[:, None, :]
        left = [
            np.einsum("si,sij,sj->s", weights, matrix[among], weights) / matrix[stocks, stocks]
            for matrix in (covariance, products)
        ]
        shares.append(np.column_stack(left))
    return np.vstack(shares)
