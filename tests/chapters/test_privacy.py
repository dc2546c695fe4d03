import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import stocknet_utils as sn
from stocknet_utils.chapters import Chapter
from stocknet_utils.chapters.privacy import is_private
from stocknet_utils.plots.style import subplots

HISTORY = sn.load_history(prices=sn.simulate_market(10, 500).prices)
DATES = HISTORY.prices.index


def test_the_tables_that_give_the_returns_away_are_private():
    backtest = sn.walk_forward(HISTORY, draws=0, holdings=3)
    weights = backtest.weights.stack().to_frame("weight")
    # On the day after a rebalance, each portfolio's return is its weights times the stocks'.
    date = backtest.eligible.index[0]
    earned = backtest.with_frictions(cost=0).ledger.returns.iloc[0]
    truth = np.expm1(HISTORY.returns.loc[date:].iloc[1])
    np.testing.assert_allclose(backtest.weights.xs(date) @ truth, earned)

    for table in (backtest.wealth, backtest.wealth.T, backtest.wealth.reset_index(), weights):
        assert is_private(table, DATES)
    assert not is_private(backtest.summary, DATES)
    assert not is_private(sn.rolling_networks(HISTORY).summary, DATES)
    assert is_private(sn.rolling_networks(HISTORY, step=1, span=240).summary, DATES)


@pytest.mark.parametrize(
    ("draw", "as_picture"),
    [
        (lambda axes, panel: axes.plot(panel.prices.iloc[100:, 0]), True),
        (lambda axes, panel: axes.scatter(*panel.returns.to_numpy().T[:2]), True),
        (lambda axes, panel: axes.fill_between(panel.prices.index, panel.prices.iloc[:, 0]), True),
        (lambda axes, panel: axes.plot(panel.prices.iloc[::21, 0]), False),
        (lambda axes, panel: axes.plot(pd.Series(range(100))), False),
    ],
)
def test_a_saved_figure_holds_no_coordinate_for_each_row(draw, as_picture, tmp_path):
    chapter = Chapter("mine", {"results": str(tmp_path)})
    figure, axes = subplots()
    draw(axes, chapter.panel)
    chapter.figure(figure, "figure", caption="", alt="")
    assert bool(PdfReader(tmp_path / "mine/figure.pdf").pages[0].images) == as_picture
