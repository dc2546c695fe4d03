import ast
from pathlib import Path

import nbformat
import papermill
import pytest

from stocknet_utils.chapters.setup import names_in
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.cells import tagged
from stocknet_utils.publishing.sources import find_sources
from stocknet_utils.publishing.student import new_copy, without_solutions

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


@pytest.mark.slow
def test_a_self_check_is_folded_and_stops_no_run(small_book, tmp_path):
    new_copy(find_sources(small_book), tmp_path / "copy", student=True)
    path = tmp_path / "copy" / MODEL
    blank = path.read_text()
    assert "numerator" not in blank and "parts" not in blank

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
