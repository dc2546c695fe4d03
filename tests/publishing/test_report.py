"""`stocknet report`: its page and files on a small notebook, then the real one on odd markets."""

import contextlib
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import nbformat
import networkx as nx
import pandas as pd
import pytest
from awkward_markets import HOSTILE, write_markets
from nbformat.v4 import new_code_cell, new_markdown_cell
from typer.testing import CliRunner

from stocknet_utils.chapters.outputs import table_html, write_csv
from stocknet_utils.cli import app
from stocknet_utils.publishing.render import latex
from stocknet_utils.publishing.render.markup import read_page
from stocknet_utils.publishing.sources import find_sources

ROOT = Path(__file__).parents[2]
SMALL = """
from stocknet_utils.chapters import Chapter, plain
chapter = Chapter("report", globals(), history=True)
chapter.table(chapter.history.stocks, "stocks", caption="Names & so on.", rows=3)
chapter.save(chapter.history.returns, "daily")
chapter.say("[Liu (2013)](https://doi.org/10.1214/13-AOS1169)")
chapter.say("[Vinh et al., 2010](../book/references.md)")
print(prices)
"""
OWN = ["--prices", "my prices.csv", "--stocks", "stocks.csv", "--jobs", "1"]


def stocknet(root, *words, status=0):
    with contextlib.chdir(root):
        result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def handed_on(folder):
    return [p for p in folder.rglob("*") if p.is_file() and ".stocknet" not in p.parts]


@pytest.fixture
def edited(small_book):
    notebook = nbformat.read(small_book / "notebooks/02-plain.ipynb", 4)
    notebook.cells = [
        new_markdown_cell("For editors.", metadata={"tags": ["remove-cell"]}),
        new_code_cell("results = None\nevent = None", metadata={"tags": ["parameters"]}),
        new_code_cell(SMALL),
        new_code_cell(
            "chapter.say(f'# On {plain(chapter.history.title)}')", metadata={"tags": ["opening"]}
        ),
    ]
    nbformat.write(notebook, small_book / "notebooks/report.ipynb")
    return small_book


def test_a_copy_without_the_notebook_uses_the_packages(small_book):
    sources = find_sources(small_book)
    assert sources.report.path == ROOT / "notebooks/report.ipynb"
    assert sources.with_report().notebooks == sources.notebooks


@pytest.mark.slow
def test_an_edited_report_gives_nothing_away_and_its_command_repeats_it(edited):
    stocknet(edited, "report", *OWN, "--title", HOSTILE)
    out = edited / "_build/report"
    page = read_page(out / "report.html")
    assert page.select("main > *")[0].get_text() == f"On {HOSTILE}" == page.title.get_text()
    assert "For editors" not in page.get_text() and "Chapter(" not in page.get_text()
    assert {path.name for path in handed_on(out)} == {
        *("report.html", "record.json", "references.bib", "stocks.csv", "stocks.tex")
    }
    assert re.findall(r"@\w+\{(\w+)", (out / "references.bib").read_text()) == [
        "liu2013",
        "vinh2010",
    ]
    assert "my prices.csv" in page.select("pre")[0].get_text()
    for path in handed_on(out):
        assert not re.search(r"/tmp/|stocknet-\w{8}/", path.read_text("utf-8")), path
    _, *again = shlex.split(page.select(".command")[0].get_text())
    assert "Nothing has changed" in stocknet(edited, *again)
    assert "outside the data" in stocknet(edited, *again, "--event", "1999-01-04", status=1)


@pytest.mark.slow
def test_the_book_holds_its_report_and_its_title(edited):
    with (edited / "book/guide/building.md").open("a") as guide:
        guide.write("\n\n```{include} ../_generated/example.md\n```\n")
    stocknet(edited, "build", *OWN, "--title", "Nordic banks", "--only", "1", "--only", "report")
    html = edited / "_build/html"
    for name in ("book/intro.html", "notebooks/01-lasso-model.html", "report/report.html"):
        assert "Nordic banks" in read_page(html / name).get_text()
    [link] = read_page(html / "book/guide/building.html").select("a[href$='report.html']")
    assert (html / "book/guide" / link["href"]).is_file()
    assert not list(html.rglob("daily.*"))


@pytest.mark.slow
@pytest.mark.parametrize("market", ["tiny", "wide", "monthly"])
def test_the_report_on_an_awkward_market(tmp_path, market):
    files = write_markets(tmp_path)[market]
    options = [word for name, path in files.items() for word in (f"--{name}", path)]
    event = ["--event", "2014-06"] * (market == "monthly")
    stocknet(tmp_path, "report", *options, *event, "-p", "draws", "20", "--jobs", "1")
    out = tmp_path / "_build/report"
    page = read_page(out / "report.html")
    assert len(page.select("h2")) == 8
    assert all(h.find_next_sibling().name not in ("h2", "h3") for h in page.select("h2"))
    assert not page.select("link[href]:not([href^='data:']), [src]:not([src^='data:'])")
    assert not [bold for bold in page.select("b") if bold.get_text() == "A&B"]
    assert not re.search(r"\bnan\b|\binf\b|\*\*|papers?\b", page.main.get_text())
    figures = pd.read_csv(out / "tables/figures.csv", index_col=0)["value"]
    graph = nx.read_graphml(out / "network.graphml")
    assert graph.number_of_edges() == figures["links"]
    assert f"{graph.number_of_edges() or 'None'} of" in page.select("ol li")[0].get_text()
    assert len(page.select("ol li")) == 6 or market != "monthly"
    assert len(page.select("figure > img")) == len(list(out.glob("figures/*.pdf")))


NAMES = ["S&P 5% a_b", "[x] *y* {z}", r"\relax #1 ~^<>|$", "=Société"]
FRAME = pd.DataFrame({"name": NAMES, "size_%": [-0.123456789, 2.5, 1e-12 / 3, float("nan")]})


def test_latex_keeps_text_as_text_and_sets_numbers_right(tmp_path):
    write_csv(FRAME, tmp_path / "a_b.csv")
    shown = latex.from_html(table_html(FRAME, "Table 1. R&D.", ".2f"), "a_b")
    saved = latex.from_csv(tmp_path / "a_b.csv")
    assert r"\caption{R\&D.}" in shown and "{lr}" in shown and "{lr}" in saved
    assert r"S\&P 5\% a\_b & $-$0.12 \\" in shown and r"S\&P 5\% a\_b & $-$0.123 \\" in saved
    assert "\n=Société" in saved


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    table = latex.from_html(table_html(FRAME, f"Table 1. {HOSTILE}", ""), "a_b")
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(rf"{start}{table}\end{{document}}", "utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper"], cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stdout[-1000:]
