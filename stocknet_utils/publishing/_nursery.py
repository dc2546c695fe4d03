"""A process that loads the libraries once, and forks a kernel for each line that it reads.

It saves each notebook some seconds of imports. Only Linux can fork such a process safely.
"""

import gc
import importlib
import io
import json
import os
import signal
import sys
from contextlib import suppress

_SUBPACKAGES = ("data", "networks", "structure", "embedding", "portfolios", "studies", "plots")


def serve() -> None:
    """Answer each request with a new kernel's process id, until the input ends."""
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # what a library prints is no reply
    # The choice of ipykernel, which would come too late: matplotlib reads it on import.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    os.environ["JPY_PARENT_PID"] = str(os.getpid())  # a kernel ends when this process does
    gc.disable()
    with suppress(Exception):  # the notebook that needs a broken library will say why
        _load_libraries()
    gc.freeze()  # no later collection walks through the libraries
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # ended kernels leave no zombies
    for line in sys.stdin:
        if pid := os.fork():
            print(pid, file=replies)
        else:
            replies.close()
            return _become_kernel(**json.loads(line))


def _load_libraries() -> None:
    import ipykernel.debugger
    import ipykernel.kernelapp  # noqa: F401
    import numba
    import pandas.io.formats.style  # noqa: F401
    from matplotlib.figure import Figure

    from stocknet_utils.plots.style import styled

    for name in (*_SUBPACKAGES, "explorers", "chapters"):
        subpackage = importlib.import_module(f"stocknet_utils.{name}")
        for public in subpackage.__all__:
            getattr(subpackage, public)
    # Both libraries finish loading on first use.
    numba.njit(lambda: 0)()
    with styled():
        for kind in ("png", "pdf"):
            figure = Figure()
            figure.suptitle("$1$")
            figure.savefig(io.BytesIO(), format=kind)


def _become_kernel(arguments: list[str], folder: str, environment: dict[str, str]) -> None:
    import numpy as np
    from ipykernel.kernelapp import IPKernelApp

    os.setsid()  # a group of its own, which is killed as one
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(folder)
    os.environ.update(environment)
    np.random.seed()  # noqa: NPY002  (else all kernels would share their unseeded draws)
    IPKernelApp.launch_instance(arguments)
