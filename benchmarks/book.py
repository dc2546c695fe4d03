"""The command line and the notebooks, by the clock, as a user meets them."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from harness import SIZES, Row, timed

import stocknet_utils as sn

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent


def seconds(*command: object, repeats: int = 1, **variables: str) -> float:
    options = {"cwd": ROOT, "check": True, "env": os.environ | variables}
    work = partial(subprocess.run, list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    return timed(work, repeats=repeats, clock=time.perf_counter)[0]


def start_up() -> list[Row]:
    commands = {
        "`import stocknet_utils`": (sys.executable, "-c", "import stocknet_utils"),
        "`stocknet --help`": (BIN / "stocknet", "--help"),
    }
    return [Row(work, "stocknet", seconds(*line, repeats=3)) for work, line in commands.items()]


def papers(folder: Path) -> list[Row]:
    """From nothing but the data: an empty cache of results and of compiled code."""
    fresh = {"STOCKNET_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    code = "from stocknet_utils.data.catalogue import fetch; fetch('papers')"
    seconds(sys.executable, "-c", code, **fresh)
    build = (BIN / "stocknet", "build", "--data", "papers", "--jobs", 2, "--out", folder / "papers")
    return [
        Row(f"The book on the papers' data, {state}", "stocknet", seconds(*build, **fresh))
        for state in ("from nothing", "unchanged")
    ]


def own_market(n_stocks: int, folder: Path) -> list[Row]:
    market = sn.simulate_market(n_stocks=n_stocks, seed=11)
    prices, stocks = folder / "prices.csv", folder / "stocks.csv"
    market.prices.to_csv(prices)
    market.stocks.to_csv(stocks)
    cache = {"STOCKNET_CACHE": str(folder / "cache")}
    files = ("--stocks", stocks, "--jumps", "keep")
    notebook = (ROOT / "notebooks/04-density-sweep.ipynb", folder / "out.ipynb")
    values = ("-p", "prices", prices, "-p", "stocks", stocks, "-p", "jumps", "keep")
    quiet = ("--no-progress-bar", "--log-level", "ERROR")
    commands = {
        "`stocknet check`": (BIN / "stocknet", "check", prices, *files),
        "papermill, `density-sweep`": (BIN / "papermill", *notebook, *values, *quiet),
    }
    if n_stocks <= 2000:
        out = ("--jobs", 2, "--out", folder / str(n_stocks))
        commands["`stocknet build`"] = (BIN / "stocknet", "build", "--prices", prices, *files, *out)
    rows = []
    for program, command in commands.items():
        taken = seconds(*command, **cache)
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6  # Linux gives kB
        rows.append(Row(f"{n_stocks:,} stocks", program, taken, f"no process over {peak:.1f} GB"))
    return rows


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sized = (row for n in SIZES for row in own_market(n, folder))
        return [*start_up(), *papers(folder), *sized]
