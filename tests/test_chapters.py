"""Every notebook, present and future, is held to the shape of a chapter."""

import ast
import io
import os
import re
import tokenize
from importlib import import_module
from itertools import pairwise
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest

from stocknet_utils.chapters.parameters import DATA_PARAMETERS, Parameters

ROOT = Path(__file__).parents[1]
NOTEBOOKS = sorted(ROOT.glob("notebooks/[0-9]*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

REPORT = ROOT / "notebooks/report.ipynb"
with_the_report = pytest.mark.parametrize("path", [*NOTEBOOKS, REPORT], ids=lambda path: path.stem)


def tagged(path, tag):
    cells = nbformat.read(path, 4).cells
    return [cell.source for cell in cells if tag in cell.metadata.get("tags", [])]


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def is_folded(cell):
    tags = cell.metadata.get("tags", [])
    return not {"hide-input", "remove-input", "remove-cell"}.isdisjoint(tags)


def nodes(path, kind):
    trees = (ast.parse(cell.source) for cell in code_cells(path))
    return [node for tree in trees for node in ast.walk(tree) if isinstance(node, kind)]


def is_text(node):
    return isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", None), str)


@with_the_report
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


@each_notebook
def test_a_chapter_records_its_figures_whatever_the_data(path):
    [cell] = [cell for cell in code_cells(path) if "chapter.record(" in cell.source]
    assert cell.metadata["tags"] == ["remove-input"]
    assert not [line for line in ast.parse(cell.source).body if isinstance(line, ast.If)]


@with_the_report
def test_no_cell_rebinds_a_parameter(path):
    [cell] = tagged(path, "parameters")
    declared = {line.targets[0].id for line in ast.parse(cell).body}
    stored = [name.id for name in nodes(path, ast.Name) if isinstance(name.ctx, ast.Store)]
    assert not [name for name in declared if stored.count(name) > 1]


@with_the_report
def test_only_the_package_and_its_subpackages_are_imported(path):
    modules = [alias.name for node in nodes(path, ast.Import) for alias in node.names]
    for node in nodes(path, ast.ImportFrom):
        modules.append(node.module)
        if node.module.startswith("stocknet_utils"):
            assert {alias.name for alias in node.names} <= set(import_module(node.module).__all__)
    for module in modules:
        if module.startswith("stocknet_utils"):
            assert module.count(".") <= 1 and ROOT.joinpath(*module.split(".")).is_dir(), module


@with_the_report
def test_folded_cells_are_folded_in_jupyterlab_under_a_comment(path):
    for cell in code_cells(path):
        hidden = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert hidden == is_folded(cell), cell.source
        assert not hidden or re.match(r"# [A-Z].{5,70}\n", cell.source), cell.source


@with_the_report
def test_prose_is_not_glued_from_fragments(path):
    for cell in code_cells(path):
        tokens = tokenize.generate_tokens(io.StringIO(cell.source).readline)
        kinds = [tokenize.tok_name[token.type] for token in tokens]
        for before, after in pairwise(kind for kind in kinds if kind not in ("NL", "COMMENT")):
            glued = before in ("STRING", "FSTRING_END") and after in ("STRING", "FSTRING_START")
            assert not glued, cell.source
    for node in nodes(path, ast.BinOp | ast.AugAssign):
        parts = [node.left, node.right] if isinstance(node, ast.BinOp) else [node.value]
        parts = [part.body if isinstance(part, ast.IfExp) else part for part in parts]
        assert not any(map(is_text, parts)), ast.unparse(node)


@each_notebook
def test_prose_that_is_always_the_same_is_markdown(path):
    for cell in code_cells(path):
        for statement in ast.parse(cell.source).body:
            call = getattr(statement, "value", None)
            if isinstance(call, ast.Call) and ast.unparse(call.func) == "chapter.say":
                assert any(isinstance(node, ast.Name) for node in ast.walk(call.args[0]))


@pytest.mark.parametrize(
    ("number", "function"),
    [
        ("03", "plain_lasso"),
        ("06", "plain_mst"),
        ("08", "plain_walk"),
        ("11", "plain_null_test"),
        ("12", "plain_bootstrap"),
        ("13", "plain_pmfg"),
        ("14", "plain_embedding"),
        ("17", "plain_residuals"),
        ("18", "plain_link_test"),
        ("19", "plain_spillovers"),
        ("20", "plain_hedge"),
    ],
)
def test_an_algorithm_is_shown_in_plain_lines_and_checked(number, function):
    [path] = [path for path in NOTEBOOKS if path.name.startswith(number)]
    sources = [cell.source for cell in code_cells(path) if not is_folded(cell)]
    [(definition, check)] = [pair for pair in pairwise(sources) if f"def {function}(" in pair[0]]
    lines = definition[definition.index(f"def {function}(") :].splitlines()
    assert 10 <= len(list(filter(None, lines))) <= 15
    assert f"{function}(" in check and "assert " in check


@pytest.mark.slow
def test_plain_papermill_fails_on_a_misspelt_parameter(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="unknown parameter 'penalyt'"):
        papermill.execute_notebook(NOTEBOOKS[3], tmp_path / "out.ipynb", {"penalyt": 0.2})


def test_the_built_scorecard_matches_the_independent_computation(shared):
    path = Path(os.environ.get("STOCKNET_BOOK", ROOT / "_build"), "results/scorecard.csv")
    if not path.exists() or pd.read_csv(path)["verdict"].isna().all():
        pytest.skip("needs the book on the papers' data: make papers")
    ours = pd.read_csv(path, index_col="id")
    # The third paper's own data are used, so its printed figures are the expected ones.
    third = ours[ours.index.str.startswith("dy_")]
    assert len(third) == 19 and (third["ours"] - third["paper"]).abs().max() <= 0.01
    ours = ours.drop(third.index)
    expected = pd.read_csv(shared / "reproduction.csv", index_col="id")
    assert ours["paper"].equals(expected["paper"])
    within = (ours["ours"] - expected["independent"]).abs() <= expected["tolerance"] + 1e-9
    assert within.all(), ours[~within]
