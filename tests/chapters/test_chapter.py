import html
import re

import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from stocknet_utils import InputError
from stocknet_utils.chapters import scorecard
from stocknet_utils.chapters.chapter import Chapter
from stocknet_utils.chapters.outputs import plain, table_html, write_csv
from stocknet_utils.chapters.pictures import render_figure
from stocknet_utils.plots.style import literal, subplots

HOSTILE = "<b>A&B</b> *x* $1$ =SUM(1)"


def test_a_misspelt_papermill_parameter_fails_and_a_declared_one_does_not():
    cells = ["", "penalty = None\nmine = 1", "# Parameters\npenalti = 0.2\nmine = 2\n"]
    with pytest.raises(InputError, match="'penalti'"):
        Chapter("density-sweep", {"In": cells})
    cells[2] = "# Parameters\npenalty = 0.2\nmine = 2\n"
    assert Chapter("density-sweep", {"In": cells, "penalty": 0.2}).params.penalty == 0.2


@pytest.mark.parametrize(
    ("claim", "ours", "expected"),
    [
        ("links", 1130, "agrees"),
        ("triangles", 428, "close"),
        ("four_cliques", 26, "differs"),
        ("four_cliques", None, "differs"),
        ("four_cliques_intensity_high", 0, "agrees"),
        ("corr_evn_tgr", -0.0075, "agrees"),
        ("corr_cpu_tpm", -0.9, "close"),
        ("corr_cpu_tpm", -0.862, "differs"),
    ],
)
def test_verdicts(claim, ours, expected):
    assert scorecard.compare({claim: ours})["verdict"][0] == expected


def test_recorded_figures_are_saved_as_numbers(tmp_path):
    chapter = Chapter("similarity", {"results": tmp_path})
    chapter.record({"links": np.int64(12), "=share": 0.25}, passes=np.True_, lacking=None)
    chapter.record(pd.Series({"ratio": np.inf, "mean": np.nan}), links=13)
    lines = (tmp_path / "similarity/figures.csv").read_text().splitlines()
    assert " ".join(lines) == "figure,value links,13 '=share,0.25 passes,1 lacking, ratio, mean,"
    with pytest.raises(InputError, match="'hub' must be a number"):
        chapter.record(hub="JPM")


def test_the_other_period_never_overlaps():
    later = Chapter("similarity", {"start": 2021, "end": 2021}).following()
    assert later.prices.index[0] == pd.Timestamp("2022-01-03")
    last = Chapter("similarity", {})
    assert last.following().prices.index[-1] < last.panel.prices.index[0]


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        (0.501, 0.5, "Right"),
        (..., 0.5, "No answer yet"),
        (0.6, 0.5, "too high"),
        (0.1, 0.5, "too low"),
        (0.51, 0.5, "close"),
        (-0.5, 0.5, "sign"),
        (50, 0.5, "Give a fraction"),
        ("0.5", 0.5, "Give numbers"),
        (None, 0.5, "Give numbers"),
        ([0.5, 0.5], 0.5, "single value"),
        ([[1], [1, 2]], 0.5, "single value"),
        (3, [3, 7], "hold 2 values"),
        ([7, 3], [3, 7], "order"),
        ([3, 9], [3, 7], "one value is off"),
        ("A", "B", "Not yet"),
        (True, False, "Not yet"),
        ({"A"}, {"A", "B"}, "a set"),
    ],
)
def test_a_self_check_hints_and_never_raises(answer, expected, message, monkeypatch):
    chapter, shown = Chapter("similarity", {}), []
    monkeypatch.setattr(
        "stocknet_utils.chapters.chapter.display", lambda data, **_: shown.append(data)
    )
    chapter.check(answer, expected)
    [text] = [data["text/markdown"] for data in shown]
    assert message in text and str(expected) not in text


