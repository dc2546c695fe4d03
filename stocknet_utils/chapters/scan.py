"""The scan of hyperparameters that two chapters share."""

from typing import Any

import pandas as pd

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.cache import cached
from stocknet_utils.data.panel import Panel
from stocknet_utils.embedding.scores import panel_labels
from stocknet_utils.embedding.tree import correlation_tree
from stocknet_utils.studies.tuning import Tuning, tune_node2vec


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
