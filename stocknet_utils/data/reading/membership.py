"""The dates on which stocks join and leave an index, from a table with a row a spell."""

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed
from stocknet_utils.data.reading.dates import is_date, parse_dates
from stocknet_utils.data.reading.grid import Grid
from stocknet_utils.data.reading.numbers import is_missing

Absence = tuple[str, str, str]
"""A ticker, the last day of one of its spells and the first day of the next."""


def holds_dates(cells: pd.Series) -> bool:
    """Whether a column under a heading such as "from" is one of dates."""
    dated = [is_date(cell, bare_numbers=True) for cell in cells if not is_missing(cell)]
    return 2 * sum(dated) > len(dated) or any(map(is_date, cells))


def read_spells(
    cells: pd.DataFrame, order: str | None, grid: Grid, notes: list[str]
) -> pd.DataFrame:
    """The columns ``joined`` and ``left`` as dates. `order` settles those that read both ways."""
    texts = cells.stack().replace(r".*\b9999.*", "", regex=True)  # a database's "not yet"

    def parse(order: str | None) -> pd.Series:
        days, _ = parse_dates(texts.tolist(), order, lambda i: grid.place(texts.index[i][0]))
        return pd.Series(days.astype("datetime64[ns]"), texts.index)

    try:
        days = parse(None)
    except InputError:
        days = parse(order)
    if unread := [text for text in texts[days.isna()].unique() if not is_missing(text)]:
        notes.append(f"Not dates, so they set no limit to a membership: {listed(unread)}.")
    spells = days.unstack()[cells.columns]
    if spells.shape[1] == 2 and (backwards := spells["left"] < spells["joined"]).any():
        raise InputError(
            f"{grid.place(backwards.idxmax())}: the stock leaves before it joins. Give each spell "
            "of membership a row of its own."
        )
    return spells


def join_spells(tickers: pd.Series, spells: pd.DataFrame) -> tuple[pd.DataFrame, list[Absence]]:
    """Each ticker's first and last day, and the absences between its spells."""
    never, always = pd.Timestamp.min, pd.Timestamp.max
    both = spells.reindex(columns=["joined", "left"]).astype("datetime64[ns]")
    both = both.fillna({"joined": never, "left": always}).sort_values("joined")
    until = both["left"].groupby(tickers).cummax().groupby(tickers).shift()
    back = both.index[until < both["joined"]]
    ends = both.groupby(tickers).agg({"joined": "min", "left": "max"})
    days = (column[back].dt.strftime("%Y-%m-%d") for column in (until, both["joined"]))
    absences = zip(tickers[back], *days, strict=True)
    return ends.mask(ends.isin([never, always]))[spells.columns], list(absences)
