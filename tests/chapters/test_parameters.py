import re

import pytest

from stocknet_utils import InputError
from stocknet_utils.chapters.parameters import Parameters, read_values
from stocknet_utils.chapters.setup import DataNeed


@pytest.mark.parametrize(
    ("name", "given", "understood"),
    [
        ("penalties", "[0.1,0.2]", [0.1, 0.2]),
        ("penalties", "0.1, 0.2", [0.1, 0.2]),
        ("start", 20200101, "2020-01-01"),
        ("end", 2020, "2020-12-31"),
        ("analogy", "[005930,NAN,true]", ["005930", "NAN", "true"]),
        ("grid", "{dim: [8, 16], q: 0.5}", {"dim": [8, 16], "q": [0.5]}),
        ("penalty", "None", None),
        ("start", "2019-03", "2019-03-01"),
        ("end", "Feb 2020", "2020-02-29"),
        ("start", "2019/3/1", "2019-03-01"),
        ("start", "March 1, 2019", "2019-03-01"),
        ("network_start", "13.03.2019", "2019-03-13"),
        ("network_end", "2019-03-01 00:00:00", "2019-03-01"),
        ("scaling", "Paper", "paper"),
        ("values", "Log returns", "log-returns"),
        ("columns", "{Sub-industry: 005}", {"sub_industry": "005"}),
        ("members_only", True, True),
        ("members_only", "no", False),
    ],
)
def test_what_papermill_delivers_is_understood(name, given, understood):
    assert getattr(Parameters.from_values({name: given}), name) == understood


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"query": 5930}, "-r"),
        ({"query": float("nan")}, "-r"),
        ({"query": True}, "-r"),
        ({"penalty": float("nan")}, "finite"),
        ({"penalty": "false"}, "parameter penalty"),
        ({"penalty": True}, "parameter penalty"),
        ({"start": "01/02/2020"}, "2021-03-31"),
        ({"penalyt": 1}, "did you mean 'penalty'"),
        ({"penalty": 1, "links": 2}, "not both"),
        ({"data": "papers", "start": 2020}, "fix their dates"),
        ({"data": "papers", "frequency": "weekly"}, "fix their dates"),
        ({"end": 2020, "network_start": 2021}, "network_start (2021-01-01) is after end"),
        ({"columns": {"prize": "Close"}}, "no role 'prize'"),
        ({"draws": 10**9}, "less than or equal to 100000"),
        ({"grid": {"dim": [8, 10**6]}}, "less than or equal to 1024"),
        ({"grid": {"p": list(range(1, 51)), "q": list(range(1, 51))}}, "limit is 2,000"),
        ({"walk_length": 5000, "walks_per_node": 5000}, "at most 1,000,000"),
    ],
)
def test_the_rest_is_refused_with_the_remedy(values, message):
    with pytest.raises(InputError, match=re.escape(message)):
        Parameters.from_values(values)


def test_yaml_keeps_tickers_as_typed(tmp_path):
    path = tmp_path / "run.yml"
    path.write_text("query: 005930\nodd_one_out: [NO, ON, 0700]\nstart: 2021-02-03\nlinks: null\n")
    params = Parameters.from_values(read_values(path))
    assert (params.query, params.odd_one_out) == ("005930", ["NO", "ON", "0700"])
    assert (params.start, params.links) == ("2021-02-03", None)


def test_yaml_takes_names_as_the_options_spell_them(tmp_path):
    path = tmp_path / "run.yml"
    path.write_text("Date-Order: Day first\njumps: Splice\nMine: X\ncolumns:\n  price: Close\n")
    values = read_values(path)
    assert values.pop("Mine") == "X" and values["jumps"] == "splice"
    params = Parameters.from_values(values)
    assert (params.date_order, params.columns) == ("day-first", {"price": "Close"})


def test_one_network_has_a_window_of_its_own():
    params = Parameters.from_values({"start": 2015, "end": 2022, "network_start": 2021})
    one, many = DataNeed().options(params), DataNeed(history=True).options(params)
    assert (one["start"], one["end"]) == ("2021-01-01", "2022-12-31")
    assert (many["start"], many["end"]) == ("2015-01-01", "2022-12-31")


@pytest.mark.parametrize(
    ("given", "day"),
    [("2020-03-16", "2020-03-16"), (20200316, "2020-03-16"), ("2008-10", "2008-10-16")],
)
def test_an_event_is_a_day_or_the_middle_of_a_month(given, day):
    assert Parameters.from_values({"event": given}).event == day
