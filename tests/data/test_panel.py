from datetime import date

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.chapters.examples import example_stocks


@pytest.fixture
def prices():
    return sn.simulate_market(8, 100).prices.set_axis(list("ABCDEFGH"), axis="columns")


def test_log_returns_fill_nothing():
    returns = sn.log_returns(pd.DataFrame({"A": [1, np.e, None, 1, 1]}))
    np.testing.assert_allclose(returns["A"], [1, np.nan, np.nan, 0])
    assert returns.index.tolist() == [1, 2, 3, 4]


def test_log_returns_refuse_returns_and_shuffled_dates(prices):
    with pytest.raises(sn.InputError, match="positive"):
        sn.log_returns(sn.log_returns(prices))
    with pytest.raises(sn.InputError, match="order of date"):
        sn.log_returns(prices.sample(frac=1, random_state=0))


def test_a_halt_is_bridged_and_counted_and_its_move_lands_on_the_day_trading_resumes(prices):
    halted = prices.copy()
    halted.iloc[10:13, 0] = np.nan
    panel = sn.load(prices=halted)
    assert panel.report.bridged.to_dict() == {"A": 3}
    expected = [0, 0, 0, np.log(prices.iloc[13, 0] / prices.iloc[9, 0])]
    np.testing.assert_allclose(panel.returns.iloc[9:13, 0], expected)
    assert halted.isna().sum().sum() == 3


def test_a_halt_across_the_edge_of_a_window_is_no_listing(prices):
    prices.iloc[[20, 60], 0] = np.nan
    panel = sn.load(prices=prices, start=prices.index[20], end=prices.index[60])
    assert panel.prices["A"].iloc[[0, -1]].tolist() == prices["A"].iloc[[19, 59]].tolist()


def test_nothing_is_filled_outside_a_listing(prices):
    prices.iloc[:2, 0] = prices.iloc[-6:, 1] = np.nan
    history = sn.load_history(prices=prices)
    assert history.prices.isna().sum().tolist() == [2, 6, 0, 0, 0, 0, 0, 0]
    left_out = history.window().report.left_out
    assert "start on 2018-01-03" in left_out["A"] and "end on 2018-05-10" in left_out["B"]
    assert history.window(prices.index[2], prices.index[-7]).report.left_out.empty


def test_each_unusable_stock_is_listed_with_its_reason(prices):
    steps = np.arange(100)
    prices["FLAT"] = 5.0
    prices["CASH"] = 1.001**steps
    prices["TWIN"] = prices["B"]
    prices["PENCE"] = 100 * prices["B"]
    prices["STALE"] = prices["C"].iloc[steps // 3 * 3].to_numpy()
    prices["GAPPY"] = prices["D"].mask((steps % 9 == 5) & (steps < 99))
    prices["JUST"] = prices["E"].mask(steps % 10 == 5)
    panel = sn.load(prices=prices)
    assert panel.report.left_out.to_dict() == {
        "CASH": "constant in its rate of growth",
        "FLAT": "constant",
        "GAPPY": "missing on 11% of the days",
        "PENCE": "a copy of B",
        "STALE": "unchanged on 67% of the days",
        "TWIN": "a copy of B",
    }
    assert panel.stocks.index.tolist() == panel.returns.columns.tolist() == [*"ABCDEFGH", "JUST"]
    assert "TWIN: a copy of B" in str(panel.report)


def test_a_stock_can_be_usable_in_one_window_and_not_in_another(prices):
    prices.iloc[:50, 0] = prices.iloc[50, 0]
    history = sn.load_history(prices=prices)
    assert "A" not in history.window(end=prices.index[49]).prices
    assert "A" in history.window(last_rows=50).prices


@pytest.mark.parametrize("row", [0, 40, 99])
def test_a_date_on_which_few_stocks_trade_is_skipped(prices, row):
    prices.iloc[row, 1:] = np.nan
    panel = sn.load(prices=prices)
    assert panel.prices.shape == (99, 8)
    assert (
        f"Skipped 1 date on which most stocks have no price, starting with {prices.index[row]:%F}"
        in str(panel.report)
    )


def test_last_rows_apply_only_without_dates(prices):
    panel = sn.load(prices=prices, last_rows=30)
    assert panel.prices.index.equals(prices.index[-30:]) and "last 30 rows" in str(panel.report)
    dated = sn.load(prices=prices, start=2018, last_rows=30)
    assert len(dated.prices) == 100 and "last" not in dated.report.notes[-1]
    assert len(sn.load_history(prices=prices, last_rows=30).prices) == 30


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("2018-02-01", "2018-02-28"),
        ("2018-02", "2018-02"),
        (20180201, 20180228),
        (date(2018, 2, 1), pd.Timestamp("2018-02-28 00:00+10:00")),
    ],
)
def test_both_ends_of_a_window_are_included(prices, start, end):
    assert sn.load(prices=prices, start=start, end=end).prices.index.equals(
        prices.loc["2018-02"].index
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": "01/02/2018"}, "such as 2021-03-31"),
        ({"end": "2018-13"}, "such as 2021-03-31"),
        ({"start": 2030}, "run from 2018-01-01 to 2018-05-18"),
        ({"start": "2018-03", "end": "2018-01"}, "0 rows"),
        ({"last_rows": 0}, "at least 5"),
        ({"last_rows": "60"}, "last_rows must be a whole number"),
        ({"jumps": True}, "jumps must be keep, splice, drop"),
        ({"data": "simulated"}, "not both"),
        ({"jumps": "splcie"}, "keep, splice, drop"),
    ],
)
def test_bad_options_name_the_cause(prices, options, cause):
    with pytest.raises(sn.InputError, match=cause):
        sn.load(prices=prices, **options)


