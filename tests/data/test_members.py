import pandas as pd
import pytest

import stocknet_utils as sn
from stocknet_utils.common.inputs import as_labels


@pytest.fixture
def history(tmp_path):
    prices = sn.simulate_market(4, 100).prices.set_axis(["A", "B", "C-1", "D"], axis="columns")

    def history(text, **options):
        (tmp_path / "members.csv").write_text(text)
        return sn.load_history(prices=prices, stocks=tmp_path / "members.csv", **options)

    return history


def months(history):
    """By ticker, the months in which it is a member throughout, and on no other day."""
    by_month = history.members.groupby(history.members.index.month)
    assert by_month.all().equals(by_month.any())
    return {ticker: list(held.index[held]) for ticker, held in by_month.all().items()}


@pytest.mark.parametrize("headings", ["Date added,Removed", "from,thru", "MbrStartDt,MbrEndDt"])
def test_dates_of_joining_and_leaving(history, headings):
    read = history(
        f"ticker,sector,{headings}\nA,x,2018-02-01,9999-12-31\nB,x,,2018-02-28\n"
        "C.1,y,20180301,20180430\n"
    )
    assert months(read) == {"A": [2, 3, 4, 5], "B": [1, 2], "C-1": [3, 4], "D": [1, 2, 3, 4, 5]}
    assert read.stocks["left"].tolist()[:2] == [pd.NaT, pd.Timestamp("2018-02-28")]
    assert read.levels == list(as_labels(read.stocks)) == ["sector"]


def test_several_spells_in_any_order(history):
    read = history(
        "ticker,joined,left\nC.1,2018-05-01,\nC.1,,2018-01-31\nC.1,2018-03-01,2018-03-31\n"
        "A,2018-01-01,2018-04-30\nA,2018-02-01,2018-02-15\nA,2018-03-01,2018-03-15\n"
    )
    assert months(read)["C-1"] == [1, 3, 5] and months(read)["A"] == [1, 2, 3, 4]
    assert read.window().absences == read.absences


def test_without_dates_every_stock_is_always_a_member(history):
    read = history("ticker,sector,from\nA,x,Peru\nB,y,Chile\n")
    assert list(read.stocks) == ["name", "sector"]
    assert read.members.shape == (100, 4) and read.members.all(axis=None)


def test_doubtful_dates(history):
    text = "ticker,joined\nA,01/03/2018\nB,soon\n"
    with pytest.raises(sn.InputError, match=r"members.csv, row 2.*--date-order"):
        history(text)
    read = history(text, date_order="day-first")
    assert months(read)["A"] == [3, 4, 5] and "left" not in read.stocks
    assert any("soon" in note for note in read.notes)
    with pytest.raises(sn.InputError, match="row 2: the stock leaves before it joins"):
        history("ticker,joined,left\nA,2018-03-01,2018-02-01\n")
