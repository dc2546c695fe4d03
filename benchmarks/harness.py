"""What every benchmark shares: one way to time, one kind of result."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

SIZES = (30, 200, 500, 2000, 5000)
MOST_BYTES = 12 * 2**30


@dataclass(frozen=True)
class Row:
    """One program on one job. The row whose program is "stocknet" is ours."""

    work: str
    program: str
    seconds: float
    check: str = ""  # how its answer compares, in a few words


def cap_memory() -> None:
    """Make a program that outgrows the cap fail, before it stalls the machine. Linux only."""
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if hard == resource.RLIM_INFINITY or hard > MOST_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, hard))


def timed(
    work: Callable[[], Result],
    *,
    repeats: int = 3,
    enough: float = float("inf"),
    threads: int = 1,
    clock: Callable[[], float] = time.process_time,
) -> tuple[float, Result]:
    """Least CPU seconds of some runs on one thread. With two or more, compilation drops out.

    A run of ``enough`` seconds is not repeated.
    """
    times = []
    with threadpool_limits(threads):
        for _ in range(repeats):
            start = clock()
            result = work()
            times.append(clock() - start)
            if times[-1] >= enough:
                break
    return min(times), result


def in_r(script: str, package: str, given: dict[str, ArrayLike]) -> dict[str, np.ndarray]:
    """The tables that an R script writes, given these. Nothing without R or the package."""
    probe = ["Rscript", "-e", f"library({package})"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        print(f"R's {package} is skipped: Rscript or the package is absent.\n", file=sys.stderr)
        return {}
    here = Path(__file__).resolve().parent
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        for name, values in given.items():
            np.savetxt(Path(folder, name), values)
        command = ["Rscript", here / "harness.R", here / script]
        subprocess.run(command, cwd=folder, env=one_thread, check=True)
        written = (path for path in Path(folder).iterdir() if path.name not in given)
        return {path.name: np.loadtxt(path) for path in written}