def test_no_periods_at_all_are_refused(prices):
    with pytest.raises(sn.InputError, match="most must be a whole number"):
        sn.calendar_periods(sn.load_history(prices=prices), most=0)


def test_options_for_a_file_are_not_ignored_without_one(prices):
    with pytest.raises(sn.InputError, match="give it too"):
        sn.load(stocks="sectors.csv")
    with pytest.raises(sn.InputError, match="prices="):
        sn.load(prices)


def test_too_few_usable_stocks_are_refused_with_the_reasons(prices):
    with pytest.raises(sn.InputError, match=r"(?s)1 of 2 stocks.*B: constant"):
        sn.load(prices=prices[["A"]].assign(B=1.0))


@pytest.mark.parametrize(
    ("step", "period", "rows"),
    [
        ("B", "day", 261),
        ("D", "day", 365),
        ("W-FRI", "week", 52),
        ("BME", "month", 12),
        ("QE", "quarter", 4),
    ],
)
def test_frequency_comes_from_the_dates(prices, step, period, rows):
    panel = sn.load(prices=prices.set_axis(pd.date_range("2000", periods=100, freq=step)))
    assert panel.period == period and panel.rows_per_year == pytest.approx(rows, rel=0.015)


def test_midnight_east_of_greenwich_is_the_date_as_written(prices):
    panel = sn.load(prices=prices.tz_localize("Australia/Sydney"))
    assert panel.prices.index.tolist() == prices.index.tolist()


@pytest.mark.parametrize(
    "reshape",
    [
        lambda wide: wide,
        lambda wide: wide[::-1],
        lambda wide: wide.reset_index(),
        lambda wide: wide.set_axis(wide.index.strftime("%F")),
        lambda wide: wide.rename_axis(columns="ticker").stack().rename("close").reset_index(),
        lambda wide: pd.concat({"Close": wide, "Volume": wide * 0 + 7}, axis="columns"),
    ],
)
def test_a_dataframe_in_any_shape_gives_the_same_panel(prices, reshape):
    panel = sn.load(prices=reshape(prices))
    assert panel.prices.columns.tolist() == prices.columns.tolist()
    np.testing.assert_allclose(panel.prices, prices, rtol=1e-14)


def test_a_dataframe_of_returns_gives_them_back(prices):
    returns = sn.log_returns(prices)
    with pytest.raises(sn.InputError, match="values"):
        sn.load(prices=returns)
    np.testing.assert_allclose(sn.load(prices=returns, values="log-returns").returns, returns)


def test_a_dataframe_past_the_limits_is_refused():
    wide = pd.DataFrame(np.ones((5, 10_001)), pd.bdate_range("2020", periods=5))
    with pytest.raises(sn.InputError, match="too large"):
        sn.load(prices=wide)


@pytest.mark.parametrize("by_index", [True, False])
def test_labels_follow_the_tickers_and_a_single_class_is_no_level(prices, by_index):
    table = pd.DataFrame({"ticker": list("CBA"), "sector": "same", "industry": list("xyy")})
    panel = sn.load(prices=prices, stocks=table.set_index("ticker") if by_index else table)
    assert panel.stocks["industry"].dropna().to_dict() == {"A": "y", "B": "y", "C": "x"}
    assert panel.levels == ["industry"] and sn.load(prices=prices).levels == []


def test_no_path_reaches_the_title_or_the_report(prices, tmp_path):
    prices.to_csv(tmp_path / "mine.csv")
    panel = sn.load(prices=tmp_path / "mine.csv")
    assert "mine.csv" in panel.title and panel.source == "file"
    assert str(tmp_path) not in panel.title + str(panel.report) + repr(panel)


def test_examples_span_the_sectors_and_honour_a_preference(prices):
    panel = sn.load(last_rows=253)
    chosen = example_stocks(panel, 4)
    assert panel.stocks.loc[chosen, "sector"].nunique() == 4
    assert example_stocks(panel, 2, preferred=["NONE", "UTI03"]) == ["UTI03", chosen[0]]
    assert sorted(example_stocks(sn.load(prices=prices), 99)) == list("ABCDEFGH")
