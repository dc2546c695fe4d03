import ast
import shutil
import zipfile
from pathlib import Path

import nbformat
import papermill
import pytest

from stocknet_utils.chapters.setup import names_in
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.cells import tagged
from stocknet_utils.publishing.copies import new_copy
from stocknet_utils.publishing.plan import plan
from stocknet_utils.publishing.sources import find_sources
from stocknet_utils.publishing.student import for_students, without_solutions

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9]*.ipynb"))
MODEL = "notebooks/01-lasso-model.ipynb"


def assigned(cells):
    return {n for c in cells if c.cell_type == "code" for n in names_in(c.source, ast.Store)}


def test_a_copy_is_whole_and_never_overwrites(small_book, tmp_path):
    sources = find_sources(small_book)
    new_copy(sources, tmp_path / "copy")
    assert (tmp_path / "copy" / MODEL).read_bytes() == (small_book / MODEL).read_bytes()
    assert len(find_sources(tmp_path / "copy").notebooks) == 3
    assert not (tmp_path / "copy/my prices.csv").exists()
    with pytest.raises(InputError, match="exists already"):
        new_copy(sources, tmp_path / "copy")


def test_a_copy_starts_on_the_chosen_data_until_others_are_named(small_book, tmp_path):
    new_copy(find_sources(small_book), copy := tmp_path / "copy", {"data": "asx", "title": "é'\""})
    assert "`asx`" in (copy / "README.md").read_text(encoding="utf-8")
    params = plan(find_sources(copy), {})[0].params
    assert (params.data, params.title, params.penalty) == ("asx", "é'\"", 0.1)
    params = plan(find_sources(copy), {"prices": str(small_book / "my prices.csv")})[0].params
    assert (params.data, params.title) == (None, None)


def test_the_teachers_files_go_with_a_copy_and_with_its_copy(small_book, tmp_path):
    files = {"prices": small_book / "my prices.csv", "stocks": small_book / "stocks.csv"}
    new_copy(find_sources(small_book), tmp_path / "mine", files)
    new_copy(find_sources(tmp_path / "mine"), course := tmp_path / "course", student=True)
    shutil.rmtree(tmp_path / "mine")
    inputs = plan(find_sources(course), {})[0].inputs
    for name, path in files.items():
        assert inputs[name].resolve().is_relative_to(course.resolve())
        assert inputs[name].read_bytes() == path.read_bytes()
    assert "`data/prices/my prices.csv`" in (course / "README.md").read_text(encoding="utf-8")
    assert not plan(find_sources(course), {"data": "simulated"})[0].inputs
    with zipfile.ZipFile(course / "stocknet-utils.zip") as archive:
        assert b"numerator" not in archive.read(f"stocknet-utils/{MODEL}")
        assert not [name for name in archive.namelist() if "my prices" in name]


def test_bad_prices_leave_no_copy(small_book, tmp_path):
    (prices := tmp_path / "bad.csv").write_text("no prices here")
    with pytest.raises(InputError, match=r"bad\.csv"):
        new_copy(find_sources(small_book), tmp_path / "copy", {"prices": prices})
    assert not (tmp_path / "copy").exists()


def test_a_check_that_raises_gives_a_message(capsys):
    check = nbformat.v4.new_code_cell("assert answer + 1 == 43", metadata={"tags": ["self-check"]})
    notebook = for_students(for_students(nbformat.v4.new_notebook(cells=[check])))
    for answer, message in ((..., "TypeError"), (1, "Not yet")):
        exec(notebook.cells[0].source, {"answer": answer})
        assert message in capsys.readouterr().out
    exec(notebook.cells[0].source, {"answer": 42})
    assert not capsys.readouterr().out


@pytest.mark.slow
def test_a_self_check_is_folded_and_stops_no_run(small_book, tmp_path):
    new_copy(find_sources(small_book), tmp_path / "copy", student=True)
    path = tmp_path / "copy" / MODEL
    blank = path.read_text()
    assert "numerator" not in blank and "parts" not in blank and "2 / 6" not in blank

    def run(answer):
        path.write_text(blank.replace("answer_1 = ...", f"answer_1 = {answer}"))
        return papermill.execute_notebook(path, None, progress_bar=False)

    for answer, message in (("...", "No answer yet"), ("0.5", "too high"), ("0.333", "Right")):
        check = run(answer).cells[-1]
        assert message in check.outputs[0].data["text/markdown"]
        assert check.metadata.jupyter.source_hidden and check.source.startswith("# ")


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_each_chapter_works_without_its_solutions(path):
    teacher = nbformat.read(path, 4)
    student = without_solutions(nbformat.read(path, 4))
    nbformat.validate(student)
    assert not any(tagged(cell, "solution") for cell in student.cells)
    checks = [cell for cell in student.cells if tagged(cell, "self-check")]
    blanks = [cell for cell in student.cells if tagged(cell, "answer")]
    assert len(checks) >= 3
    only_in_solutions = assigned(teacher.cells) - assigned(student.cells)
    for check in checks:
        read = names_in(check.source, ast.Load)
        assert read & assigned(blanks)
        assert not read & only_in_solutions
