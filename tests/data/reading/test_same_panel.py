"""However a panel is saved, it reads back the same."""

import csv
import shutil

import numpy as np
import pandas as pd
import pytest

from stocknet_utils.data.reading import delimited
from stocknet_utils.data.reading.prices import read_prices


def assert_same(prices, panel):
    assert list(prices.columns) == list(panel.columns)
    assert list(prices.index) == list(panel.index)
    np.testing.assert_allclose(prices, panel, rtol=1e-12)


def long(panel, date="date", ticker="ticker", value="close"):
    return panel.rename_axis(date).reset_index().melt(date, var_name=ticker, value_name=value)


def by_field(panel, names=("Price", "Ticker")):
    fields = {"Close": panel * 1.1, "Adj Close": panel, "Volume": panel * 0 + 900}
    return pd.concat(fields, axis=1, names=names)


def flattened(panel, pattern):
    table = by_field(panel)
    return table.set_axis([pattern.format(*pair) for pair in table.columns], axis=1)


def spelt(panel, pattern):
    return panel.map(pattern.format)


def dated(panel, pattern):
    return panel.set_axis(panel.index.strftime(pattern))


def serial(panel):
    return panel.set_axis((panel.index - pd.Timestamp("1899-12-30")).days)


def without_first_heading(text):
    return text.split(",", 1)[1]


KINDS = [
    "wide.csv",
    "excel-german.csv",
    "yfinance-by-field.csv",
    "yfinance-by-ticker.csv",
    "long-crsp.csv",
    "long-kaggle.csv",
    "long-tidyquant.csv",
    "folder-nasdaq",
    "folder-yahoo",
    "folder-yfinance-history",
]
TEXTS = {
    "R with quoted dates": lambda p: p.to_csv(index_label="", quoting=csv.QUOTE_NONNUMERIC),
    "R without a first heading": lambda p: without_first_heading(p.to_csv()),
    "R with row numbers": lambda p: p.reset_index().set_axis(range(1, 61)).to_csv(),
    "R with unheaded row numbers": lambda p: without_first_heading(p.reset_index().to_csv()),
    "R with spaces": lambda p: p.to_csv(sep=" ", index_label=False),
    "named row numbers": lambda p: p.reset_index().rename_axis("No").to_csv(),
    "calendar columns": lambda p: p.assign(Year=p.index.year, Weekday=p.index.day_name()).to_csv(),
    "newest first": lambda p: p[::-1].to_csv(),
    "repeated rows": lambda p: pd.concat([p, p[5:9]]).to_csv(),
    "repeated column": lambda p: pd.concat([p, p["NA"]], axis=1).to_csv(),
    "repeated header": lambda p: p[:30].to_csv() + p[30:].to_csv(),
    "empty ticker": lambda p: p.assign(GONE=np.nan).to_csv(na_rep="#N/A N/A"),
    "remarks": lambda p: p.assign(Remark="checked").to_csv(),
    "date last": lambda p: p.reset_index().iloc[:, ::-1].to_csv(index=False),
    "dates across": lambda p: p.T.to_csv(),
    "dates across, with names": lambda p: (
        p.T.rename_axis("Ticker")
        .set_index(pd.Index(list("abcdef"), name="Name"), append=True)
        .to_csv()
    ),
    "title and footer": lambda p: f"Prices\nFrom,2023-01-01\n\n{p.to_csv()}\nMean,1,2,3,4,5,6\nEnd",
    "title named like a field": lambda p: f",Close,,,,,\n{p.to_csv()}",
    "units row": lambda p: p.to_csv().replace("\n", "\nCurrency" + ",USD" * 6 + "\n", 1),
    "cut last line": lambda p: p.to_csv() + "2023-05-24,1500.1,1",
    "old Mac lines": lambda p: p.to_csv(lineterminator="\r"),
    "separator line": lambda p: "sep=;\n" + p.to_csv(sep=";", decimal=","),
    "quoted decimal commas": lambda p: p.to_csv(decimal=","),
    "padded": lambda p: p.to_csv().replace(",", " , "),
    "bars": lambda p: p.to_csv(sep="|"),
    "thousands commas": lambda p: spelt(p, "{:,.2f}").to_csv(),
    "Swiss": lambda p: spelt(p, "CHF {:_.2f}").to_csv(sep=";").replace("_", "’"),
    "French": lambda p: spelt(p, "{:_.2f} €").to_csv(sep=";").translate({95: 0x202F, 46: ","}),
    "serial dates": lambda p: serial(p).to_csv(),
    "serial dates without a heading": lambda p: serial(p).to_csv(index_label=""),
    "Unix times": lambda p: p.set_axis(p.index.as_unit("s").astype(int)).to_csv(index_label="time"),
    "empty corners": lambda p: by_field(p, (None, None)).rename_axis(None).to_csv(),
    "fields numbered by pandas": lambda p: (
        by_field(p).to_csv().replace("Adj Close,Adj Close", "Adj Close,Adj Close.1")
    ),
    "failed ticker alone adjusted": lambda p: pd.concat(
        {"Adj Close": p[[]].assign(GONE=np.nan), "Close": p.assign(GONE=np.nan)}, axis=1
    ).to_csv(),
    "ticker.field": lambda p: flattened(p, "{1}.{0}").to_csv(),
    "field_ticker": lambda p: flattened(p, "{0}_{1}").to_csv(),
    "fields twice": lambda p: p.to_csv().replace(
        "\n", "\n" + ",Last Price" * 6 + "\nDates" + ",PX_LAST" * 6 + "\n", 1
    ),
    "melted by pandas": lambda p: p.melt(ignore_index=False).to_csv(),
    "long with zeros lost in part": lambda p: long(p).to_csv().replace("005930", "5930", 40),
    "new CRSP": lambda p: long(p, "DlyCalDt", "Ticker", "DlyPrc").to_csv(index=False),
    "long with row ids": lambda p: long(p, ticker="Name").rename_axis("id").to_csv(),
    "long, shuffled": lambda p: long(p).sample(frac=1, random_state=0).to_csv(),
    "long, any value heading": lambda p: long(p, value="px").to_csv(index=False),
    "long, any headings": lambda p: long(p, "t", "who", "x").sort_values("t").to_csv(index=False),
    "long with a footer": lambda p: long(p).to_csv(index=False) + "Source: a vendor\n,Total,9\n",
}
DATES = [
    *["%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%A, %d %B %Y", "%Y/%m/%d", "%Y%m%d"],
    *["%d/%m/%Y", "%m/%d/%y", "%d.%m.%y", "%m/%d/%Y 4:00:00 PM", "%Y年%m月%d日"],
    *["%Y-%m-%dT00:00:00+09:00", "%Y-%m-%d 23:00:00-05:00", "%Y-%m-%dT00:00:00.000Z"],
]


