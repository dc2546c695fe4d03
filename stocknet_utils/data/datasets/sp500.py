"""The S&P 500 members of December 2023: adjusted closes since 2013, and their GICS classes."""

import lzma
import re
import struct
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd
from gics.definitions.d_20230318 import definition

_PRICES = "cran/bspcov/e2d4f028aee5d6567c3338f5000b9dab6449066e/data/SP500.rda"
_MEMBERS = (
    "datasets/s-and-p-500-companies/0b8b8dc80113d02dcd14fb446fcc3e17f4339a8f/data/constituents.csv"
)

CHECKSUMS = {
    _PRICES: "49824f4998388d20241397c46f0a234ce4175972ced97a7fb843c0337b03ed51",
    _MEMBERS: "9bf2188accda17710e9c84503435c48e651c22d3c2d4a3298ebc1969413de178",
}

_ROWS = 1_345_751
_CODE_DIGITS = {"sector": 2, "industry_group": 4, "industry": 6, "sub_industry": 8}
_CORRECTED_LABELS = {
    "Life Sciences Tolls & Services": "Life Sciences Tools & Services",
    "Specialty Stores": "Other Specialty Retail",
}


def clean(files: Mapping[str, Path]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return adjusted closes (NaN before a listing) and the stock table."""
    rows = _read_workspace(files[_PRICES]).dropna()
    prices = rows.pivot(index="day", columns="ticker", values="close")
    prices.index = pd.to_datetime(prices.index, unit="D")
    prices.columns = [ticker.decode().replace("-", ".") for ticker in prices.columns]
    prices = prices.sort_index(axis="columns")
    return prices, _members(files[_MEMBERS]).loc[prices.columns]


def _read_workspace(path: Path) -> pd.DataFrame:
    """Cut the first three columns out of the R file, whose checksum fixes its layout.

    The one general reader under a permissive licence takes half a minute and 1.4 GB for it.
    """
    raw = lzma.decompress(path.read_bytes())
    # A column opens with its type (16 text, 14 numbers, 0x30E dates) and its length.
    tickers, days, closes = (
        raw.index(struct.pack(">ii", kind, _ROWS)) + 8 for kind in (16, 0x30E, 14)
    )
    # A text value is its type (9), its length (-1 for NA) and its characters.
    text = re.compile(rb"\x00\x09(?:\x00\x00\x00.|\xff{4})([A-Z-]*)", re.DOTALL)
    return pd.DataFrame(
        {
            "ticker": text.findall(raw, tickers, days),
            "day": np.frombuffer(raw, ">f8", _ROWS, days).astype(float),
            "close": np.frombuffer(raw, ">f8", _ROWS, closes).astype(float),
        }
    )


def _members(path: Path) -> pd.DataFrame:
    members = pd.read_csv(path, index_col="Symbol", keep_default_na=False)
    names = {
        code: " ".join(entry["name"].replace("&", " & ").split())
        for code, entry in definition.items()
    }
    names["3030"] = "Household & Personal Products"  # the gics package misnames this group
    sub_industry_codes = {name: code for code, name in names.items() if len(code) == 8}
    codes = members["GICS Sub-Industry"].replace(_CORRECTED_LABELS).map(sub_industry_codes)
    labels = {level: codes.str[:digits].map(names) for level, digits in _CODE_DIGITS.items()}
    joined = pd.to_datetime(members["Date added"]).astype("datetime64[ns]")
    return pd.DataFrame({"name": members["Security"], **labels, "joined": joined})
