import numpy as np
import pandas as pd

import stocknet_utils as sn
from stocknet_utils.chapters.figures.panel import plot_growth, plot_memory, plot_sectors, plot_tails


def test_prices_are_drawn_as_pictures_and_names_as_text():
    prices = sn.simulate_market(2, 30).prices.set_axis(["_a", r"$\x$"], axis="columns")
    returns = sn.log_returns(prices)
    figure = plot_growth(prices, prices, returns)
    figure.canvas.draw()
    assert len(figure.axes[0].get_legend().get_texts()) == 3
    assert all(line.get_rasterized() for axes in figure.axes for line in axes.lines)
    points = plot_memory(prices["_a"], returns["_a"], "week").axes[0].collections[0].get_offsets()
    np.testing.assert_array_equal(points, np.c_[prices["_a"][:-1], prices["_a"][1:]])


def test_the_tails_hold_every_return():
    scores = np.append(np.random.default_rng(0).standard_normal(500), -17)
    heights, edges, _ = plot_tails(scores).axes[1].patches[0].get_data()
    np.testing.assert_allclose(heights @ np.diff(edges), 1)


def test_sectors_count_the_unlabelled_and_say_when_they_are_cut():
    few, many = pd.Series(["a", "a", None]), pd.Series(map(str, range(50)))
    left, right = plot_sectors({"few": few, "many": many}).axes
    assert [bar.get_width() for bar in left.patches] == [2, 1]
    assert len(right.patches) == 20 and "of 50" in right.get_xlabel()
