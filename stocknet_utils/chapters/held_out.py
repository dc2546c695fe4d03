"""Judge ``embed_stocks`` on periods that did not choose it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from stocknet_utils.data.panel import History, Panel
from stocknet_utils.data.windows import calendar_periods
from stocknet_utils.embedding.neighbours import later_correlation, misfits
from stocknet_utils.embedding.scores import analogy_accuracy, neighbour_precision, panel_labels
from stocknet_utils.studies.embedding_rivals import OURS, mean_scores

FIRST_FRESH_YEAR = "2019"  # the S&P 500 before it chose the recipe
SMALL_CHANGE = 0.005


@dataclass(frozen=True, eq=False)
class Periods:
    """A history's periods, sorted by whether they may be reported.

    Attributes
    ----------
    held_out : dict of Panel
        Those to report, by name and in order of time.
    seen : dict of Panel
        Those that chose the recipe.
    """

    held_out: dict[str, Panel]
    seen: dict[str, Panel]

    @property
    def flattered(self) -> bool:
        """Whether the periods to report chose the recipe, for want of any others."""
        return not self.seen.keys().isdisjoint(self.held_out)


def split_periods(history: History) -> Periods:
    """Keep the periods that chose the recipe out of those to report, unless there is no other."""
    periods = calendar_periods(history)
    tuned = history.source in ("sp500", "huge")
    seen = {name: panel for name, panel in periods.items() if tuned and name < FIRST_FRESH_YEAR}
    return Periods({name: periods[name] for name in periods if name not in seen} or periods, seen)


def change_verdict(changes: pd.Series) -> int:
    """From a step's change of score in each period: 1 if it helps, −1 if it harms, else 0.

    The mean must move by ``SMALL_CHANGE``, and a gain must also show in four periods of five.
    """
    if changes.mean() <= -SMALL_CHANGE:
        return -1
    return int(changes.mean() >= SMALL_CHANGE and (changes > 0).mean() >= 0.8)


def standing(ours: pd.Series, rival: pd.Series) -> str:
    """From two methods' scores by period, the words that follow "ours is"."""
    lead = ours - rival
    word = "level" if abs(lead.mean()) < SMALL_CHANGE else "ahead" if lead.mean() > 0 else "behind"
    if len(lead) == 1:
        return word
    return f"{word} on average, leading in {(lead > 0).sum() or 'none'} of the {len(lead)} periods"


def graph_by_cleaning(
    uncleaned: pd.DataFrame, rivals: pd.DataFrame, ablations: pd.DataFrame
) -> pd.DataFrame:
    """Each graph's mean AMI on raw and on cleaned returns, from three `score_methods` tables."""
    raw, altered = (mean_scores(scores)["mean"] for scores in (uncleaned, ablations))
    rows = {graph: [raw[graph], altered[f"{graph} as the graph"]] for graph in raw.index}
    rows["Ours"] = [altered["No cleaning at all"], mean_scores(rivals).at[OURS, "mean"]]
    return pd.DataFrame(rows, ["Raw returns", "Cleaned returns"]).T.rename_axis("Graph")


def question_scores(vectors: Mapping[str, pd.DataFrame], labels: pd.DataFrame) -> pd.DataFrame:
    """The share of right neighbours and analogies at each level, by method and by ``Chance``."""
    columns = {}
    for name, rows in vectors.items():
        near, analogies = neighbour_precision(rows, labels), analogy_accuracy(rows, labels)
        columns[name] = [*near["precision"], *analogies["accuracy"]]
    columns["Chance"] = [*near["chance"], *analogies["chance"]]
    questions = [
        f"{kind}, {level.replace('_', '-')}"
        for kind, table in {"Neighbours": near, "Analogies": analogies}.items()
        for level in table.index
    ]
    return pd.DataFrame(columns, pd.Index(questions, name="Question"))


def next_period_correlation(
    vectors: Mapping[str, dict[str, pd.DataFrame]], periods: Mapping[str, Panel]
) -> pd.DataFrame | None:
    """The mean ``later_correlation`` of each period's vectors, by method, in the period after it.

    None if no two periods in a row share more stocks than a stock has neighbours.
    """
    tables = [
        later_correlation(vectors[this], periods[following].returns)
        for this, following in pairwise(periods)
        if len(periods[this].stocks.index.intersection(periods[following].stocks.index)) > 5
    ]
    return sum(tables) / len(tables) if tables else None


def repeated_misfits(
    vectors: Mapping[str, pd.DataFrame], periods: Mapping[str, Panel], level: str
) -> tuple[pd.DataFrame, int]:
    """The last period's ``misfits``, and the number of periods that have labels at that level.

    The column ``periods`` counts those in which the stock traded like the same class.
    """
    found = [
        misfits(vectors[name], panel.stocks[level])
        for name, panel in periods.items()
        if level in panel_labels(panel)
    ]
    times = pd.concat(found).set_index("trades like", append=True).index.value_counts()
    last = found[-1].assign(periods=[times[pair] for pair in found[-1]["trades like"].items()])
    return last.sort_values(["periods", "share"], ascending=False), len(found)
