"""Input that is ambiguous, damaged or too large, and the options that settle it."""

import gzip

import numpy as np
import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading import delimited, limits
from stocknet_utils.data.reading.prices import read_prices

GOOD = "date,A,B\n2023-03-01,1.5,2.5\n"
END = "2023-03-03,1.7,2.7\n"
REFUSED = [
    ("", "is empty"),
    ("date,A,B\n", "no column of dates"),
    ("2023-03-01,1.5\n2023-03-02,1.6\n", "row 1: no header"),
    ("date,A\n2023-03-01,\n", "no prices"),
    ("date,A,\n2023-03-01,1.5,2.5\n", "column 3: .* no ticker"),
    ("date,A\n2023-03-01,1,5\n2023-03-02,1,6\n", "row 2 has 3 cells"),
    (f"{GOOD}2023-03-02,1,600.5,2.6\n{END}", "row 3 has 4 cells"),
    (f"Title\n\n{GOOD}\n2023-03-02,ca. 1.6,2.6\n", "row 6, column 2: 'ca. 1.6' is not a number"),
    (f"{GOOD}2023-03-02,inf,2.6\n", "row 3, column 2: 'inf'"),
    (f'{GOOD}2023-03-02,"1,6",2.6\n', "row 3, column 2: .*decimal point"),
    (f"{GOOD}2023-03-02,-999,2.6\n", "row 3, column 2: .*negative"),
    (f"{GOOD}2023-03-02,1.6%,2.6\n", "--values percent"),
    (f"{GOOD}2023-02-30,1.6,2.6\n", "row 3, column 1: .*not a possible date"),
    (f"{GOOD}soon,1.6,2.6\n{END}", "row 3, column 1: 'soon' is not a date"),
    (f"{GOOD},1.6,2.6\n{END}", "row 3, column 1: the date is missing"),
    (f"date,A,B\nsoon,1.6,2.6\n{END}", "row 2, column 1: 'soon' is not a date"),
    ("date,A\n01-Mar,1.5\n02-Mar,1.6\n", "no column of dates"),
    ("date,A\n13/01/2023,1.5\n01/14/2023,1.6\n", "day first, but .*row 3"),
    ("date,A\n2023-11-03,7\n2023-12-03,2\n13/03/2023,3\n", "swapped"),
    ("date,A,A\n2023-03-01,1.5,2.5\n", "A has different values on 2023-03-01"),
    ("time,A\n2023-03-01 09:30,1.5\n2023-03-01 09:31,1.6\n", "intraday"),
    ("date;A\n2023-03-01;1.455\n2023-03-02;990\n", "row 2, column 2: .*--decimal"),
    ('date,A\n2023-03-01,"1,455"\n', "--decimal"),
    ("date,ticker,close\n2023-03-01,A,1.5\n2023-03-02,,1.6\n", "row 3, column 2: the ticker"),
    ("date,ticker,open,volume\n2023-03-01,A,1.5,9\n", "no column of closing prices"),
    ("date,Open,High,Low\n2023-03-01,1.5,1.6,1.4\n", "no column of closing prices"),
    ("date,ticker,ret\n2023-03-01,A,0.01\n", "--values returns"),
]


@pytest.mark.parametrize(("text", "cause"), REFUSED)
def test_refusals_name_file_place_and_cause(write, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_prices(write(text))
    assert "my.csv" in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ambiguous-dates.csv", "--date-order"),
        ("returns-not-prices.csv", "--values returns.*--values percent"),
        ("two-prices-one-day.csv", "2023-03-14"),
        ("absent.csv", "no file or folder"),
    ],
)
def test_troubled_samples(samples, name, cause):
    with pytest.raises(InputError, match=cause):
        read_prices(samples / "troubled" / name)


@pytest.mark.parametrize("name", ["my.xlsx", "my.parquet", "my.csv.gz", "my.zip"])
def test_a_file_that_is_not_what_its_name_says(write, name):
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        read_prices(write(GOOD, name))


def test_an_interrupted_download(panel, tmp_path):
    (tmp_path / "my.csv.gz").write_bytes(gzip.compress(panel.to_csv().encode())[:-200])
    with pytest.raises(InputError, match="cannot be read"):
        read_prices(tmp_path / "my.csv.gz")


@pytest.mark.parametrize("option", ["values", "date_order", "decimal"])
def test_unknown_option_value(write, option):
    with pytest.raises(InputError, match=f"--{option.replace('_', '-')} must be"):
        read_prices(write(GOOD), **{option: "other"})


@pytest.mark.parametrize(("order", "first"), [("day-first", "03-01"), ("month-first", "01-03")])
def test_date_order_settles_dates(samples, order, first):
    prices = read_prices(samples / "troubled/ambiguous-dates.csv", date_order=order)
    assert prices.loc[f"2023-{first}", "ALFA"] == 12.07


def test_two_digit_years_in_front_are_not_taken_for_days(panel, write):
    with pytest.raises(InputError, match="two-digit year"):
        read_prices(write(panel.to_csv(date_format="%y/%m/%d")))


@pytest.mark.parametrize(("decimal", "price"), [(".", 1.455), (",", 1455)])
def test_decimal_settles_numbers(write, decimal, price):
    assert read_prices(write("date;A\n2023-03-01;1.455\n"), decimal=decimal).iloc[0, 0] == price


def test_one_file_settles_the_decimal_mark_for_the_folder(write, tmp_path):
    write("date;close\n2023-03-01;1.455\n", "A.csv")
    write("date;close\n2023-03-01;2,5\n", "B.csv")
    assert read_prices(tmp_path).iloc[0].tolist() == [1455, 2.5]


