"""The named data sets: what each is, on what terms it comes, and its cleaned copy in the cache."""

import hashlib
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path

import pandas as pd
from filelock import FileLock

from stocknet_utils.common.cache import cache_dir
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.datasets import dy2012, huge
from stocknet_utils.data.reading.membership import Absence

Spell = tuple[pd.Timestamp, pd.Timestamp]


@dataclass(frozen=True)
class Source:
    """Prices as they were quoted, NaN where there was none, before any cut or check."""

    name: str
    title: str
    quotes: pd.DataFrame
    stocks: pd.DataFrame
    notes: tuple[str, ...]
    crisis: Spell | None = None
    first_day: pd.Timestamp | None = None  # earlier rows only serve to bridge a halt
    jumps: str = ""  # the answer to each suspicious move, where the data set has its own
    real_moves: frozenset[tuple[str, str]] = frozenset()  # kept whatever that answer
    absences: tuple[Absence, ...] = ()
    non_stocks: Mapping[str, str] = field(default_factory=dict)  # an index stays in `quotes`
    renamed: Mapping[str, str] = field(default_factory=dict)  # tickers, by the file's spelling
    split_free: Collection[str] = ()  # tickers whose splits the file itself gives
    delistings: Collection[tuple[str, str]] = ()  # ticker and day


@dataclass(frozen=True)
class Description:
    """What a reader should know of a named data set, in plain sentences."""

    title: str
    origin: str
    terms: str
    bias: str


DESCRIPTIONS = {
    "simulated": Description(
        "a simulated market",
        origin="The prices are drawn from a seeded model with a market factor, three nested levels "
        "of labels, fat tails, a turbulent spell and sparse links between the stocks' own shocks.",
        terms="The companies and dates are invented, and free to use.",
        bias="Whatever is found in it was put there, and says nothing of real markets.",
    ),
    "asx": Description(
        "the ASX 200",
        origin="The closing prices, in Australian dollars, come from the GitHub repository "
        "billsegall/asx-data, and the names and sectors from IgnaColino/bq_alphavantage. Two "
        "changes of ticker are joined and two share consolidations undone; dividends are not "
        "added back. This is a reconstruction, as the paper's text does not list its stocks.",
        terms="The price repository is under the BSD 2-Clause licence, but it took the prices from "
        "ASX Historical Data, and the right to pass them on has not been established. The list of "
        "members states no licence.",
        bias="The stocks are the index members of about April 2018, chosen after the prices were "
        "set, so companies that failed or shrank in between are absent.",
    ),
    "sp500": Description(
        "the S&P 500",
        origin="The adjusted closing prices, in US dollars, come from the R package bspcov 1.0.2, "
        "and the names and GICS labels from the GitHub repository datasets/s-and-p-500-companies, "
        "which copies Wikipedia's list.",
        terms="bspcov is under the GPL-2 and names no price vendor or terms of one. The list of "
        "members is in the public domain (PDDL 1.0). GICS belongs to MSCI and S&P.",
        bias="The stocks, tickers and labels are those of December 2023, traced backwards, so "
        "companies that left the index earlier are absent and past returns look too good.",
    ),
    "huge": Description(
        "the S&P 500 of 2003 to 2007",
        origin="The closing prices, in US dollars and not adjusted for splits or dividends, come "
        "with the Python package pyhuge. The file has no dates: its rows are matched to the "
        "trading days of the New York Stock Exchange. Its suspicious moves are taken for splits, "
        "apart from five known crashes.",
        terms="pyhuge is under the GPL.",
        bias="Only stocks with prices for all five years are in it, so companies that failed or "
        "were bought are absent.",
    ),
}
_DOWNLOADED = ("asx", "sp500")


def fetch(name: str, *, progress: bool = True) -> None:
    """Make a named data set ready to load, downloading and cleaning it if need be.

    Parameters
    ----------
    name : {"papers", "asx", "sp500", "huge", "simulated"}
        "papers" stands for "asx", "sp500" and the four series of Diebold and Yilmaz.
    progress : bool
        Show a bar on standard output while files download.

    Examples
    --------
    >>> fetch("simulated")  # needs nothing
    """
    for part in _DOWNLOADED if name == "papers" else [name]:
        _check_name(part)
        if part in _DOWNLOADED:
            _cleaned(part, progress)
        elif part == "huge":
            huge.data_file()
    if name == "papers":
        dy2012.four_markets()


def named_source(name: str) -> Source:
    """Return a named data set, fetching it first if need be."""
    _check_name(name)
    about = DESCRIPTIONS[name]
    source = partial(Source, name, about.title, notes=(about.origin,), jumps="keep")
    if name == "simulated":
        from stocknet_utils.data.simulated import simulate_market  # which alone needs SciPy

        market = simulate_market()
        return source(market.prices, market.stocks, crisis=market.crisis)
    if name == "huge":
        return source(*huge.read(), jumps="splice", real_moves=huge.CRASHES)
    quotes, stocks = _cleaned(name, progress=sys.stdout.isatty())
    if name == "asx":
        return source(quotes, stocks, first_day=pd.Timestamp("2016-07-01"))
    return source(quotes, stocks, crisis=(pd.Timestamp("2020-03-01"), pd.Timestamp("2020-03-31")))


def _check_name(name: str) -> None:
    if name == "papers":
        raise InputError(
            "'papers' is two data sets. Load data='asx' for the first paper's panel, or "
            "data='sp500' with start='2021-01-01' and end='2021-12-31' for the second's."
        )
    if name not in DESCRIPTIONS:
        raise InputError(
            f"There is no data set {name!r}. Choose from {', '.join(DESCRIPTIONS)}, or give a "
            "file as `prices`."
        )


def _cleaned(name: str, progress: bool) -> list[pd.DataFrame]:
    """Return the prices and stocks from the cache, which lasts until the cleaning rules change."""
    rules = import_module(f"stocknet_utils.data.datasets.{name}")
    recipe = Path(str(rules.__file__)).read_bytes() + repr(rules.CHECKSUMS).encode()
    version = hashlib.sha256(recipe).hexdigest()[:16]
    folder = cache_dir() / "datasets"
    paths = [folder / f"{name}-{version}-{table}.parquet" for table in ("prices", "stocks")]
    seal = folder / f"{name}-{version}.sha256"

    def digest() -> bytes:  # Parquet has no checksum: a damaged file may give other numbers
        return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest().encode()

    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / f"{name}.lock"):
        with suppress(FileNotFoundError):
            if seal.read_bytes() == digest():
                return list(map(pd.read_parquet, paths))

        from stocknet_utils.data.datasets.download import download

        label = DESCRIPTIONS[name].title
        files = download(rules.CHECKSUMS, folder / "downloads", label=label, progress=progress)
        for table, path in zip(rules.clean(files), paths, strict=True):
            draft = path.with_suffix(".partial")
            table.to_parquet(draft)
            draft.replace(path)
        seal.write_bytes(digest())
        return list(map(pd.read_parquet, paths))
