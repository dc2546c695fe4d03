"""Judge covariance matrices by what happens after the rows that they were fitted to."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import stats
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.common.wording import listed
from stocknet_utils.data.frequency import Day, as_period
from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import ShortHistoryError, too_few_stocks
from stocknet_utils.portfolios.risk_rivals import risk_models
from stocknet_utils.portfolios.track_record import MIN_BLOCKS, MIN_ROWS, compare_strategies
from stocknet_utils.studies.held_periods import Schedule, schedule

Models = Callable[[pd.DataFrame], Mapping[str, Any]]

FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False, repr=False)
class RiskTrial(Result):
    """The result of :func:`compare_risk_models`.

    Attributes
    ----------
    scores : DataFrame
        By a period's first ``date`` and ``model``: the minimum-variance portfolio's ``forecast``
        and ``realised`` volatility, scaled to a year; the sum of its weights' sizes,
        ``leverage``; and the median share of a stock's variance ``left`` after its hedge.
    returns : DataFrame
        Those portfolios' simple returns, a column a model.
    span, step, rows_per_year : int
    covariances : dict
        The first model's matrix by each period's first date, if they were kept.
    """

    scores: pd.DataFrame
    returns: pd.DataFrame
    span: int
    step: int
    rows_per_year: int
    covariances: dict[pd.Timestamp, Any]

    def __repr__(self) -> str:
        return f"RiskTrial({self.returns.shape[1]} models, {len(self.dates)} periods)"

    @property
    def dates(self) -> pd.Index:
        """The first row of each period."""
        return self.scores.index.unique("date")

    @property
    def summary(self) -> pd.DataFrame:
        """By model: ``volatility``, and geometric means over the periods.

        Those are of the variance ``left``, of realised over forecast volatility (``surprise``),
        and of the ``leverage``.
        """
        scores = self.scores.assign(surprise=self.scores["realised"] / self.scores["forecast"])
        logs = np.log(scores[["left", "surprise", "leverage"]])
        table = np.exp(logs.groupby(level="model", sort=False).mean())
        table.insert(0, "volatility", self.returns.std(ddof=0) * self.rows_per_year**0.5)
        return table

    def between(self, start: Day = None, end: Day = None) -> Self:
        """The periods whose first row lies between these dates or years, both included."""
        first = None if start is None else as_period(start, "start").start_time
        last = None if end is None else as_period(end, "end").end_time
        kept = self.dates[self.dates.slice_indexer(first, last)]
        if kept.empty:
            raise InputError(f"No period begins between {start} and {end}.")
        rows = self.dates.isin(kept).repeat(self.step)
        return replace(self, scores=self.scores.loc[kept], returns=self.returns[rows])

    def compare(
        self,
        rivals: Sequence[str] | None = None,
        *,
        draws: int = 2000,
        level: float = 0.05,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Test the first model against each rival, corrected for their number within a measure.

        ``volatility`` goes to :func:`compare_strategies`, in blocks no shorter than a period,
        since the weights last that long. The variance ``left`` and the ``forecast`` error (the
        factor by which it misses, either way) have one value a period.
        Neighbouring periods share most of their window, so they are averaged in groups as long
        as a window, and the groups go to a t-test with Bonferroni's correction.

        Parameters
        ----------
        rivals : sequence of str, optional
            Named before the results are seen. By default, all the other models.
        draws, level, seed
            As for :func:`compare_strategies`.

        Returns
        -------
        DataFrame
            By ``measure`` and ``rival``. ``difference`` is the first model over the rival, less
            1, so a negative one favours the first. ``low`` and ``high`` bound it, ``p`` is
            corrected, and ``reliable`` says whether ``p <= level``.
        """
        first, *others = self.returns.columns
        rivals = others if rivals is None else [rivals] if isinstance(rivals, str) else [*rivals]
        if not rivals or not set(rivals) <= set(others):
            raise InputError(f"rivals must be one or more of the other models: {listed(others)}.")
        length, n_rows = max(1, round(self.span / self.step)), len(self.returns)
        if len(self.dates) < FEWEST_GROUPS * length or n_rows < MIN_ROWS:
            raise ShortHistoryError(
                f"The tests need {FEWEST_GROUPS * length} periods, to make {FEWEST_GROUPS} groups "
                f"as long as a window; there are {len(self.dates)}."
            )
        volatility = compare_strategies(
            self.returns,
            rows_per_year=self.rows_per_year,
            pairs=[(first, rival) for rival in rivals],
            block=min(max(self.step, round(n_rows**0.5)), n_rows // MIN_BLOCKS),
            draws=draws,
            level=level,
            seed=seed,
        ).loc["volatility"]
        tables = {"volatility": volatility.droplevel("first").drop(columns="p_alone")}
        losses = {
            "left": np.log(self.scores["left"]),
            "forecast": np.log(self.scores["realised"] / self.scores["forecast"]).abs(),
        }
        for measure, loss in losses.items():
            by_model = loss.unstack("model")
            gaps = by_model[rivals].rsub(by_model[first], axis=0)
            tables[measure] = _grouped_test(gaps, len(gaps) // length, level)
        return pd.concat(tables, names=["measure", "rival"])


def compare_risk_models(
    history: History | Panel,
    models: Models = risk_models,
    *,
    span: int | None = None,
    step: int | None = None,
    keep: bool = False,
    jobs: int = 1,
) -> RiskTrial:
    """Fit covariance matrices on a trailing window, and judge them on the rows that follow.

    Each gives the portfolio of least variance, and a hedge for each stock in all the others. Short
    sales are allowed, the weights stay fixed through a period, and trading is free. The stocks are
    those that :func:`walk_forward` may buy, so members only. One whose prices end is sold at the
    last of them.

    Parameters
    ----------
    history : History or Panel
    models : callable
        From a window's simple returns to positive definite covariance matrices by name. The first
        is the one on trial. By default :func:`risk_models`.
    span : int, optional
        Returns in a window. By default a year's, and at least 36.
    step : int, optional
        Rows in a period. By default a quarter's. A last, shorter period is left out.
    keep : bool
        Keep the first model's matrices, so that :func:`compare_hedges` need not fit them again.
    jobs : int

    Returns
    -------
    RiskTrial

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> history = sn.load_history(prices=sn.simulate_market(30, 400).prices)
    >>> mine = lambda returns: {"Network": sn.network_covariance(returns), "Sample": returns.cov()}
    >>> compare_risk_models(history, mine, span=60).summary["left"].idxmin()
    'Network'
    """
    plan = schedule(history, span, step)
    if not callable(models):
        refuse(models, "models", "a function from returns to covariance matrices by name")
    judged = map_seeded(_judge, (plan, models, keep), plan.ends, jobs=jobs, label="Periods")
    periods = [period for period in judged if period]
    if len(periods) < 2:
        raise too_few_stocks("Walking forward", 2)
    tables, earned, matrices = zip(*periods, strict=True)
    dates = [rows.index[0] for rows in earned]
    scores = pd.concat(tables, keys=dates, names=["date", "model"])
    returns = pd.concat(earned).rename_axis(columns="model")
    rows_per_year = plan.history.rows_per_year
    scores[["forecast", "realised"]] *= rows_per_year**0.5
    kept = dict(zip(dates, matrices, strict=True)) if keep else {}
    return RiskTrial(scores, returns, plan.span, plan.step, rows_per_year, kept)


def _judge(
    shared: tuple[Schedule, Models, bool], end: int, _: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame, Any] | None:
    plan, models, keep = shared
    if (period := plan.period(end)) is None:
        return None
    fitted = models(period.past)
    if not isinstance(fitted, Mapping) or not fitted:
        refuse(fitted, "The result of models", "a dict of one or more covariance matrices by name")
    later, scores, returns = period.later.to_numpy(), [], []
    columns = np.vstack([np.ones(later.shape[1]), later]).T
    squares = np.sum(later[:, period.judged] ** 2, axis=0)
    for name, covariance in fitted.items():
        # The inverse of the matrix is whitener.T @ whitener, and is never needed whole.
        whitener = dtrtri(period.checked(name, covariance)[1], lower=1, overwrite_c=1)[0]
        solved = dtrmm(1, whitener, dtrmm(1, whitener, columns, lower=1), lower=1, trans_a=1)
        total = solved[:, 0].sum()
        weights = solved[:, 0] / total
        hedged = solved[:, 1:] / np.einsum("ij,ij->j", whitener, whitener)[:, None]
        left = np.median(np.sum(hedged[period.judged] ** 2, axis=1) / squares)
        returns.append(later @ weights)
        scores.append([total**-0.5, np.mean(returns[-1] ** 2) ** 0.5, abs(weights).sum(), left])
    names = list(fitted)
    return (
        pd.DataFrame(np.array(scores), names, ["forecast", "realised", "leverage", "left"]),
        pd.DataFrame(np.transpose(returns), period.later.index, names),
        fitted[names[0]] if keep else None,
    )


def _grouped_test(gaps: pd.DataFrame, n_groups: int, level: float) -> pd.DataFrame:
    """A t-test of each column's mean, on the means of runs of rows. The gaps are logarithms."""
    groups = gaps.groupby(np.arange(len(gaps)) * n_groups // len(gaps)).mean()
    # The floor keeps rounding noise between identical models from passing as a difference.
    mean, error, t = gaps.mean(), groups.sem().clip(lower=1e-9), stats.t(n_groups - 1)
    margin = error * t.isf(level / 2 / gaps.shape[1])
    p = np.minimum(2 * gaps.shape[1] * t.sf(mean.abs() / error), 1)
    table = pd.DataFrame({"difference": mean, "low": mean - margin, "high": mean + margin})
    return np.expm1(table).assign(p=p, reliable=p <= level)
