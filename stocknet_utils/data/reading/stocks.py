"""Reading a user's table of company names and sectors."""

import os
import re
from collections.abc import Iterable, Mapping

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.wording import listed
from stocknet_utils.data.reading import names
from stocknet_utils.data.reading.columns import advice, checked_columns
from stocknet_utils.data.reading.grid import Grid
from stocknet_utils.data.reading.membership import holds_dates, join_spells, read_spells
from stocknet_utils.data.reading.names import fold, key, written
from stocknet_utils.data.reading.numbers import is_missing
from stocknet_utils.data.reading.tables import find_header, load_cells
from stocknet_utils.data.reading.tickers import match_tickers, usual_spellings

# The level in "GICS Sector Name" or "Morningstar Industry".
_LEVEL = re.compile(r".*?((?:sub|super|business)?(?:sector|industry)(?:group)?)(?:name)?")
_UNKNOWN = re.compile(r"not ?applic.*|not ?available|class ?pend.*|un(known|classified|assigned)")


def read_stocks(
    path: str | os.PathLike[str] | pd.DataFrame,
    *,
    tickers: Iterable[str] | None = None,
    date_order: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    renamed: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read company names and sectors from one file of a format that prices may have.

    Parameters
    ----------
    path
        A file or DataFrame with a column of tickers, such as an index's members.
    tickers : optional
        The stocks wanted. They are matched exactly, then loosely where that is one to one:
        BRK-B finds BRK.B, BHP.AX finds BHP, and 005930 finds 5930.
    date_order : {"day-first", "month-first"}, optional
        Used only if every date of joining and leaving reads both ways.
    columns : dict, optional
        The heading of the "ticker", "name", "sector", "industry_group", "industry",
        "sub_industry", "joined" and "left" column, for those that are not recognised.
    encoding : str, optional
        Of a text file, such as "cp1250". By default it is guessed.
    renamed : dict, optional
        New spellings for the table's tickers. :func:`read_prices` puts those that it shortened
        in its ``attrs["renamed"]``.

    Returns
    -------
    DataFrame
        By ticker: ``name`` (the ticker if there is none), then those of ``sector``,
        ``industry_group``, ``industry`` and ``sub_industry`` that the file gives; NaN is
        unlabelled. Without a sector column, the coarsest label serves as the sector.
        Then, if the file gives them, ``joined`` and ``left``: the first and last day of membership,
        NaT for always and still. ``attrs["absences"]`` holds the time between a stock's spells.
        ``attrs["notes"]`` says how the file was read, and lists loose and failed matches.

    Raises
    ------
    InputError
        If there is no ticker column, no ticker matches, or a stock has two different labels.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "stocks.csv")
    ...     _ = file.write_text("Symbol,GICS Sector\\nBRK.B,Financials\\n")
    ...     read_stocks(file, tickers=["BRK-B"])["sector"].to_dict()
    {'BRK-B': 'Financials'}
    """
    columns = checked_columns(columns)
    wanted = None if tickers is None else list(dict.fromkeys(map(str, tickers)))
    grid, row = find_header(
        path,
        lambda cells: bool(_ticker_columns(cells, bool(wanted))) * (1 + len(_roles(cells))),
        "a column of tickers, under a header row such as 'ticker,name,sector'",
        columns,
        encoding,
    )
    header = grid.head[row]
    roles, candidates = _roles(header), _ticker_columns(header, bool(wanted))
    timed = {role: _find(header, role, words) for role, words in names.MEMBERSHIP.items()}
    cells = load_cells(grid, row, sorted({*candidates, *roles.values()}.union(*timed.values())))
    for role, found in timed.items():
        if dated := [c for c in found if role in columns or holds_dates(cells[c])]:
            roles[role] = dated[0]
    spelt = {c: cells[c].map(lambda t: (renamed or {}).get(t, t)).astype(str) for c in candidates}
    # Prices may be named by ISIN or by company, so the column that matches most of them wins.
    column = max(candidates, key=lambda c: len(match_tickers(wanted or (), spelt[c])))
    table = pd.DataFrame({"ticker": spelt[column]} | {role: cells[c] for role, c in roles.items()})
    used = (
        f"{written(header[c])!r} as {role.replace('_', ' ')}"
        for role, c in {"ticker": column, **roles}.items()
    )
    notes = [f"{grid.name} was read as {grid.form}, with {listed(used)}.", *grid.notes]
    table = _tidy(table)
    if "sector" not in columns and _industries_hold_sectors(table):
        table[["sector", "industry"]] = table[["industry", "sector"]].to_numpy()
        notes.append("The file's industries are coarser than its sectors, so the two were swapped.")
    if table.empty:
        raise InputError(f"{grid.name} has a header, but lists no stocks.")
    matches = _match(wanted, table["ticker"], grid.name, notes)
    table = table[table["ticker"].isin(matches.values())]
    dates = [role for role in timed if role in roles]
    stocks = _one_row_each(table.drop(columns=dates), grid)
    index = pd.Index(list(matches) if wanted is None else wanted, name="ticker")
    stocks = stocks.reindex([matches.get(ticker) for ticker in index]).set_axis(index)
    labels = stocks.drop(columns="name").dropna(axis="columns", how="all")
    if labels.columns.empty:
        notes.append(f"No stock has a label in {grid.name}. {advice(grid, 'sector')}")
    else:
        labels = labels.rename(columns={labels.columns[0]: "sector"})
        if unlabelled := [t for t in index[labels["sector"].isna()] if t in matches]:
            notes.append(f"Listed without a sector: {listed(unlabelled)}.")
    labels.insert(0, "name", stocks["name"].fillna(index.to_series()).astype(str))
    if dates:
        ours = {theirs: ticker for ticker, theirs in matches.items()}
        spells = read_spells(table[dates], date_order, grid, notes)
        ends, absences = join_spells(table["ticker"].map(ours), spells)
        labels = labels.join(ends)
        labels.attrs["absences"] = absences
    labels.attrs |= {"notes": notes, "unlisted": [t for t in index if t not in matches]}
    return labels


def _find(header: list[str], role: str, words: tuple[str, ...]) -> list[int]:
    return names.find(header, (key(names.given(role, "")), *words))


def _roles(header: list[str]) -> dict[str, int]:
    """The columns of the name and the labels, coarse to fine."""
    bare = [
        level[1] if cell == written(cell) and (level := _LEVEL.fullmatch(key(cell))) else cell
        for cell in header
    ]
    found = {"name": _find(header, "name", names.NAME)}
    found |= {level: _find(bare, level, words) for level, words in names.LABELS.items()}
    roles = {role: columns[0] for role, columns in found.items() if columns}
    levels = [role for role in roles if role != "name"]
    if levels:
        roles = {"sector" if role == levels[0] else role: column for role, column in roles.items()}
    return roles


def _ticker_columns(header: list[str], by_cells: bool) -> list[int]:
    """The columns that may hold tickers. `by_cells`: any may, since the tickers are known."""
    if named := _find(header, "ticker", ()):
        return named
    found = names.find(header, names.TICKER + names.PERMANENT_ID + names.OTHER_ID)
    found += [c for c, cell in enumerate(header) if re.search("ticker|symbol", key(cell))]
    if _roles(header) and not header[0]:  # an index column without a heading
        found.append(0)
    if by_cells and not found and _roles(header):
        found = list(range(len(header)))
    return found + names.find(header, names.NAME) if found or len(_roles(header)) > 1 else []


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    """Drop footers, mark unknown labels, and give each label and ticker one spelling."""
    has_facts = table.drop(columns="ticker").ne("").any(axis="columns")
    is_ticker = table["ticker"].str.fullmatch(r"[^\s`]{1,20}").astype(bool)
    table = table[table["ticker"].str.strip("-").ne("") & (has_facts | is_ticker)].copy()
    for level in table.columns.intersection(list(names.LABELS)):
        known = [c for c in table[level] if not is_missing(c) and not _UNKNOWN.fullmatch(fold(c))]
        usual = usual_spellings(known, lambda label: re.sub(r"[\s.,_-]", "", fold(label)))
        table[level] = table[level].map(usual)
    table["name"] = table["name"].where(table["name"].ne("")) if "name" in table else None
    return table


def _industries_hold_sectors(table: pd.DataFrame) -> bool:
    """ICB calls its coarsest level an industry."""
    if "industry" not in table:
        return False
    pairs = table[["sector", "industry"]].dropna().drop_duplicates()
    return bool(pairs["sector"].is_unique and not pairs["industry"].is_unique)


def _match(
    wanted: list[str] | None, known: pd.Series, name: str, notes: list[str]
) -> dict[str, str]:
    if wanted is None:
        return {ticker: ticker for ticker in known}
    matches = match_tickers(wanted, known)
    if wanted and not matches:
        raise InputError(
            f"No ticker in {name} ({listed(known, 3)}) matches one in the prices "
            f"({listed(wanted, 3)}). Spell them in the same way in both."
        )
    if loose := [f"{t} as {matches[t]}" for t in wanted if matches.get(t, t) != t]:
        notes.append(f"Matched loosely: {listed(loose, 20)}.")
    if unmatched := [ticker for ticker in wanted if ticker not in matches]:
        notes.append(f"Not in {name}, so unlabelled: {listed(unmatched, 20)}.")
    return matches


def _one_row_each(table: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    for level in table.columns.intersection(list(names.LABELS)):
        labelled = table.dropna(subset=level).drop_duplicates(["ticker", level])
        if len(twice := labelled[labelled.duplicated("ticker", keep=False)]):
            first, second = twice.index[twice["ticker"] == twice["ticker"].iloc[0]][:2]
            raise InputError(
                f"{grid.place(first)} puts {table.at[first, 'ticker']} in "
                f"{table.at[first, level]!r}, but row {second + 1} in "
                f"{table.at[second, level]!r}. Keep one of them."
            )
    return table.groupby("ticker", sort=False).first()
