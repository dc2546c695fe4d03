"""The series and the windows that the chapter on spillovers studies."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.chapters.scope import sample_stocks
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.catalogue import Spell
from stocknet_utils.data.panel import History
from stocknet_utils.data.windows import ShortHistoryError, rows_in
from stocknet_utils.networks.variances import log_variances

_MOST_SECTORS, _FEW_STOCKS = 12, 8


@dataclass(frozen=True, eq=False)
class Volatilities:
    """Log variances with no gaps.

    Attributes
    ----------
    few : DataFrame
        For least squares: the largest sectors row by row or, with no labels, a few of ``stocks``.
    kind : {"sector", "stock"}
        What a column of ``few`` is.
    stocks : DataFrame
        Up to ``most_stocks`` stocks, with a row for each spell.
    spell : str
        Such as "5 days".
    crisis : pair of Timestamp
        The month round ``event``, or the data set's own, or else the month of the largest moves.
    """

    few: pd.DataFrame
    kind: str
    stocks: pd.DataFrame
    spell: str
    crisis: Spell


def measure_volatilities(history: History, params: Parameters) -> Volatilities:
    """Measure a market's volatility by sector and by stock.

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> history = sn.load_history(last_rows=101)
    >>> found = measure_volatilities(history, Parameters(most_stocks=40))
    >>> found.stocks.shape, found.spell, len(found.few), found.kind
    ((20, 40), '5 days', 100, 'sector')
    """
    span = min({"day": 5, "week": 4}.get(history.period, 3), len(history.returns))
    stocks = without_gaps(log_variances(history, span))
    stocks = sample_stocks(stocks, params.most_stocks, seed=params.seed)
    few, kind = sample_stocks(stocks, _FEW_STOCKS, seed=params.seed), "stock"
    if (sectors := history.sectors) is not None:
        largest = sectors[sectors.isin(sectors.value_counts().index[:_MOST_SECTORS])]
        few, kind = without_gaps(log_variances(history, 1, labels=largest)), "sector"
    month = min(rows_in(history, months=1), len(history.returns))
    moves = (history.returns**2).median(axis=1).fillna(0).rolling(month).mean()
    last = int(np.nanargmax(moves))
    crisis = history.crisis or (moves.index[last + 1 - month], moves.index[last])
    if params.event:
        dates = moves.index
        if not dates[0] <= pd.Timestamp(params.event) <= dates[-1]:
            span_of = f"{dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}"
            raise InputError(f"event {params.event} is outside these data, {span_of}.")
        first = max(int(dates.searchsorted(params.event)) - month // 2, 0)
        crisis = dates[first], dates[first : first + month][-1]
    return Volatilities(few, kind, stocks, f"{span} {history.period}s", crisis)


def without_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """The largest block of consecutive rows, up to the last, and of columns complete in them.

    Examples
    --------
    >>> without_gaps(pd.DataFrame({"A": [1, 2, 3], "B": [None, 5, 6], "C": [7, 8, None]})).shape
    (2, 2)
    """
    complete = table[::-1].notna().cummin().sum(axis=1).to_numpy()
    n_rows = 1 + int(np.argmax(complete * np.arange(1, len(table) + 1) * (complete > 1)))
    return table.tail(n_rows).dropna(axis=1)


def around(table: pd.DataFrame, crisis: Spell, span: int) -> dict[str, pd.DataFrame]:
    """By title, the last window before a crisis, and the one that ends with it."""
    before, through = table[table.index < crisis[0]], table[table.index <= crisis[1]]
    if len(before) < span or len(through) == len(before):
        raise ShortHistoryError(
            f"The comparison needs {span:,} rows before {crisis[0]:%Y-%m-%d}, and one in the "
            f"crisis; there are {len(before):,} and {len(through) - len(before):,}."
        )
    return {f"To {rows.index[-1]:%Y-%m-%d}": rows.tail(span) for rows in (before, through)}
