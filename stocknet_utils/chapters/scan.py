"""The scan of hyperparameters that two chapters share, and how far to believe its winner."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.cache import cached
from stocknet_utils.common.wording import level_name
from stocknet_utils.data.panel import Panel
from stocknet_utils.embedding.scores import (
    cluster_scores,
    panel_labels,
    scorable_levels,
    shared_neighbours,
)
from stocknet_utils.embedding.tree import correlation_tree
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.studies.tuning import Tuning, tune_node2vec


class Ties(NamedTuple):
    """The ``noise`` of one run, the ``margin`` that a real gap exceeds, and the points ``tied``."""

    noise: float
    margin: float
    tied: int


def tune_panel(panel: Panel, params: Parameters) -> Tuning | None:
    """Scan a panel's correlation tree once, and keep the result on disk; None without labels."""
    labels = panel_labels(panel)
    if labels.columns.empty:
        return None
    options = params.model_dump(include={"grid", "seeds", "engine", "seed", "jobs"})
    return _tune_tree(panel.returns, labels, **options)


@cached
def _tune_tree(returns: pd.DataFrame, labels: pd.DataFrame, **options: Any) -> Tuning:
    return tune_node2vec(correlation_tree(returns), labels, **options)


def ties_with_best(table: pd.DataFrame, seeds: int) -> Ties | None:
    """Count the other points of a ``Tuning.table`` within two standard errors of its best.

    The spread over seeds is pooled across the points. One seed or one point gives None.
    """
    if seeds < 2 or len(table) < 2:
        return None
    noise = float(np.sqrt((table["seed_sd"] ** 2).mean()))
    margin = 2 * noise * np.sqrt(2 / seeds)
    scores = table["v_measure"]
    return Ties(noise, margin, int((scores.iloc[1:] >= scores.iloc[0] - margin).sum()))


def swings(effects: pd.Series) -> pd.Series:
    """How far each hyperparameter that was varied moves ``Tuning.effects()``, largest first."""
    by_name = effects.groupby("hyperparameter", sort=False)
    return (by_name.max() - by_name.min())[by_name.size() > 1].sort_values(ascending=False)


def retest_periods(panel: Panel, other: Panel | None) -> dict[str, Panel]:
    """The scan's period by name, and the other one if the stocks in both can still be scored."""
    periods = {"Same period": panel}
    if other is not None:
        labels = panel_labels(panel)
        common = labels.reindex(labels.index.intersection(other.stocks.index))
        if not scorable_levels(common).columns.empty:
            later = other.prices.index[0] > panel.prices.index[0]
            periods["Next period" if later else "Previous period"] = other
    return periods


def clear_gap(one: pd.Series, other: pd.Series) -> bool:
    """Whether two rows of a ``retest`` differ by more than two standard errors."""
    gap = one["v_measure"] - other["v_measure"]
    return bool(abs(gap) > 2 * np.hypot(one["error"], other["error"]))


def compare_runs(
    first: Embedding, runs: Mapping[str, Embedding], labels: pd.DataFrame
) -> pd.DataFrame:
    """By run: its agreement with the first and, if there are labels, its own mean AMI."""
    similarities = first.pair_similarities()
    rows = {}
    for name, run in runs.items():
        rows[name] = {
            "Same neighbours": shared_neighbours(first.vectors, run.vectors),
            "Correlation of similarities": np.corrcoef(similarities, run.pair_similarities())[0, 1],
        }
        if not labels.columns.empty:
            rows[name]["AMI"] = cluster_scores(run.vectors, labels)["ami"].mean()
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("Run")


def form_scores(
    forms: Mapping[str, list[Embedding]], labels: pd.DataFrame, *, seed: int = 0
) -> pd.DataFrame:
    """By form of Word2Vec: the AMI at each level, and the ``Mean`` with its ``Seed sd``.

    The mean leaves industry groups out, so that it compares with the book's other figures.
    """
    rows = {}
    for name, runs in forms.items():
        ami = pd.DataFrame([cluster_scores(run, labels, seed=seed)["ami"] for run in runs])
        mean = ami.drop(columns="industry_group", errors="ignore").mean(axis=1)
        rows[name] = {**ami.mean().rename(level_name), "Mean": mean.mean(), "Seed sd": mean.std()}
    return pd.DataFrame(rows).T.rename_axis("Form")
