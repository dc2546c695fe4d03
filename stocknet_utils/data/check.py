"""What `stocknet check` says of a user's files, before anything is computed from them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import counted
from stocknet_utils.data.frequency import Day
from stocknet_utils.data.jump_answers import draft_answers, unanswered
from stocknet_utils.data.panel import DEFAULT_ROWS, History, Panel, unchecked_history
from stocknet_utils.data.report import ALL_CLEAR
from stocknet_utils.data.request import Request
from stocknet_utils.data.user_source import Table


@dataclass(frozen=True)
class Check:
    """The findings as plain text, and whether a book can be built as things stand."""

    text: str
    ready: bool


def check_prices(
    prices: Table,
    stocks: Table | None = None,
    *,
    draft: str | Path | None = "jumps.csv",
    network_start: Day = None,
    network_end: Day = None,
    also: Callable[[Panel], str] = lambda _: "",
    **options: Any,
) -> Check:
    """Say how the files are read, what a build does to them, and what it has to ask.

    Parameters
    ----------
    prices, stocks, **options
        As for :func:`load`.
    draft : path or None
        Where to write the moves, if some lack an answer. An existing file is left as it is.
    network_start, network_end : str, date or int, optional
        The window of the chapters that build one network, where it is set apart.
    also : callable, optional
        One more check of that window, which gives its findings or raises ``InputError``.

    Raises
    ------
    InputError
        If a file cannot be read.

    Examples
    --------
    >>> from stocknet_utils import simulate_market
    >>> check_prices(simulate_market(12, 60).prices, draft=None).ready
    True
    """
    request = Request(prices=prices, stocks=stocks, last_rows=DEFAULT_ROWS, **options)
    history = unchecked_history(request)
    dates, n_stocks = history.prices.index, history.prices.shape[1]
    extent = (
        f"There are {counted(n_stocks, 'stock')} over {counted(len(dates), history.period)}, "
        f"{dates[0]:%Y-%m-%d} to {dates[-1]:%Y-%m-%d}, at {history.rows_per_year} rows a year."
    )
    parts = ["\n".join([*history.notes, extent])]

    last_rows = request.rows_from_end
    if is_apart := bool(network_start or network_end):
        apart = replace(
            request, start=network_start or request.start, end=network_end or request.end
        )
        findings, usable = _window_findings(unchecked_history(apart), None, also)
    else:
        findings, usable = _window_findings(history, last_rows, also)
    parts.append(findings)
    if is_apart or (last_rows and len(dates) > last_rows):
        parts.append(
            "The chapters that follow the market through time take all the rows, and check each "
            "of their windows in the same way."
        )
    question = unanswered(history.jumps)
    if question:
        parts.append(question)
    if question and draft is not None:
        if draft_answers(history.jumps, Path(draft)):
            parts.append(
                f"To answer move by move, {draft} has been drafted: write keep, splice or drop in "
                f"its column 'action', and give --jumps {draft}."
            )
        else:
            parts.append(
                f"{draft} exists already and was left as it is. If it holds your answers, give "
                f"--jumps {draft}, with a row for each move above. Delete it for a new draft."
            )
    ready = usable and not question
    parts.append("Ready to build." if ready else "A build would stop here.")
    return Check("\n\n".join(parts), ready)


def _window_findings(
    history: History, last_rows: int | None, also: Callable[[Panel], str]
) -> tuple[str, bool]:
    """Report on the window as if the open moves, which are listed apart, were not there."""
    answered = history.jumps[history.jumps["action"] != ""]
    try:
        panel = replace(history, notes=(), jumps=answered).window(last_rows=last_rows)
        report, more = panel.report, also(panel)
    except InputError as error:
        return str(error), False
    text = str(report) if history.jumps.empty else re.sub(rf"{ALL_CLEAR} ?", "", str(report))
    return f"{text.rstrip()}\n\n{more}".rstrip(), True
