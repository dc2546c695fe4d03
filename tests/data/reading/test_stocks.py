import pandas as pd
import pytest

from stocknet_utils.common.errors import InputError
from stocknet_utils.data.reading.stocks import read_stocks
from stocknet_utils.data.reading.tables import read_table
from stocknet_utils.data.reading.tickers import match_tickers

SECTORS = ["Information Technology", "Energy", "Financials", "Financials", "Health Care"]


@pytest.mark.parametrize("suffix", ["", ".AX"])
@pytest.mark.parametrize("name", ["index-members.csv", "fund-holdings.csv", "exchange-list.csv"])
def test_samples(samples, panel, name, suffix):
    tickers = [ticker + suffix for ticker in panel.columns]
    stocks = read_stocks(samples / "stocks" / name, tickers=tickers)
    assert list(stocks.index) == tickers
    assert stocks["name"].str.lower().str[:9].tolist() == [f"company {i}" for i in range(6)]
    last = "unknown" if name == "exchange-list.csv" else "Energy"
    assert stocks["sector"].fillna("unknown").tolist() == [*SECTORS, last]


def test_footers_are_not_stocks(samples):
    stocks = read_stocks(samples / "stocks/fund-holdings.csv")
    assert list(stocks.index) == ["005930", "ALFA", "BRKB", "NA", "NAN", "TRUE", "USD"]


def test_loose_and_failed_matches_are_listed(samples):
    stocks = read_stocks(samples / "stocks/index-members.csv", tickers=["BRK-B", "OTHER"])
    assert list(stocks.columns) == ["name", "sector", "sub_industry", "joined"]
    assert stocks.loc["OTHER"].dropna().tolist() == ["OTHER"]
    assert "BRK-B as BRK.B" in stocks.attrs["notes"][1]
    assert "OTHER" in stocks.attrs["notes"][2]


def test_workbook_that_lost_zeros_and_made_a_boolean(tmp_path):
    table = pd.DataFrame({"Code": [5930, True, "NA"], "Industry": ["Chips", "Cars", "Banks"]})
    table.to_excel(tmp_path / "my.xlsx", startrow=2)
    stocks = read_stocks(tmp_path / "my.xlsx", tickers=["005930", "TRUE", "NA"])
    assert stocks["sector"].tolist() == ["Chips", "Cars", "Banks"]


@pytest.mark.parametrize("index_name", [None, "ticker"])
def test_dataframe(index_name):
    table = pd.DataFrame({"sector": ["Banks", None]}, pd.Index(["NA", "B"], name=index_name))
    assert read_stocks(table)["sector"].fillna("").to_dict() == {"NA": "Banks", "B": ""}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_names_stay_as_written(write, encoding):
    names = ["Société Générale", "Münchener Rück", "<b>A&B</b> *x* $1$ =SUM(1)"]
    text = "Ticker;Name\n" + "".join(f"T{i};{name}\n" for i, name in enumerate(names))
    stocks = read_stocks(write(text, encoding=encoding))
    assert stocks.to_dict("list") == {"name": names}


def test_spellings_of_a_label_are_joined(write):
    stocks = read_stocks(write("ticker,sector\nA,ENERGY\nB, Energy \nC,energy.\nC,\n"))
    assert stocks["sector"].tolist() == ["Energy"] * 3


def test_the_column_that_matches_the_prices_is_the_ticker(write):
    path = write("Ticker,ISIN,Sector\nA,DE01,Cars\n")
    assert read_stocks(path, tickers=["DE01"])["sector"].tolist() == ["Cars"]


def test_two_labels_matter_only_for_a_wanted_stock(write):
    path = write("ticker,sector\nA,Cars\nB,Oil\nA,Banks\n")
    assert read_stocks(path, tickers=["B"])["sector"].tolist() == ["Oil"]
    with pytest.raises(InputError, match="row 2 puts A in 'Cars', but row 4"):
        read_stocks(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("ticker,sector\n", "no stocks"),
        ("A,Cars\n", "column of tickers"),
        ("ticker,sector\nB,Cars\n", "No ticker"),
        ("ticker,name,sector\nA,Alfa, Inc.,Cars\n", "row 2 has 4 cells"),
    ],
)
def test_refusals(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_stocks(write(text), tickers=["A"])


@pytest.mark.parametrize(
    ("wanted", "known", "matches"),
    [
        (["BF-B", "BFB"], ["BF.B", "BFB"], {"BF-B": "BF.B", "BFB": "BFB"}),
        (["X005930", "NA."], ["005930", "NA"], {"X005930": "005930", "NA.": "NA"}),
        (["BHP AU Equity", "cba"], ["BHP", "ASX:CBA"], {"BHP AU Equity": "BHP", "cba": "ASX:CBA"}),
        (["0700.HK"], ["700"], {"0700.HK": "700"}),
        (["ABC.L"], ["ABC.AX"], {}),
        (["ABC.L", "ABC.AX"], ["ABC"], {}),
    ],
)
def test_matching_is_one_to_one(wanted, known, matches):
    assert match_tickers(wanted, known) == matches


def test_read_table_keeps_text_and_row_numbers(write):
    table = read_table(write("Answers\nACTION;Ticker\n\nkeep;005930\n"), ["ticker", "action"])
    assert table.to_dict("index") == {4: {"ticker": "005930", "action": "keep"}}


def test_levels_run_from_coarse_to_fine_whatever_the_scheme_calls_them(write):
    text = "Ticker,ICB Industry,ICB Sector Name\nA,Financials,Banks\nB,Financials,Insurance\n"
    stocks = read_stocks(write(text))
    assert stocks.loc["B"].to_dict() == {
        "name": "B",
        "sector": "Financials",
        "industry": "Insurance",
    }


def test_all_four_levels(write):
    header = "Symbol,GICS Sub-Industry,GICS Industry,GICS Industry Group,GICS Sector"
    stock = read_stocks(write(f"{header}\nA,d,c,b,a\n")).loc["A"]
    assert stock.index.tolist() == ["name", "sector", "industry_group", "industry", "sub_industry"]
    assert stock.tolist() == list("Aabcd")


@pytest.mark.parametrize("name", ["Señor €", "Moët®", "X™"])
def test_utf_8_that_another_encoding_could_also_read(write, name):
    text = f"ticker,name\nA,{name}\n" + "B,Apple\n" * 3
    assert read_stocks(write(text))["name"]["A"] == name
