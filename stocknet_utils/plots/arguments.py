"""The checks that the plots and the explorers share."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeVar

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Labels,
    Market,
    as_sectors,
    check_choice,
    check_ticker,
    refuse,
)
from stocknet_utils.common.wording import listed

Item = TypeVar("Item")


def sectors_of(result: object, sectors: Labels | None, tickers: Iterable[Any]) -> pd.Series | None:
    """The sectors given, or else those that the result carries."""
    return as_sectors(_stocks(result) if sectors is None else sectors, tickers)


def names_of(result: object, names: Labels | None, sectors: Labels | None) -> pd.Series | None:
    """The names given, or else those that came with the sectors or with the result."""
    if isinstance(names, Mapping | pd.Series):
        return pd.Series(names)
    if not isinstance(names, Market | pd.DataFrame | None):
        refuse(names, "names", "a Panel, or a Series or DataFrame by ticker")
    for source in (names, sectors, result):
        table = source if isinstance(source, pd.DataFrame) else _stocks(source)
        if table is not None and "name" in table:
            return (table.set_index("ticker") if "ticker" in table else table)["name"]
    return None


def titled(results: Item | Mapping[str, Item], name: str, title: str = "") -> dict[str, Item]:
    """Results by title. One that comes alone gets ``title``."""
    if not isinstance(results, Mapping):
        return {title: results}
    if not results:
        raise InputError(f"{name} is empty.")
    return dict(results)


def several(results: object, name: str) -> list[Any]:
    """One result or several, as a list."""
    if not isinstance(results, list | tuple):
        return [results]
    if not results:
        raise InputError(f"{name} is empty.")
    return list(results)


def table_from(table: object, name: str, source: str, columns: Iterable[str] = ()) -> pd.DataFrame:
    """A table that has the columns which the function ``source`` gives it."""
    if not isinstance(table, pd.DataFrame):
        refuse(table, name, f"the result of {source}")
    if missing := [column for column in columns if column not in table]:
        raise InputError(f"{name} must be the result of {source}; it lacks {listed(missing, 3)}.")
    if table.empty:
        raise InputError(f"{name} is empty.")
    return table


def chosen(choice: Hashable | None, choices: Iterable[Any], name: str = "only") -> list[Any]:
    """The one choice in a list, or all of them for None."""
    choices = list(choices)
    if choice is not None:
        check_choice(name, choice, choices)
    return choices if choice is None else [choice]


def among(tickers: Iterable[Hashable], known: Iterable[Hashable]) -> list[Any]:
    """One ticker or several, as a list. Each must be known."""
    wanted = list(tickers) if pd.api.types.is_list_like(tickers) else [tickers]
    known = list(known)
    for ticker in wanted:
        check_ticker(ticker, known)
    return wanted


def _stocks(result: object) -> pd.DataFrame | None:
    stocks = getattr(result, "stocks", None)
    return stocks if isinstance(stocks, pd.DataFrame) else None