@pytest.mark.parametrize("pattern", ["%Y-%m", "%Y%m", "%m/%Y", "%b %Y", "%b-%y", "%YM%m"])
def test_months(write, pattern):
    months = pd.date_range("2019-11-30", periods=5, freq="ME", name="Month")
    prices = read_prices(write(pd.DataFrame({"A": 1.5}, months).to_csv(date_format=pattern)))
    assert list(prices.index) == list(months)


@pytest.mark.parametrize(
    "mark", ["", "NA", "#N/A", "#DIV/0!", "null", "-", "n.a.", ".", "NaN", "0"]
)
def test_marks_of_a_missing_price(write, mark):
    prices = read_prices(write(f"{GOOD}2023-03-02,{mark},2.6\n{END}"))
    np.testing.assert_array_equal(prices["A"], [1.5, np.nan, 1.7])


def test_short_rows_stay_in_place(write):
    prices = read_prices(write(f"{GOOD}2023-03-02,1.6\n{END}"))
    np.testing.assert_array_equal(prices, [[1.5, 2.5], [1.6, np.nan], [1.7, 2.7]])
    assert "row 3" in prices.attrs["notes"][-1]


def test_permno_follows_renamed_and_reused_tickers(write):
    rows = ["1,20230301,OLD,1", "1,20230302,NEW,2", "2,20230301,X,3", "3,20230302,X,-4"]
    prices = read_prices(write("\n".join(["PERMNO,date,TICKER,PRC", *rows, "1,20230303,,5"])))
    found = {ticker: column.dropna().tolist() for ticker, column in prices.items()}
    assert found == {"NEW": [1, 2, 5], "X": [4], "X-2": [3]}


@pytest.mark.parametrize(
    ("values", "written"),
    [
        ("returns", lambda r: r),
        ("returns", lambda r: r.map("{:.12%}".format, na_action="ignore")),
        ("percent", lambda r: r * 100),
        ("percent", lambda r: r.map("{:.12%}".format, na_action="ignore")),
        ("log-returns", np.log1p),
    ],
)
@pytest.mark.parametrize("first_row", [0, 1])
def test_returns_give_an_index_that_loses_none(panel, write, values, written, first_row):
    panel.iloc[:10, 1] = panel.iloc[50:, 2] = np.nan
    returns = panel / panel.shift() - 1
    index = read_prices(write(written(returns[first_row:]).to_csv()), values=values)
    assert list(index.index) == list(panel.index)
    np.testing.assert_allclose(index, 100 * panel / panel.bfill().iloc[0], rtol=1e-10)


def test_crsp_codes_for_missing_returns(write):
    rows = [f"1,2023030{day},{ret}" for day, ret in enumerate(["C", "0.1", "-99", "-0.1"], 1)]
    index = read_prices(write("\n".join(["PERMNO,date,RET", *rows])), values="returns")
    np.testing.assert_allclose(index["1"], [100, 110, 99])


@pytest.mark.parametrize(
    ("values", "scale", "cause"),
    [
        ("returns", 100, "--values percent"),
        ("percent", 1, "--values returns"),
        ("returns", 0, "not returns"),
    ],
)
def test_numbers_that_are_not_what_the_user_says(panel, write, values, scale, cause):
    table = (panel / panel.shift() - 1) * scale if scale else panel
    with pytest.raises(InputError, match=cause):
        read_prices(write(table.to_csv()), values=values)


def test_limits_allow_thirty_years_of_5000_stocks():
    assert limits.check_size("my.csv", n_stocks=5000, n_dates=30 * 366) is None


@pytest.mark.parametrize("name", ["wide.csv", "long-kaggle.csv", "folder-yahoo"])
@pytest.mark.parametrize("limit", [("MAX_STOCKS", 5), ("MAX_DATES", 59), ("MAX_CELLS", 359)])
def test_each_limit_holds_for_each_shape(samples, monkeypatch, name, limit):
    monkeypatch.setattr(limits, *limit)
    with pytest.raises(InputError, match=f"too large.*limit is {limit[1]}"):
        read_prices(samples / "prices" / name)


@pytest.mark.parametrize("name", ["wide.csv", "long-kaggle.csv"])
def test_too_many_prices_are_refused_before_loading(samples, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_CELLS", 300)
    monkeypatch.delattr(delimited.arrow_csv, "read_csv")
    with pytest.raises(InputError, match="too large"):
        read_prices(samples / "prices" / name)


def test_months_in_an_unnamed_column_below_a_preamble(write):
    text = "Monthly returns\n\n,Food,Oil\n192607,  2.0,  1.0\n192608, -1.0, -99.99\n"
    index = read_prices(write(text), values="percent")
    assert list(index.index) == list(pd.date_range("1926-06-30", periods=3, freq="ME"))
    np.testing.assert_allclose(index, [[100, 100], [102, 101], [100.98, np.nan]])


def test_prices_in_the_range_of_serial_dates_stay_prices(write):
    text = "Price,Close,\nTicker,005930,000660\nDate,,\n2023-03-01,45000,44986\n"
    assert read_prices(write(text)).iloc[0].to_dict() == {"000660": 44986, "005930": 45000}


def test_a_total_loss_ends_the_prices_and_is_named(write):
    text = "date,A,B\n2023-03-01,0.01,0.02\n2023-03-02,-1,-0.01\n2023-03-03,,0.01\n"
    prices = read_prices(write(text), values="returns")
    assert prices["A"].last_valid_index() == pd.Timestamp("2023-03-02")
    assert prices["A"]["2023-03-02"] == pytest.approx(101 * 1e-4)
    assert any("total loss" in note and "(A)" in note for note in prices.attrs["notes"])
