"""Numbers in any usual spelling, with the decimal mark decided once for all of them."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading.grid import as_text

DECIMALS = {".": "point", ",": "comma"}
MISSING = r"[-–—.?]*|#.*|<?n[./]?a\.?>?|nan|n\.?d\.?|k\.a\.|null|none|nil|missing|\\n|\$\$er.*"
_COMMON_MISSING = pa.array(["", "NA", "null", "#N/A"])
_CODES = "usd|eur|gbp|gbx|jpy|chf|aud|cad|cny|hkd|inr|krw|sek|nok|dkk|brl|zar|pln|kr|zł|rs"
# Currencies, quotes, and the spaces or apostrophes that group thousands.
_ORNAMENT = rf"""(?i)[a-z]{{0,2}}\$|[€£¥₹₩₽円元원]|{_CODES}|[\s'’"=\x00]"""
_GROUPED = r"[1-9]\d{0,2}(?:G\d{2,3})*G\d{3}"  # G is the thousands mark; India groups in twos
_EITHER_WAY = r"^\(?[-+]?[1-9]\d{0,2}[.,]\d{3}\)?%?$"
_PIECE = 1 << 16


def _pattern(decimal: str) -> str:
    grouped = _GROUPED.replace("G", "," if decimal == "." else r"\.")
    return rf"^[-+]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?%?$"


_ANY_NUMBER = re.compile("|".join(map(_pattern, DECIMALS)))


def is_number(cell: str) -> bool:
    """Whether a cell is a number under either decimal mark."""
    return bool(
        _ANY_NUMBER.match(cell) or _ANY_NUMBER.match(re.sub(rf"{_ORNAMENT}|[()−]|-$", "", cell))
    )


def is_missing(cell: str) -> bool:
    """Whether a cell is empty or says that there is no value."""
    return re.fullmatch(MISSING, cell, re.IGNORECASE) is not None


def _is_numeric(cells: pa.ChunkedArray) -> bool:
    kind = cells.type
    return pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_decimal(kind)


def _bare(cells: pa.Array) -> pa.Array:
    """Cells without ornaments, and with a plain minus sign."""
    cells = pc.replace_substring_regex(pc.utf8_normalize(cells, "NFKC"), _ORNAMENT, "")
    return pc.replace_substring_regex(cells, r"^\((.+)\)$|^[−–](.+)|^(\d.*)-$", r"-\1\2\3")


def decide_decimal(
    columns: Sequence[pa.ChunkedArray], place: Callable[[int, int], str], *, expect_point: bool
) -> str:
    """The mark of the first number that reads in one way only; the others must then agree.

    If there is none, `expect_point` lets 1.234 pass as a fraction. `place(column, row)` says
    where a cell stands.
    """
    doubt = ""
    for index, column in enumerate(columns):
        for start in range(0, 0 if _is_numeric(column) else len(column), _PIECE):
            cells = _bare(as_text(column.slice(start, _PIECE)))
            point, comma = (
                pc.match_substring_regex(cells, _pattern(mark)).to_numpy() for mark in DECIMALS
            )
            if (point != comma).any():
                return "." if point[np.argmax(point != comma)] else ","
            unsure = pc.match_substring_regex(cells, _EITHER_WAY).to_numpy()
            if expect_point:
                unsure = unsure & pc.match_substring(cells, ",").to_numpy()
            if unsure.any() and not doubt:
                row = start + int(unsure.argmax())
                doubt = f"{place(index, row)}: {column[row].as_py()!r}"
    if doubt:
        raise InputError(
            f"{doubt} may hold a decimal mark or a thousands mark, and no other number settles "
            "it. Name the decimal mark with --decimal . or --decimal ,"
        )
    return "."


def _parse_text(cells: pa.Array, decimal: str, percent: float) -> np.ndarray:
    if decimal == ".":
        gaps = pc.is_in(cells, _COMMON_MISSING)
        plain = pc.if_else(gaps, None, cells) if gaps.true_count else cells
        with suppress(pa.ArrowInvalid):  # a failing cast is slow, so a few cells try it first
            plain[:100].cast(pa.float64())
            return plain.cast(pa.float64()).to_numpy(zero_copy_only=False)
    coded = cells.dictionary_encode()
    bare = _bare(coded.dictionary)
    valid = pc.match_substring_regex(bare, _pattern(decimal))
    digits = pc.replace_substring(bare, "," if decimal == "." else ".", "")
    digits = pc.utf8_rtrim(pc.replace_substring(digits, ",", "."), "%")
    numbers = pc.if_else(valid, digits, "inf").cast(pa.float64())
    numbers = pc.if_else(pc.ends_with(bare, "%"), pc.multiply(numbers, percent), numbers)
    missing = rf"(?i)^[\s\"]*(?:{MISSING})[\s\"]*$"
    is_gap = pc.or_(*(pc.match_substring_regex(c, missing) for c in (coded.dictionary, bare)))
    return pc.if_else(is_gap, np.nan, numbers).take(coded.indices).to_numpy()


def parse_numbers(cells: pa.ChunkedArray, decimal: str, *, percent: float = 0.01) -> np.ndarray:
    """Floats: NaN where a value is missing, and infinity where a cell is no number.

    `percent` is what a percent sign multiplies by.
    """
    if _is_numeric(cells):
        return np.array(cells.cast(pa.float64(), safe=False).to_numpy())
    # Pieces of one size: a wide file's many small chunks are slow, and one huge one takes memory.
    cells = as_text(cells)
    pieces = (cells.slice(start, _PIECE).combine_chunks() for start in range(0, len(cells), _PIECE))
    return np.concatenate([np.empty(0), *(_parse_text(p, decimal, percent) for p in pieces)])
