"""Layouts that a reader can take for something else, each with its right reading."""

import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn

SECTORS = {"ALFA": "Energy", "BETA": "Banks", "GAMA": "Mining"}


@pytest.fixture
def clean():
    prices = sn.simulate_market(3, 40, seed=3).prices.round(2)
    days = pd.bdate_range("2023-03-01", periods=40, name="date")
    return prices.set_axis(list(SECTORS), axis="columns").set_axis(days)


def assert_same(prices, clean):
    assert list(prices.columns) == list(clean.columns)
    assert list(prices.index) == list(clean.index)
    np.testing.assert_allclose(prices, clean, rtol=1e-9)


def notes(table):
    return " ".join(table.attrs["notes"])


def long(clean, *headings):
    return clean.melt(ignore_index=False).reset_index().set_axis(list(headings), axis="columns")


def bars(close):
    """One stock's open, high, low, close and volume."""
    rng = np.random.default_rng(0)
    opens = close.shift().bfill() * rng.lognormal(0, 0.005, len(close))
    reach = 1 + rng.exponential(0.005, (2, len(close)))
    high, low = np.maximum(opens, close) * reach[0], np.minimum(opens, close) / reach[1]
    table = {"o": opens, "h": high, "l": low, "c": close, "v": rng.integers(1e5, 1e6, len(close))}
    return pd.DataFrame(table).round(2)


