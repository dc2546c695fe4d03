"""Files, folders and workbooks to grids."""

import csv
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as parquet
from python_calamine import CalamineError, CalamineWorkbook

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading import limits
from stocknet_utils.data.reading.delimited import COMPRESSED, delimited_grid
from stocknet_utils.data.reading.grid import HEAD_ROWS, Grid, cell_text, columns_of

_TEXT = {".csv", ".tsv", ".txt", ".tab", ".dat", ".prn"}
_WORKBOOK = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_PARQUET = {".parquet", ".pq"}
_FRAMES = {".dta": "Stata", ".feather": "Feather", ".arrow": "Feather"}
_KNOWN = _TEXT | _WORKBOOK | _PARQUET | set(_FRAMES) | set(COMPRESSED)
_DAMAGE = (OSError, EOFError, UnicodeError, csv.Error, zlib.error, lzma.LZMAError)
_DAMAGE_IN_FORMAT = (zipfile.BadZipFile, CalamineError, pa.ArrowInvalid)
_DOWNLOAD_WORDS = re.compile(
    r"^historical ?data[ _-]|[ _-](historical[ _]data|stock price history|history|data|prices)$",
    re.I,
)


@contextmanager
def naming_damage(name: str, *also: type[Exception]) -> Iterator[None]:
    """Turn a library's complaint about a file into an error that names the file."""
    try:
        yield
    except _DAMAGE + _DAMAGE_IN_FORMAT + also as error:
        cause = getattr(error, "strerror", None) or str(error)[:200]
        raise InputError(
            f"{name} cannot be read ({cause}). Check that it is whole and that its extension "
            "matches its format. For text, --encoding names the encoding."
        ) from error


@contextmanager
def table_files(path: Path) -> Iterator[dict[str, Path]]:
    """By name: a file itself, or the files of a known format in a folder or zip archive."""
    if not path.exists():
        raise InputError(f"There is no file or folder {path}.")
    if path.is_dir():
        yield _files_under(path, path.resolve().name)
    elif path.suffix.lower() == ".zip":
        with TemporaryDirectory() as folder:
            with naming_damage(path.name), zipfile.ZipFile(path) as archive:
                if sum(item.file_size for item in archive.infolist()) > limits.MAX_UNZIPPED_BYTES:
                    raise InputError(
                        f"{path.name} unpacks to over {limits.MAX_UNZIPPED_BYTES:,} bytes."
                    )
                if any(item.flag_bits & 1 for item in archive.infolist()):
                    raise InputError(f"{path.name} needs a password. Unpack it first.")
                archive.extractall(folder)
            yield _files_under(Path(folder), path.name)
    else:
        yield {path.name: path}


def _files_under(folder: Path, name: str) -> dict[str, Path]:
    files = {}
    for file in folder.rglob("*"):
        inner = file.relative_to(folder)
        hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in inner.parts)
        if file.suffix.lower() in _KNOWN and not hidden and file.is_file():
            files[f"{name}/{inner.as_posix()}"] = file
            limits.check_size(name, n_stocks=len(files))
    if not files:
        raise InputError(f"{name} holds no CSV, Excel or Parquet file.")
    return dict(sorted(files.items()))


def open_grids(
    path: Path, name: str, *, decimal: str | None = None, encoding: str | None = None
) -> list[Grid]:
    """The grid of a file, or one for each sheet of a workbook."""
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(f"--encoding is {encoding!r}; give a name such as cp1250.") from None
    stem = path
    while stem.suffix.lower() in _KNOWN:
        stem = stem.with_suffix("")
    ticker = _DOWNLOAD_WORDS.sub("", re.sub(r" \(\d+\)$", "", stem.name))
    with naming_damage(name):
        if path.suffix.lower() in _WORKBOOK:
            return _workbook_grids(path, name, ticker, decimal)
        if path.suffix.lower() in _PARQUET or path.name.lower().endswith(".parquet.gzip"):
            return [_parquet_grid(path, name, ticker)]
        if form := _FRAMES.get(path.suffix.lower()):
            _check_bytes(path, name, limits.MAX_FRAME_BYTES)
            with naming_damage(name, ValueError, struct.error):
                frame = pd.read_stata(path) if form == "Stata" else pd.read_feather(path)
            return [replace(frame_grid(frame), name=name, stem=ticker, form=form)]
        return [delimited_grid(path, name, ticker, encoding)]


