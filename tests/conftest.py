import gc
import os
import signal
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
# Background jobs start with Ctrl-C ignored, which the tests of interrupts would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each collection of garbage walks through all the libraries


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    default = Path(__file__).parents[2] / "shared"
    folder = Path(os.environ.get("STOCKNET_REFERENCE", default))
    if not (folder / "data").is_dir():
        pytest.skip("no reference data; STOCKNET_REFERENCE names its folder")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never write to the user's cache, unless STOCKNET_CACHE asks for one."""
    with pytest.MonkeyPatch.context() as patch:
        if "STOCKNET_CACHE" not in os.environ:
            patch.setenv("STOCKNET_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def warnings_stop_builds():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("STOCKNET_STRICT", "1")
        yield
