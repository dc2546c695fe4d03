"""What the user says of each suspicious move: one word for all, or a small file of answers."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted
from stocknet_utils.data.catalogue import Source
from stocknet_utils.data.jumps import describe_moves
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
    if jumps is None:
        moves = zip(found["ticker"], found["date"].dt.strftime("%Y-%m-%d"), strict=True)
        actions = ["keep" if move in source.real_moves else source.jumps for move in moves]
        return found.assign(action=pd.array(actions, dtype="str"))
    if jumps in ACTIONS:
        return found.assign(action=jumps)
    answers = _read_answers(Path(jumps).expanduser(), prices, found)
    # The file may also name a move that was not found, such as a 5-for-4 split.
    rows, columns = prices.index.get_indexer, prices.columns.get_indexer
    cells = sorted({*zip(rows(found["date"]), columns(found["ticker"]), strict=True), *answers})
    actions = pd.array([answers.get(cell, "") for cell in cells], dtype="str")
    return describe_moves(prices, cells).assign(action=actions)


def unanswered(jumps: pd.DataFrame) -> str:
    """List the moves that lack an answer and say how to give one; empty if there are none."""
    open_moves = jumps[jumps["action"] == ""]
    if open_moves.empty:
        return ""
    return "\n".join(
        [
            f"Only you can explain {counted(len(open_moves), 'suspicious move')}:",
            *jump_lines(open_moves),
            "Answer for all with --jumps keep (the moves are real), --jumps splice (they are splits"
            " or changes of units: take them out) or --jumps drop (leave those stocks out).",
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
            "likely cause": jumps["cause"],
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
    path: Path, prices: pd.DataFrame, found: pd.DataFrame
) -> dict[tuple[int, int], str]:
    """The action for each (row, column) of the prices that the file answers."""
    if not path.is_file():
        raise InputError(
            f"--jumps is {str(path)!r}. It must be keep, splice, drop, or a file of answers such "
            "as `stocknet check` drafts, and there is no such file."
        )
    table = read_table(path, ["ticker", "date", "action"])
    table = table[table["action"] != ""]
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
