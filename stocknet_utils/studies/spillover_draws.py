"""A spillover table refitted many times: its uncertainty, and what no link at all would give."""

from collections.abc import Callable
from functools import partial
from numbers import Real

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logit

from stocknet_utils.common.blocks import block_indices, checked_block
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count, expect, standardise
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.networks.connectedness import MEASURES, Spillovers, flows, shares_of
from stocknet_utils.networks.lagged import past_of, regress

Rows = tuple[np.ndarray, np.ndarray]
"""Predictors, and the rows that they explain."""
Draw = Callable[[np.random.Generator], Rows]


def spillover_intervals(
    result: Spillovers,
    *,
    level: float = 0.9,
    draws: int = 200,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Bootstrap intervals for the total, and for what each series gives and receives.

    Rows are resampled in blocks, each with its own lags, and fitted at the same penalty. A share
    is a sum of squares, so noise alone raises it. Each interval is therefore moved by the bias that
    the draws show, and can miss the estimate itself. The intervals run narrow, most of all for the
    total of a VAR that has few rows for each coefficient.

    Parameters
    ----------
    result : Spillovers
        From :func:`spillovers`, or from its ``by_sector``.
    level : float
        How often an interval should hold the truth.
    draws : int
        Those whose VAR is unstable are left out.
    block : int, optional
        Rows that are resampled together; by default the cube root of their number.
    seed, jobs : int
        The result does not depend on ``jobs``.

    Returns
    -------
    DataFrame
        ``estimate``, ``low`` and ``high``, by ``measure`` and ``series``. Take ``.loc["net"]``,
        ``.loc["given"]``, ``.loc["received"]`` or ``.loc["total", "all"]``.

    Examples
    --------
    >>> from stocknet_utils import spillovers
    >>> result = spillovers(np.random.default_rng(0).normal(size=(300, 3)), lags=1)
    >>> spillover_intervals(result, draws=20).loc["net"].shape
    (3, 3)
    """
    network = expect(result, Spillovers, "result", "spillovers").network
    if not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, not {level!r}.")
    rows = _with_past(network.series.to_numpy(), network.lags)
    draw = partial(_resample, rows, checked_block(len(network.residuals), block))
    estimate = _measures(result.table.to_numpy(), result.sizes)
    found = np.vstack([estimate, _refits(result, draw, draws, seed, jobs)])
    names = [("total", "all"), *((each, name) for each in MEASURES for name in result.table.index)]
    index = pd.MultiIndex.from_tuples(names, names=["measure", "series"])
    measure = index.get_level_values("measure")
    bounded = measure.isin(["total", "received"])  # their bias is steadier on the odds' scale
    found[:, bounded] = logit(np.clip(found[:, bounded] / 100, 1e-12, 1 - 1e-12))
    ends = np.quantile(found[1:], [(1 - level) / 2, (1 + level) / 2], axis=0)
    ends -= 2 * (found[1:].mean(axis=0) - found[0])
    ends[:, bounded] = 100 * expit(ends[:, bounded])
    low, high = np.maximum(ends, np.where(measure == "net", -100, 0))
    table = pd.DataFrame({"estimate": estimate, "low": low, "high": high}, index)
    return table.sort_index(level="measure", sort_remaining=False, kind="stable")


def spillover_nulls(
    result: Spillovers, *, draws: int = 200, seed: int = 0, jobs: int = 1
) -> pd.DataFrame:
    """The total that markets with no links between their series would give.

    Each null keeps every series' own memory, and is fitted like the data, at the same penalty.

    - "Unrelated" turns each series round in time by an amount of its own.
    - "No leads" lets each series follow only its own past, with shocks that are correlated
      on the same day as in the data.
    - "One factor" keeps one common factor, and turns only what each series has beyond it.

    These are yardsticks with a spread, and not tests. :func:`lead_forecasts` tests the leads.

    Parameters
    ----------
    result : Spillovers
    draws, seed, jobs
        As for :func:`spillover_intervals`, for each null.

    Returns
    -------
    DataFrame
        By null: the mean ``total``, the ``low`` and ``high`` ends of the middle 90% of draws, and
        ``net_agreement``, the correlation of the null's mean net spillovers with those of the data.

    Examples
    --------
    >>> from stocknet_utils import spillovers
    >>> result = spillovers(np.random.default_rng(0).normal(size=(300, 3)), lags=1)
    >>> spillover_nulls(result, draws=5).index.tolist()
    ['Unrelated', 'No leads', 'One factor']
    """
    network = expect(result, Spillovers, "result", "spillovers").network
    scores, lags = standardise(network.series)[0], network.lags
    nulls: dict[str, Draw] = {
        "Unrelated": partial(_turn, np.zeros_like(scores), scores, lags),
        "No leads": partial(_rerun, *_own_lags(scores, lags)),
        "One factor": partial(_turn, *_one_factor(scores), lags),
    }
    rows = {}
    for name, draw in nulls.items():
        found = _refits(result, draw, draws, seed, jobs)
        low, high = np.quantile(found[:, 0], [0.05, 0.95])
        net = pd.Series(found[:, -len(result.table) :].mean(axis=0), result.table.index)
        varied = min(net.std(), result.net.std()) > 0
        rows[name] = found[:, 0].mean(), low, high, net.corr(result.net) if varied else np.nan
    columns = ["total", "low", "high", "net_agreement"]
    return pd.DataFrame.from_dict(rows, orient="index", columns=columns).rename_axis("null")


def _with_past(values: np.ndarray, lags: int) -> Rows:
    return past_of(values, lags), values[lags:]


def _resample(rows: Rows, block: int, rng: np.random.Generator) -> Rows:
    drawn = block_indices(len(rows[0]), block, rng)
    return rows[0][drawn], rows[1][drawn]


def _turn(common: np.ndarray, own: np.ndarray, lags: int, rng: np.random.Generator) -> Rows:
    """The common part stays, and each series' own part starts at another row."""
    n_rows, n_series = own.shape
    # Starts that lie close together would bring back the links of the data.
    starts = (rng.permutation(n_series) + rng.uniform(0, 0.5, n_series)) * n_rows / n_series
    rows = (np.arange(n_rows)[:, None] + starts.astype(int)) % n_rows
    return _with_past(common + np.take_along_axis(own, rows, axis=0), lags)


def _rerun(slopes: np.ndarray, shocks: np.ndarray, rng: np.random.Generator) -> Rows:
    """Each series on its own past. The shocks are drawn as single rows: a block keeps leads."""
    lags, warm_up = slopes.shape[1], 100
    drawn = rng.choice(shocks, warm_up + lags + len(shocks)).T
    series = [lfilter([1], np.r_[1, -own], each) for own, each in zip(slopes, drawn, strict=True)]
    return _with_past(np.column_stack(series)[warm_up:], lags)


def _own_lags(values: np.ndarray, lags: int) -> tuple[np.ndarray, np.ndarray]:
    """Each series by least squares on its own past: a row of slopes each, and the residuals."""
    slopes, residuals = [], []
    for column in values.T[:, :, None]:
        past, present = _with_past(column, lags)
        fit = regress(past, present, 0)
        slopes.append(fit.slopes)
        residuals.append(present - fit.predict(past))
    return np.vstack(slopes), np.hstack(residuals)


def _one_factor(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A common part and own parts whose sizes match the correlations between the series.

    The mean of a few series holds a share of each one's own part, and would overstate the common
    one. Principal axes leave the diagonal out of the fit.
    """
    corr = scores.T @ scores / len(scores)
    loadings = np.full(len(corr), 0.5)
    for _ in range(100):
        np.fill_diagonal(corr, loadings**2)
        pull = corr @ loadings
        size = np.sqrt(np.linalg.norm(pull) * np.linalg.norm(loadings))
        loadings = np.clip(pull / max(float(size), 1e-12), -0.99, 0.99)
    factor = scores @ loadings
    factor /= max(factor.std(), 1e-12)
    own = scores - np.outer(factor, factor @ scores / len(scores))
    own *= np.sqrt(1 - loadings**2) / np.maximum(own.std(axis=0), 1e-12)
    return np.outer(factor, loadings), own


def _measures(shares: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The total, then all that is given, all that is received, and all the net values."""
    table = flows(shares, sizes)
    return np.r_[np.average(table[:, 1], weights=sizes), table.T.ravel()]


def _refits(result: Spillovers, draw: Draw, draws: int, seed: int, jobs: int) -> np.ndarray:
    checked_count("draws", draws, least=2)
    shared = result, draw
    found = np.array(map_seeded(_refit, shared, draws, seed=seed, jobs=jobs, label="Spillovers"))
    stable = found[~np.isnan(found[:, 0])]
    if 2 * len(stable) <= draws:
        raise InputError(
            f"Only {len(stable):,} of {draws:,} draws give a stable VAR. Use more rows, fewer "
            "lags or a larger penalty."
        )
    return stable


def _refit(shared: tuple[Spillovers, Draw], _: int, rng: np.random.Generator) -> np.ndarray:
    result, draw = shared
    shares = shares_of(*draw(rng), result.horizon, result.network.penalty)
    return _measures(result.gather(shares), result.sizes)
