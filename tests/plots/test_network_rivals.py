import numpy as np
import pandas as pd
import pytest

from stocknet_utils.chapters import plot_purity, plot_similarity_measures
from stocknet_utils.plots import network_rivals as plots
from stocknet_utils.studies.network_rivals import compare_measures, compare_networks, rival_networks

RETURNS = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 10))).cumsum(axis=1)
SECTORS = pd.Series([*"xxxxxyyyyy"])


def test_overlaps_show_each_pair_of_networks_once():
    overlap = compare_networks(rival_networks(RETURNS)).overlap
    shown = [text.get_text() for text in plots.plot_overlaps({"": overlap}).axes[0].texts]
    assert shown == [f"{value:.0%}" for value in overlap.to_numpy()[np.tril_indices(5, -1)]]


def test_bars_are_the_purity_and_the_share_of_stocks_reached():
    summary = compare_networks(rival_networks(RETURNS, size="tree"), SECTORS).summary
    left, right = plot_purity({"": summary}, 0.4, 10).axes
    assert [bar.get_width() for bar in left.patches] == summary.purity.tolist()
    assert [bar.get_width() for bar in right.patches] == (1 - summary.isolated / 10).tolist()


@pytest.mark.parametrize(("sectors", "panels"), [(SECTORS, 2), (None, 1)])
def test_measures_keep_their_order_and_drop_purity_without_labels(sectors, panels):
    measures = compare_measures(RETURNS, sectors)
    figure = plot_similarity_measures(measures)
    assert len(figure.axes) == panels
    shown = [text.get_text() for text in figure.axes[-1].texts]
    assert shown == [f"{value:.0%}" for value in measures.overlap]
