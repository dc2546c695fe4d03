"""Test the claim that a stock network concentrates in a crisis."""

from dataclasses import dataclass, replace
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from scipy.linalg import circulant
from scipy.stats import rankdata

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import standardise
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import (
    MIN_STOCKS,
    ShortHistoryError,
    as_history,
    rows_in,
    too_few_stocks,
    window_ends,
)
from stocknet_utils.networks.correlations import correlation, correlation_array
from stocknet_utils.networks.filtered import mst, mst_edges
from stocknet_utils.networks.transforms import Factors, remove_factors
from stocknet_utils.structure.trees import mst_measures
from stocknet_utils.studies.window_stocks import (
    WindowStocks,
    market_volatility,
    seniority,
    stocks_at,
)

CONCENTRATED = {"tree_length": -1, "hub_share": 1, "tree_steps": -1}
"""The way in which each measure moves when a tree concentrates."""
MIN_SPELLS = 5
SERIES = ("returns", "without market")


@dataclass(frozen=True, eq=False, repr=False)
class CrisisTest(Result):
    """The result of :func:`crisis_test`.

    Attributes
    ----------
    start, end : Timestamp
        The first and last return of the crisis spell.
    found : bool
        Whether the spell was found from the volatility, and not named beforehand.
    span, n_stocks : int
        Returns and stocks in every spell.
    spells : DataFrame
        The ``volatility`` and the tree's measures, by ``series`` and each spell's last ``date``.
        The volatility comes from every other return, and the tree from the rest.
    verdicts : DataFrame
        By ``series`` and ``measure``: the columns of :func:`judge_spells`.
    crisis_tree, usual_tree : networkx.Graph
        The MST of the crisis, and of the spell with the median volatility among the others.
    usual_end : Timestamp
    """

    start: pd.Timestamp
    end: pd.Timestamp
    found: bool
    span: int
    n_stocks: int
    spells: pd.DataFrame
    verdicts: pd.DataFrame
    crisis_tree: nx.Graph
    usual_tree: nx.Graph
    usual_end: pd.Timestamp

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``verdicts``."""
        return self.verdicts

    def __repr__(self) -> str:
        return f"CrisisTest({self.start:%Y-%m-%d} to {self.end:%Y-%m-%d}, {self.n_spells} spells)"

    @property
    def n_spells(self) -> int:
        """How many spells were compared. No p-value can be below one over this."""
        return len(self.spells) // len(SERIES)


def crisis_test(
    history: History | Panel,
    *,
    around: Any = None,
    span: int | None = None,
    factors: Factors = "market",
    jobs: int = 1,
) -> CrisisTest:
    """Set the MST of a crisis among those of all other spells of the same length.

    Rolling windows share most of their returns, so they are no sample. Here the history is cut
    into spells that share none, one of which is the crisis. The measures of a tree depend on its
    size, so each spell keeps the same number of stocks, those listed longest; a spell with under
    half as many as the crisis is left out. The test runs on the returns, and again with the market
    removed from them.

    A few large market moves make a spell volatile and its correlations high at once, even in a
    market that never changes. So alternate returns are dealt into two halves: one measures the
    volatility and finds the crisis, and the other builds the trees.

    Parameters
    ----------
    history : History
    around : date, optional
        The middle of the crisis. By default that of ``history.crisis``, if the data hold it, and
        otherwise the spell in which the market's mean return varies most. Take the date from the
        news: one picked from a chart of these trees makes ``p`` too small.
    span : int, optional
        Returns in a spell. By default two months' or the named crisis's, and at least 20.
    factors : "market", int, DataFrame or Series
        What the second run removes, as for :func:`remove_factors`. With any but the market, its
        series is called "without factors".
    jobs : int

    Returns
    -------
    CrisisTest

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> test = crisis_test(load_history(start=2020, end=2021))
    >>> int(test.verdicts.loc[("returns", "tree_length"), "rank"])
    1
    """
    history = as_history(history)
    dates, named = history.prices.index, _named_rows(history, around)
    if span is None:
        span = max(rows_in(history, months=2, least=20), len(named))
    purpose = "The crisis test"
    window_ends(history, span, span, needed=(MIN_SPELLS + 1) * span, purpose=purpose)
    if named:
        crisis = int(np.clip(named[-1] + (span - len(named) + 1) // 2, span, len(dates) - 1))
    else:
        crisis = _most_turbulent(history, span)

    every = range(span + crisis % span, len(dates), span)
    found = {end: stocks for end in every if (stocks := _moving_stocks(history, end, span))}
    sizes = {end: len(stocks.places) for end, stocks in found.items()}
    if crisis not in sizes:
        raise ShortHistoryError(
            f"Too few stocks trade throughout the crisis that ends {dates[crisis]:%Y-%m-%d}."
        )
    ends = [end for end, size in sizes.items() if 2 * size >= sizes[crisis]]
    if len(ends) < MIN_SPELLS:
        raise too_few_stocks(purpose, MIN_SPELLS)
    n_stocks = min(sizes[end] for end in ends)

    # In order of seniority, which therefore settles the ties in a tree.
    ranks = seniority(history)
    kept = {end: found[end].only(ranks[found[end].places].argsort()[:n_stocks]) for end in ends}
    tasks = list(kept.values())
    measured = map_seeded(_measure_spell, (history, factors), tasks, jobs=jobs, label="Spells")
    names = SERIES if isinstance(factors, str) else (SERIES[0], "without factors")
    spells = {
        series: pd.DataFrame([spell[run] for spell in measured], dates[ends])
        for run, series in enumerate(names)
    }
    verdicts = {series: judge_spells(table, dates[crisis]) for series, table in spells.items()}
    others = spells["returns"]["volatility"].drop(dates[crisis]).sort_values()
    usual = dates.get_loc(others.index[len(others) // 2])
    return CrisisTest(
        start=dates[crisis - span + 1],
        end=dates[crisis],
        found=not named,
        span=span,
        n_stocks=n_stocks,
        spells=pd.concat(spells, names=["series", "date"]),
        verdicts=pd.concat(verdicts, names=["series", "measure"]),
        crisis_tree=mst(correlation(_half(kept[crisis], odd=False).returns(history))),
        usual_tree=mst(correlation(_half(kept[usual], odd=False).returns(history))),
        usual_end=dates[usual],
    )


def judge_spells(spells: pd.DataFrame, crisis: Any) -> pd.DataFrame:
    """Two one-sided tests of each measure, both corrected for looking at three.

    Both move the label, not the data, so they allow for spells that resemble their neighbours.
    They assume that the market has no trend over the whole history, and that the volatility and
    the measures come from different returns.

    Parameters
    ----------
    spells : DataFrame
        A row a spell, in order of time, with ``volatility`` and the measures of ``CONCENTRATED``.
    crisis : label of a row

    Returns
    -------
    DataFrame by measure
        Its value in the ``crisis``, its median in the ``others``, and the crisis's ``rank``, 1 for
        the most concentrated. ``p`` is the share of spells that stand out on some measure, in
        standard deviations, as far as the crisis does on this one. ``correlation`` is the rank
        correlation of concentration with volatility over all spells. ``p_correlation`` is the
        share of circular shifts of the volatility that give some measure as high a one.

    Examples
    --------
    >>> spells = pd.DataFrame(
    ...     {
    ...         "volatility": [0.1, 0.2, 0.8, 0.15],
    ...         "tree_length": [0.9, 0.8, 0.3, 0.85],
    ...         "hub_share": [0.2, 0.3, 0.2, 0.3],
    ...         "tree_steps": [9, 8, 9, 8],
    ...     }
    ... )
    >>> judge_spells(spells, 2)["p"].tolist()
    [0.25, 1.0, 1.0]
    """
    measures, row = spells[list(CONCENTRATED)].to_numpy(float), spells.index.get_loc(crisis)
    concentration = (measures * list(CONCENTRATED.values())).round(12)
    volatility = _standardised(rankdata(spells["volatility"]))
    shifted = circulant(volatility).T
    correlations = shifted @ _standardised(rankdata(concentration, axis=0)) / len(spells)
    return pd.DataFrame(
        {
            "crisis": measures[row],
            "others": np.median(np.delete(measures, row, axis=0), axis=0),
            "rank": (concentration >= concentration[row]).sum(axis=0),
            "p": _share_as_large(_standardised(concentration), row),
            "correlation": correlations[0],
            "p_correlation": _share_as_large(correlations, 0),
        },
        list(CONCENTRATED),
    )


def _share_as_large(statistics: np.ndarray, observed: int) -> np.ndarray:
    return (statistics.max(axis=1, keepdims=True) >= statistics[observed] - 1e-12).mean(axis=0)


def _standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / values.std(axis=0).clip(min=1e-12)


def _named_rows(history: History, around: Any) -> range:
    """The rows of the crisis that was named beforehand; none if there is no such crisis."""
    dates = history.prices.index
    if around is not None:
        try:
            day = pd.Timestamp(str(around))
        except ValueError:
            raise InputError(f"around must be a date such as 2020-03-16, not {around!r}.") from None
        if not dates[0] <= day <= dates[-1]:
            raise InputError(
                f"{around} is outside the data, {dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}."
            )
        return range(dates.searchsorted(day), dates.searchsorted(day) + 1)
    if history.crisis and dates[0] <= history.crisis[0] and history.crisis[1] <= dates[-1]:
        first, last = history.crisis
        return range(dates.searchsorted(first), dates.searchsorted(last, side="right"))
    return range(0)


def _most_turbulent(history: History, span: int) -> int:
    """The last row of the spell in which the mean return varies most, on the odd rows."""
    listed = history.returns.count(axis=1)
    # The mean of a handful of stocks varies widely in any market.
    market = history.returns.mean(axis=1).where(2 * listed >= listed.median())
    market.iloc[1::2] = np.nan  # the first return is that of row 1
    volatility = market.rolling(span, min_periods=span // 2).std().iloc[span - 1 :]
    return int(volatility.fillna(-1).argmax()) + span


def _half(spell: WindowStocks, *, odd: bool) -> WindowStocks:
    """A spell's returns on the history's odd rows, or as many on its even rows."""
    start, stop = spell.rows.start, spell.rows.stop
    first = start + (start + (not odd)) % 2  # the first return is that of row 1
    return replace(spell, rows=slice(first, first + (stop - start) // 2 * 2, 2))


def _moving_stocks(history: History, end: int, span: int) -> WindowStocks | None:
    """A spell's stocks that move on the rows which build its tree; None if they are too few."""
    if (spell := stocks_at(history, end, span)) is None:
        return None
    even = history.returns.to_numpy()[_half(spell, odd=False).rows, spell.places]
    moving = np.ptp(even, axis=0) > 1e-9
    return spell.only(moving) if moving.sum() >= MIN_STOCKS else None


def _measure_spell(
    shared: tuple[History, Factors], spell: WindowStocks, _: object
) -> list[dict[str, float]]:
    history, factors = shared
    odd, even = (_half(spell, odd=odd).returns(history) for odd in (True, False))
    volatility = market_volatility(odd, history.rows_per_year)
    series = even, remove_factors(even, factors)
    both = (correlation_array(standardise(each)[0]) for each in series)
    return [{"volatility": volatility, **mst_measures(mst_edges(corr), corr)} for corr in both]
