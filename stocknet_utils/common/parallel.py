"""The one route to joblib: seeded tasks, on this machine or on a Dask cluster."""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

import joblib
import numpy as np
import psutil
from rich.console import Console
from rich.progress import track
from threadpoolctl import threadpool_limits

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse

Result = TypeVar("Result")

_scheduler: str | None = None


def use_scheduler(address: str | None) -> None:
    """Send later studies to a Dask cluster.

    Parameters
    ----------
    address : str or None
        That of its scheduler. None brings them back to this machine.
    """
    global _scheduler
    if not isinstance(address, str | None):
        refuse(address, "address", "text such as tcp://127.0.0.1:8786, or None")
    _scheduler = address


def map_seeded(
    function: Callable[[Any, Any, np.random.Generator], Result],
    shared: Any,
    tasks: Sequence[Any] | int,
    *,
    seed: int = 0,
    jobs: int = 1,
    label: str = "Working",
) -> list[Result]:
    """Call ``function(shared, task, rng)`` for each task, and give the results in order.

    Each task has a generator of its own, seeded beforehand, so neither the number of jobs
    nor the backend changes a result. ``shared`` goes to each Dask worker once: put all that
    is large in it. A number of tasks stands for ``range(tasks)``.

    Examples
    --------
    >>> map_seeded(lambda base, task, rng: base + task, 10, 3)
    [10, 11, 12]
    """
    todo = range(tasks) if isinstance(tasks, int | np.integer) else tasks
    generators = np.random.default_rng(seed).spawn(len(todo))
    calls = (
        joblib.delayed(function)(shared, task, rng)
        for task, rng in zip(todo, generators, strict=True)
    )
    with ExitStack() as stack:
        stack.enter_context(threadpool_limits(1))  # sums round alike only on equal thread counts
        # joblib renews a worker whose memory has grown, and loses no task; a build would stop.
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        if _scheduler:
            stack.enter_context(_client(_scheduler)).wait_for_workers(1)  # they may be in a queue
            backend = joblib.parallel_config("dask", n_jobs=-1, scatter=[shared])
        else:
            watch = {"initializer": _end_with, "initargs": (os.getpid(),)}
            backend = joblib.parallel_config("loky", n_jobs=jobs, inner_max_num_threads=1, **watch)
        stack.enter_context(backend)
        results = joblib.Parallel(return_as="generator")(calls)
        return list(_with_progress(results, len(todo), label))


def _end_with(parent_id: int) -> None:
    """In a worker: exit once the parent has ended, since a killed process stops no child."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address)
    except ImportError:
        raise InputError("a scheduler needs the dask extra: pip install '.[dask]'") from None
    except OSError as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None


def _with_progress(results: Iterable[Result], total: int, label: str) -> Iterator[Result]:
    ipython = sys.modules.get("IPython")  # a script or a worker need not import it to find out
    if ipython is None or not hasattr(ipython.get_ipython(), "kernel"):
        console = Console(stderr=True)
        hidden = not console.is_terminal
        yield from track(results, label, total, console=console, transient=True, disable=hidden)
        return
    from IPython.display import DisplayHandle

    # Rich needs widgets in a notebook, and they need an outside host in the book.
    line, shown = DisplayHandle(), time.monotonic()
    line.display({"text/html": ""}, raw=True)
    for done, result in enumerate(results, 1):
        if time.monotonic() - shown > 1:
            bar = f'{label} <progress value="{done}" max="{total}"></progress> {done}/{total}'
            line.update({"text/html": bar}, raw=True)
            shown = time.monotonic()
        yield result
    line.update({"text/html": ""}, raw=True)
