"""Starting and ending the kernels of one build."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil
from jupyter_client import AsyncKernelManager, KernelConnectionInfo, LocalProvisioner
from jupyter_client.kernelspec import KernelSpec
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError

_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_LAUNCHER = [sys.executable, "-m", "ipykernel_launcher"]
# As in that launcher, no file of the working folder may stand in for a library.
_NURSERY = "import sys; del sys.path[0]; import stocknet_utils.publishing._nursery as n; n.serve()"
_FEW_NOTEBOOKS = 4  # so few are done sooner with the imports that each needs than with all


class Kernels:
    """Starts kernels on this interpreter, whatever kernels the user has registered.

    They run ``notebooks`` notebooks on ``cores`` cores, and end with the ``with`` block.
    """

    def __init__(self, notebooks: int, cores: int) -> None:
        self.lanes = min(cores, notebooks)
        self.threads = cores // self.lanes
        limits = {f"{name}_NUM_THREADS": str(self.threads) for name in _THREAD_LIMITS}
        self._environment = os.environ | limits
        self._environment.pop("MPLBACKEND", None)  # the kernel picks the one for notebooks
        self._started: list[AsyncKernelManager] = []
        self._killed = False
        self._lock = threading.Lock()
        self._nursery = None
        if sys.platform == "linux" and notebooks > max(self.lanes, _FEW_NOTEBOOKS):
            self._nursery = subprocess.Popen(
                [sys.executable, "-c", _NURSERY],
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        if self._nursery:
            self._nursery.kill()
            self._nursery.communicate()

    def manager_class(self, home: Path, cwd: Path) -> type[AsyncKernelManager]:
        """A manager that keeps its sockets, and an empty IPython profile, in ``home``."""
        kernels = self
        env = self._environment | {"IPYTHONDIR": str(home)}

        class Manager(AsyncKernelManager):
            kernel_spec = KernelSpec(
                argv=[*_LAUNCHER, "-f", "{connection_file}"], language="python"
            )

            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                if os.name == "posix":  # kernels that start together can race for a TCP port
                    self.transport, self.ip = "ipc", str(home / "socket")
                self.connection_file = str(home / "kernel.json")
                if kernels._nursery:
                    self.provisioner = _Forking(kernel_spec=self.kernel_spec, parent=self)
                    self.provisioner.nursery = kernels._nursery
                quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
                with kernels._lock:
                    if kernels._killed:
                        raise DeadKernelError("the build has stopped")
                    await super().start_kernel(**options | quiet | {"env": env, "cwd": str(cwd)})
                    kernels._started.append(self)

        return Manager

    def kill(self) -> None:
        """End the kernels with their workers, and start no more."""
        with self._lock:
            self._killed = True
            for manager in self._started:
                if manager.provisioner and manager.has_kernel:
                    run_sync(manager.provisioner.kill)()


class _Forking(LocalProvisioner):
    """Gets its kernel from the nursery."""

    nursery: subprocess.Popen

    async def launch_kernel(self, cmd: list[str], **options: Any) -> KernelConnectionInfo:
        request = {
            "arguments": cmd[len(_LAUNCHER) :],
            "folder": options["cwd"],
            "environment": options["env"],
        }
        assert self.nursery.stdin and self.nursery.stdout
        try:
            print(json.dumps(request), file=self.nursery.stdin, flush=True)
            self.pid = self.pgid = int(self.nursery.stdout.readline())
            self.process = _Forked(self.pid)  # type: ignore[assignment]
        except (OSError, ValueError, psutil.NoSuchProcess):
            raise DeadKernelError("it ended as it started") from None
        return self.connection_info


class _Forked:
    """What a provisioner asks of a ``Popen``, for a process that is another's child."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)

    def poll(self) -> int | None:
        return None if self._process.is_running() else 0

    wait = poll  # a provisioner waits only once polling has shown the end

    def send_signal(self, number: int) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)
