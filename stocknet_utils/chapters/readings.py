"""What a null test and a test of balance say, as the chapter on spurious links reads them."""

from collections.abc import Mapping

import pandas as pd

from stocknet_utils.chapters.prose import percent
from stocknet_utils.studies.balance_null import BalanceTest
from stocknet_utils.studies.nulls import NullTest


def too_few_draws(test: NullTest) -> bool:
    """Whether even the smallest two-sided p-value that the draws allow is above 0.05."""
    return 2 / (len(test.draws.index.unique("draw")) + 1) > 0.05


def null_readings(test: NullTest) -> pd.DataFrame:
    """By statistic and series: is there more of it in the data than the three nulls produce?

    ========= ============================================================================
    beyond    above all three nulls
    market    above both nulls of unrelated stocks, and not above the market's
    mixed     above just one null of unrelated stocks
    between   below both nulls of unrelated stocks, and above the market's
    less      below both nulls of unrelated stocks, and not above the market's
    chance    none of these
    constant  the same in the data and in every null market, so it could show nothing
    too few   the draws cannot reach the 5% level
    undefined there is nothing to count
    ========= ============================================================================
    """
    verdicts, too_few = test.summary["verdict"].unstack("null"), too_few_draws(test)
    readings = {}
    for series, observed in test.observed.iterrows():
        constant = (test.draws.xs(series) == observed).all()
        readings[series] = {
            name: "constant" if constant[name] else _reading(verdicts.loc[series, name], too_few)
            for name in test.observed
        }
    return pd.DataFrame(readings)


def hardest_null(test: NullTest, series: str, statistic: str) -> tuple[float, float, str] | None:
    """The observed value, the null median nearest to it, and that null's stocks in words.

    It is None where the statistic is absent or undefined.
    """
    if statistic not in test.observed:
        return None
    observed = test.observed.loc[series, statistic]
    medians = test.draws.xs(series)[statistic].groupby("null", sort=False).median()
    gaps = (medians - observed).abs().dropna()
    if gaps.empty:
        return None
    null = gaps.idxmin()
    stocks = "stocks that share only the market factor" if null == "market" else "unrelated stocks"
    return float(observed), float(medians[null]), stocks


def _reading(verdicts: pd.Series, too_few: bool) -> str:
    above = verdicts == "above"
    if (verdicts == "undefined").all():
        return "undefined"
    if too_few:
        return "too few"
    if above["shuffled"] and above["walks"]:
        return "beyond" if above["market"] else "market"
    if above["shuffled"] or above["walks"]:
        return "mixed"
    if verdicts["shuffled"] == verdicts["walks"] == "below":
        return "between" if above["market"] else "less"
    return "chance"


def null_table(test: NullTest, series: str) -> pd.DataFrame:
    """By statistic: its value in ``the data``, and its median and p-value under each null."""
    rows = test.summary.xs(series)
    cells = rows["median"].map(percent) + rows["p_value"].map(" (p = {:.2f})".format)
    table = cells.where(rows["verdict"] != "undefined").unstack(sort=False)
    table.insert(0, "the data", test.observed.loc[series])
    return table.rename_axis(index="statistic", columns=None)


def balance_table(tests: Mapping[str, BalanceTest]) -> pd.DataFrame:
    """By network and measure: the ``observed`` balance, that of ``shuffled signs``, and ``p``."""
    rows: dict[tuple[str, str], tuple[str, str, float]] = {}
    for name, test in tests.items():
        typical, found = test.draws.quantile(0.5), test.observed
        low, high = (f"{typical[f'frustration_{end}']:,.0f}" for end in ("lower", "upper"))
        bounds = high if low == high else f"between {low} and {high}"
        cells = {
            "triangles": (percent(found["triangles"]), percent(typical["triangles"])),
            "walks": (f"{found['walks']:.3f}", f"{typical['walks']:.3f}"),
            "frustration": (str(test.frustration), bounds),
        }
        rows |= {(name, key): (*pair, test.p_values[key]) for key, pair in cells.items()}
    index = pd.MultiIndex.from_tuples(rows, names=["network", "measure"])
    return pd.DataFrame(rows.values(), index, ["observed", "shuffled signs", "p"])
