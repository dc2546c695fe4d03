"""How well strategies did, and whether the differences between them are more than luck."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.ndimage import uniform_filter1d

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_simple_returns

MIN_ROWS = 20
MIN_BLOCKS = 4
_BATCH = 100_000  # numbers drawn at once, so that they stay in the processor's cache


def performance(returns: Data, *, rows_per_year: float | None = None) -> pd.DataFrame:
    """Return, volatility, Sharpe ratio and drawdown of each column of simple returns.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_rows, n_series)
        Simple returns as fractions. A panel gives its stocks'.
    rows_per_year : float
        Such as 252. A panel knows its own.

    Returns
    -------
    DataFrame
        A row a column of ``returns``: the compound ``return`` a year; ``volatility``, the standard
        deviation scaled to a year; ``sharpe``, the mean over the standard deviation, scaled to a
        year, with a risk-free rate of zero; and ``drawdown``, the deepest fall from a peak.
        A constant return has no Sharpe ratio, so that is NaN.

    Examples
    --------
    >>> returns = pd.DataFrame({"mine": [0.5, -0.2]})
    >>> performance(returns, rows_per_year=2).loc["mine"].round(2).to_dict()
    {'return': 0.2, 'volatility': 0.7, 'sharpe': 0.43, 'drawdown': 0.2}
    """
    returns, rows_per_year = _checked(returns, rows_per_year, least=2)
    values = returns.to_numpy()
    wealth = np.cumprod(1 + values, axis=0)
    peaks = np.maximum.accumulate(wealth).clip(min=1)
    volatility = np.where(_is_constant(values), 0, values.std(axis=0, ddof=1)) * rows_per_year**0.5
    table = {
        "return": wealth[-1] ** (rows_per_year / len(values)) - 1,
        "volatility": volatility,
        "sharpe": values.mean(axis=0) * rows_per_year / np.where(volatility, volatility, np.nan),
        "drawdown": 1 - (wealth / peaks).min(axis=0),
    }
    return pd.DataFrame(table, returns.columns)


def compare_strategies(
    returns: Data,
    *,
    rows_per_year: float | None = None,
    pairs: Sequence[tuple[str, str]] | None = None,
    block: int | None = None,
    draws: int = 2000,
    level: float = 0.05,
    seed: int = 0,
) -> pd.DataFrame:
    """Test differences in Sharpe ratio and volatility by a paired block bootstrap.

    Each draw takes the same blocks of rows from every strategy, which keeps both their correlation
    and their turbulent spells. It measures each difference in that draw's own standard errors,
    without which fat tails give too many findings (Ledoit and Wolf, 2008). The correction for the
    number of pairs sets each difference against the largest that chance gave to any pair in a draw.
    Each measure is corrected apart, so ``level`` is, in long samples, the chance of even one false
    finding on that measure. The fewer the pairs, the more the test sees. The correction is that of
    Westfall and Young (1993).

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_rows, n_series)
        Simple returns. Columns with one name are repeats of a strategy, such as random picks,
        and their measures are averaged.
    rows_per_year : float
        Such as 252. A panel knows its own.
    pairs : sequence of (str, str), optional
        The strategies to compare, chosen before the results are seen. By default, every pair.
    block : int, optional
        Rows in a block. By default the square root of their number, since volatility has a long
        memory.
    draws, seed : int
    level : float

    Returns
    -------
    DataFrame
        Indexed by ``measure``, ``first`` and ``second``. The ``difference`` is first minus second
        for ``sharpe``, and first over second, less 1, for ``volatility``. ``low`` and ``high``
        bound all of a measure's differences at once. ``p_alone`` is uncorrected, ``p`` is
        corrected, and ``reliable`` says whether ``p <= level``.

    Examples
    --------
    >>> market = np.random.default_rng(0).normal(0, 0.01, 500)
    >>> returns = pd.DataFrame({"wild": 2 * market, "calm": market[::-1]})
    >>> compare_strategies(returns, rows_per_year=250, draws=200)["reliable"].tolist()
    [False, True]
    """
    returns, rows_per_year = _checked(returns, rows_per_year, least=MIN_ROWS)
    pairs = list(combinations(returns.columns.unique(), 2) if pairs is None else pairs)
    returns = returns.loc[:, returns.columns.isin([name for pair in pairs for name in pair])]
    _check_comparison(returns, pairs, draws, level)
    values, (codes, names) = returns.to_numpy(), pd.factorize(returns.columns)
    first, second = (names.get_indexer(side) for side in zip(*pairs, strict=True))
    average = np.eye(len(names))[codes] / np.bincount(codes)

    n_rows = len(values)
    block = round(n_rows**0.5) if block is None else block
    if not 1 <= block <= n_rows // MIN_BLOCKS:
        raise InputError(
            f"With {n_rows} rows, a block must hold from 1 to {n_rows // MIN_BLOCKS}, not {block}."
        )
    # The mean return and mean square of the block that starts at each row.
    moments = uniform_filter1d(
        np.stack([values, values**2]), block, axis=1, mode="wrap", origin=-(block // 2)
    )
    contrasts = np.eye(len(names))[:, first] - np.eye(len(names))[:, second]
    [observed], [spread] = _differences(moments[:, None], average, contrasts)
    starts = np.random.default_rng(seed).integers(n_rows, size=(draws, -(-n_rows // block)))
    batches = np.array_split(starts, min(draws, 1 + starts.size * values.shape[1] // _BATCH))
    drawn, spreads = np.hstack(
        [_differences(moments.take(batch, axis=1), average, contrasts) for batch in batches]
    )
    chance = np.abs(drawn - observed) / spreads * starts.shape[1] ** 0.5
    errors = spread * (block / n_rows) ** 0.5
    measures = (slice(len(pairs)), slice(len(pairs), None))
    table = pd.concat(_simultaneous(observed[m], errors[m], chance[:, m], level) for m in measures)
    table.iloc[: len(pairs), :3] *= rows_per_year**0.5
    table.index = pd.MultiIndex.from_tuples(
        [(measure, *pair) for measure in ("sharpe", "volatility") for pair in pairs],
        names=["measure", "first", "second"],
    )
    table.iloc[len(pairs) :, :3] = np.expm1(table.iloc[len(pairs) :, :3])
    return table


def against(comparisons: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """The rows of :func:`compare_strategies` that involve one strategy, with it as the second.

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).random((50, 3)) / 9, columns=[*"abc"])
    >>> table = compare_strategies(returns, rows_per_year=12, draws=50)
    >>> against(table, "b").loc["sharpe"].index.tolist()
    ['a', 'c']
    """
    rows = {}
    for (measure, first, second), row in comparisons.to_dict("index").items():
        if second == benchmark:
            rows[measure, first] = row
        elif first == benchmark:
            ends = np.array([row["difference"], row["high"], row["low"]])
            ends = -ends if measure == "sharpe" else 1 / (1 + ends) - 1
            rows[measure, second] = row | dict(
                zip(("difference", "low", "high"), ends, strict=True)
            )
    if not rows:
        raise InputError(f"No comparison involves {benchmark}.")
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["measure", "strategy"])


def _differences(moments: np.ndarray, average: np.ndarray, contrasts: np.ndarray) -> np.ndarray:
    """Each pair's gap in Sharpe ratio, then in log volatility; and its spread between blocks.

    ``moments`` is by power, draw, block and series. The result is by kind, draw and gap.
    """
    over_blocks = np.full(moments.shape[2], 1 / moments.shape[2])
    mean, square = over_blocks @ moments
    deviation = np.sqrt(np.maximum(square - mean**2, 1e-30))
    sharpe, volatility = mean / deviation, deviation @ average
    gaps = np.hstack([sharpe @ average @ contrasts, np.log(volatility) @ contrasts])
    # How far a block's mean and mean square pull each measure, to first order.
    on_deviation = np.stack([-sharpe, 0.5 / deviation])
    on_sharpe = np.stack([1 + sharpe**2, -sharpe * on_deviation[1]]) / deviation
    spreads = []
    for slopes in (
        on_sharpe[..., None] * average,
        on_deviation[..., None] * average / volatility[:, None],
    ):
        pulls = (moments @ slopes).sum(axis=0) @ contrasts
        pulls -= (over_blocks @ pulls)[:, None]
        spreads.append(np.sqrt(over_blocks @ pulls**2))
    # The floor keeps rounding noise between identical strategies from passing as a difference.
    return np.stack([gaps.round(12), np.maximum(np.hstack(spreads), 1e-9)])


def _simultaneous(
    observed: np.ndarray, standard_error: np.ndarray, chance: np.ndarray, level: float
) -> pd.DataFrame:
    size = np.abs(observed) / standard_error
    largest = chance.max(axis=1)
    critical = np.sort(largest)[-int(level * (len(largest) + 1))]
    p = (1 + (largest[:, None] >= size).sum(axis=0)) / (1 + len(largest))
    return pd.DataFrame(
        {
            "difference": observed,
            "low": observed - critical * standard_error,
            "high": observed + critical * standard_error,
            "p_alone": (1 + (chance >= size).sum(axis=0)) / (1 + len(chance)),
            "p": p,
            "reliable": p <= level,
        }
    )


def _check_comparison(
    returns: pd.DataFrame, pairs: list[tuple[str, str]], draws: int, level: float
) -> None:
    if not pairs:
        raise InputError("A comparison needs two strategies or more.")
    unknown = [name for pair in pairs for name in pair if name not in returns.columns]
    if unknown:
        raise InputError(f"There are no returns for {unknown[0]}.")
    constant = returns.columns[_is_constant(returns.to_numpy())]
    if len(constant):
        raise InputError(f"{constant[0]} has a constant return, so it has no Sharpe ratio.")
    if not 0 < level < 1 or level * (draws + 1) < 1:
        raise InputError(
            f"level must lie between 0 and 1, with at least 1 / level draws; got {level}, {draws}."
        )


def _checked(
    returns: Data, rows_per_year: float | None, *, least: int
) -> tuple[pd.DataFrame, float]:
    rows_per_year = rows_per_year or getattr(returns, "rows_per_year", None)
    if not (isinstance(rows_per_year, int | float | np.number) and rows_per_year > 0):
        raise InputError("Give rows_per_year, such as 252 for daily returns or 12 for monthly.")
    table = as_simple_returns(returns, rows_per_year)
    if len(table) < least:
        raise InputError(f"This needs {least} rows of returns or more; there are {len(table)}.")
    return table, rows_per_year


def _is_constant(returns: np.ndarray) -> np.ndarray:
    """Returns worked out from prices that grow steadily differ by rounding alone."""
    return np.ptp(returns, axis=0) < 1e-12
