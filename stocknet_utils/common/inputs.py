"""The checks at the public boundary: what users hold, in the form that the code needs.

Networks and vectors have theirs beside their types: ``as_signed``, ``as_graph``, ``as_vectors``.
"""

import warnings
from collections.abc import Collection, Hashable, Iterable, Mapping
from numbers import Integral
from typing import Any, NoReturn, Protocol, TypeAlias, TypeVar, get_args, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed

Kind = TypeVar("Kind")

_ROW_HEADINGS = {"date", "dates", "datetime", "day", "time", "index", "level_0", "unnamed: 0"}
_NOT_LABELS = {"name", "joined", "left"}
_DATE_TEXT = r"\d{8}|.*\d.*[-/. ].*\d.*"
_MOST_PERSISTENCE = 0.7  # returns have a lag-one autocorrelation near 0, and prices near 1
_MOST_VOLATILITY = 3.0  # a year, of the typical column; percents pass it a hundredfold sooner


@runtime_checkable
class Market(Protocol):
    """A ``Panel``, a ``History`` or a ``SimulatedMarket``."""

    @property
    def prices(self) -> pd.DataFrame: ...
    @property
    def stocks(self) -> pd.DataFrame: ...
    @property
    def levels(self) -> list[str]: ...
    @property
    def returns(self) -> pd.DataFrame: ...


Data: TypeAlias = Market | pd.DataFrame | ArrayLike
"""A row a date and a column a stock. A polars frame or an Arrow table will do too."""
Labels: TypeAlias = Market | pd.DataFrame | pd.Series | Mapping[Any, Any]


def refuse(value: object, name: str, wanted: str) -> NoReturn:
    """Raise the error for an argument of the wrong type."""
    hint = " To read a file, use sn.load(prices=...)." if isinstance(value, str) else ""
    hint *= "Panel" in wanted or "History" in wanted
    raise InputError(f"{name} must be {wanted}, not {type(value).__name__}.{hint}")


def expect(value: object, kind: type[Kind], name: str, source: str = "") -> Kind:
    """The value if it has this type. ``source`` names the function that makes one."""
    if not isinstance(value, kind):
        refuse(value, name, f"a {kind.__name__}" + (f" from {source}" if source else ""))
    return value


