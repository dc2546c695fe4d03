"""Launch buttons, and the cell that installs the package."""

import importlib.util
from importlib.metadata import version
from pathlib import Path
from unittest.mock import Mock

import nbformat
import pytest
from typer.testing import CliRunner

from stocknet_utils.cli import app
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.cells import tagged
from stocknet_utils.publishing.copies import new_copy
from stocknet_utils.publishing.repository import link, site_config, unlinked, write_url
from stocknet_utils.publishing.sources import find_sources

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
MODEL, URL = "notebooks/01-lasso-model.ipynb", "https://github.com/a/b"


def first_code(path):
    return next(cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code")


@pytest.fixture
def book(small_book):
    cell = first_code(NOTEBOOKS[0])
    cell.source = "\n".join(
        'package_address = ""' if line.startswith("package_address") else line
        for line in cell.source.splitlines()
    )
    notebook = nbformat.read(small_book / MODEL, 4)
    notebook.cells.insert(1, cell)
    nbformat.write(notebook, small_book / MODEL)
    write_url(small_book / "_config.yml", "")
    return small_book


@pytest.fixture
def pip_lines(monkeypatch):
    """Runs a notebook's first code cell, and gives what it asked of pip."""

    def run(path, *, missing):
        shell, find = Mock(), importlib.util.find_spec
        with monkeypatch.context() as patch:
            patch.setattr("IPython.get_ipython", lambda: shell)
            patch.setattr(importlib.util, "find_spec", lambda n: n not in missing and find(n))
            exec(first_code(path).source, {})
        return [" ".join(call.args) for call in shell.run_line_magic.call_args_list]

    return run


def test_every_notebook_starts_with_the_same_hidden_cell():
    cells = list(map(first_code, NOTEBOOKS))
    assert len({cell.source for cell in cells}) == 1
    assert all(tagged(cell, "install") and tagged(cell, "remove-cell") for cell in cells)


def test_the_cell_installs_only_a_missing_package_and_holds_the_libraries(book, pip_lines):
    with pytest.raises(AssertionError, match="page on installing"):
        pip_lines(book / MODEL, missing=["stocknet_utils"])
    link(find_sources(book), f"{URL}.git")
    assert pip_lines(book / MODEL, missing=[]) == []
    held = f"matplotlib=={version('matplotlib')} numpy=={version('numpy')}"
    assert pip_lines(book / MODEL, missing=["stocknet_utils", "numba"]) == [
        f'pip install --quiet "git+{URL}@main" {held}'
    ]


def test_colabs_button_waits_until_the_notebooks_know_the_address(book):
    sources, before = find_sources(book), (book / "_config.yml").read_text(encoding="utf-8")
    assert "launch_buttons" not in site_config(sources, None)
    config = site_config(sources, f"{URL}.git")
    assert config["repository"]["url"] == URL and unlinked(sources, config)
    assert config["launch_buttons"]["binderhub_url"] and "colab_url" not in config["launch_buttons"]

    assert CliRunner().invoke(app, ["link", URL, "--source", str(book)]).exit_code == 0
    after = (book / "_config.yml").read_text(encoding="utf-8")
    assert after == before.replace('url: ""', f'url: "{URL}"')
    config = site_config(sources := find_sources(book), None)
    assert config["launch_buttons"]["colab_url"] and not unlinked(sources, config)
    assert "colab_url" not in site_config(sources, "https://gitlab.com/a/b")["launch_buttons"]


@pytest.mark.parametrize("url", ["https://name:secret@github.com/a/b", f'{URL}"; ls', "a/b"])
def test_a_strange_address_is_refused(book, url):
    for use in (site_config, link):
        with pytest.raises(InputError, match="OWNER/NAME"):
            use(find_sources(book), url)


def test_a_copy_is_another_repository_and_installs_from_its_archive(book, tmp_path):
    link(find_sources(book), URL)
    new_copy(find_sources(book), copy := tmp_path / "copy", student=True)
    assert "launch_buttons" not in site_config(find_sources(copy), None)
    assert f"git+{URL}@main" in first_code(copy / MODEL).source
    link(find_sources(copy), "https://github.com/c/d")
    assert '"https://github.com/c/d/raw/main/stocknet-utils.zip"' in first_code(copy / MODEL).source
