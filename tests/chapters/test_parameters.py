import re

import pytest

from stocknet_utils import InputError
from stocknet_utils.chapters.parameters import Parameters, read_values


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