def checked_count(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """The value as an ``int``, or an error if it is not a whole number in this range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if least <= count and (most is None or count <= most):
            return count
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def check_choice(name: str, value: object, choices: Any) -> None:
    """Refuse a value that is not among those of a ``Literal``, or of a collection."""
    if value not in (allowed := get_args(choices) or tuple(choices)):
        raise InputError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}.")


def check_ticker(ticker: Any, known: Collection[Any], stocks: str = "stocks") -> None:
    """Refuse a ticker that is not among the known ones."""
    if not isinstance(ticker, Hashable) or ticker not in known:
        raise InputError(f"{ticker} is not among the {len(known):,} {stocks}.")


def as_frame(value: Any, name: str, wanted: str) -> pd.DataFrame:
    """Any table as a pandas one, with nothing else changed."""
    if isinstance(value, pd.DataFrame):
        return value
    if hasattr(value, "to_pandas"):  # polars and Arrow
        value = value.to_pandas()
    if not isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
        refuse(value, name, wanted)
    try:
        return pd.DataFrame(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be {wanted}: {error}.") from None


def as_series(data: Data, name: str = "data") -> pd.DataFrame:
    """Numbers of any kind, a row a date, oldest first. A market gives its log returns."""
    if isinstance(data, Market):
        return data.returns
    table = _dated(as_frame(data, name, "a Panel, a DataFrame or an array"))
    if table.empty:
        raise InputError(f"{name} is empty.")
    if (values := table.to_numpy()).dtype != float:
        text = [pd.api.types.infer_dtype(column) for _, column in table.items()]
        numbers = ("floating", "integer", "mixed-integer-float", "decimal", "empty")
        _refuse_columns(table, ~np.isin(text, numbers), "values that are not numbers")
        values = table.to_numpy(dtype=float, na_value=np.nan)
        table = pd.DataFrame(values, table.index, table.columns)
    if len(values) == values.shape[1] > 1 and np.allclose(values, values.T, atol=0):
        raise InputError(
            f"{name} is a symmetric table, such as one of correlations. Give the series "
            "themselves, with a row a date and a column a stock."
        )
    return table


def as_prices(prices: Data) -> pd.DataFrame:
    """Positive prices in order of date. They may have gaps."""
    table = prices.prices if isinstance(prices, Market) else as_series(prices, "prices")
    if (faulty := table.to_numpy() <= 0).any():
        row, column = np.argwhere(faulty)[0]
        raise InputError(
            f"{table.columns[column]} has the price {table.iat[row, column]:g} at "
            f"{table.index[row]}. These must be positive prices; are they returns already?"
        )
    dated = isinstance(table.index, pd.DatetimeIndex | pd.PeriodIndex)
    if dated and not table.index.is_monotonic_increasing:
        raise InputError("The prices are not in order of date; sort the rows by date first.")
    return table


def as_returns(returns: Data, name: str = "returns") -> pd.DataFrame:
    """Returns in any unit, for methods that the unit does not affect. Prices are refused."""
    table = as_series(returns, name)
    if not isinstance(returns, Market):
        _refuse_prices(table)
    return table


def as_simple_returns(returns: Data, rows_per_year: float | None = None) -> pd.DataFrame:
    """Simple returns as fractions, with no gaps. Prices and percents are refused."""
    table = np.expm1(returns.returns) if isinstance(returns, Market) else as_returns(returns)
    values = table.to_numpy()
    _refuse_columns(table, ~np.isfinite(values).all(axis=0), "missing or infinite values")
    advice = "Give simple returns as fractions: 0.01 for one percent."
    _refuse_columns(table, (values < -1).any(axis=0), f"a return below -1. {advice}")
    most_median = _MOST_VOLATILITY / (1.48 * (rows_per_year or 36) ** 0.5)
    if len(values) >= 10 and 2 * np.count_nonzero(np.abs(values) > most_median) > values.size:
        raise InputError(f"These returns are so large that they look like percents. {advice}")
    return table


def stocks_of(data: object) -> pd.DataFrame | None:
    """The names and labels that come with data, for a result to keep."""
    return data.stocks if isinstance(data, Market) else None


def as_labels(labels: Labels, tickers: Iterable[Any] | None = None) -> pd.DataFrame:
    """A table by ticker with a column a level. Names and dates of membership are no level.

    With ``tickers``, labels that match none of them are refused.
    """
    if isinstance(labels, Market):
        table = labels.stocks[labels.levels]
    elif isinstance(labels, Mapping | pd.Series):
        column = labels if isinstance(labels, pd.Series) else pd.Series(labels)  # keeps its attrs
        table = column.to_frame("label" if column.name is None else column.name)
    else:
        if isinstance(labels, np.ndarray | list | tuple):
            refuse(labels, "labels", "indexed by ticker")
        table = as_frame(labels, "labels", "a Panel, or a Series or DataFrame by ticker")
        table = table.set_index("ticker") if "ticker" in table else table
    table = table.loc[:, [str(level).lower() not in _NOT_LABELS for level in table]]
    if table.index.has_duplicates:
        raise InputError(f"The labels hold {table.index[table.index.duplicated()][0]} twice.")
    if tickers is not None and len(table) and not any(one in table.index for one in tickers):
        raise InputError(
            f"The labels are indexed by {listed(table.index, 3)}, and none of these is a ticker "
            "of the stocks."
        )
    return table


def as_sectors(labels: Labels | None, tickers: Iterable[Any] | None = None) -> pd.Series | None:
    """The coarsest level of :func:`as_labels`, or None if there is none."""
    table = None if labels is None else as_labels(labels, tickers)
    return None if table is None or table.columns.empty else table.iloc[:, 0]


def standardise(data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each column centred and divided by its standard deviation (divisor T), and those deviations.

    A stock that is constant, has missing values or occurs twice is refused by name.
    """
    if min(data.shape) < 2:
        raise InputError(f"need at least 2 rows and 2 stocks, got {len(data)} and {data.shape[1]}")
    if not data.columns.is_unique:
        _refuse_columns(data, data.columns.duplicated(), "more than one column")
    values = data.to_numpy(dtype=float)
    _refuse_columns(data, ~np.isfinite(values).all(axis=0), "missing or infinite values")
    mean = values.mean(axis=0)
    centred = values - mean
    deviations = np.sqrt(np.einsum("ti,ti->i", centred, centred) / len(values))
    constant = deviations <= 1e-12 * np.abs(mean)
    _refuse_columns(data, constant, "a constant series, with no correlations")
    centred /= deviations
    return centred, deviations


def _refuse_columns(data: pd.DataFrame, faulty: np.ndarray, fault: str) -> None:
    if faulty.any():
        raise InputError(f"{listed(data.columns[faulty], 5)}: {fault}")


def _refuse_prices(table: pd.DataFrame) -> None:
    values = table.to_numpy()
    low, high = values.min(axis=0), values.max(axis=0)
    if len(values) < 5 or not np.isfinite([low, high]).all():
        return  # too few to tell, or a gap, which has an error of its own
    advice = "Pass the panel, or log_returns(prices)."
    mean, moving = values.mean(axis=0), high > low
    never_falls = moving & (low > 0) & (mean > 0.5)
    if never_falls.all() or len(values) >= 30:
        _refuse_columns(table, never_falls, f"these look like price levels, not returns. {advice}")
    # The interest on cash persists too, but it is small.
    telling = moving & (np.maximum(high, -low) > 0.02)
    if len(values) >= 20 and 2 * telling.sum() > values.shape[1]:
        centred = values - mean
        lagged = np.einsum("ti,ti->i", centred[1:], centred[:-1])[telling]
        persistence = np.median(lagged / np.einsum("ti,ti->i", centred, centred)[telling])
        if persistence > _MOST_PERSISTENCE:
            raise InputError(
                f"These look like price levels: each row has a correlation of {persistence:.2f} "
                f"with the one before. {advice}"
            )


def _dated(table: pd.DataFrame) -> pd.DataFrame:
    """Move a column of dates or row numbers to the index, and turn newest-first rows round."""
    all_floats = {table.to_numpy().dtype, *table.dtypes.to_numpy()[:2]} == {np.dtype(float)}
    for place in reversed(range(0 if all_floats else table.shape[1])):
        column = table.iloc[:, place]
        if column.dtype.kind == "f":
            continue
        counts = column.dtype.kind in "iu"
        if counts and str(column.name).lower() not in _ROW_HEADINGS:
            continue
        dates = _dates(pd.Index(column))
        if dates is not None or counts:
            table = table.iloc[:, np.arange(table.shape[1]) != place]
            table = table if dates is None else table.set_axis(dates)
    if (dates := _dates(table.index)) is None:
        return table
    table = table if dates is table.index else table.set_axis(dates)
    newest_first = dates.is_monotonic_decreasing and not dates.is_monotonic_increasing
    return table.iloc[::-1] if newest_first else table


def _dates(labels: pd.Index) -> pd.Index | None:
    """Row labels as dates, or None if they are not dates."""
    if isinstance(labels, pd.DatetimeIndex | pd.PeriodIndex):
        return labels
    if isinstance(labels, pd.RangeIndex | pd.MultiIndex) or labels.dtype.kind == "f":
        return None
    text = labels.astype(str)
    if not len(text) or not text.str.fullmatch(_DATE_TEXT).all():
        return None
    readings = []
    for options in ({"format": "ISO8601"}, {"dayfirst": False}, {"dayfirst": True}):
        with warnings.catch_warnings(action="ignore"):
            dates = pd.to_datetime(text, errors="coerce", utc=True, **options).tz_localize(None)
        if dates.notna().all():
            if "format" in options:
                return dates
            readings.append(dates)
    if len(readings) == 2 and not readings[0].equals(readings[1]):
        if (readings[0].argsort() != readings[1].argsort()).any():
            raise InputError(
                f"Dates such as {text[0]} and {text[-1]} can be read day first or month first. "
                "Convert them with pd.to_datetime."
            )
        # Both readings give one order; the one with the steadier steps is meant.
        readings.sort(key=lambda dates: np.ptp(np.diff(dates.to_numpy())) if len(dates) > 1 else 0)
    return readings[0] if readings else None
