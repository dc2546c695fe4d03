"""What chapter 20 makes of a trial of risk models."""

import pandas as pd

from stocknet_utils.chapters.held_out import FIRST_FRESH_YEAR
from stocknet_utils.chapters.prose import joined
from stocknet_utils.data.panel import History
from stocknet_utils.portfolios.risk_rivals import NETWORK_MODEL, RISK_RIVALS
from stocknet_utils.studies.risk_trial import RiskTrial

RISK_TARGET = -0.05  # against the best rival, set before the recipe was chosen


def split_trial(trial: RiskTrial, history: History) -> tuple[RiskTrial, RiskTrial | None]:
    """The periods to report, and apart from them any that chose the recipe.

    Where under two periods are held out, those to report are the ones that chose it.
    """
    if history.source not in ("sp500", "simulated"):
        return trial, None
    fresh = trial.dates >= FIRST_FRESH_YEAR
    if history.source == "simulated" or fresh.sum() < 2:
        return trial, trial
    seen = None if fresh.all() else trial.between(end=trial.dates[~fresh][-1])
    return trial.between(trial.dates[fresh][0]), seen


def against_best(trial: RiskTrial, tests: pd.DataFrame | None = None) -> pd.DataFrame:
    """For ``volatility`` and ``left``: the ``rival`` that did best, the ``gap``, and ``words``."""
    summary, rows = trial.summary, {}
    for measure in ("volatility", "left"):
        rival = summary.loc[list(RISK_RIVALS), measure].idxmin()
        gap = summary.at[NETWORK_MODEL, measure] / summary.at[rival, measure] - 1
        words = gap_words(gap, None if tests is None else tests.at[(measure, rival), "reliable"])
        rows[measure] = {"rival": rival, "gap": gap, "words": words}
    return pd.DataFrame.from_dict(rows, orient="index")


def gap_words(gap: float, reliable: bool | None) -> str:
    """A relative difference and its test, if it had one.

    Examples
    --------
    >>> gap_words(-0.048, True), gap_words(0.01, False), gap_words(0.01, None)
    ('4.8% lower (reliably)', '1.0% higher (which could be luck)', '1.0% higher')
    """
    verdict = "" if reliable is None else " (reliably)" if reliable else " (which could be luck)"
    return f"{abs(gap):.1%} {'lower' if gap < 0 else 'higher'}{verdict}"


def target_verdict(gaps: pd.Series) -> str:
    """Whether the gaps of :func:`against_best` reach the target.

    Examples
    --------
    >>> target_verdict(pd.Series({"volatility": -0.01, "left": -0.06}))
    'met for hedges and missed for portfolios'
    """
    uses, met = pd.Series({"volatility": "portfolios", "left": "hedges"}), gaps <= RISK_TARGET
    sides = {"met": uses[met], "missed": uses[~met]}
    return joined(f"{word} for {joined(names)}" for word, names in sides.items() if len(names))


def risk_table(trial: RiskTrial) -> pd.DataFrame:
    """A trial's summary, headed for a reader."""
    headings = {"left": "Left after hedging", "surprise": "Realised / forecast"}
    table = trial.summary.rename(columns=headings).rename(columns=str.capitalize)
    return table.rename_axis("Model")
