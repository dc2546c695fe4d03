"""Run the benchmarks named (by default, all) and print their figures as Markdown."""

import importlib
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby

import pandas as pd
from harness import Row, cap_memory

BENCHMARKS = (
    "calibration",
    "lasso",
    "embedding",
    "pmfg",
    "stars",
    "spillovers",
    "spillover_calibration",
    "portfolios",
    "risk",
    "reading",
    "limit",
    "sizes",
    "tested_links",
    "book",
)
BY_THE_CLOCK = ("lasso", "book")  # so they run first, and alone


def table_lines(rows: list[Row]) -> Iterator[str]:
    yield "| Work | Program | Seconds | Times ours | Check |\n| --- | --- | ---: | ---: | --- |"
    for work, group in groupby(rows, lambda row: row.work):
        entrants = list(group)
        ours = next((row for row in entrants if row.program == "stocknet"), None)
        for row in entrants:
            ratio = f"{row.seconds / ours.seconds:,.1f}" if ours and row is not ours else ""
            title = work if row is entrants[0] else ""
            yield f"| {title} | {row.program} | {row.seconds:.3g} | {ratio} | {row.check} |"


def grid_lines(grid: pd.DataFrame) -> Iterator[str]:
    yield f"| {grid.index.name} | {' | '.join(grid)} |\n| --- |{' ---: |' * grid.shape[1]}"
    for name, row in grid.iterrows():
        cells = (value if isinstance(value, str) else f"{value:.2g}" for value in row)
        yield f"| {name} | {' | '.join(cells)} |"


def report(name: str) -> str:
    result = importlib.import_module(name).run()
    lines = grid_lines(result) if isinstance(result, pd.DataFrame) else table_lines(result)
    return "\n".join(["", f"## {name}", "", *lines])


if __name__ == "__main__":
    chosen = sys.argv[1:] or BENCHMARKS
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}.")
    cap_memory()
    for name in chosen:
        if name in BY_THE_CLOCK:
            print(report(name), flush=True)
    # The others count their own CPU seconds on one thread, so two can run at once.
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        for text in pool.map(report, [name for name in chosen if name not in BY_THE_CLOCK]):
            print(text, flush=True)