@pytest.mark.parametrize("text", [HOSTILE, "1. x", "- a", "[a](b)", "{ref}`x`", "_a_ # b"])
def test_text_stays_text_in_markdown(text):
    page = MarkdownIt().render(plain(text))
    assert html.unescape(re.sub("</?(p|span)>", "", page)).strip() == text
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "span"}


def test_text_stays_text_in_tables_files_and_figures(tmp_path):
    frame = pd.DataFrame({"name": [HOSTILE, "=1+1"], "@x": [-1.5, 2]}, ["-2+3", "005930"])
    assert "<b>" not in table_html(frame, HOSTILE, "")
    write_csv(frame, tmp_path / "t.csv")
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines == [",name,'@x", f"'-2+3,{HOSTILE},-1.5", "005930,'=1+1,2.0"]
    figure, axes = subplots()
    axes.set_title(literal(r"$\nonsense$ 三星"))
    assert render_figure(figure, None).startswith(b"\x89PNG")


def run_cells(namespace, *cells):
    for cell in cells:
        namespace["In"].append(cell)
        exec(cell, namespace)
    return namespace["chapter"].params


def test_the_set_up_can_be_run_again_after_a_parameters_name_is_reused():
    namespace = {"In": [""], "Chapter": Chapter}
    defaults = "seed = 0\nresults = None\npenalty = None"
    set_up = "chapter = Chapter('similarity', globals())"
    first = run_cells(namespace, defaults, set_up)
    assert run_cells(namespace, "results = {'a': chapter}\nwindow = len(In)", set_up) == first
    assert run_cells(namespace, defaults.replace("0", "2 + 3"), set_up).seed == 5
    assert run_cells(namespace, "penalty = 0.3", set_up).penalty == 0.3


def test_a_chapter_takes_its_number_from_the_contents(tmp_path, monkeypatch):
    for folder in ("book", "notebooks"):
        (tmp_path / folder).mkdir()
    (tmp_path / "_config.yml").write_text("stocknet:")
    (tmp_path / "_toc.yml").write_text(
        "parts:\n"
        "- {numbered: 1, chapters: [file: book/prose]}\n"
        "- {chapters: [file: notebooks/00-aside]}\n"
        "- {numbered: 1, chapters: [file: notebooks/16-portfolios, file: notebooks/mine.ipynb]}\n"
    )
    monkeypatch.chdir(tmp_path / "notebooks")
    labels = [Chapter(name, {})._label("Table", "a") for name in ("portfolios", "mine", "aside")]
    assert labels == ["Table 2.1", "Table 3.1", "Table 1"]


def test_a_saved_figure_embeds_truetype_fonts(tmp_path):
    figure, axes = subplots()
    axes.set_title("Penalty λ")
    render_figure(figure, tmp_path / "figure.pdf")
    content = (tmp_path / "figure.pdf").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Type3" not in content


@pytest.mark.parametrize(
    ("on_papers_data", "comparable"), [(False, True), (True, False), (True, True)]
)
def test_only_the_papers_data_and_recipe_are_scored(on_papers_data, comparable, tmp_path, capsys):
    chapter = Chapter("lasso-model", {"results": str(tmp_path)})
    chapter.on_papers_data = on_papers_data
    chapter.score({"links_negative": 100, "links": 1152}, comparable=comparable)
    scored = on_papers_data and comparable
    rows = scorecard.collect(tmp_path)[["id", "verdict"]].to_numpy().tolist()
    assert rows == [["links", "agrees"], ["links_negative", "differs"]] * scored
    assert ("0.189" in capsys.readouterr().out) == scored


def test_prose_that_is_indented_with_its_code_stays_prose(capsys):
    chapter = Chapter("similarity", {})
    chapter.say("One.\n\n        Two.")
    chapter.say("- One\n    - Nested\n- Two")
    shown = capsys.readouterr().out
    assert r"One.\n\nTwo." in shown
    assert r"- One\n    - Nested" in shown
