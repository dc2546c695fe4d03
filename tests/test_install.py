"""The package from a wheel and from a git URL, in a clean environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[1]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not os.environ.get("STOCKNET_TEST_INSTALL"),
        reason="downloads every dependency; set STOCKNET_TEST_INSTALL=1 to run it",
    ),
]


def run(*command, cwd):
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that uncommitted changes are tested too."""
    root = tmp_path_factory.mktemp("repository")
    for folder in ("stocknet_utils", "notebooks", "book"):
        shutil.copytree(ROOT / folder, root / folder)
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, root)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *words, cwd=root)
    return root


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """One environment serves both routes, since its dependencies take minutes to install."""
    root = tmp_path_factory.mktemp("environment")
    venv.create(root, with_pip=True)
    return root / ("Scripts" if sys.platform == "win32" else "bin")


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_builds_and_makes_a_copy(repository, scripts, tmp_path, route):
    pip, stocknet = scripts / "pip", scripts / "stocknet"
    package = f"git+{repository.as_uri()}"
    if route == "wheel":
        run(pip, "wheel", "--no-deps", repository, cwd=tmp_path)
        (package,) = tmp_path.glob("*.whl")
    run(pip, "uninstall", "--yes", "stocknet-utils", cwd=tmp_path)
    run(pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", package, cwd=tmp_path)

    assert "_sources" in run(stocknet, "build", "--only", "correlations", cwd=tmp_path)
    (deck,) = tmp_path.glob("_build/html/notebooks/*correlations.slides.html")
    assert "<figure" in deck.read_text(encoding="utf-8")
    for file in filter(Path.is_file, (tmp_path / "_build/html").rglob("*")):
        assert os.fsencode(scripts.parent) not in file.read_bytes(), file

    run(stocknet, "new", "mine", cwd=tmp_path)
    (path,) = tmp_path.glob("mine/notebooks/*correlations.ipynb")
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("print('My own', 6 * 7)"))
    nbformat.write(notebook, path)
    run(stocknet, "build", "--only", "correlations", cwd=tmp_path / "mine")
    page = tmp_path / f"mine/_build/html/notebooks/{path.stem}.html"
    assert "My own 42" in page.read_text(encoding="utf-8")
