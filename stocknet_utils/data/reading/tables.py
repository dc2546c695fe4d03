"""Small tables of text, such as a list of stocks: the header is found, and cells stay text."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import as_frame
from stocknet_utils.data.reading import limits, names
from stocknet_utils.data.reading.columns import NoHeadingError, advice, headings, mark_columns
from stocknet_utils.data.reading.files import frame_grid, naming_damage, open_grids, table_files
from stocknet_utils.data.reading.grid import Grid, as_text


def find_header(
    source: str | os.PathLike[str] | pd.DataFrame,
    fitness: Callable[[list[str]], int],
    needs: str,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> tuple[Grid, int]:
    """The first row of greatest fitness on any sheet. `needs` says what one of zero lacks."""
    if not isinstance(source, str | os.PathLike):
        source = as_frame(source, "stocks", "a path or a DataFrame")
        name, grids = "The DataFrame", [frame_grid(source)]
    else:
        path = Path(source).expanduser()
        if path.is_dir() or path.suffix.lower() == ".zip":
            raise InputError(f"{path.name} is a folder or archive. Give one file, with {needs}.")
        with table_files(path):
            name, grids = path.name, open_grids(path, path.name, encoding=encoding)
    if columns:
        marked, lacking = [], []
        for grid in grids:
            try:
                marked.append(mark_columns(grid, columns, names.STOCK_ROLES))
            except NoHeadingError as error:
                lacking.append(error)
        if lacking and not marked:
            raise lacking[0]
        grids = marked
    rows = [(grid, row) for grid in grids for row, cells in enumerate(grid.head) if any(cells)]
    if not rows:
        raise InputError(f"{name} is empty.")
    grid, row = max(rows, key=lambda found: fitness(found[0].head[found[1]]))
    if not fitness(grid.head[row]):
        remedy = headings(grid) if columns is None else advice(grid, "ticker")
        raise InputError(f"{name} lacks {needs}. {remedy}")
    return grid, row


def load_cells(grid: Grid, header: int, columns: Sequence[int]) -> pd.DataFrame:
    """Clean cells below a header, by row and column of the grid."""
    if grid.n_rows > limits.MAX_TABLE_ROWS:
        raise InputError(
            f"{grid.name} is too large: the limit for such a table is "
            f"{limits.MAX_TABLE_ROWS:,} rows."
        )
    with naming_damage(grid.name):
        loaded = grid.load(columns, header + 1)
    for row, cells in (dict(enumerate(grid.head)) | grid.uneven).items():
        is_prose = cells and cells[0].count(" ") > 5
        if row > header and not is_prose:
            grid.check_width(row, cells, len(grid.head[header]))
    texts = [[names.clean(cell) for cell in as_text(column).to_pylist()] for column in loaded]
    rows = pd.RangeIndex(len(loaded[0])) + header + 1
    return pd.DataFrame(dict(zip(columns, texts, strict=True)), index=rows, dtype=str)


def read_table(path: str | os.PathLike[str], columns: Sequence[str]) -> pd.DataFrame:
    """The named columns of a file as text, indexed by row number from 1, without empty rows."""
    grid, row = find_header(
        path,
        lambda cells: all(names.find(cells, [names.key(column)]) for column in columns),
        f"a header row with the columns {', '.join(columns)}",
    )
    found = [names.find(grid.head[row], [names.key(column)])[0] for column in columns]
    table = load_cells(grid, row, found).set_axis(list(columns), axis="columns")
    table.index += 1
    return table[table.ne("").any(axis="columns")]
