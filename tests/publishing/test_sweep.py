"""``stocknet sweep`` on a small notebook whose figures are known."""

import contextlib
import json
import shlex
import shutil
import tempfile
from itertools import pairwise

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell
from typer.testing import CliRunner

from stocknet_utils.cli import app
from stocknet_utils.plots.style import styled
from stocknet_utils.publishing.combinations import grid_points
from stocknet_utils.publishing.plan import plan
from stocknet_utils.publishing.render.sweep_plot import plot_sweep
from stocknet_utils.publishing.runs import Run, drop_old
from stocknet_utils.publishing.sources import find_sources
from stocknet_utils.publishing.sweep import _folder_names, _without_folders

DATA = "--prices 'my prices.csv' --jobs 2"
GRID = "--over year 2021,2030 --over penalty 0.1,0.2,0.3,0.4,7 --over query =1+1"
MODEL = """
from stocknet_utils.chapters import Chapter

chapter = Chapter("lasso-model", globals())
chapter.save(chapter.panel.prices.rank(), "daily")
if penalty == 7:
    raise ValueError(f"cannot use {prices}")
chapter.record({"rows": len(chapter.panel.prices), "twice": -2 * penalty, "none": None})
"""


def sweep(root, words, status=0):
    with contextlib.chdir(root):
        result = CliRunner().invoke(app, ["sweep", *shlex.split(words)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def published(out):
    files = (path for path in out.rglob("*") if path.is_file() and ".stocknet" not in path.parts)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def swept(module_book):
    path = module_book / "notebooks/01-lasso-model.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[2:] = [new_code_cell(MODEL)]
    nbformat.write(notebook, path)
    return module_book, sweep(module_book, f"1 {DATA} {GRID} --out out", status=1)


@pytest.fixture
def copy(swept, tmp_path):
    return shutil.copytree(swept[0], tmp_path / "copy")


@pytest.mark.slow
def test_the_table_is_tidy_and_failed_runs_lose_no_other(swept):
    root, output = swept
    lines = (root / "out/sweep.csv").read_text().splitlines()
    assert lines == ["year,penalty,query,figure,value"] + [
        f"2021,{penalty},'=1+1,{figure}"
        for penalty in (0.1, 0.2, 0.3, 0.4)
        for figure in ("rows,80", f"twice,{-2 * penalty}", "none,")
    ]
    failed = pd.read_csv(root / "out/failures.csv", index_col=["year", "penalty"])["cause"]
    assert len(failed) == 6 and failed[2030].str.contains("2030").all()
    assert failed[2021, 7].endswith("ValueError: cannot use my prices.csv")
    assert "6 of 10 runs failed" in output and "ValueError" in output


@pytest.mark.slow
def test_nothing_published_names_a_folder_or_follows_the_prices(swept):
    files = published(swept[0] / "out")
    run = "runs/year=2021,penalty=0.1,query==1_1"
    assert {f"{run}/01-lasso-model.ipynb", f"{run}/results/figures.csv"} <= files.keys()
    assert files["sweep.png"].startswith(b"\x89PNG") and files["sweep.pdf"].startswith(b"%PDF")
    assert json.loads(files["sweep.json"])[run]["parameters"]["end"] == "2021-12-31"
    assert not [name for name in files if "daily" in name]
    for folder in (str(swept[0].parent), f"{tempfile.gettempdir()}/"):
        assert not [name for name, content in files.items() if folder.encode() in content]


@pytest.mark.slow
def test_a_second_sweep_reuses_the_runs_and_spares_the_users_files(copy):
    for name in ("notes.txt", "sweep.csv"):
        (copy / "out" / name).write_text("mine")
    words = "--over penalty 0.40,0.3,0.2,0.1 --start 2021 --end 2021 -p query =1+1"
    assert "4 runs, 4 done before" in sweep(copy, f"lasso-model {DATA} {words} --out out")
    files = published(copy / "out")
    assert files["notes.txt"] == files["sweep.edited.csv"] == b"mine"
    assert files["sweep.csv"].startswith(b"penalty,figure,value\n0.40,rows,80\n")
    assert not [name for name in files if "year" in name or "failures" in name]


@pytest.mark.slow
def test_when_every_run_fails_the_last_sweep_stays(copy):
    before = published(copy / "out")
    assert "no run succeeded" in sweep(copy, f"1 {DATA} --over year 2030,2031 --out out", 1)
    assert published(copy / "out") == before


@pytest.mark.slow
def test_a_sweep_and_a_book_share_a_folder(copy):
    before = published(copy / "out")
    with contextlib.chdir(copy):
        assert CliRunner().invoke(app, ["build", "--only", "3", "--out", "out"]).exit_code == 0
    assert before.items() < published(copy / "out").items()
    assert "10 runs, 4 done before" in sweep(copy, f"1 {DATA} {GRID} --out out", 1)
    assert (copy / "out/html/index.html").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("1", "say what to sweep"),
        ("1 --over penalty", "needs a value"),
        ("1 --over penalty 0.1,,0.2", "a value is missing"),
        ("1 --over penalty 0.1,-1", "with penalty -1: parameter penalty"),
        ("1 --over penalti 1,2", "unknown parameter 'penalti'"),
        ("1 --over dim 2,3", "it takes penalty, query"),
        ("1 --over penalty 1,2 -p penalty 3", "penalty is given twice"),
        ("1 --over year 2020,2021 --end 2021", "end is given twice"),
        ("1 --over year 2020 --over start 2020", "start is given twice"),
        ("1 --over year 21,22", "takes years"),
        ("1 --over year 2021..2020", "runs backwards"),
        ("1 --over year 2020,2021 --data papers", "the papers fix their dates"),
        ("1 --over penalty 1..30 --over year 2001..2020", "600 runs"),
        ("2 --over seed 1..999999999999", "the limit is 500"),
        ("1 --over prices absent.csv", "cannot read"),
        ("1 --over penalty 1 --out notebooks/x", "among the book's sources"),
        ("1 --over penalty 1 --out book", "among the book's sources"),
        ("1 --over penalty 1 --out .", "would overwrite"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_written(small_book, words, message):
    (small_book / "sweep.csv").write_text("mine")
    before = sorted(small_book.rglob("*"))
    assert message in sweep(small_book, words, status=1)
    assert sorted(small_book.rglob("*")) == before


def test_values_may_be_lists_ranges_and_files_of_one_name(small_book):
    notebook = find_sources(small_book).notebooks[0]
    over = {"analogy": "[A,B,C], [a,b,c]", "year": "2019..2020,2019", "prices": "/a/p.csv,/b/p.csv"}
    points = grid_points(notebook, over, {"seed": 1})
    assert len(points) == 8
    assert points[-1].labels == {"analogy": "[a,b,c]", "year": "2020", "prices": "p.csv (2)"}
    dates = {"start": "2020", "end": "2020"}
    assert points[-1].values == {"seed": 1, "analogy": "[a,b,c]", "prices": "/b/p.csv"} | dates
    assert len({name.casefold() for name in _folder_names(points)}) == 8
    [climbing] = _folder_names(grid_points(notebook, {"query": "../../" + "é" * 300}, {}))
    assert climbing.count("/") == 1 and len(climbing.encode()) < 255


def test_a_cause_names_files_without_their_folders(tmp_path):
    cause = f"{tmp_path}/my data/a.csv:\n see /usr/lib/x.py:3, C:\\Users\\me\\b.csv, 1/2 or A/B/C"
    plain = "a.csv: see x.py:3, b.csv, 1/2 or A/B/C"
    assert _without_folders(cause, [tmp_path / "my data"]) == plain


def test_the_store_keeps_the_current_runs_before_newer_ones(small_book, tmp_path):
    sources = find_sources(small_book).alone("plain")
    runs = [Run(*plan(sources, {"seed": seed}), tmp_path / "store") for seed in range(7)]
    for run in runs:
        run.draft.mkdir(parents=True)
    for run in runs[:5]:
        run.keep({})
    drop_old([runs[0], runs[5]], 3)
    assert runs[0].done and sum(run.done for run in runs) == 3
    assert [run.draft.exists() for run in runs[5:]] == [True, False]


@pytest.mark.parametrize("null", ["links, by chance", "links_by_chance"])
def test_the_plot_puts_each_value_in_its_place(small_book, null):
    notebook = find_sources(small_book).notebooks[0]
    points = grid_points(notebook, {"penalty": "0.3,0.1,0.2", "query": "$A$,B"}, {})
    rows = [
        [*point.labels.values(), name, size * float(point.labels["penalty"])]
        for point in points[:-1]
        for name, size in {"links": 10, null: 1, "lone, by chance": np.nan}.items()
    ]
    table = pd.DataFrame(rows, columns=["penalty", "query", "figure", "value"])
    figure = plot_sweep(table, points, "title")
    links, lone = figure.axes
    np.testing.assert_allclose(links.lines[0].get_xydata(), [[0.1, 1], [0.2, 2], [0.3, 3]])
    np.testing.assert_allclose(links.lines[3].get_ydata(), [0.1, np.nan, 0.3])
    assert lone.texts[0].get_text() == "No run has this figure"
    legend = [text.get_text() for text in figure.legends[0].texts]
    assert legend == [r"query \$A\$", "query B", "By chance"]


@pytest.mark.parametrize("n_figures", [1, 4, 8])
@pytest.mark.parametrize("values", ["2013..2023", "1..200", "0.001,0.01,0.02,0.1,1", "5"])
def test_no_tick_runs_into_the_next(small_book, values, n_figures):
    points = grid_points(find_sources(small_book).notebooks[0], {"penalty": values}, {})
    rows = [[p.labels["penalty"], f"f{k}", 0.12345] for p in points for k in range(n_figures)]
    with styled():
        figure = plot_sweep(pd.DataFrame(rows, columns=["penalty", "figure", "value"]), points, "")
        figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_xticklabels()]
    assert len(boxes) >= min(3, len(points))
    assert all(left.x1 + 2 < right.x0 for left, right in pairwise(boxes))
