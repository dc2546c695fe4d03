"""The package in other environments than this one. uv makes them, since pip takes minutes."""

import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from stocknet_utils.publishing.repository import link
from stocknet_utils.publishing.sources import find_sources

ROOT = Path(__file__).parents[1]
UV = find_uv_bin()
WHEELS = ("--only-binary", ":all:")
SYSTEMS = [
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
    *("x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"),
]
COLAB = ["matplotlib==3.10.0", "numba==0.61.2", "numpy==2.1.3"]
ON_OLDER_LIBRARIES = """
import pandas as pd, stocknet_utils as sn
assert sn.frustration_index([[0, 1, 1], [1, 0, -1], [1, -1, 0]]).upper == 1
closes = {"close": [100, 101, 51, 52, 53, 52, 51], "split_coefficient": [1, 1, 2, 1, 1, 1, 1]}
table = pd.DataFrame({"date": pd.bdate_range("2021-01-04", periods=7), "ticker": "A", **closes})
assert sn.read_prices(table).pct_change().abs().max().item() < 0.1
"""
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not os.environ.get("STOCKNET_TEST_INSTALL"),
        reason="asks the package index; set STOCKNET_TEST_INSTALL=1 to run it",
    ),
]


def run(*command, cwd=ROOT, **variables):
    ours = ("PYTHON", "NUMBA_CACHE_DIR")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    result = subprocess.run(command, cwd=cwd, env=env | variables, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Environment:
    def __init__(self, root):
        run(UV, "venv", "--python", sys.executable, root)
        self.root, self.scripts = root, root / ("Scripts" if sys.platform == "win32" else "bin")

    def pip(self, *words, cwd=ROOT):
        return run(UV, "pip", *words, cwd=cwd, VIRTUAL_ENV=str(self.root))


@pytest.fixture
def environment(tmp_path):
    yield Environment(tmp_path / "environment")
    shutil.rmtree(tmp_path / "environment")


def test_every_library_is_pinned_to_a_wheel_on_every_system(tmp_path):
    resolve = [UV, "pip", "compile", "--no-header", "--no-annotate"]
    extras = [f"--extra={name}" for name in ("dask", "huge", "pdf", "test")]
    everywhere = ["--universal", "--python-version=3.11", "--constraint=constraints.txt"]
    chosen = run(*resolve, "pyproject.toml", *extras, *everywhere, "-o", tmp_path / "pins.txt")
    pins = (ROOT / "constraints.txt").read_text(encoding="utf-8").split()
    assert "numba==" in chosen and {word for word in chosen.split() if "==" in word} <= set(pins)

    # The index's lists of files are cached by now. planarity is an oracle of tests on Linux.
    wheels = [tmp_path / "pins.txt", "--offline", "--no-deps", *WHEELS, "--no-binary=planarity"]
    for system, python in itertools.product(SYSTEMS, ("3.11", "3.12", "3.13")):
        run(*resolve, *wheels, f"--python-platform={system}", f"--python-version={python}")


def test_a_wheel_hands_on_a_package_that_builds_at_the_lowest_versions(environment, tmp_path):
    stocknet = environment.scripts / "stocknet"
    environment.pip("install", "--resolution=lowest-direct", *WHEELS, "-r", "pyproject.toml")
    assert "matplotlib==3.9.0" in environment.pip("freeze")
    run(UV, "build", "--wheel", "--out-dir", tmp_path)
    environment.pip("install", "--no-deps", *tmp_path.glob("*.whl"))
    run(stocknet, "new", "course", "--student", cwd=tmp_path)
    run(environment.scripts / "python", "-c", ON_OLDER_LIBRARIES, cwd=tmp_path)

    environment.pip("uninstall", "stocknet-utils")
    environment.pip("install", "--no-deps", "-r", "requirements.txt", cwd=tmp_path / "course")
    assert "_sources" in run(stocknet, "build", "--only", "lasso-model", cwd=tmp_path)
    (page,) = tmp_path.glob("_build/html/notebooks/*lasso-model.html")
    text = page.read_text(encoding="utf-8")
    assert "Figure 3.1" in text and "No answer yet" in text and "package_address" not in text
    for file in filter(Path.is_file, (tmp_path / "_build/html").rglob("*")):
        assert os.fsencode(environment.root) not in file.read_bytes(), file


def test_a_lone_notebook_installs_the_package_on_a_kernel_like_colabs(environment, tmp_path):
    clone, url = tmp_path / "clone", "https://github.com/a/b"
    for folder in ("stocknet_utils", "notebooks", "book"):
        shutil.copytree(ROOT / folder, clone / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, clone)
    link(find_sources(clone), url)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    commit = [*author, "commit", "--no-gpg-sign", "-m", "Test"]
    for words in (["init", "-b", "main"], ["add", "."], commit):
        run("git", *words, cwd=clone)
    notebook = shutil.copy(clone / "notebooks/02-correlations.ipynb", tmp_path)

    # pip is left the package and one library, and must still find the rest in order.
    environment.pip("install", *WHEELS, "pip", *COLAB, "-r", "pyproject.toml")
    environment.pip("uninstall", "gics")
    local = {
        "GIT_ALLOW_PROTOCOL": "file",
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{clone.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": url,
        "PATH": f"{environment.scripts}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_COMPILE": "0",  # pip reads this as compile=False
    }
    run(environment.scripts / "papermill", notebook, "out.ipynb", cwd=tmp_path, **local)
    installed = environment.pip("freeze")
    assert set(COLAB) <= set(installed.split()) and f"stocknet-utils @ git+{url}@" in installed
    assert "✓ Right" in (tmp_path / "out.ipynb").read_text(encoding="utf-8")
