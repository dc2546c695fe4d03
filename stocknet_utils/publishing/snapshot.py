"""Private copies of the input files, so that notebooks read the very data that was hashed."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.plan import hash_input
from stocknet_utils.publishing.runs import Run
from stocknet_utils.publishing.sources import files_under


@contextmanager
def on_snapshots(runs: Sequence[Run]) -> Iterator[list[Run]]:
    """The same runs, with their parameters naming copies that last until the block ends."""
    with tempfile.TemporaryDirectory(prefix="stocknet-") as folder:
        copies: dict[Path, str] = {}
        for task in (run.task for run in runs):
            for name, path in task.inputs.items():
                if path not in copies:
                    copy = Path(folder, str(len(copies)), path.name)
                    _copy(path, copy)
                    if hash_input(name, copy) != task.input_hashes[name]:
                        raise InputError(f"{path} changed as the build began; build again")
                    copies[path] = str(copy)

        def redirected(run: Run) -> Run:
            paths = {name: copies[path] for name, path in run.task.inputs.items()}
            params = run.task.params.model_copy(update=paths)
            return replace(run, task=replace(run.task, params=params))

        yield list(map(redirected, runs))


def _copy(path: Path, copy: Path) -> None:
    (copy if path.is_dir() else copy.parent).mkdir(parents=True)
    for file in files_under(path):
        target = copy / file.relative_to(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, target)
