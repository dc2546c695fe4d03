"""The store of finished runs. Whatever is damaged in it counts as not there."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stocknet_utils.publishing.plan import Task, hash_files
from stocknet_utils.publishing.sources import files_under

RUNS_KEPT = 3  # of each notebook, so that going back to other data costs nothing
_UNFINISHED = "unfinished"


@dataclass(frozen=True)
class Run:
    """A task's place in the store of runs. The folder exists only once the run has succeeded."""

    task: Task
    store: Path

    @property
    def folder(self) -> Path:
        return self.store / self.task.notebook.stem / self.task.key

    @property
    def draft(self) -> Path:
        """Where the run is made, and where it stays if it fails."""
        return self.folder.with_name(f"{_UNFINISHED}-{self.task.key}")

    @property
    def notebook_path(self) -> Path:
        return self.folder / self.task.notebook.path.name

    @property
    def done(self) -> bool:
        """Whether the run is kept, with every file as it was written."""
        try:
            return (self.folder / "seal").read_bytes() == _seal(self.folder)
        except OSError:
            return False

    @property
    def data(self) -> dict[str, Any]:
        """The description of the data that the notebook was run on."""
        return json.loads((self.folder / "data.json").read_bytes())

    def keep(self, data: Mapping[str, Any]) -> None:
        """Move the finished draft in."""
        (self.draft / "data.json").write_text(json.dumps(data), encoding="utf-8")
        (self.draft / "seal").write_bytes(_seal(self.draft))
        shutil.rmtree(self.folder, ignore_errors=True)
        self.draft.rename(self.folder)


def drop_old(runs: Sequence[Run], kept: int = RUNS_KEPT) -> None:
    """Leave each of these notebooks ``kept`` finished runs: the given ones, then the newest."""
    current = {path for run in runs for path in (run.folder, run.draft)}
    for home in {run.folder.parent for run in runs}:
        room = kept
        for path in sorted(home.glob("*"), key=lambda p: (p not in current, -p.stat().st_mtime)):
            finished = not path.name.startswith(_UNFINISHED)
            room -= finished
            if path not in current and (room < 0 or not finished):
                shutil.rmtree(path, ignore_errors=True)


def _seal(folder: Path) -> bytes:
    files = [file for file in files_under(folder) if file != folder / "seal"]
    return hash_files(files, folder).encode()
