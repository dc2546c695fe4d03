"""Diebold and Yilmaz's (2012) daily log variances of four US markets. They are not prices."""

import bz2
import re
import struct

import numpy as np
import pandas as pd
from filelock import FileLock

from stocknet_utils.common.cache import cache_dir

_FILE = (
    "GabauerDavid/ConnectednessApproach/37950cc0d1793986fca6f4b0f1ac120707cec4d5/data/dy2012.rda"
)
CHECKSUMS = {_FILE: "6ba9db7cbeab6a897925cd6ad10fa8bc4883142e9958eb041744587dbc00043a"}

_ROWS = 2771
_MARKETS = ["Stocks", "Bonds", "Commodities", "Dollar"]


def four_markets() -> pd.DataFrame:
    """The data of Diebold and Yilmaz (2012), downloaded on first use (82 kB).

    They come from David Gabauer's R package ConnectednessApproach, which is under the GPL-3.

    Returns
    -------
    DataFrame
        The logarithm of each day's variance, from 1999-01-25 to 2010-01-29, for US ``Stocks``,
        ten-year ``Bonds``, ``Commodities`` and the ``Dollar``.
    """
    from stocknet_utils.data.datasets.download import download

    folder = cache_dir() / "datasets"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "dy2012.lock"):
        path = download(CHECKSUMS, folder / "downloads", label="Diebold and Yilmaz's data")[_FILE]
    # The checksum fixes the layout of the R file: one matrix by columns, then its dates as text.
    raw, size = bz2.decompress(path.read_bytes()), _ROWS * len(_MARKETS)
    start = raw.index(struct.pack(">ii", 0x30E, size)) + 8
    values = np.frombuffer(raw, ">f8", size, start).astype(float).reshape(-1, _ROWS).T
    days = [day.decode() for day in re.findall(rb"\d{4}-\d\d-\d\d", raw[start + 8 * size :])]
    return pd.DataFrame(values, pd.DatetimeIndex(days, name="date"), _MARKETS)
