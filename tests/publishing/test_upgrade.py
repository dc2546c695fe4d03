"""Copies that an earlier `stocknet new` made, with their owners' edits, upgrade and build."""

import pkgutil
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from stocknet_utils.cli import app
from stocknet_utils.data.simulated import simulate_market
from stocknet_utils.publishing import upgrade
from stocknet_utils.publishing.sources import find_sources
from stocknet_utils.publishing.student import without_solutions
from stocknet_utils.publishing.upgrade import moved, rewrite

ROOT = Path(__file__).parents[2]
EDIT = """%matplotlib inline
from stocknet_utils.studies.ledger import (  # mine
    BASIS_POINT as bp,
    trade,
)
from mine import count_links

print("My own", bp, count_links(network).links == network.n_links)
"""


def old_copy(folder, *, student=False):
    """The archive lacks only the vendored scripts and fonts."""
    with zipfile.ZipFile(Path(__file__).with_name("copy-version-1.zip")) as archive:
        archive.extractall(folder)
    for vendored in ("katex", "reveal"):
        shutil.copytree(ROOT / "book/_static" / vendored, folder / "book/_static" / vendored)
    for path in folder.glob("notebooks/*.ipynb"):
        notebook = nbformat.read(path, 4)
        if path.name.startswith("03"):
            notebook.cells.append(nbformat.v4.new_code_cell(EDIT))
        nbformat.write(without_solutions(notebook) if student else notebook, path)
    (folder / "notebooks/mine.py").write_text(
        "from stocknet_utils.studies.claims import count_links\n"
    )
    return folder


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_a_build_names_the_upgrade_which_keeps_the_originals(tmp_path):
    copy = old_copy(tmp_path / "copy")
    before = contents(copy)
    refusal = CliRunner().invoke(app, ["build", "--source", copy, "--out", tmp_path / "out"])
    assert refusal.exit_code == 1
    assert f'stocknet upgrade "{copy}"' in refusal.output
    assert contents(copy) == before

    (copy / "before-upgrade").mkdir()
    assert "before-upgrade-2" in CliRunner().invoke(app, ["upgrade", str(copy)]).output
    after, originals = contents(copy), contents(copy / "before-upgrade-2")
    assert originals == {name: old for name, old in before.items() if after[name] != old}
    assert len([name for name in originals if name.suffix == ".ipynb"]) == 16
    assert "up to date" in CliRunner().invoke(app, ["upgrade", str(copy)]).output
    assert contents(copy) == after

    ours = {notebook.name: notebook.need for notebook in find_sources(ROOT).notebooks}
    assert all(notebook.need == ours[notebook.name] for notebook in find_sources(copy).notebooks)


def test_an_upgrade_hides_only_a_students_self_checks(tmp_path):
    for student in (False, True):
        copy = old_copy(tmp_path / str(student), student=student)
        upgrade.upgrade_copy(find_sources(copy))
        text = (copy / "notebooks/03-lasso-model.ipynb").read_text(encoding="utf-8")
        assert ("run_check(" in text, "chapter.check(" in text) == (student, not student)


def test_todays_sources_need_no_upgrade():
    upgrade.refuse_outdated(find_sources(ROOT))


def test_every_row_of_the_table_leads_from_nowhere_to_somewhere():
    table = tomllib.loads(Path(upgrade.__file__).with_name("moves.toml").read_text())
    for old, new in (table["modules"] | table["names"]).items():
        pkgutil.resolve_name(f"stocknet_utils.{new}")
        assert moved(f"stocknet_utils.{new}") == f"stocknet_utils.{new}"
        assert not (ROOT / "stocknet_utils" / f"{old.replace('.', '/')}.py").exists()


@pytest.mark.parametrize(
    ("setup", "use", "name"),
    [
        ("from @.studies.ledger import trade as t  # a", "t", "trade"),
        ("from @.studies.ledger import \\\n    Ledger, trade", "trade", "trade"),
        ("from @.studies.ledger import *", "trade", "trade"),
        (
            "if True:\n    from @.studies.tuning import retest, tune_panel",
            "tune_panel",
            "tune_panel",
        ),
        ("from @.studies import ledger", "ledger.trade", "trade"),
        ("import @.studies.ledger", "@.studies.ledger.check_frictions", "check_frictions"),
        ("import @.studies.trials as t", "t.calendar_periods", "calendar_periods"),
        ("import @ as sn", "sn.studies.parallel.use_scheduler", "use_scheduler"),
        ("from @.plots import rolling as plots", "plots.plot_measures", "plot_rolling"),
        ("from @.plots import comparison as plots", "plots.plot_toys", "plot_toys"),
        ("from @.networks.pmfg import pmfg", "pmfg", "pmfg"),
        ("from @.networks import pmfg", "pmfg", "pmfg"),
    ],
)
def test_every_way_to_import_is_rewritten(setup, use, name):
    cells = rewrite([text.replace("@", "stocknet_utils") for text in (setup, use)])
    namespace = {}
    exec(cells[0], namespace)
    assert eval(cells[1], namespace).__name__ == name
    assert rewrite(cells) == cells


@pytest.mark.slow
@pytest.mark.parametrize("student", [False, True], ids=["plain", "student"])
def test_an_upgraded_copy_builds_with_its_edits(student, tmp_path):
    copy = old_copy(tmp_path / "copy", student=student)
    quick = ["--start", "2021", "-p", "draws", "20", "-p", "grid", "{dim: [4, 8]}"]
    if student:  # on a user's own files, and the other on the default market
        market = simulate_market(30, seed=1)
        for name, table in {"prices": market.prices, "stocks": market.stocks}.items():
            table.to_csv(tmp_path / f"{name}.csv")
            quick += [f"--{name}", tmp_path / f"{name}.csv"]
    for words in (["upgrade", "."], ["build", *quick]):
        command = [Path(sys.executable).with_name("stocknet"), *words]
        run = subprocess.run(command, cwd=copy, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr
    page = (copy / "_build/html/notebooks/03-lasso-model.html").read_text(encoding="utf-8")
    assert "My own 0.0001 True" in page
    assert "Figure 3.1" in page
