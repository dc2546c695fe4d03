"""Run the benchmarks named (by default, all) and print their figures as Markdown."""

import importlib
import sys
from itertools import groupby

import pandas as pd
from harness import Row, cap_memory

BENCHMARKS = (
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
    "book",
    "calibration",
    "tested_links",
)


def print_table(rows: list[Row]) -> None:
    print("| Work | Program | Seconds | Times ours | Check |\n| --- | --- | ---: | ---: | --- |")
    for work, group in groupby(rows, lambda row: row.work):
        entrants = list(group)
        ours = next((row for row in entrants if row.program == "stocknet"), None)
        for row in entrants:
            ratio = f"{row.seconds / ours.seconds:,.1f}" if ours and row is not ours else ""
            title = work if row is entrants[0] else ""
            print(f"| {title} | {row.program} | {row.seconds:.3g} | {ratio} | {row.check} |")


def print_grid(grid: pd.DataFrame) -> None:
    print(f"| {grid.index.name} | {' | '.join(grid)} |\n| --- |{' ---: |' * grid.shape[1]}")
    for name, row in grid.iterrows():
        cells = (value if isinstance(value, str) else f"{value:.2g}" for value in row)
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    chosen = sys.argv[1:] or BENCHMARKS
    if unknown := set(chosen) - set(BENCHMARKS):
        sys.exit(f"No benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}.")
    cap_memory()
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        result = importlib.import_module(name).run()
        print_grid(result) if isinstance(result, pd.DataFrame) else print_table(result)
