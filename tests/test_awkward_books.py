"""On awkward markets every chapter builds, and picks the sentence that is true of that market."""

import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from awkward_markets import HOSTILE, write_markets
from bs4 import BeautifulSoup

from stocknet_utils.publishing.sources import find_sources

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
BOOKS = {
    "tiny": ("tiny", []),  # 12 stocks over 60 days, with no labels
    "unlinked": ("tiny", ["-p", "penalty", "50"]),
    "wide": ("wide", []),  # 80 stocks over 50 days, in four groups that are its sectors
    "monthly": ("monthly", []),  # 40 stocks over 150 months; one lists late and one leaves
}
LABELLED, UNLABELLED = {"wide", "monthly"}, {"tiny", "unlinked"}
SHORT, LONG = {"tiny", "unlinked", "wide"}, {"monthly"}

# By chapter: what follows from how the markets are made, and in which books. No other may say it.
SENTENCES = {
    "01": {
        "there are 66 pairs, and 59 changes of price": UNLABELLED,
        "The window holds 38 stocks over 150 months": {"monthly"},
        "No stock was left out": SHORT,
        "Stocks without a label (8) stay in the networks": {"wide"},
        "Labels need a stock table": UNLABELLED,
    },
    "02": {"None is below −0.6": set(BOOKS)},
    "03": {
        "That penalty leaves no link at all": {"unlinked"},
        "This penalty was set by a parameter": {"unlinked"},
        "It has 60 arrows": {"tiny"},
        "It has 468 arrows": {"wide"},
        "The regressions never saw the sectors": LABELLED,
    },
    "04": {
        "The grid cannot start at zero": {"wide"},
        "At λ = 0 the fit is least squares": {"tiny", "unlinked", "monthly"},
    },
    "05": {"no pair is linked, so there is no sign to compare": {"unlinked"}},
    "06": {"holds 0 of the minimum spanning tree": {"unlinked"}},
    "07": {
        "The network has no triangle": {"unlinked"},
        "their balance is automatic and is no finding": LABELLED,
    },
    "08": {"from a vocabulary of only 12": UNLABELLED},
    "09": {"The scan needs a stock table": UNLABELLED, "The best point is": LABELLED},
    "10": {"With no labels to tune on": UNLABELLED},
    "11": {"too few to reach 0.05, so this build gives no verdicts": set(BOOKS)},
    "12": {"The network asked for has no link to test": {"unlinked"}},
    "13": {"Sector purity needs a stock table": UNLABELLED},
    "14": {"This test needs two periods": SHORT, "A period later": LONG},
    "15": {
        "Link survival needs two windows": SHORT,
        "Here their number runs from 39 to 40": LONG,
        "No crisis is named for these data": LONG,
    },
    "16": {
        "Returns and risks need the backtest above": SHORT,
        "No stock in these data stops trading early": SHORT,
        "the prices end early for 1 of the 40 stocks": LONG,
        "3 months apart": LONG,
    },
    "17": {"Removing the market takes out": set(BOOKS)},
    "18": {
        "Comparing networks needs two periods": SHORT,
        "the network shows no significant change": LONG,
        "and those between two sectors for none": LABELLED,
    },
    "19": {
        "the total alone is no evidence of any lead": LABELLED,
        "Lagged links added nothing to forecasts": LONG,
    },
    "20": {"The comparison needs the trial above": SHORT, "Against the best rival": LONG},
}


def build(book, root):
    """Books on one market share a folder, so that only what a parameter reaches runs again."""
    market, extra = BOOKS[book]
    (folder := root / market).mkdir(exist_ok=True)
    files = [f"--{name}={path}" for name, path in write_markets(folder)[market].items()]
    quick = ["-p", "draws", "20", "-p", "grid", "{dim: [4, 8], window: [2, 5]}"]
    # The gallery reads no data, and test_report.py makes the other markets' very reports.
    only = [f"--only={path.stem}" for path in NOTEBOOKS] + ["--only=report"] * (book in LONG)
    stocknet = Path(sys.executable).with_name("stocknet")
    command = [stocknet, "build", *files, *quick, *extra, *only, "--out", folder / "out"]
    run = subprocess.run(command, cwd=root / "sources", capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr
    return folder / "out"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """With a copy of the sources, whose API pages are blank: they are slow, and read no data."""
    root = tmp_path_factory.mktemp("books")
    find_sources(ROOT).copy(root / "sources")
    for page in root.glob("sources/book/api/*.md"):
        page.write_text("# API\n")
    return root


@pytest.mark.slow
@pytest.mark.parametrize("book", BOOKS)
def test_the_whole_book_builds_and_tells_the_truth(book, root):
    out, shown = build(book, root), ""
    for path in NOTEBOOKS:
        source = (out / f"html/notebooks/{path.stem}.html").read_text(encoding="utf-8")
        assert str(root) not in source
        page = BeautifulSoup(source, "html.parser").find("article")
        assert not [tag for tag in page.select("b, i") if tag.text.startswith(("A&B", "$_"))]
        for code in page.select("pre, code, script, style"):
            code.decompose()
        text = " ".join(page.get_text().split())
        assert f"{BOOKS[book][0]}.csv" in text, path.name
        assert not re.findall(r".{0,40}(?:\b(?:nan|inf|NaT)\b|&#\d+;).{0,40}", text), path.name
        for sentence, books in SENTENCES[path.name[:2]].items():
            assert (sentence in text) == (book in books), (path.name, sentence)
        shown += text
        figures = pd.read_csv(out / f"results/{path.stem[3:]}/figures.csv")
        assert 3 <= len(figures) <= 8 and figures["value"].dtype.kind in "if", path.name
    assert (HOSTILE in shown) == (book == "wide")
