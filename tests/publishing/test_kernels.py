"""Kernels that are forked from one process behave as kernels that start afresh."""

import subprocess
import sys

import nbclient
import psutil
import pytest
from nbclient.exceptions import DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook
from processes import has_ended, wait_until

from stocknet_utils.publishing.kernels import Kernels

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def kernels():
    with Kernels(notebooks=20, cores=2) as many:
        yield many


@pytest.fixture
def run(kernels, tmp_path, tmp_path_factory):
    def outputs(code):
        manager = kernels.manager_class(tmp_path_factory.mktemp("home"), tmp_path)
        notebook = new_notebook(cells=[new_code_cell(code)])
        options = {"kernel_manager_class": manager, "shutdown_kernel": "immediate"}
        return nbclient.execute(notebook, startup_timeout=300, **options).cells[0].outputs

    return outputs


def test_a_kernel_starts_with_the_libraries_loaded_only_where_forking_is_safe(run):
    [output] = run("import sys; 'sklearn' in sys.modules")
    assert output.data["text/plain"] == str(sys.platform == "linux")


def test_kernels_share_no_settings_and_no_unseeded_draws(run):
    code = """import matplotlib, numpy, random
print(matplotlib.rcParams["font.family"], numpy.random.rand(), random.random())
matplotlib.rcParams["font.family"] = "serif"
"""
    first, second = (run(code)[0].text.split() for _ in range(2))
    assert first[0] == second[0] == "['sans-serif']"
    assert first[1] != second[1] and first[2] != second[2]


def test_a_kernel_imports_from_its_folder_draws_into_the_notebook_and_starts_workers(run, tmp_path):
    (tmp_path / "mine.py").write_text("NAME = 'beside the notebook'")
    printed, figure = run("""import joblib, matplotlib.pyplot as plt, mine
print(mine.NAME, joblib.Parallel(2)(joblib.delayed(abs)(n) for n in (-1, -2)), flush=True)
plt.plot([0, 1]);""")
    assert printed.text == "beside the notebook [1, 2]\n"
    assert "image/png" in figure.data


def test_a_lost_kernel_is_noticed_and_spares_the_next(run):
    with pytest.raises(DeadKernelError):
        run("import os; os._exit(1)")
    assert run("1 + 1")[0].data["text/plain"] == "2"


def test_a_kernel_ends_with_a_build_that_is_killed(tmp_path):
    build = """import asyncio, pathlib
from stocknet_utils.publishing.kernels import Kernels
kernels, here = Kernels(notebooks=20, cores=1), pathlib.Path.cwd()
manager = kernels.manager_class(here, here)()
asyncio.run(manager.start_kernel())
print(manager.provisioner.pid, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", build], cwd=tmp_path, **pipes) as process:
        kernel = psutil.Process(int(process.stdout.readline()))
        process.kill()
    wait_until(lambda: has_ended(kernel), seconds=60)
