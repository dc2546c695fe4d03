import re

import pandas as pd
import pytest

from stocknet_utils.publishing.render.fragments import _tally


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        (["differs"], "1 published figure: 1 differs."),
        (
            ["close", "differs", "differs"],
            "3 published figures: 1 is close (within 15%) and 2 differ.",
        ),
        (["agrees", "agrees", "close", "close"], "4 published figures: 2 agree with the published"),
    ],
)
def test_the_tally_is_a_sentence_whose_counts_lead_to_the_rule(verdicts, expected):
    text = _tally(pd.DataFrame({"verdict": verdicts}), rule="rule.md")
    assert text.count("](rule.md)") == len(set(verdicts))
    assert expected in re.sub(r"\[<.*?>|</span>\]\(rule.md\)", "", text)
