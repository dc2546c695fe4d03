"""StARS beside R's huge.select, on the same penalties and the very same subsamples."""

from functools import partial

import numpy as np
import pandas as pd
from harness import Row, in_r, timed

import stocknet_utils as sn
from stocknet_utils.studies.selection import stars_rows

GRID, SUBSAMPLES, THRESHOLD = np.geomspace(0.9, 0.09, 20), 20, 0.05


def race(name: str, returns: pd.DataFrame) -> list[Row]:
    work = f"StARS, {name}, {len(returns)} × {returns.shape[1]}, 20 penalties, 20 subsamples"
    options = {"penalties": GRID, "subsamples": SUBSAMPLES, "threshold": THRESHOLD, "seed": 0}
    seconds, choice = timed(partial(sn.select_penalty, returns, "stars", **options))
    assert len(choice.curve) == len(GRID), "the grid was extended"
    rows = [Row(work, "stocknet", seconds, f"penalty {choice.penalty:.4f}")]
    drawn = [
        stars_rows(len(returns), None, rng) for rng in np.random.default_rng(0).spawn(SUBSAMPLES)
    ]
    given = {"x": returns, "grid": GRID, "subsamples": np.add(drawn, 1), "threshold": [THRESHOLD]}
    if r := in_r("stars.R", "huge", given):
        gap = abs(r["scores"] - choice.curve["score"]).max()
        assert gap < 1e-3, gap
        check = f"penalty {r['penalty']:.4f}, instabilities within {gap:.0e}"
        rows.append(Row(work, "R huge.select", float(r["seconds"]), check))
    return rows


def run() -> list[Row]:
    sp500 = sn.load(data="sp500", start="2021-01-01", end="2021-12-31")
    return [*race("ASX", sn.load(data="asx").returns), *race("S&P 2021", sp500.returns)]
