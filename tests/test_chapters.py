"""Every notebook, present and future, is held to the shape of a chapter and to awkward data."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from awkward_markets import HOSTILE, write_markets
from bs4 import BeautifulSoup

from stocknet_utils.chapters.parameters import DATA_PARAMETERS, Parameters

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def tagged(path, tag):
    cells = nbformat.read(path, 4).cells
    return [cell.source for cell in cells if tag in cell.metadata.get("tags", [])]


@each_notebook
def test_parameters_are_documented_literals_with_the_common_defaults(path):
    [cell] = tagged(path, "parameters")
    declared = {line.targets[0].id: ast.literal_eval(line.value) for line in ast.parse(cell).body}
    assert declared.keys() >= set(DATA_PARAMETERS)
    assert Parameters.from_values(declared) == Parameters()
    assert all(about["help"] for about in papermill.inspect_notebook(path).values())


@each_notebook
def test_a_chapter_has_exercises_slides_and_no_outputs(path):
    exercises = " ".join(tagged(path, "exercise"))
    assert all(kind in exercises for kind in ("by hand", "in code", "by changing a parameter"))
    assert len(tagged(path, "self-check")) == len(tagged(path, "exercise"))
    assert len(tagged(path, "slide")) >= 3
    assert not any(cell.get("outputs") for cell in nbformat.read(path, 4).cells)


@pytest.mark.slow
def test_plain_papermill_fails_on_a_misspelt_parameter(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="unknown parameter 'penalyt'"):
        papermill.execute_notebook(NOTEBOOKS[3], tmp_path / "out.ipynb", {"penalyt": 0.2})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("market", "extra"),
    [("tiny", []), ("wide", []), ("monthly", []), ("tiny", ["-p", "penalty", "50"])],
    ids=["12 stocks, no labels", "more stocks than days", "monthly", "no link left"],
)
def test_the_whole_book_builds_on_an_awkward_market(market, extra, tmp_path):
    files = [f"--{name}={path}" for name, path in write_markets(tmp_path)[market].items()]
    quick = ["-p", "draws", "20", "-p", "grid", "{dim: [4, 8], window: [2, 5]}"]
    stocknet = Path(sys.executable).with_name("stocknet")
    command = [stocknet, "build", *files, *quick, *extra, "--out", tmp_path / "out"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr

    shown = ""
    for path in NOTEBOOKS:
        source = (tmp_path / f"out/html/notebooks/{path.stem}.html").read_text(encoding="utf-8")
        assert str(tmp_path) not in source
        page = BeautifulSoup(source, "html.parser").find("article")
        assert not [tag for tag in page.select("b, i") if tag.text.startswith(("A&B", "$_"))]
        for code in page.select("pre, code, script, style"):
            code.decompose()
        text = page.get_text()
        assert f"{market}.csv" in text, path.name
        broken = re.findall(r".{0,40}(?:\b(?:nan|inf|NaT)\b|&#\d+;).{0,40}", text)
        assert not broken, path.name
        shown += text
    assert (HOSTILE in shown) == (market == "wide")


def test_the_built_scorecard_matches_the_independent_computation(shared):
    path = Path(os.environ.get("STOCKNET_BOOK", ROOT / "_build"), "results/scorecard.csv")
    if not path.exists() or pd.read_csv(path)["verdict"].isna().all():
        pytest.skip("needs the book on the papers' data: make papers")
    ours = pd.read_csv(path, index_col="id")
    expected = pd.read_csv(shared / "reproduction.csv", index_col="id")
    assert ours["paper"].equals(expected["paper"])
    within = (ours["ours"] - expected["independent"]).abs() <= expected["tolerance"] + 1e-9
    assert within.all(), ours[~within]
