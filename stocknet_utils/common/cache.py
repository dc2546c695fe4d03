"""Where downloads and slow results are kept. Everything in the cache can be thrown away."""

import functools
import hashlib
import os
import platform
from collections.abc import Callable
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import ParamSpec, TypeVar

import joblib
import platformdirs
from filelock import FileLock

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_LIBRARIES = (
    *("stocknet-utils", "numpy", "scipy", "pandas", "numba", "scikit-learn", "networkx"),
    *("gensim", "skfolio", "matplotlib", "pyhuge", "papermill", "jupyter-book"),
    *("statsmodels", "pyarrow", "python-calamine", "charset-normalizer", "gics"),
)


def cache_dir() -> Path:
    """The cache folder: ``STOCKNET_CACHE``, or the system's usual place."""
    return Path(os.environ.get("STOCKNET_CACHE") or platformdirs.user_cache_dir("stocknet"))


@functools.cache
def source_hash() -> str:
    """A digest of the package's code, so that an edit outdates all that the code computed."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*")):
        if path.suffix in {".py", ".js", ".css", ".csv"}:
            digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep a function's results on disk. Of two equal calls at once, one waits for the other.

    The keyword ``jobs`` never changes a result, so it is no part of the key.
    """

    @functools.wraps(function)
    def remembered(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        options = {name: value for name, value in kwargs.items() if name != "jobs"}
        key = joblib.hash((function.__module__, function.__qualname__, args, options, versions()))
        path = cache_dir() / "results" / source_hash() / f"{key}.pkl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            with suppress(Exception):  # absent or damaged; a broken pickle can raise anything
                return joblib.load(path)
            result, draft = function(*args, **kwargs), path.with_suffix(".part")
            joblib.dump(result, draft)
            draft.replace(path)
        return result

    return remembered


@functools.cache
def versions() -> dict[str, str]:
    """The versions of Python and of the installed libraries that shape results."""
    found = {"python": platform.python_version()}
    for library in _LIBRARIES:
        for distribution in metadata.distributions(name=library):
            found.setdefault(library, distribution.version)
    return found
