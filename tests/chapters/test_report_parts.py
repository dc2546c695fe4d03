"""The report's windows, yardsticks and tables."""

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils import chapters
from stocknet_utils.chapters import Parameters


@pytest.fixture(scope="module")
def history():
    market = sn.simulate_market(30, 1100)
    return sn.load_history(prices=market.prices, stocks=market.stocks, jumps="keep")


def test_the_main_window_is_a_chapters(history):
    assert len(chapters.main_window(history, Parameters()).prices) == 253
    assert len(chapters.main_window(history, Parameters(start="2000")).prices) == 1100
    year = history.prices.index[400].year
    window = chapters.main_window(history, Parameters(network_start=year, network_end=year))
    assert set(window.prices.index.year) == {year}


@pytest.mark.parametrize(("rows", "expected"), [((800, 1000), (600, 800)), ((50, 250), (250, 450))])
def test_the_other_window_adjoins_and_shares_no_return(history, rows, expected):
    dates = history.prices.index
    other = chapters.other_window(history, history.window(*dates[list(rows)]))
    assert other.prices.index[[0, -1]].equals(dates[list(expected)])
    assert chapters.other_window(history, history.window(dates[100])) is None


def test_a_change_planted_at_the_event_stands_out_from_other_dates():
    moves = np.random.default_rng(0).normal(0, 0.01, (1100, 20))
    moves[550:, 1:6] += moves[550:, :1]
    dates = pd.bdate_range("2015-01-01", periods=1100)
    prices = pd.DataFrame(50 * np.exp(moves.cumsum(axis=0)), dates).add_prefix("S")
    params = Parameters(event=str(dates[550].date()), draws=39)
    found = chapters.changes_around(sn.load_history(prices=prices), "market", params)
    assert found.split == dates[550] == found.summary["change"].idxmax()
    assert found.test.p_value == 1 / 40
    assert list(found.others) == [dates[550 - found.span], dates[550 + found.span]]
    with pytest.raises(sn.ShortHistoryError, match="these data have 9 and 1,090"):
        chapters.changes_around(
            sn.load_history(prices=prices), None, Parameters(event=str(dates[10].date()))
        )


def test_random_signs_leave_almost_no_link(history):
    panel = history.window()
    assert chapters.links_by_luck(panel, "market", Parameters()) <= 2
    assert len(sn.significant_links(panel).links) > 20


def test_the_table_of_hedges_is_that_of_hedge(history):
    panel = history.window(last_rows=253)
    ticker = panel.prices.columns[7]
    row, one = chapters.hedge_table(panel).loc[ticker], sn.hedge(panel, ticker)
    words = dict(part.replace("−", "-").split() for part in row["Basket"].split(", "))
    assert pd.Series(words).astype(float).to_dict() == pytest.approx(
        one.weights.to_dict(), abs=0.005
    )
    assert row["Should remove"] == pytest.approx(one.removed)


def test_a_mislabelled_stock_is_a_misfit_in_both_windows():
    rng = np.random.default_rng(0)
    moves = rng.normal(0, 0.01, (400, 3)).repeat(20, axis=1) + rng.normal(0, 0.01, (400, 60))
    prices = pd.DataFrame(50 * np.exp(moves.cumsum(axis=0)), pd.bdate_range("2020", periods=400))
    prices = prices.add_prefix("S")
    stocks = pd.DataFrame({"ticker": prices.columns, "sector": np.repeat([*"ABC"], 20)})
    stocks.loc[0, "sector"] = "C"
    history = sn.load_history(prices=prices, stocks=stocks)
    panel = history.window(last_rows=200)
    found = chapters.lasting_misfits(panel, chapters.other_window(history, panel))
    assert found[["trades like", "again"]].to_dict("index") == {
        "S0": {"trades like": "A", "again": True}
    }
