"""The command line and the notebooks, by the clock, as a user meets them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
from harness import Row, timed

import stocknet_utils as sn

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SIZES = (30, 500, 5000)


def seconds(*command: object, repeats: int = 1, **variables: str) -> float:
    options = {"cwd": ROOT, "check": True, "env": os.environ | variables}
    work = partial(subprocess.run, list(map(str, command)), stdout=subprocess.DEVNULL, **options)
    return timed(work, repeats=repeats, clock=time.perf_counter)[0]


def seconds_and_memory(*command: object, **variables: str) -> tuple[float, float]:
    """Also the most gigabytes that all its processes held together, by a look each half second."""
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
    return time.perf_counter() - start, peak / 1e9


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
    out = ("--jobs", 2, "--out", folder / str(n_stocks))
    commands = {
        "`stocknet check`": (BIN / "stocknet", "check", prices, *files),
        "papermill, `density-sweep`": (BIN / "papermill", *notebook, *values, *quiet),
        "`stocknet build`": (BIN / "stocknet", "build", "--prices", prices, *files, *out),
    }
    rows = []
    for program, command in commands.items():
        taken, peak = seconds_and_memory(*command, **cache)
        rows.append(Row(f"{n_stocks:,} stocks", program, taken, f"{peak:.1f} GB at most"))
        print(rows[-1], file=sys.stderr)  # the largest market takes a while
    return rows


def run() -> list[Row]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sized = (row for n in SIZES for row in own_market(n, folder))
        return [*start_up(), *papers(folder), *sized]
