"""Whether lagged links forecast anything, and whether planted ones are found."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, checked_count, refuse
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.data.windows import ShortHistoryError
from stocknet_utils.networks.connectedness import spillovers
from stocknet_utils.networks.lagged import as_stationary, check_model, past_of, regress

MODELS = ["Own lags", "Own lags and the factor", "LASSO", "Own lags, factor and LASSO"]
_FEWEST_ROWS = 80
_GROUP = 5  # a leader and its followers


def lead_forecasts(series: Data, lags: int = 1, *, refits: int = 4, jobs: int = 1) -> pd.DataFrame:
    """Forecast each series one row ahead, out of sample, with and without lagged links.

    The later half of the rows is forecast, by models that have seen only earlier rows:

    - "Own lags": least squares on the series' own past.
    - "Own lags and the factor": also on the past of the mean of all the standardised series.
    - "LASSO": :func:`lagged_network`, with its penalty cross-validated.
    - "Own lags, factor and LASSO": the second model, and then such a LASSO on what it leaves.
      Here the penalty cannot hold back the own lags or the factor.

    Each is tested against the second by the test of Diebold and Mariano (1995), on each row's mean
    loss over all series. A model that is fitted with needless links loses a little, so the test
    errs towards finding no gain.

    Parameters
    ----------
    series : Panel, DataFrame or array of shape (n_rows, n_series)
        As for :func:`lagged_network`.
    lags : int
    refits : int
        The later half is cut into this many stretches, and the models are fitted anew for each.
    jobs : int
        Processes that share the stretches.

    Returns
    -------
    DataFrame
        By model. ``r_squared`` is the share of the squared error of the past mean that it removes,
        with each series in units of its past deviation. ``gain`` is that less the second model's,
        ``low`` and ``high`` are its 90% interval, and ``p_value`` is for a gain above zero.

    Examples
    --------
    >>> moves = np.random.default_rng(0).normal(size=(400, 6))
    >>> moves[1:, 1] += moves[:-1, 0]
    >>> bool(lead_forecasts(moves).at["LASSO", "p_value"] < 0.05)
    True
    """
    values = as_stationary(series).to_numpy()
    if len(values) < (needed := _FEWEST_ROWS + 8 * checked_count("lags", lags)):
        raise ShortHistoryError(f"The forecasts need {needed} rows, and there are {len(values)}.")
    check_model(len(values), values.shape[1], lags, "cv")
    first = len(values) // 2
    checked_count("refits", refits, most=first)
    stretches = list(pairwise(np.linspace(first, len(values), refits + 1).astype(int)))
    losses = np.vstack(map_seeded(_losses, (values, lags), stretches, jobs=jobs, label="Forecasts"))
    of_mean, losses = losses[:, 0].mean(), losses[:, 1:]
    gains = (losses[:, [1]] - losses) / of_mean
    # Means of long stretches are nearly independent, however the losses cluster.
    n_batches = int(np.clip(len(gains) // 10, 4, 20))
    means = np.array([batch.mean(axis=0) for batch in np.array_split(gains, n_batches)])
    gain, error = gains.mean(axis=0), stats.sem(means)
    score = np.divide(gain, error, out=np.full(len(gain), -np.inf), where=error > 1e-12)
    margin = stats.t.ppf(0.95, n_batches - 1) * error
    table = {"r_squared": 1 - losses.mean(axis=0) / of_mean, "gain": gain}
    table |= {"low": gain - margin, "high": gain + margin}
    table["p_value"] = stats.t.sf(score, n_batches - 1)
    return pd.DataFrame(table, pd.Index(MODELS, name="model"))


def _losses(shared: tuple[np.ndarray, int], stretch: tuple[int, int], _: object) -> np.ndarray:
    """For each row of the stretch, the mean squared error of the past mean and of each model."""
    (values, lags), (start, stop) = shared, stretch
    moving = (values[lags:start] != values[lags]).any(axis=0)
    if not moving.any():
        raise InputError("No series moves in the earlier half of the rows.")
    seen = values[:start, moving]
    scores = (values[:stop, moving] - seen.mean(axis=0)) / seen.std(axis=0)
    past, present, known = past_of(scores, lags), scores[lags:], start - lags
    factor = np.c_[np.ones(len(past)), past_of(scores.mean(axis=1, keepdims=True), lags)]

    def left_by(predictors: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return targets - predictors @ np.linalg.lstsq(predictors[:known], targets[:known])[0]

    def left_by_lasso(predictors: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return targets - regress(predictors[:known], targets[:known], "cv").predict(predictors)

    n_series = scores.shape[1]
    own, both = (
        np.column_stack(
            [left_by(np.c_[common, past[:, i::n_series]], present[:, i]) for i in range(n_series)]
        )
        for common in (factor[:, :1], factor)
    )
    lassos = left_by_lasso(past, present), left_by_lasso(left_by(factor, past), both)
    errors = present, own, both, *lassos
    return np.column_stack([(each[known:] ** 2).mean(axis=1) for each in errors])


def lead_study(
    days: Sequence[int] = (125, 250, 500, 1000),
    *,
    n_stocks: int = 50,
    strength: float = 0.2,
    repeats: int = 10,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Plant leads in simulated returns, and count how many a cross-validated LASSO finds.

    All stocks share a market move on the same day, each to a degree of its own. One stock in five
    is a leader, whose return passes to four followers on the next day.

    Parameters
    ----------
    days : sequence of int
        The lengths of history to try.
    n_stocks : int
    strength : float
        The share of a leader's return that each follower repeats.
    repeats : int
        Markets of each length.
    seed, jobs : int
        The result does not depend on ``jobs``.

    Returns
    -------
    DataFrame
        By ``days``, means over the markets: the ``links`` found, their ``precision`` and
        ``recall``, the share of true arrows that are found ``reversed``, the precision of the
        ``strongest`` arrows when as many are kept as are true, and the share of the ``leaders``
        that are in the top fifth of net givers.

    Examples
    --------
    >>> float(lead_study([1000], n_stocks=10, strength=0.4, repeats=1).at[1000, "recall"])
    1.0
    """
    if not isinstance(days, list | tuple | range) or not days:
        refuse(days, "days", "a list of whole numbers")
    lengths = [checked_count("days", each, least=40) for each in days]
    checked_count("n_stocks", n_stocks, least=_GROUP)
    if not isinstance(strength, int | float) or not np.isfinite(strength):
        refuse(strength, "strength", "a number")
    tasks = [length for length in lengths for _ in range(checked_count("repeats", repeats))]
    rows = map_seeded(_planted, (n_stocks, strength), tasks, seed=seed, jobs=jobs, label="Markets")
    return pd.DataFrame(rows, pd.Index(tasks, name="days")).groupby("days").mean()


def _planted(shared: tuple[int, float], n_days: int, rng: np.random.Generator) -> dict[str, float]:
    n_stocks, strength = shared
    stocks = np.arange(n_stocks)
    leader, follows = stocks - stocks % _GROUP, stocks % _GROUP > 0
    returns = rng.normal(size=(n_days + 1, 1)) * rng.uniform(0.3, 0.9, n_stocks)
    returns += rng.normal(size=returns.shape)
    returns[1:] += strength * follows * returns[:-1, leader]
    result = spillovers(returns[1:], lags=1, penalty="cv")
    true = (stocks == leader[:, None]) & follows[:, None]
    sizes = np.abs(result.network.matrices[0]) * ~np.eye(n_stocks, dtype=bool)
    found = sizes > 0
    strongest = sizes > np.sort(sizes, axis=None)[-true.sum() - 1]
    givers = result.net.nlargest(int((~follows).sum())).index
    return {
        "links": found.sum(),
        "precision": true[found].mean() if found.any() else np.nan,
        "recall": found[true].mean(),
        "reversed": found.T[true].mean(),
        "strongest": true[strongest].mean() if found.any() else np.nan,
        "leaders": 1 - follows[givers].mean(),
    }
