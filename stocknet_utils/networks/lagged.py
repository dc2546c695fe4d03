"""Paper 1's regression with lagged predictors: each series on the past of all."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import linalg, sparse
from scipy.linalg import lapack

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_series, checked_count, standardise, stocks_of
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.common.wording import counted
from stocknet_utils.data.windows import ShortHistoryError
from stocknet_utils.networks._homotopy import aligned
from stocknet_utils.networks.paths import Paths, follow_rows

Penalty: TypeAlias = float | Literal["cv"]

MOST_PREDICTORS = 10_000
"""Series times lags. Their correlations take 0.8 GB."""
FOLDS = 10
GRID = np.geomspace(1, 0.01, 100)
"""The penalties of a cross-validation, as shares of the one that leaves no link."""
# Small penalties cost the most, so the search goes down the grid by stages, and ends once the
# best penalty lies this many steps behind.
_STAGES, _PATIENCE = (30, 45, 60, 80, 100), 8
_SPARE_ROWS, _FEWEST_LASSO_ROWS = 10, 30
# Above this reciprocal condition number, the quick normal equations keep eleven digits or more.
_WELL_POSED = 1e-5


class Fit(NamedTuple):
    """Regressions of several series on the same predictors, in the data's units."""

    slopes: np.ndarray  # a row a series
    intercepts: np.ndarray
    penalty: float

    def predict(self, predictors: np.ndarray) -> np.ndarray:
        return predictors @ self.slopes.T + self.intercepts


@dataclass(frozen=True, eq=False, repr=False)
class LaggedNetwork(Result):
    """A vector autoregression (VAR): the coefficients of every series on the past of all.

    Attributes
    ----------
    matrices : ndarray of shape (lags, n_series, n_series)
        ``[k, i, j]`` is the effect on i of j's value k + 1 rows earlier, in the data's units.
    intercepts : Series
    residuals : DataFrame
        The errors of the fit, without the first ``lags`` rows.
    penalty : float
        The one given, or the one that cross-validation chose.
    series : DataFrame
        The data.
    stocks : DataFrame or None
        Names and labels by ticker, if the network was fitted to a panel.
    """

    matrices: np.ndarray
    intercepts: pd.Series
    residuals: pd.DataFrame
    penalty: float
    series: pd.DataFrame
    stocks: pd.DataFrame | None = None

    def __repr__(self) -> str:
        size = f"{len(self.tickers):,} series, {counted(self.lags, 'lag')}"
        return f"LaggedNetwork({size}, {counted(self.n_links, 'link')}, penalty {self.penalty:.4g})"

    @property
    def tickers(self) -> pd.Index:
        """The names of the series."""
        return self.series.columns

    @property
    def lags(self) -> int:
        """The number of earlier rows in each regression."""
        return len(self.matrices)

    @property
    def n_links(self) -> int:
        """The number of arrows from one series to another, at any lag."""
        return int(self._linked.sum())

    @property
    def links(self) -> pd.DataFrame:
        """The arrows at each lag, with ``source``, ``target``, ``lag`` and ``coefficient``."""
        lag, target, source = np.nonzero(self.matrices * self._linked)
        ends = {"source": self.tickers[source], "target": self.tickers[target]}
        values = {"lag": lag + 1, "coefficient": self.matrices[lag, target, source]}
        return pd.DataFrame(ends | values)

    @property
    def summary(self) -> pd.DataFrame:
        """By series: how many others it ``leads`` and ``follows``, and its ``own`` lags' sum."""
        counts = {"leads": self._linked.sum(axis=0), "follows": self._linked.sum(axis=1)}
        return pd.DataFrame(counts | {"own": np.einsum("kii->i", self.matrices)}, self.tickers)

    @cached_property
    def _linked(self) -> np.ndarray:
        return self.matrices.any(axis=0) & ~np.eye(len(self.tickers), dtype=bool)


def lagged_network(series: Data, lags: int = 1, penalty: Penalty = "cv") -> LaggedNetwork:
    """Regress each series on the last rows of all, its own included.

    An arrow from j to i says that j's past helps to forecast i, which is Granger's (1969) idea
    of a cause. As in :func:`lasso_path`, a series minimises ``RSS / (2T) + penalty * sum(abs(b))``,
    with itself and the predictors standardised. Demirer et al. (2018) fit such a VAR to banks.

    Parameters
    ----------
    series : Panel, DataFrame or array of shape (n_rows, n_series)
        Returns, :func:`log_variances` or other series that return to a mean, with no gaps.
        A panel gives its log returns. Price levels are refused.
    lags : int
        The number of earlier rows that each regression sees.
    penalty : float or "cv"
        Zero is least squares, which needs more rows than ``n_series * lags``. "cv" chooses one
        penalty for all series, in time order: the later half of the rows is cut into ten folds,
        and each is forecast from the rows before it. It tries up to 100 penalties, from the one
        that leaves no link down to a hundredth of that, and stops once the error is rising.

    Returns
    -------
    LaggedNetwork

    Raises
    ------
    ShortHistoryError
        If there are too few rows.

    Examples
    --------
    >>> moves = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 3)), columns=list("ABC"))
    >>> moves["B"] += 0.5 * moves["A"].shift(fill_value=0)
    >>> lagged_network(moves, penalty=0.15).links.round(1)
      source target  lag  coefficient
    0      A      B    1          0.4
    """
    table = as_stationary(series)
    check_model(len(table), table.shape[1], lags, penalty)
    past, present = past_of(table.to_numpy(), lags), table.to_numpy()[lags:]
    with one_thread():
        fit = regress(past, present, penalty)
        residuals = present - fit.predict(past)
    return LaggedNetwork(
        by_lag(fit.slopes),
        pd.Series(fit.intercepts, table.columns),
        pd.DataFrame(residuals, table.index[lags:], table.columns),
        fit.penalty,
        table,
        stocks_of(series),
    )