def _check_bytes(path: Path, name: str, limit: int) -> None:
    if path.stat().st_size > limit:
        raise InputError(
            f"{name} is too large: the limit for its format is {limit:,} bytes. Save it as CSV."
        )


def _workbook_grids(path: Path, name: str, stem: str, decimal: str | None) -> list[Grid]:
    _check_bytes(path, name, limits.MAX_WORKBOOK_BYTES)
    with path.open("rb") as stream:
        workbook = CalamineWorkbook.from_filelike(stream)
    merges = path.suffix.lower() != ".ods"  # not supported there
    sheets = [workbook.get_sheet_by_name(n, load_merged_cells=merges) for n in workbook.sheet_names]
    sheets = [sheet for sheet in sheets if sheet.end]
    if len(sheets) == 1:
        return [_sheet_grid(sheets[0], name, stem, decimal, merges)]
    return [
        _sheet_grid(
            sheet,
            f"{name}, sheet {sheet.name!r}",
            stem if re.fullmatch(r"(Sheet|Tabelle|Feuil|Hoja) ?\d", sheet.name) else sheet.name,
            decimal,
            merges,
        )
        for sheet in sheets
    ]


def _sheet_grid(sheet: Any, name: str, stem: str, decimal: str | None, merges: bool) -> Grid:
    def spell(value: object) -> str:
        # True numbers take the mark that the user stated for numbers stored as text.
        text = cell_text(value)
        return text.replace(".", decimal) if decimal and isinstance(value, float) else text

    def rows(n_rows: int | None = None) -> list[list[str]]:
        cells = sheet.to_python(skip_empty_area=False, nrows=n_rows)
        for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
            if left == right and top < len(cells) and left < len(cells[top]):
                for row in cells[top + 1 : bottom + 1]:
                    row[left] = cells[top][left]
        return [[spell(value) for value in row] for row in cells]

    def load(columns: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        return columns_of(rows()[start:], columns)

    return Grid(name, stem, "a workbook", rows(HEAD_ROWS), sheet.end[0] + 1, load)


def _parquet_grid(path: Path, name: str, stem: str) -> Grid:
    with parquet.ParquetFile(path) as file:
        names, n_rows = file.schema_arrow.names, file.metadata.num_rows
        index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        names.sort(key=lambda name: name not in index)  # pandas stores its index last
        first = next(file.iter_batches(HEAD_ROWS), None)
    header = ["" if name.startswith("__index_level_") else cell_text(name) for name in names]
    columns = [map(cell_text, first[name].to_pylist()) for name in names] if first else []

    def load(wanted: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        with parquet.ParquetFile(path) as file:
            table = file.read([names[column] for column in wanted]).slice(start - 1)
        return [table[names[column]] for column in wanted]

    head = [header, *map(list, zip(*columns, strict=True))]
    return Grid(name, stem, "Parquet", head, n_rows + 1, load)


def frame_grid(frame: pd.DataFrame) -> Grid:
    """A DataFrame as the grid that saving it would give, without losing its types."""
    depth = frame.columns.nlevels
    levels = [] if isinstance(frame.index, pd.RangeIndex) else range(frame.index.nlevels)
    index = [frame.index.get_level_values(level).to_series() for level in levels]
    columns = [*index, *(column for _, column in frame.items())]
    head = [
        [cell_text(part.name) if row == depth - 1 else "" for part in index]
        + [cell_text(name) for name in frame.columns.get_level_values(row)]
        for row in range(depth)
    ]
    cells = [map(cell_text, column.iloc[:HEAD_ROWS].tolist()) for column in columns]
    head += map(list, zip(*cells, strict=True))

    def convert(column: pd.Series) -> pa.ChunkedArray:
        if column.dtype == object or isinstance(column.dtype, pd.PeriodDtype):
            return pa.chunked_array([[cell_text(value) for value in column]], pa.string())
        return pa.table({"cells": pa.array(column)})["cells"]

    def load(wanted: Sequence[int], start: int) -> list[pa.ChunkedArray]:
        return [convert(columns[column].iloc[start - depth :]) for column in wanted]

    return Grid("The DataFrame", "stock", "a table in memory", head, depth + len(frame), load)
