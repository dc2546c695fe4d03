"""What a backtest says of the strategies that use a network, and whether one spell decides it."""

from typing import Any, NamedTuple

import pandas as pd

from stocknet_utils.portfolios.backtest import Backtest
from stocknet_utils.portfolios.track_record import against, compare_strategies

_CENTRAL = ["MST central", "PMFG central", "LASSO central"]
_PERIPHERAL = ["MST peripheral", "PMFG peripheral", "LASSO peripheral"]
NETWORK_STRATEGIES = [*_CENTRAL, *_PERIPHERAL, "Embedding clusters"]
STRATEGY_GROUPS = {
    "Central stocks": _CENTRAL,
    "Peripheral stocks": _PERIPHERAL,
    "Spread by clustering": ["Embedding clusters", "Hierarchical risk parity"],
    "Markowitz": ["Minimum variance", "Maximum Sharpe"],
}


class Concentration(NamedTuple):
    """Some ``rows``, up to ``date``, that hold a large ``share`` of the squared returns."""

    strategy: str
    date: pd.Timestamp
    rows: int
    share: float


def planned_tests(backtest: Backtest, **options: Any) -> pd.DataFrame:
    """The comparisons that the chapter names in advance, each question corrected on its own.

    One question for each rival asks whether any network strategy differs from it. The last asks
    whether central and peripheral stocks differ. The options are ``compare_strategies``'s.
    """
    rivals = backtest.summary.index.drop(NETWORK_STRATEGIES)
    questions = [[(name, rival) for name in NETWORK_STRATEGIES] for rival in rivals]
    questions.append(list(zip(_CENTRAL, _PERIPHERAL, strict=True)))
    tables = [backtest.compare(pairs=pairs, **options) for pairs in questions]
    return pd.concat(tables).sort_index(level="measure", sort_remaining=False)


def free_gains_seen(returns: pd.DataFrame, rival: str, gain: float, **options: Any) -> int:
    """The test's power: how many network strategies it passes, given a free yearly ``gain``.

    Each keeps its risk. Its mean is first moved to give it exactly the rival's Sharpe ratio.
    """
    ours, theirs = returns[NETWORK_STRATEGIES], returns[rival]
    level = ours - ours.mean() + ours.std() * theirs.mean() / theirs.std()
    gifted = (level + gain / options["rows_per_year"]).join(theirs)
    pairs = [(name, rival) for name in NETWORK_STRATEGIES]
    return int(compare_strategies(gifted, pairs=pairs, **options)["reliable"]["sharpe"].sum())


def reliable_differences(comparisons: pd.DataFrame, rival: str) -> dict[str, list[str]]:
    """The network strategies that did reliably better or worse than a rival, on each measure.

    Better is a higher Sharpe ratio, or a lower volatility. `comparisons` is a table from
    ``compare_strategies``.
    """
    gaps = against(comparisons, rival)
    found = {}
    for label, better in {"Sharpe": 1, "volatility": -1}.items():
        rows = gaps.loc[label.lower()].loc[NETWORK_STRATEGIES]
        for word, sign in {"Better": better, "Worse": -better}.items():
            passed = rows["reliable"] & (sign * rows["difference"] > 0)
            found[f"{word} {label}"] = list(rows.index[passed])
    return found


def tally_differences(comparisons: pd.DataFrame, strategies: pd.Index) -> pd.DataFrame:
    """Count the :func:`reliable_differences` from each of the strategies that use no network."""
    rivals = strategies.drop(NETWORK_STRATEGIES).rename("Against")
    rows = [reliable_differences(comparisons, rival) for rival in rivals]
    return pd.DataFrame(rows, rivals).map(len)


def calmer_peripheries(comparisons: pd.DataFrame) -> int:
    """In how many networks the peripheral stocks were reliably less volatile than the central."""
    pairs = zip(_CENTRAL, _PERIPHERAL, strict=True)
    gaps = [against(comparisons, edge).loc["volatility", centre] for centre, edge in pairs]
    return sum(bool(gap["reliable"] and gap["difference"] > 0) for gap in gaps)


def passing_margin(comparisons: pd.DataFrame, rival: str) -> float:
    """The gap in Sharpe ratio from a rival that the median network strategy needs to pass."""
    gaps = against(comparisons, rival).loc["sharpe"].loc[NETWORK_STRATEGIES]
    return float(((gaps["high"] - gaps["low"]) / 2).median())


def dominant_row(returns: pd.DataFrame) -> Concentration | None:
    """The one row that holds over a quarter of some strategy's squared returns, if there is one.

    In a short history a quarter is no surprise, so it must also hold 20 times its fair share.
    """
    shares = returns**2 / (returns**2).sum()
    if not (largest := shares.max(axis=None)) > max(0.25, 20 / len(returns)):
        return None
    date, strategy = shares.stack().idxmax()
    return Concentration(strategy, date, 1, float(largest))


def wildest_spell(returns: pd.Series) -> Concentration | None:
    """The √T rows in a run that hold over four times their share of the squared returns, if any.

    That is the default length of a block in ``compare_strategies``.
    """
    rows = round(len(returns) ** 0.5)
    shares = (returns**2).rolling(rows).sum() / (returns**2).sum()
    if not shares.max() > 4 * rows / len(returns):
        return None
    return Concentration(str(returns.name), shares.idxmax(), rows, float(shares.max()))