@pytest.mark.parametrize("kind", KINDS)
def test_samples(samples, panel, kind):
    prices = read_prices(samples / "prices" / kind)
    assert_same(prices, panel)
    assert kind in prices.attrs["notes"][0]
    assert str(samples) not in " ".join(prices.attrs["notes"])


@pytest.mark.parametrize("kind", TEXTS)
def test_text_forms(panel, write, kind):
    assert_same(read_prices(write(TEXTS[kind](panel))), panel)


@pytest.mark.parametrize("pattern", DATES)
def test_date_spellings(panel, write, pattern):
    assert_same(read_prices(write(dated(panel, pattern).to_csv())), panel)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("sample_bytes", [1 << 22, 1024])
def test_encodings(panel, write, encoding, sample_bytes, monkeypatch):
    monkeypatch.setattr(delimited, "_SAMPLE_BYTES", sample_bytes)
    panel = panel.rename(columns={"TRUE": "Zürich"})
    text = "Börse\n" + spelt(panel, "{} €").to_csv(sep="\t") + "Ende\n"
    assert_same(read_prices(write(text, encoding=encoding)), panel)


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".csv.xz", ".zip"])
def test_compressed(panel, tmp_path, suffix):
    path = tmp_path / f"my{suffix}"
    panel.to_csv(
        path,
        compression={"method": "zip", "archive_name": "a.csv"} if suffix == ".zip" else "infer",
    )
    assert_same(read_prices(path), panel)


FRAMES = {
    "wide": lambda p: p,
    "wide, no index name": lambda p: p.rename_axis(None),
    "two header rows": by_field,
    "ticker over field": lambda p: by_field(p).swaplevel(axis=1).sort_index(axis=1),
    "long": long,
    "long with an index": lambda p: long(p).set_index(["date", "ticker"]).sort_index(),
    "long with categories": lambda p: long(p).astype({"ticker": "category"}),
    "dates across": lambda p: dated(p, "%Y-%m-%d").T,
}


@pytest.mark.parametrize("form", ["xlsx", "parquet", "memory"])
@pytest.mark.parametrize("kind", FRAMES)
def test_typed_tables(panel, tmp_path, kind, form):
    source = FRAMES[kind](panel)
    if form != "memory":
        table, source = source, tmp_path / f"my.{form}"
        table.to_excel(source, startrow=2) if form == "xlsx" else table.to_parquet(source)
    assert_same(read_prices(source), panel)


