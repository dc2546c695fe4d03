import numpy as np
import pandas as pd
import pytest

from stocknet_utils.data.panel import load_history
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.embedding.alignment import align_periods, follow
from stocknet_utils.plots import plot_rolling
from stocknet_utils.plots.rolling import plot_journey
from stocknet_utils.studies.rolling import rolling_networks

# What an earlier test left open may be collected during one of these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


def test_measures_that_do_not_exist_are_said_and_the_others_drawn():
    history = load_history(prices=simulate_market(n_stocks=12, n_days=200).prices)
    measures = rolling_networks(history, span=50, step=25, penalty=50).measures
    figure = plot_rolling(measures)
    panels = {axes.get_title("left"): axes for axes in figure.axes}
    empty = [title for title, axes in panels.items() if axes.texts]
    assert empty == ["Negative share", "Balance", "Within a sector"]
    np.testing.assert_array_equal(
        panels["MST length"].lines[0].get_ydata(), measures["tree_length"]
    )


def test_a_journey_draws_tickers_that_look_like_formulas():
    tickers = [r"$\bad$", "_B", "C", "D"]
    rng = np.random.default_rng(0)
    periods = [pd.DataFrame(rng.normal(size=(4, 3)), tickers) for _ in range(4)]
    aligned = align_periods(periods, pd.date_range("2020", periods=4, freq="YE"))
    figure = plot_journey(follow(aligned, tickers[0]))
    figure.canvas.draw()
    assert len(figure.legends[0].get_texts()) == 3
