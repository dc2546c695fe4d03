"""An editable copy of the book's sources, with the solutions or without them."""

import ast
import copy
import itertools
import textwrap
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from stocknet_utils.chapters.setup import names_in
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.cells import read_notebook, tagged
from stocknet_utils.publishing.sources import Sources

_CHECK_TITLE = "# @title Run this cell to check your answer\n"


def new_copy(sources: Sources, folder: Path, *, student: bool = False) -> None:
    """Copy the notebooks and the book's sources into a new or empty ``folder``."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already; name a new or empty folder")
    sources.copy(folder)
    (folder / ".gitignore").write_text("_build/\n.ipynb_checkpoints/\n", encoding="utf-8")
    if student:
        for path in (folder / "notebooks").rglob("*.ipynb"):
            nbformat.write(without_solutions(read_notebook(path)), path)


def without_solutions(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The notebook with no outputs, and a cell to fill in where each solution was."""
    runs = [
        list(run)
        for _, run in itertools.groupby(notebook.cells, lambda cell: tagged(cell, "solution"))
    ]
    cells: list[nbformat.NotebookNode] = []
    for run, following in itertools.pairwise([*runs, []]):
        cells += [_blank_answer(run, following)] if tagged(run[0], "solution") else run
    for cell in cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        if tagged(cell, "self-check") and not cell.source.startswith(_CHECK_TITLE):
            # JupyterLab shows the first line of a folded cell, and Colab its title.
            cell.source = _CHECK_TITLE + cell.source
            cell.metadata.update(jupyter={"source_hidden": True}, cellView="form")
    metadata = notebook.metadata | {"stocknet": {"student": True}}
    return nbformat.from_dict(notebook | {"cells": cells, "metadata": metadata})


def with_lenient_checks(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """In a student's notebook, a failed self-check prints its message and stops no build."""
    lenient = copy.deepcopy(notebook)
    if is_students(notebook):
        for cell in lenient.cells:
            if tagged(cell, "self-check"):
                body = textwrap.indent(cell.source, "    ")
                cell.source = f"try:\n{body}\nexcept Exception as _fault:\n    print(_fault)"
    return lenient


def is_students(notebook: nbformat.NotebookNode) -> bool:
    """Whether the notebook came from ``stocknet new --student``."""
    return bool(notebook.metadata.get("stocknet", {}).get("student"))


def _blank_answer(
    solution: list[nbformat.NotebookNode], following: list[nbformat.NotebookNode]
) -> nbformat.NotebookNode:
    """Leaves open what the solution assigns and its self-check reads."""
    checks = itertools.takewhile(lambda cell: tagged(cell, "self-check"), following)
    read = names_in("\n".join(cell.source for cell in checks), ast.Load)
    code = "\n".join(cell.source for cell in solution if cell.cell_type == "code")
    shared = names_in(code, ast.Store) & read
    answers = {name for name in shared if name.startswith("answer")} or shared
    lines = ["# Your answer", *(f"{name} = ..." for name in sorted(answers))]
    return new_code_cell("\n".join(lines), metadata={"tags": ["answer"]})
