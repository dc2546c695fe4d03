import itertools

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from stocknet_utils.chapters import plot_nearest
from stocknet_utils.chapters.figures.queries import plot_chance
from stocknet_utils.chapters.figures.walks import plot_sentences
from stocknet_utils.embedding.vectors import Embedding
from stocknet_utils.plots.tuning import plot_effects, plot_scan
from stocknet_utils.studies.tuning import tune_node2vec


@pytest.mark.parametrize("dim", [2, 8])
def test_names_in_the_close_up_do_not_overlap(dim):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3, dim))[np.arange(11) % 3] + rng.normal(0, 0.01, (11, dim))
    names = [f"ST{k}" for k in range(11)]
    view = Embedding(pd.DataFrame(points, names)).project(3)
    figure = plot_nearest(view, view, names[0], names[1:])
    figure.canvas.draw()
    texts = figure.axes[1].texts
    assert [text.get_text() for text in texts] == names
    boxes = [Text.get_window_extent(text) for text in texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_sentences_show_tickers_as_text():
    sectors = pd.Series({r"$\x$": "_a $1$", "B": None})
    figure = plot_sentences(pd.DataFrame([sectors.index]), sectors)
    figure.canvas.draw()
    assert [text.get_text() for text in figure.axes[0].texts] == [r"\$\x\$", "B"]


def test_a_scan_of_one_run_can_be_drawn():
    labels = pd.DataFrame({"sector": np.arange(10) // 5})
    tuning = tune_node2vec(nx.barbell_graph(5, 0), labels, grid={}, seeds=1)
    scan = plot_scan(tuning)
    assert scan.axes[0].lines[0].get_ydata().tolist() == tuning.table["v_measure"].tolist()
    for figure in (scan, plot_effects(tuning), plot_chance(tuning.by_level())):
        figure.canvas.draw()
