import numpy as np
import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.data.check import check_prices


@pytest.fixture
def prices():
    tickers = ["005930", "=A", "B", "C", "NA", "TRUE"]
    return sn.simulate_market(6, 200).prices.set_axis(tickers, axis="columns")


def moved(prices, ticker, row, factor):
    return prices.assign(
        **{ticker: prices[ticker] * np.where(np.arange(len(prices)) >= row, factor, 1)}
    )


def found(prices):
    return sn.load_history(prices=prices, jumps="keep").jumps


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        (2 / 3, "3-for-2 split"),
        (1 / 2, "2-for-1 split"),
        (1 / 4, "4-for-1 split"),
        (10, "1-for-10 reverse split"),
        (100, "change of units"),
        (1 / 1000, "change of units"),
    ],
)
def test_a_split_stops_the_load_and_splicing_restores_the_returns(prices, factor, cause):
    faulty = moved(prices, "B", 50, factor)
    for load in (sn.load, sn.load_history):
        with pytest.raises(sn.InputError, match=f"B on 2018-03-12.*{cause}"):
            load(prices=faulty)
    spliced = sn.load(prices=faulty, jumps="splice")
    np.testing.assert_allclose(spliced.returns, sn.log_returns(prices), atol=1e-12)
    assert spliced.prices.iloc[-1].tolist() == faulty.iloc[-1].tolist()


def test_keep_changes_nothing_and_drop_lists_the_stock(prices):
    faulty = moved(prices, "B", 50, 0.4)
    np.testing.assert_array_equal(sn.load(prices=faulty, jumps="keep").prices, faulty)
    dropped = sn.load(prices=faulty, jumps="drop")
    assert dropped.report.left_out.to_dict() == {"B": "dropped for its move on 2018-03-12"}
    history = sn.load_history(prices=faulty, jumps="drop")
    assert history.prices["B"].dropna().tolist() == prices["B"].iloc[:50].tolist()
    assert history.traded["B"].sum() == 50 and "B" in history.window(end=prices.index[49]).prices
    assert history.window().report.left_out.equals(dropped.report.left_out)
    assert sn.load(prices=faulty, jumps="splice").returns["B"].iloc[49] == pytest.approx(0)


def test_only_moves_in_the_window_and_of_its_stocks_are_asked_about(prices):
    faulty = moved(prices, "B", 50, 0.5)
    assert sn.load(prices=faulty, start=prices.index[50]).report.jumps.empty
    assert "B" in sn.load(prices=faulty, end=prices.index[49], jumps="drop").prices
    with pytest.raises(sn.InputError, match="suspicious"):
        sn.load(prices=faulty, start=prices.index[49])
    faulty.loc[faulty.index[100:], "B"] = np.nan
    assert "B" in sn.load(prices=faulty).report.left_out


def test_a_split_during_a_halt_is_found_when_trading_resumes(prices):
    faulty = moved(prices, "B", 50, 0.5)
    faulty.iloc[49:52, 2] = np.nan
    assert found(faulty)["date"].tolist() == [prices.index[52]]


def test_ordinary_falls_ticks_and_wild_stocks_raise_nothing(prices):
    rng = np.random.default_rng(0)
    calm = moved(prices, "B", 50, 0.78).assign(
        PENNY=rng.choice([0.001, 0.002, 0.003], 200), WILD=np.exp(rng.normal(0, 0.4, 200).cumsum())
    )
    calm.iloc[120:, :6] *= 2 / 3  # the whole market falls by a third
    assert found(calm).empty


def test_a_change_of_units_in_all_stocks_or_on_most_days_is_found(prices):
    redenominated = prices.copy()
    redenominated.iloc[50:] /= 100
    assert len(found(redenominated)) == 6
    flipping = prices.assign(B=prices["B"] * np.where(np.arange(200) % 2, 100, 1))
    spliced = sn.load(prices=flipping, jumps="splice")
    np.testing.assert_allclose(spliced.returns, sn.log_returns(prices), atol=1e-12)


def test_monthly_rows_are_judged_by_monthly_moves():
    monthly = sn.simulate_market(100, 2600).prices.resample("ME").last()
    assert len(found(monthly)) <= 2
    assert "CON01" in found(moved(monthly, "CON01", 30, 1 / 3))["ticker"].tolist()


@pytest.fixture
def faulty(prices):
    """Three moves, on dates that read both day first and month first."""
    return moved(moved(moved(prices, "005930", 25, 100), "=A", 26, 0.5), "NA", 27, 0.25)