@pytest.mark.parametrize("fields", ["ohlcv", "cohl", "hlc", "oc"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_one_stock_under_unknown_headings_is_never_several(clean, write, tmp_path, fields, style):
    for ticker in clean:
        table = bars(clean[ticker])[list(fields)].add_prefix("πεδίο")[:: -1 if style else 1]
        path = write(table.to_csv(**style), f"{ticker}.csv")
    for source in (path, tmp_path):
        with pytest.raises(sn.InputError, match=r"one stock's.*'πεδίοc'.*--column price"):
            sn.read_prices(source)
    assert_same(sn.read_prices(tmp_path, columns={"price": "ΠΕΔΊΟC"}), clean)


@pytest.mark.parametrize("n_days", [12, 30, 100])
def test_stocks_that_start_from_one_price_are_not_one_stock(n_days):
    for seed in range(10):
        prices = sn.simulate_market(24, n_days, seed=seed).prices
        assert sn.read_prices(prices / prices.iloc[0]).shape == (n_days, 24)


def test_a_long_table_under_unknown_headings(clean, write):
    coded = clean.set_axis(["000901", "000902", "600903"], axis="columns")
    path = write(long(coded, "Trddt", "Stkcd", "Clsprc").assign(Opnprc=1.5).to_csv(index=False))
    with pytest.raises(sn.InputError, match=r"'Stkcd', 'Clsprc', 'Opnprc'.*--column ticker"):
        sn.read_prices(path)
    prices = sn.read_prices(path, columns={"ticker": "Stkcd", "price": "Clsprc"})
    assert_same(prices, coded)
    assert "from 'Clsprc'" in notes(prices) and "not used: Opnprc" in notes(prices)


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_unix_times_under_an_unknown_heading(clean, write, unit):
    stamped = clean.set_axis(clean.index.tz_localize("America/New_York").as_unit(unit).astype(int))
    path = write(long(stamped, "window_start", "ticker", "close").to_csv(index=False))
    with pytest.raises(sn.InputError, match=r"'window_start'.*--column date"):
        sn.read_prices(path)
    assert_same(sn.read_prices(path, columns={"date": "window_start"}), clean)


def test_a_named_column_wins_over_a_known_one(clean):
    table = pd.concat({"Adj Close": clean * 2, "Close": clean}, axis="columns")
    assert_same(sn.read_prices(table, columns={"price": "Close"}), clean)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"price": "Clsprc"}}, "no heading 'Clsprc'.*'date', 'ticker', 'close'"),
        ({"columns": {"ticker": "Stkcd"}}, "no heading 'Stkcd'"),
        ({"columns": {"date": "close"}}, "'close' holds no dates"),
        ({"columns": {"prize": "close"}}, "no role 'prize'"),
        ({"columns": ["close"]}, "a heading by role"),
        ({"columns": {"sector": "close"}}, "give --stocks"),
        ({"members_only": True}, "give --stocks"),
        ({"encoding": "polish"}, "such as cp1250"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(clean, write, options, cause):
    path = write(long(clean, "date", "ticker", "close").to_csv(index=False))
    with pytest.raises(sn.InputError, match=cause):
        sn.load(prices=path, **options)


@pytest.mark.parametrize(
    ("close", "adjusted", "encoding"),
    [("終値", "終値調整値", "cp932"), ("Cierre", "Cierre ajustado", "utf-8")],
)
def test_an_adjusted_close_in_another_language(clean, write, tmp_path, close, adjusted, encoding):
    for ticker in clean:
        table = pd.DataFrame({close: clean[ticker] * 1.25, adjusted: clean[ticker]})
        write(table.to_csv(), f"{ticker}.csv", encoding)
    prices = sn.read_prices(tmp_path, encoding=encoding)
    assert_same(prices, clean)
    assert f"not used: {close}" in notes(prices)


@pytest.mark.parametrize("pattern", ["daily_adjusted_{}", "{}_us_d", "{}(P)", "Preço de {} em R$"])
def test_what_every_name_shares_is_dropped(clean, write, tmp_path, pattern):
    named = clean.rename(columns=pattern.format)
    for name in named:
        write(named[name].rename("Close").to_csv(), f"folder/{name}.csv")
    for source in (named, tmp_path / "folder"):
        prices = sn.read_prices(source)
        assert_same(prices, clean)
        assert "which was dropped" in notes(prices)
    # Tables that spell the names in full still match.
    stocks = pd.DataFrame({"ticker": named.columns, "sector": SECTORS.values()})
    answers = write(f"ticker,date,action\n{named.columns[0]},2023-03-10,keep\n")
    panel = sn.load(prices=named, stocks=stocks, jumps=answers)
    assert panel.sectors.to_dict() == SECTORS and list(panel.report.jumps["ticker"]) == ["ALFA"]


@pytest.mark.parametrize(
    "names", ["A.AX,B.AX,C.AX", "Stock 1,Stock 2,Stock 3", "BRK-A,BRK-B", "AB,AC,AD", "^A,^B,^C"]
)
def test_names_that_stay_whole(clean, names):
    named = clean.iloc[:, : names.count(",") + 1].set_axis(names.split(","), axis="columns")
    assert_same(sn.read_prices(named), named)


@pytest.mark.parametrize(
    "zone", ["Australia/Sydney", "Asia/Kolkata", "Europe/London", "Brazil/East"]
)
def test_local_midnights_saved_in_utc(clean, write, zone):
    utc = clean.tz_localize(zone).tz_convert("UTC")
    unix = utc.set_axis(utc.index.as_unit("s").astype(int))
    for source in (utc, write(utc.to_csv()), write(unix.to_csv(), "unix.csv")):
        assert_same(sn.read_prices(source), clean)


def test_closing_times_in_utc_keep_their_dates(clean):
    closes = clean.shift(16, freq="h").tz_localize("America/New_York").tz_convert("UTC")
    assert_same(sn.read_prices(closes), clean)


def test_only_the_first_of_stacked_tables_is_read(clean, write):
    months = clean.set_axis(pd.date_range("2020-01-31", periods=40, freq="ME"))
    returns = 100 * months.pct_change().iloc[1:]
    first, second = (table.to_csv(date_format="%Y%m") for table in (returns, 1.1 * returns))
    text = (
        f"About, in a sentence.\n\n By value\n{first}\n\n Equally\n{second}\n,A,B,C\n2020,1,2,3\n"
    )
    prices = sn.read_prices(write(text), values="percent")
    assert_same(prices, 100 * months / months.iloc[0])
    assert "Only the first table" in notes(prices)
    overlapping = clean[:30].to_csv() + clean[20:].to_csv()
    assert_same(sn.read_prices(write(overlapping)), clean)


@pytest.mark.parametrize("name", ["EQ%d%m%y", "%y%m%d", "cm%d%b%Ybhav", "all_%Y-%m-%d", "%m%d%Y"])
def test_a_file_a_day_dated_by_its_name(clean, write, tmp_path, name):
    for day, row in clean.iterrows():
        table = pd.DataFrame({"SC_CODE": [59, 61, 62], "SC_NAME": row.index, "CLOSE": row})
        write(table.to_csv(index=False), f"{day:{name}}.CSV")
    assert_same(sn.read_prices(tmp_path), clean)
    assert list(sn.read_prices(tmp_path, columns={"ticker": "SC_CODE"})) == ["59", "61", "62"]


def test_the_column_that_tells_two_series_apart_is_named(clean, write):
    table = long(clean, "DATE1", "SYMBOL", "CLOSE_PRICE").assign(QTY=5, SERIES="EQ")
    bond = table.iloc[[-1]].assign(CLOSE_PRICE=990, QTY=7, SERIES="N4")
    with pytest.raises(sn.InputError, match="'SERIES' tells them apart"):
        sn.read_prices(write(pd.concat([table, bond]).to_csv(index=False)))


@pytest.mark.parametrize(("name", "save"), [("my.dta", "to_stata"), ("my.feather", "to_feather")])
def test_formats_that_pandas_reads(clean, write, tmp_path, name, save):
    for table in (clean, long(clean, "date", "ticker", "close")):
        getattr(table, save)(tmp_path / name)
        assert_same(sn.read_prices(tmp_path / name), clean)
    with pytest.raises(sn.InputError, match=f"{name} cannot be read"):
        sn.read_prices(write("date,A", name))


def test_member_lists_with_unknown_headings(clean, write):
    rows = "".join(f"{sector};{ticker};1.234;33,3;33,3;\n" for ticker, sector in SECTORS.items())
    text = f"Carteira\nSetor;Código;Qtde.;Part.;Acum.\n{rows}Total;;3.702;100,0;100,0\n"
    assert sn.load(prices=clean, stocks=write(text, encoding="cp1252")).sectors.to_dict() == SECTORS

    table = pd.DataFrame({"Papier": list(SECTORS), "33業種区分": SECTORS.values()})
    with pytest.raises(sn.InputError, match=r"'Papier'.*--column ticker"):
        sn.load(prices=clean, stocks=table)
    unlabelled = sn.load(prices=clean, stocks=table, columns={"ticker": "Papier"})
    assert "'33業種区分'. Name the right one with --column sector" in str(unlabelled.report)
    columns = {"ticker": "Stkcd", "sector": "33業種区分"}
    panel = sn.load(prices=long(clean, "date", "Stkcd", "close"), stocks=table, columns=columns)
    assert panel.sectors.to_dict() == SECTORS


@pytest.mark.parametrize(("name", "encoding"), [("Spółka Żywiec", "cp1250"), ("Doğuş", "cp1254")])
def test_the_encoding_is_reported_and_can_be_named(clean, write, name, encoding):
    path = write(f"ticker,name\nALFA,{name}\nBETA,Beta\n", encoding=encoding)
    guessed = sn.read_stocks(path)
    assert f"holds {guessed['name']['ALFA']!r}. If that is garbled, give --encoding" in notes(
        guessed
    )
    panel = sn.load(prices=clean, stocks=path, encoding=encoding)
    assert panel.stocks["name"]["ALFA"] == name and f"Read as {encoding}" in str(panel.report)


@pytest.mark.parametrize("values", ["prices", "returns"])
@pytest.mark.parametrize("quoted", [True, False])
def test_a_delisting_return_is_the_last_move_and_no_question(clean, write, values, quoted):
    table = long(clean, "date", "TICKER", "PRC")
    table["RET"] = table.groupby("TICKER")["PRC"].pct_change()
    table = table.drop(range(21, 40)).assign(DLRET="")
    table.loc[[5, 6, 20], "DLRET"] = ["S", "-55", "-0.9"]
    if not quoted:
        table.loc[20, ["PRC", "RET"]] = np.nan
    history = sn.load_history(prices=write(table.to_csv(index=False)), values=values)
    prices, last = history.prices["ALFA"].dropna(), clean["ALFA"].iloc[20 if quoted else 19]
    assert prices.iloc[-1] / prices.iloc[0] == pytest.approx(0.1 * last / clean["ALFA"].iloc[0])
    assert len(prices) == 21 and history.jumps["action"].tolist() == ["keep"]


def test_compustat_factors_and_identifiers(write):
    text = """gvkey,iid,datadate,tic,prccd,ajexdi,trfd
        001,01,20230301,OLD,200,2,1
        001,01,20230302,NEW,80,1,1.25
        001,01,20230303,NEW,80,1,
        001,02,20230301,NEW.B,7,1,
        002,01,20230301,OLD,9,1,"""
    prices = sn.read_prices(write(text))
    found = {ticker: column.dropna().tolist() for ticker, column in prices.items()}
    assert found == {"NEW": [100, 100, 100], "NEW.B": [7], "OLD": [9]}
    assert "may not be adjusted" not in notes(prices)
    bare = sn.read_prices(write(text.replace("tic", "x").replace("trfd", "y")))
    assert list(bare) == ["001", "001-02", "002"]
    assert "may not be adjusted for dividends" in notes(bare)


@pytest.mark.parametrize(
    ("heading", "none", "ratio", "raw"),
    [("split_coefficient", 1, 4, True), ("Stock Splits", 0, 4, False), ("Faktor", 1, 0.25, True)],
)
def test_a_column_of_splits_is_used_and_nothing_asked(clean, tmp_path, heading, none, ratio, raw):
    clean.iloc[30:, 1] /= 3  # a collapse
    table = long(clean, "date", "ticker", "close").assign(**{heading: float(none)})
    table.loc[10, heading] = ratio
    table.loc[:9, "close"] *= 4 if raw else 1
    columns = {"split": heading} if heading == "Faktor" else None
    for jumps in (None, "splice"):
        panel = sn.load(prices=table, columns=columns, jumps=jumps)
        assert_same(panel.prices, clean)
        assert panel.report.jumps[["ticker", "action"]].to_numpy().tolist() == [["BETA", "keep"]]
    sn.read_prices(table, columns=columns).to_parquet(tmp_path / "with-its-notes.parquet")


def test_a_small_split_is_undone_only_in_a_file_that_has_not_done_so(clean):
    table = long(clean, "date", "ticker", "close").assign(splits=0.0)
    table.loc[10, "splits"] = 1.25
    assert_same(sn.read_prices(table), clean)
    table.loc[:9, "close"] *= 1.25
    assert_same(sn.read_prices(table), clean)
