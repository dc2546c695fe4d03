"""A notebook for students: no solutions, and self-checks that do not give them away."""

import ast
import itertools
from collections.abc import MutableMapping
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell

from stocknet_utils.chapters.self_checks import hidden
from stocknet_utils.chapters.setup import names_in
from stocknet_utils.publishing.cells import tagged


def for_students(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """The notebook without its solutions, and with its self-checks hidden."""
    notebook = without_solutions(notebook)
    hide_checks(notebook)
    return notebook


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
    metadata = notebook.metadata | {"stocknet": {"student": True}}
    return nbformat.from_dict(notebook | {"cells": cells, "metadata": metadata})


def hide_checks(notebook: MutableMapping[str, Any]) -> None:
    """Fold and encode the self-checks, in place. The notebook may be plain JSON."""
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and "self-check" in cell["metadata"].get("tags", []):
            cell["source"] = hidden("".join(cell["source"]))
            cell["metadata"].update(jupyter={"source_hidden": True}, cellView="form")
            if "remove-input" not in cell["metadata"]["tags"]:
                cell["metadata"]["tags"].append("remove-input")


def is_students(notebook: MutableMapping[str, Any]) -> bool:
    """Whether the notebook came from ``stocknet new --student``."""
    return bool(notebook["metadata"].get("stocknet", {}).get("student"))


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