def test_check_drafts_a_file_that_answers_move_by_move(faulty, tmp_path):
    draft = tmp_path / "jumps.csv"
    first = check_prices(faulty, draft=draft)
    assert not first.ready and "NA on 2018-02-07" in first.text and "No move" not in first.text
    assert "\n'=A," in draft.read_text()
    with pytest.raises(sn.InputError, match="3 suspicious moves"):
        sn.load(prices=faulty, jumps=draft)

    header, *rows = draft.read_text().splitlines()
    answered = "\n".join([header, *map(str.__add__, rows, ["splice", "keep", "drop"])])
    draft.write_text(answered)
    assert "left as it is" in check_prices(faulty, draft=draft).text
    assert draft.read_text() == answered
    assert check_prices(faulty, jumps=draft, draft=draft).ready
    panel = sn.load(prices=faulty, jumps=str(draft))
    assert panel.report.left_out.index.tolist() == ["NA"]
    assert panel.returns["005930"].max() < 0.2 and panel.returns["=A"].min() < -0.6


def test_check_of_clean_prices_writes_nothing(prices, tmp_path):
    check = check_prices(prices, draft=tmp_path / "jumps.csv")
    assert check.ready and "6 stocks over 200 days" in check.text and not any(tmp_path.iterdir())


def test_check_is_not_ready_if_too_few_stocks_are_usable(prices):
    check = check_prices(prices[["B"]].assign(FLAT=1.0), draft=None)
    assert not check.ready and "FLAT: constant" in check.text


@pytest.mark.parametrize(
    "text",
    [
        "Ticker;Date;Action\n5930;05.02.2018;Splice\n=A;06.02.2018;KEEP\nNA;07.02.2018; drop\n;;\n",
        "My answers\n\naction,date,ticker\nsplice,2/5/18,005930\nkeep,2/6/18,'=A\ndrop,2/7/18,na\n",
    ],
)
def test_answers_survive_a_spreadsheet(faulty, tmp_path, text):
    (tmp_path / "a.csv").write_text(text, encoding="utf-16")
    jumps = sn.load(prices=faulty, jumps=tmp_path / "a.csv").report.jumps
    assert jumps["action"].tolist() == ["splice", "keep", "drop"]


def test_the_file_can_splice_a_move_that_was_not_found(prices, tmp_path):
    (tmp_path / "a.csv").write_text("ticker,date,action\nB,2018-03-12,splice\n")
    panel = sn.load(prices=moved(prices, "B", 50, 0.8), jumps=tmp_path / "a.csv")
    assert panel.returns.at["2018-03-12", "B"] == pytest.approx(0)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("NA,2018-02-07,fix", "a.csv, row 2: the action is 'fix'"),
        ("ZZ,2018-02-07,keep", "row 2: the prices have no stock 'ZZ'"),
        ("NA,2018-02-10,keep", "row 2: NA has no move on '2018-02-10'"),
        ("NA,soon,keep", "row 2: NA has no move on 'soon'"),
        ("NA,01/03/2018,keep", "reads both.*as 2021-03-31"),
        ("NA,2018-02-07,keep\nNA,2018-02-07,drop", "row 3: an earlier row"),
        ("NA,2018-02-07,keep", "2 suspicious moves"),
        ("", "3 suspicious moves"),
    ],
)
def test_a_faulty_answer_names_its_row(faulty, tmp_path, rows, cause):
    (tmp_path / "a.csv").write_text(f"ticker,date,action\n{rows}\n")
    with pytest.raises(sn.InputError, match=cause):
        sn.load(prices=faulty, jumps=tmp_path / "a.csv")


def test_the_dirty_sample(shared):
    path = shared / "inputs/troubled/dirty.csv"
    with pytest.raises(sn.InputError, match=r"(?s)005930.*100-fold.*BRK-B.*4-for-1"):
        sn.load(prices=path)
    panel = sn.load(prices=path, jumps="splice")
    assert panel.report.left_out.index.tolist() == ["FLAT", "LATE", "TWIN"]
    assert panel.report.bridged.to_dict() == {"NA": 2}
    clean = sn.load(prices=shared / "inputs/prices/wide.csv").returns
    pd.testing.assert_frame_equal(
        panel.returns.drop(columns="NA"), clean.drop(columns="NA"), atol=1e-3
    )
