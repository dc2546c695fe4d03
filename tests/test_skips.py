"""In CI a skipped test is a failure."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("forbidden", "counts"), [("1", "1 failed, 1 skipped, 1 error"), ("", "3 skipped")]
)
def test_a_skip_fails_only_where_skips_are_forbidden(tmp_path, forbidden, counts):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('no_such_one')")
    (tmp_path / "test_two.py").write_text(
        "import pytest\n"
        "def test_tool(): pytest.skip('no browser')\n"
        "def test_data(): pytest.skip('no reference data')\n"
    )
    command = [sys.executable, "-m", "pytest", "--continue-on-collection-errors"]
    env = os.environ | {"STOCKNET_NO_SKIPS": forbidden, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    run = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert f"= {counts} in " in run.stdout
