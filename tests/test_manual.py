"""The Python examples of the README, the guide and the API pages run as they are written."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import stocknet_utils as sn

ROOT = Path(__file__).parents[1]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
# These need a scheduler, a finished sweep or a notebook round them, and have tests of their own.
ELSEWHERE = {"cluster", "sweeps", "publishing"}
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("book/*/*.md")))
    if page.stem not in ELSEWHERE and EXAMPLE.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    market = sn.simulate_market(30)
    market.prices.to_csv("my.csv")
    market.stocks.to_csv("sectors.csv")
    names = {"sn": sn, "network": sn.lasso_network(market)}
    for example in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        exec(example, names)
    plt.close("all")