def as_stationary(series: Data) -> pd.DataFrame:
    """Series with no gaps, in order of date, that do not look like prices."""
    table = in_time_order(series)
    scores, _ = standardise(table)
    # A variance persists as well, but over T rows a random walk's 1 - ρ is only about 5 / T.
    memory = np.median(np.einsum("ti,ti->i", scores[1:], scores[:-1])) / len(table)
    if memory > max(0.7, 1 - 12 / len(table)) and (table.to_numpy() > 0).all():
        raise InputError(
            f"These look like price levels: each row has a correlation of {memory:.2f} with the "
            "one before. Pass the panel, log_returns(prices) or log_variances(returns)."
        )
    return table


def in_time_order(series: Data, name: str = "series") -> pd.DataFrame:
    """Series in which the row above is the time before."""
    table = as_series(series, name)
    dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    if dated and not (table.index.is_monotonic_increasing and table.index.is_unique):
        raise InputError("A lag needs the rows in order of date, and each date once.")
    return table


def rows_needed(n_series: int, lags: int, penalty: Penalty) -> int:
    """The fewest rows that a model can be fitted to."""
    return lags + (n_series * lags + _SPARE_ROWS if penalty == 0 else _FEWEST_LASSO_ROWS)


def check_model(n_rows: int, n_series: int, lags: int, penalty: Penalty) -> None:
    """Refuse lags and a penalty that mean nothing, or that a table of this shape cannot bear."""
    checked_count("lags", lags)
    number = isinstance(penalty, Real) and not isinstance(penalty, bool) and 0 <= penalty < np.inf
    if not (number or (isinstance(penalty, str) and penalty == "cv")):
        raise InputError(f"penalty must be 0, a positive number or 'cv', not {penalty!r}.")
    model = f"{n_series:,} series with {counted(lags, 'lag')}"
    if n_rows < (needed := rows_needed(n_series, lags, penalty)):
        method = "The LASSO" if penalty else "Least squares"
        advice = " Use fewer series or lags, or penalty='cv'." * (penalty == 0)
        raise ShortHistoryError(
            f"{method} on {model} needs {needed:,} rows, and there are {n_rows:,}.{advice}"
        )
    if n_series * lags > MOST_PREDICTORS:
        raise InputError(f"{model} make over {MOST_PREDICTORS:,} predictors; use fewer of either.")


def past_of(values: np.ndarray, lags: int) -> np.ndarray:
    """For each row after the first ``lags``: the row before, then the one before that..."""
    return np.hstack([values[lags - k : len(values) - k] for k in range(1, lags + 1)])


def by_lag(slopes: np.ndarray) -> np.ndarray:
    """Slopes on :func:`past_of` as a matrix for each lag."""
    return slopes.reshape(len(slopes), -1, len(slopes)).transpose(1, 0, 2).copy()


def regress(predictors: np.ndarray, targets: np.ndarray, penalty: Penalty) -> Fit:
    """Fit each column of ``targets``. The rows are in order of time."""
    sample = _Sample(predictors, targets)
    chosen = validation_errors(predictors, targets).idxmin() if penalty == "cv" else penalty
    slopes = sample.lasso(float(chosen)) if chosen else sample.least_squares()
    slopes *= sample.y_scales[:, None] / sample.x_scales
    return Fit(slopes, sample.y_means - slopes @ sample.x_means, float(chosen))


