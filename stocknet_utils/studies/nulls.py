"""Set a network's statistics beside those that markets with no links between stocks give."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    Labels,
    Market,
    as_prices,
    as_sectors,
    check_choice,
    checked_count,
    refuse,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.wording import counted
from stocknet_utils.networks.filtered import mst_edges
from stocknet_utils.networks.lasso import Scaling, network_and_correlations
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.structure.cliques import count_triangles
from stocknet_utils.structure.consistency import sign_consistency
from stocknet_utils.structure.groups import purity_of
from stocknet_utils.structure.links import negative_share
from stocknet_utils.structure.overlap import holds
from stocknet_utils.studies.null_models import NULLS, NullMarket, check_nulls

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SCALINGS: Mapping[str, Scaling] = {"levels": "paper", "returns": "standard"}
STATISTICS = (
    "negative correlations",
    "negative links",
    "sign consistency",
    "MST overlap",
    "balanced triangles",
    "links within a sector",
)
Measure = Callable[[pd.DataFrame], dict[str, float]]


@dataclass(frozen=True, eq=False)
class NullTest(Result):
    """Statistics of the real network, and of the networks of null markets. All are shares.

    Attributes
    ----------
    observed : DataFrame
        A row a series ("levels", "returns"), a column a statistic.
    draws : DataFrame
        The same columns, with a row for each series, null and draw.
    """

    observed: pd.DataFrame
    draws: pd.DataFrame

    def __repr__(self) -> str:
        statistics = counted(self.observed.shape[1], "statistic")
        return f"NullTest({statistics}, {len(self.draws):,} null networks)"

    def plot(self, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw one statistic among its nulls, with the options of ``plot_null_test``."""
        if self.observed.shape[1] == 1:
            options.setdefault("only", self.observed.columns[0])
        return super().plot(ax, **options)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By series, statistic and null, ``observed``, the draws' ``median``, the ends ``low``
        and ``high`` of their middle 95%, the two-sided ``p_value``, the number of ``draws`` in
        which the statistic exists, and a ``verdict`` at the 5% level: the observed value lies
        "above", "below" or "within" the null's, or is "undefined".
        """
        rows, values = {}, self.draws[self.observed.columns].to_numpy(float)
        kinds, nulls = (self.draws.index.get_level_values(name) for name in ("series", "null"))
        for series, observed in self.observed.iterrows():
            mine = kinds == series
            by_null = {null: values[mine & (nulls == null)] for null in nulls[mine].unique()}
            for column, (statistic, value) in enumerate(observed.items()):
                for null, draws in by_null.items():
                    rows[series, statistic, null] = _standing(value, draws[:, column])
        index = pd.MultiIndex.from_tuples(rows, names=["series", "statistic", "null"])
        return pd.DataFrame(rows.values(), index)


def _standing(observed: float, draws: NDArray) -> dict[str, object]:
    draws = draws[~np.isnan(draws)]
    median, low, high = np.quantile(draws if len(draws) else [np.nan], [0.5, 0.025, 0.975])
    chance = p_value(observed, draws)
    side = "within" if chance > 0.05 else "above" if observed > median else "below"
    return {
        "observed": observed,
        "median": median,
        "low": low,
        "high": high,
        "p_value": chance,
        "draws": len(draws),
        "verdict": "undefined" if np.isnan(chance) else side,
    }


def p_value(observed: float, draws: ArrayLike, *, side: str = "both") -> float:
    """How often a null gives a value as extreme as the observed one, counting that one too.

    See Phipson and Smyth (2010) for why it counts.

    Parameters
    ----------
    observed : float
    draws : array-like
        Missing values are left out. With none left, or no observed value, the result is NaN.
    side : {"both", "high", "low"}
        Which values count as extreme. "both" doubles the smaller of the other two.

    Returns
    -------
    float

    Examples
    --------
    >>> p_value(10, [1, 2, 3], side="high"), p_value(10, [1, 2, 3])
    (0.25, 0.5)
    """
    if not isinstance(observed, int | float | np.number):
        refuse(observed, "observed", "a number")
    check_choice("side", side, ("both", "high", "low"))
    if np.ndim(draws) != 1:
        refuse(draws, "draws", "a list of numbers")
    values = np.asarray(draws, dtype=float)
    values = values[~np.isnan(values)]
    if np.isnan(observed) or not len(values):
        return np.nan
    tied = np.isclose(values, observed, rtol=1e-9, atol=0)
    high = (1 + np.sum(tied | (values > observed))) / (1 + len(values))
    low = (1 + np.sum(tied | (values < observed))) / (1 + len(values))
    return float({"high": high, "low": low, "both": min(1, 2 * min(high, low))}[side])


def informative_balance(network: SignedNetwork) -> float:
    """The share of balanced triangles; NaN if none has a negative link, and so could fail."""
    triangles = count_triangles(network)
    return triangles.balanced_share if triangles.total > triangles.all_positive else np.nan


def network_statistics(
    data: pd.DataFrame,
    *,
    links: int | None = None,
    scaling: Scaling = "standard",
    sectors: pd.Series | None = None,
) -> dict[str, float]:
    """Fit the LASSO network and measure what paper 1 reports of it, as shares.

    They are shares of all pairs (negative correlations), of directed links (negative links), of
    linked pairs (sign consistency, links within a sector), of the MST's links and of triangles.
    A share of nothing is NaN, and so is balance where no triangle has a negative link. The sector
    share is absent without `sectors`.

    Examples
    --------
    >>> data = pd.DataFrame({"A": [1, 2, 3, 4], "B": [4, 3, 1, 2]})
    >>> network_statistics(data)["negative links"]
    1.0
    """
    network, corr = network_and_correlations(data, links=links, scaling=scaling, threads=1)
    values = [
        _negative_pairs(corr),
        negative_share(network),
        sign_consistency(network, corr[:, : len(corr)]).consistent_share,
        holds(network, mst_edges(corr)).mean(),
        informative_balance(network),
    ]
    if sectors is not None:
        values.append(purity_of(network.signs, sectors.reindex(network.tickers)))
    return dict(zip(STATISTICS, map(float, values), strict=False))


def _negative_pairs(corr: NDArray, side: int = 256) -> float:
    """The share of pairs below zero. Only the strips from the diagonal onwards are read."""
    count = 0
    for first in range(0, len(corr), side):
        negative = corr[first : first + side, first:] < 0
        count += int(2 * np.count_nonzero(negative) - np.count_nonzero(negative[:, :side]))
    return count / (len(corr) * (len(corr) - 1))


def null_test(
    prices: Data,
    *,
    sectors: Labels | None = None,
    links: int | None = None,
    scalings: Mapping[str, Scaling] = SCALINGS,
    nulls: Sequence[str] = NULLS,
    draws: int = 200,
    seed: int = 0,
    jobs: int = 1,
) -> NullTest:
    """Run null markets through the whole estimator, on price levels and on returns.

    The penalty is chosen afresh in every draw to give the same number of links, as paper 1
    chooses it, so the statistics compare networks of one size. Balance is undefined in a network
    where no triangle has a negative link. The guide's page on calibration gives the false alarms
    and the power of each null.

    Parameters
    ----------
    prices : Panel, DataFrame or array of shape (n_days, n_stocks)
    sectors : Series, DataFrame or Panel, optional
        Labels by ticker. By default the panel's.
    links : int, optional
        Directed links in every network; by default paper 1's 2(3N − 6).
    scalings : mapping
        The series to fit, "levels" or "returns", each with its scaling. By default the published
        recipe for levels and the standard scaling for returns.
    nulls : sequence of str
        See :func:`null_prices`.
    draws : int
        Markets drawn from each null. The smallest p-value possible is ``2 / (draws + 1)``.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    NullTest

    Examples
    --------
    >>> from stocknet_utils.data.simulated import simulate_market
    >>> test = null_test(simulate_market(20, 250).prices, nulls=["shuffled"], draws=49)
    >>> test.summary.loc[("returns", "negative correlations", "shuffled"), "verdict"]
    'below'
    """
    if sectors is None and isinstance(prices, Market):
        sectors = prices
    prices = as_prices(prices)
    sectors = as_sectors(sectors, prices.columns)
    if not scalings or not set(scalings) <= set(SCALINGS):
        raise InputError(f"scalings takes the series 'levels' and 'returns', not {list(scalings)}.")
    if sectors is not None:  # numbered once, since every draw would take longer over the text
        codes = pd.factorize(sectors.reindex(prices.columns))[0]
        sectors = pd.Series(np.where(codes < 0, np.nan, codes), prices.columns)
    measures: dict[str, Measure] = {
        series: partial(network_statistics, links=links, scaling=scaling, sectors=sectors)
        for series, scaling in scalings.items()
    }
    return against_nulls(prices, measures, nulls, draws=draws, seed=seed, jobs=jobs)


def against_nulls(
    prices: pd.DataFrame,
    measures: Mapping[str, Measure],
    nulls: Sequence[str],
    *,
    draws: int,
    seed: int,
    jobs: int,
) -> NullTest:
    """Measure the "levels" or "returns" of the data, and of each null market in the same way."""
    check_nulls(nulls)
    checked_count("draws", draws, least=2)
    market = NullMarket.of(prices)
    real = {"levels": prices.to_numpy(float), "returns": market.factor.returns}
    observed = _measured(real, measures, prices.columns)

    tasks = [null for null in nulls for _ in range(draws)]
    shared = market, measures, prices.columns
    results = map_seeded(_one_draw, shared, tasks, seed=seed, jobs=jobs, label="Null markets")
    rows = pd.MultiIndex.from_product(
        [list(measures), list(nulls), range(draws)], names=["series", "null", "draw"]
    )
    return NullTest(
        pd.DataFrame.from_dict(observed, orient="index").rename_axis("series"),
        pd.DataFrame([result[series] for series in measures for result in results], rows),
    )


def _measured(
    series: Mapping[str, NDArray], measures: Mapping[str, Measure], tickers: pd.Index
) -> dict[str, dict[str, float]]:
    return {
        name: measure(pd.DataFrame(series[name], columns=tickers, copy=False))
        for name, measure in measures.items()
    }


def _one_draw(
    shared: tuple[NullMarket, Mapping[str, Measure], pd.Index], null: str, rng: np.random.Generator
) -> dict[str, dict[str, float]]:
    market, measures, tickers = shared
    return _measured(market.draw(null, rng), measures, tickers)
