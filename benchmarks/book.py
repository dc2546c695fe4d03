"""The command line and the notebooks, by the clock, as a user meets them."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from harness import Row

import stocknet_utils as sn

ROOT = Path(__file__).parents[1]
BOOKS = ROOT / "_build" / "benchmarks"  # kept, so that their pages can be read
BIN = Path(sys.executable).parent
SIZES = (30, 500, 5000)


def measure(work: str, program: str, *command: object, **variables: str) -> Row:
    """Its time, and the most memory that all its processes held, by a look each half second."""
    start, peak = time.perf_counter(), 0
    options = {"cwd": ROOT, "env": os.environ | variables, "stdout": sys.stderr}
    with psutil.Popen(list(map(str, command)), **options) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    row = Row(work, program, time.perf_counter() - start, f"{peak / 1e9:.1f} GB at most")
    print(row, file=sys.stderr)  # the largest market takes a while
    return row


def start_up() -> list[Row]:
    commands = {
        "`import stocknet_utils`": (sys.executable, "-c", "import stocknet_utils"),
        "`stocknet --help`": (BIN / "stocknet", "--help"),
    }
    return [measure(work, "stocknet", *line) for work, line in commands.items()]


def papers(folder: Path) -> list[Row]:
    """From nothing but the data: an empty cache of results and of compiled code."""
    fresh = {"STOCKNET_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "numba")}
    code = "from stocknet_utils.data.catalogue import fetch; fetch('papers')"
    subprocess.run([sys.executable, "-c", code], env=os.environ | fresh, check=True)
    build = (BIN / "stocknet", "build", "--data", "papers", "--jobs", 2, "--out", BOOKS / "papers")
    return [
        measure(f"The book on the papers' data, {state}", "stocknet", *build, **fresh)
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
    out = ("--jobs", 2, "--out", BOOKS / str(n_stocks))
    commands = {
        "`stocknet check`": (BIN / "stocknet", "check", prices, *files),
        "papermill, `density-sweep`": (BIN / "papermill", *notebook, *values, *quiet),
        "`stocknet build`": (BIN / "stocknet", "build", "--prices", prices, *files, *out),
    }
    work = f"{n_stocks:,} stocks"
    return [measure(work, program, *command, **cache) for program, command in commands.items()]


def run() -> list[Row]:
    shutil.rmtree(BOOKS, ignore_errors=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sized = (row for n in SIZES for row in own_market(n, folder))
        return [*start_up(), *papers(folder), *sized]