def validation_errors(
    predictors: np.ndarray, targets: np.ndarray, stages: tuple[int, ...] = _STAGES
) -> pd.Series:
    """By falling penalty, the mean squared error of forecasts, as a share of each variance."""
    whole = _Sample(predictors, targets)
    grid = GRID * max(np.abs(whole.y.T @ whole.x).max() / len(targets), 1e-6) * (1 + 1e-9)
    edges = np.linspace(len(targets) // 2, len(targets), FOLDS + 1).astype(int)
    for stage in stages:
        errors = np.zeros((targets.shape[1], stage))
        for start, stop in pairwise(edges):
            earlier = _Sample(predictors[:start], targets[:start])
            errors += earlier.errors(predictors[start:stop], targets[start:stop], grid[:stage])
        curve = (errors / whole.y_scales[:, None] ** 2).mean(axis=0) / (edges[-1] - edges[0])
        if curve.argmin() + _PATIENCE < stage:
            break
    return pd.Series(curve, pd.Index(grid[:stage], name="penalty"), name="error")


def is_stable(matrices: np.ndarray) -> bool:
    """Whether every shock dies away: all roots of the VAR lie within the unit circle."""
    n_series = matrices.shape[1]
    if n_series > 30:
        # It is enough that shocks die with all signs made positive, which is far quicker to see.
        sizes, echo = np.abs(matrices).sum(axis=0), np.ones(n_series)
        for _ in range(50):
            echo, before = sizes @ echo + 1, echo
            if (echo - 1 < before * (1 - 1e-9)).all():
                return True
            echo = np.minimum(echo, 1e100)
    companion = np.eye(len(matrices) * n_series, k=-n_series)
    companion[:n_series] = np.hstack(list(matrices))
    # A power that halves every shock settles it too, at a small part of the roots' cost.
    power = companion
    for _ in range(10):
        power = power @ power
        if (size := np.abs(power).sum(axis=1).max()) < 0.5:
            return True
        if not size < 1e4:
            break
    return bool(np.abs(np.linalg.eigvals(companion)).max() < 1 - 1e-9)


class _Sample:
    """Some rows of predictors and targets, standardised."""

    def __init__(self, predictors: np.ndarray, targets: np.ndarray) -> None:
        self.x, self.x_means, self.x_scales = _scores(predictors)
        self.y, self.y_means, self.y_scales = _scores(targets)

    def least_squares(self) -> np.ndarray:
        gram = self.x.T @ self.x
        root, failed = lapack.dpotrf(gram)
        if not failed and lapack.dpocon(root, np.abs(gram).sum(axis=0).max())[0] > _WELL_POSED:
            return lapack.dpotrs(root, self.x.T @ self.y)[0].T
        slopes, _, rank, _ = linalg.lstsq(self.x, self.y, 1e-10, lapack_driver="gelsy")
        if rank < self.x.shape[1]:
            raise InputError(
                "Least squares has no single answer, since one series is a copy or a combination "
                "of others. Leave it out, or use penalty='cv'."
            )
        return slopes.T

    def lasso(self, penalty: float) -> np.ndarray:
        return sparse.vstack([paths.at(penalty) for _, paths in self._paths(penalty)]).toarray()

    def errors(self, predictors: np.ndarray, targets: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """For each target and penalty, the sum of squared errors on these other rows."""
        x = np.ascontiguousarray(((predictors - self.x_means) / self.x_scales).T)
        y = ((targets - self.y_means) / self.y_scales).T
        sums = []
        for rows, paths in self._paths(grid[-1]):
            # Forecasts move along straight lines between knots, as the coefficients do.
            forecasts, starts, shifts = paths.knots @ x, paths.starts, 4.0 * np.arange(len(rows))
            falling = np.repeat(shifts, np.diff(starts)) - paths.penalties  # no penalty passes 2
            place = np.interp(shifts[:, None] - grid, falling, np.arange(len(falling)))
            place = np.maximum(place, starts[:-1, None])
            above = place.astype(int)
            high, low = forecasts[above], forecasts[np.ceil(place).astype(int)]
            misses = high + (low - high) * (place - above)[..., None] - y[rows, None]
            sums.append(np.einsum("ikt,ikt->ik", misses, misses))
        return np.vstack(sums) * self.y_scales[:, None] ** 2

    def _paths(self, floor: float) -> Iterator[tuple[np.ndarray, Paths]]:
        """The targets' paths, a few at a time, since all their knots would fill the memory."""
        (n_rows, n_predictors), n_targets = self.x.shape, self.y.shape[1]
        corr = aligned(n_predictors + n_targets, n_predictors)
        np.matmul(self.x.T, self.x, out=corr[:n_predictors, :n_predictors])
        np.matmul(self.y.T, self.x, out=corr[n_predictors:, :n_predictors])
        corr /= n_rows
        for first in range(0, n_targets, 100):
            rows = np.arange(first, min(first + 100, n_targets))
            yield rows, follow_rows(corr, n_predictors, n_predictors + rows, floor, n_rows - 1)


def _scores(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As ``standardise``, but a column that stands still in these rows becomes zero."""
    means = values.mean(axis=0)
    centred = values - means
    scales = np.sqrt(np.einsum("ti,ti->i", centred, centred) / len(values))
    still = scales <= 1e-12 * np.abs(means)
    centred[:, still], scales[still] = 0, 1
    return centred / scales, means, scales
