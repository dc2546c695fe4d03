import pytest

import stocknet_utils as sn
from stocknet_utils.chapters.questions import example_questions
from stocknet_utils.data.simulated import simulate_market


def test_with_labels_the_last_of_a_group_is_from_another_sector():
    panel = sn.load(last_rows=100)
    asked, sector = example_questions(panel), panel.stocks["sector"]
    for *related, outsider in [*asked.groups, asked.analogy]:
        assert sector[related].nunique() == 1
        assert sector[outsider] != sector[related[0]]


def test_without_labels_the_last_is_the_least_correlated(tmp_path):
    simulate_market(n_stocks=12, n_days=60).prices.to_csv(tmp_path / "prices.csv")
    panel = sn.load(prices=tmp_path / "prices.csv", jumps="keep")
    asked = example_questions(panel)
    assert asked.groups[0][-1] == panel.returns.corr()[asked.query].idxmin()


def test_given_questions_are_kept_and_checked():
    panel = sn.load(last_rows=100)
    some = list(panel.stocks.index[:3])
    asked = example_questions(panel, query=some[2], analogy=some, odd_one_out=some)
    assert (asked.query, asked.analogy, asked.groups) == (some[2], some, [some])
    with pytest.raises(sn.InputError, match="NOPE"):
        example_questions(panel, analogy=[*some[:2], "NOPE"])