def test_midnight_east_of_greenwich_keeps_its_date(panel, tmp_path):
    sydney = panel.tz_localize("Australia/Sydney")
    sydney.to_parquet(tmp_path / "my.parquet")
    assert_same(read_prices(tmp_path / "my.parquet"), panel)
    assert_same(read_prices(sydney), panel)


def test_workbook_with_title_and_other_sheets(panel, tmp_path):
    with pd.ExcelWriter(tmp_path / "my.xlsx") as book:
        pd.DataFrame({"About": ["Prices of March"]}).to_excel(book, sheet_name="Cover")
        (panel * 0 + 900).to_excel(book, sheet_name="Volume")
        panel.to_excel(book, sheet_name="Close", startrow=3, startcol=1)
        book.sheets["Close"]["A1"] = "Closing prices"
    prices = read_prices(tmp_path / "my.xlsx", decimal=",")
    assert_same(prices, panel)
    assert "'Volume'" in " ".join(prices.attrs["notes"])


def test_a_sheet_a_stock(panel, tmp_path):
    with pd.ExcelWriter(tmp_path / "my.xlsx") as book:
        for ticker in panel:
            panel[ticker].rename("Close").to_excel(book, sheet_name=ticker)
    assert_same(read_prices(tmp_path / "my.xlsx"), panel)


def test_stooq_folder(panel, write, tmp_path):
    for ticker in panel:
        table = long(dated(panel[[ticker]], "%Y%m%d"), "<DATE>", "<TICKER>", "<CLOSE>")
        table = table.assign(**{"<PER>": "D", "<TIME>": "000000", "<VOL>": 30000})
        write(table.to_csv(index=False), f"daily/{ticker.lower()}.us.txt")
    assert_same(read_prices(tmp_path), panel)


def test_investing_folder_decides_dates_from_all_files(panel, write, tmp_path):
    panel.loc["2023-03-11":, "ALFA"] = np.nan  # alone, its dates would read both ways
    for ticker in panel:
        table = spelt(dated(panel[[ticker]].dropna(), "%d/%m/%Y"), "{:,.2f}")[::-1]
        table = table.set_axis(["Price"], axis=1).assign(**{"Vol.": "1.2M", "Change %": "-0.5%"})
        write(table.to_csv(quoting=csv.QUOTE_ALL), f"{ticker} Historical Data.csv", "utf-8-sig")
    assert_same(read_prices(tmp_path), panel)


def test_a_file_a_month(panel, write, tmp_path):
    for month, table in panel.groupby(panel.index.month):
        write(table.to_csv(), f"{month}.csv")
    assert_same(read_prices(tmp_path), panel)


def test_stray_files_in_a_folder(samples, panel, write, tmp_path):
    shutil.copytree(samples / "prices/folder-yahoo", tmp_path, dirs_exist_ok=True)
    shutil.copy(tmp_path / "NA.csv", tmp_path / "NA (1).csv")
    write("Symbol,Sector,Date added,CIK\nALFA,Energy,2001-01-02,66740\n", "members.csv")
    for name in ["README.txt", "._ALFA.csv", "~$lock.xlsx", "plot.png", "FAILED.csv"]:
        write("Not found", name)
    prices = read_prices(tmp_path)
    assert_same(prices, panel)
    assert "FAILED.csv" in " ".join(prices.attrs["notes"])


@pytest.mark.parametrize("names", [("Price", "Ticker"), (None, None)])
def test_one_ticker_on_two_header_rows(panel, write, names):
    assert_same(read_prices(write(by_field(panel[["NA"]], names).to_csv())), panel[["NA"]])


def test_tickers_that_are_also_column_names(panel, write):
    panel.columns = ["CODE", "DAY", "ID", "LOW", "OPEN", "PRC"]
    assert_same(read_prices(write(panel.to_csv())), panel)


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(
    "headings", ["Date,A,,Date,B", ",A,,,B", "A,,,B,\nDate,PX_LAST,,Date,PX_LAST"]
)
def test_a_date_column_each_is_never_paired_by_row(write, headings, reverse):
    text = f"{headings}\n2023-03-01,1.5,,2023-03-02,7.5\n2023-03-02,2.5,,2023-03-03,8.5\n"
    if reverse:
        text = "\n".join(",".join(line.split(",")[::-1]) for line in text.splitlines())
    expected = {"A": [1.5, 2.5, np.nan], "B": [np.nan, 7.5, 8.5]}
    assert_same(
        read_prices(write(text)), pd.DataFrame(expected, pd.date_range("2023-03-01", periods=3))
    )


@pytest.mark.parametrize("name", ["asx/prices.csv", "asx/prices_long.csv", "sp500/prices.csv.gz"])
def test_real_files(shared, name):
    path = shared / "data" / name
    assert_same(read_prices(path), pd.read_csv(path, index_col=0, parse_dates=True))
