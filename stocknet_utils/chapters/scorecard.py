"""The papers' figures beside ours, and the rule that judges them."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = ["id", "claim", "paper", "ours", "verdict"]
_SINGLE_CORRELATIONS = {"corr_scg_vcx", "corr_cpu_tpm", "corr_evn_tgr"}
_OWN_DATA = "dy_"  # Diebold and Yilmaz's very data are public, so their digits must agree
_YES_OR_NO = {"dy_peak_in_crisis", "dy_stocks_after_lehman"}


def published() -> pd.DataFrame:
    """Each published figure by id: its ``claim``, and the value in the ``paper``."""
    return pd.read_csv(Path(__file__).with_name("published.csv"), index_col="id")


def verdict(claim_id: str, paper: float, ours: float) -> str:
    """``agrees`` within 5% of the paper's value, ``close`` within 15%, else ``differs``.

    For a single correlation, and for a spillover in percent, the bounds are 0.01 and 0.03.
    """
    if claim_id in _SINGLE_CORRELATIONS or claim_id.startswith(_OWN_DATA):
        agrees, close = 0.01, 0.03
    else:
        agrees, close = 0.05 * abs(paper), 0.15 * abs(paper)
    gap = abs(ours - paper) - 1e-12  # a value on a bound is within it, however it rounds
    return "agrees" if gap <= agrees else "close" if gap <= close else "differs"


def compare(ours: Mapping[str, float | None]) -> pd.DataFrame:
    """Scorecard rows for our values, by id."""
    rows = published().loc[list(ours)].reset_index()
    rows["ours"] = np.array(list(ours.values()), dtype=float)
    rows["verdict"] = [verdict(*row) for row in rows[["id", "paper", "ours"]].to_numpy()]
    return rows[COLUMNS]


def collect(results: Path) -> pd.DataFrame:
    """The rows that the chapters left under ``results``, in the papers' order."""
    parts = [pd.read_csv(path) for path in sorted(results.glob("*/scorecard.csv"))]
    if not parts:
        return pd.DataFrame(columns=COLUMNS)
    rows = pd.concat(parts).set_index("id")
    return rows.loc[published().index.intersection(rows.index, sort=False)].reset_index()


def for_reading(rows: pd.DataFrame) -> pd.DataFrame:
    """Scorecard rows as a page shows them: rounded, with no ids."""
    shown = rows.set_index("claim").rename_axis("Figure")
    columns = {
        side.title(): list(map(_rounded, shown["id"], shown[side])) for side in ("paper", "ours")
    }
    return pd.DataFrame(columns | {"Verdict": list(shown["verdict"])}, shown.index, dtype=str)


def _rounded(claim_id: str, value: float) -> str:
    if np.isnan(value):
        return "–"
    if claim_id in _YES_OR_NO:
        return "yes" if value else "no"
    if claim_id.startswith(_OWN_DATA):
        return f"{value:.2f}"
    if value == round(value):
        return f"{value:,.0f}"
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
