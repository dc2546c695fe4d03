"""What every benchmark shares: one way to time, one kind of result."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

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
    threads: int = 1,
    clock: Callable[[], float] = time.process_time,
) -> tuple[float, Result]:
    """Least CPU seconds of some runs on one thread. With two or more, compilation drops out."""
    times = []
    with threadpool_limits(threads):
        for _ in range(repeats):
            start = clock()
            result = work()
            times.append(clock() - start)
    return min(times), result
