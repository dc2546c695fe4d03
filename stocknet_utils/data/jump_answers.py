"""What the user says of each suspicious move: one word for all, or a small file of answers."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.common.wording import counted
from stocknet_utils.data.catalogue import Source
from stocknet_utils.data.jumps import BAD_PRINT, UNITS, describe_moves
from stocknet_utils.data.reading.dates import DATE_ORDERS, parse_dates
from stocknet_utils.data.reading.names import key
from stocknet_utils.data.reading.tables import read_table
from stocknet_utils.data.reading.tickers import match_tickers
from stocknet_utils.data.report import jump_lines

ACTIONS = ("keep", "splice", "drop")


def answer_jumps(
    found: pd.DataFrame, prices: pd.DataFrame, jumps: str | Path | None, source: Source
) -> pd.DataFrame:
    """Add the column ``action`` to the moves found. It is empty where there is no answer."""
    if isinstance(jumps, str) and jumps.lower() in ACTIONS:
        actions = [jumps.lower()] * len(found)
    elif jumps is None:
        moves = zip(found["ticker"], found["date"].dt.strftime("%Y-%m-%d"), strict=True)
        actions = ["keep" if move in source.real_moves else source.jumps for move in moves]
    elif not isinstance(jumps, str | os.PathLike):
        refuse(jumps, "jumps", "keep, splice, drop or the path of a file of answers")
    else:
        answers = _read_answers(Path(jumps).expanduser(), prices, found, source.renamed)
        rows, columns = prices.index.get_indexer, prices.columns.get_indexer
        cells = list(zip(rows(found["date"]), columns(found["ticker"]), strict=True))
        for (row, column), cause in zip(cells, found["cause"], strict=True):
            if cause == BAD_PRINT and answers.get((row + 1, column)) == answers.get((row, column)):
                answers.pop((row + 1, column), None)  # the way back says the same
        # The file may also name a move that was not found, such as a 5-for-4 split.
        cells = sorted({*cells, *answers})
        found, actions = describe_moves(prices, cells), [answers.get(cell, "") for cell in cells]
        return _settled(found, actions, source, overridable=True)
    return _settled(found, actions, source, overridable=False)


def _settled(
    found: pd.DataFrame, actions: list[str], source: Source, *, overridable: bool
) -> pd.DataFrame:
    """Keep the moves that the price file itself shows to be real. Only a row of answers wins."""
    causes = found["cause"].tolist()
    for place, move in enumerate(found.itertuples()):
        if overridable and actions[place]:
            continue
        if (move.ticker, f"{move.date:%Y-%m-%d}") in source.delistings:
            causes[place], actions[place] = "the return at its delisting", "keep"
        elif move.ticker in source.split_free and not move.cause.startswith((UNITS, BAD_PRINT)):
            causes[place], actions[place] = "no split that the file knows of", "keep"
    return found.assign(cause=pd.array(causes, dtype="str"), action=pd.array(actions, dtype="str"))


def unanswered(jumps: pd.DataFrame) -> str:
    """List the moves that lack an answer and say how to give one; empty if there are none."""
    if "" not in jumps["action"].tolist():
        return ""
    open_moves = jumps[jumps["action"] == ""]
    return "\n".join(
        [
            f"Only you can explain {counted(len(open_moves), 'suspicious move')}:",
            *jump_lines(open_moves),
            "Answer for all with --jumps keep (the moves are real), --jumps splice (they are splits"
            " or errors: take them out) or --jumps drop (leave those stocks out). Look each up "
            "first: splicing a real fall erases it.",
        ]
    )


def require_answers(jumps: pd.DataFrame) -> None:
    """Stop if a move lacks an answer."""
    if question := unanswered(jumps):
        raise InputError(
            f"{question}\nTo answer move by move, `stocknet check` drafts a file for --jumps. "
            "In Python and papermill the parameter is `jumps`."
        )


def draft_answers(jumps: pd.DataFrame, path: Path) -> bool:
    """Write the moves for the user to answer. Return False, and write nothing, if `path` exists."""
    table = pd.DataFrame(
        {
            # A spreadsheet would take a ticker such as =A for a formula.
            "ticker": jumps["ticker"].str.replace(r"^([-=+@])", r"'\1", regex=True),
            "date": jumps["date"].dt.strftime("%Y-%m-%d"),
            "price times": jumps["factor"].map("{:.4g}".format),
            "possible causes": jumps["cause"],
            "action": jumps["action"],
        }
    )
    # Excel needs the byte-order mark to read UTF-8.
    encoding = "utf-8" if table.to_csv().isascii() else "utf-8-sig"
    try:
        table.to_csv(path, index=False, mode="x", encoding=encoding)
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"The file of answers, {path}, cannot be written: {error}") from error
    return True


def _read_answers(
    path: Path, prices: pd.DataFrame, found: pd.DataFrame, renamed: Mapping[str, str]
) -> dict[tuple[int, int], str]:
    """The action for each (row, column) of the prices that the file answers."""
    if not path.is_file():
        raise InputError(
            f"--jumps is {str(path)!r}. It must be keep, splice, drop, or a file of answers such "
            "as `stocknet check` drafts, and there is no such file."
        )
    table = read_table(path, ["ticker", "date", "action"])
    table = table[table["action"] != ""]
    table["ticker"] = [renamed.get(ticker, ticker) for ticker in table["ticker"]]
    places = [f"{path.name}, row {row}" for row in table.index]
    names = match_tickers(table["ticker"], prices.columns)
    tickers = [names.get(ticker) for ticker in table["ticker"]]
    days = _read_days(table["date"].tolist(), tickers, found, places.__getitem__)

    answers: dict[tuple[int, int], str] = {}
    for entry, ticker, day, place in zip(table.itertuples(), tickers, days, places, strict=True):
        action = key(entry.action)
        if action not in ACTIONS:
            raise InputError(f"{place}: the action is {entry.action!r}, not keep, splice or drop.")
        if ticker is None:
            raise InputError(f"{place}: the prices have no stock {entry.ticker!r}.")
        row, column = prices.index.get_indexer([day])[0], prices.columns.get_loc(ticker)
        if row < 1 or prices.iloc[row - 1 : row + 1, column].isna().any():
            raise InputError(
                f"{place}: {ticker} has no move on {entry.date!r}. Give the date of the first "
                "price after the move, as 2021-03-31."
            )
        if answers.setdefault((row, column), action) != action:
            raise InputError(f"{place}: an earlier row gives this move another action.")
    return answers


def _read_days(
    texts: list[str], tickers: list[str | None], found: pd.DataFrame, place: Callable[[int], str]
) -> np.ndarray:
    """Read dates that a spreadsheet may have respelt. The moves found settle 01/02/2023."""
    moves = set(zip(found["ticker"], found["date"], strict=True))
    readings = {}
    for order in DATE_ORDERS:
        with suppress(InputError):
            days = parse_dates(texts, order, place)[0]
            if moves.issuperset(zip(tickers, pd.DatetimeIndex(days), strict=True)):
                readings[days.tobytes()] = days
    if len(readings) == 1:
        return readings.popitem()[1]
    try:
        return parse_dates(texts, None, place)[0]
    except InputError as error:  # its advice is an option that applies to the prices only
        cause = str(error).partition(" Give --date-order")[0]
        raise InputError(f"{cause} Write the dates in this file as 2021-03-31.") from None
