"""The store of finished runs. Whatever is damaged in it counts as not there."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stocknet_utils.publishing.plan import Task, hash_files
from stocknet_utils.publishing.sources import files_under

RUNS_KEPT = 3  # of each notebook, so that going back to other data costs nothing


@dataclass(frozen=True)
class Run:
    """A task's place in the store of runs. The folder exists only once the run has succeeded."""

    task: Task
    store: Path

    @property
    def folder(self) -> Path:
        return self.store / self.task.notebook.stem / self.task.key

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

    def keep(self, draft: Path, data: Mapping[str, Any]) -> None:
        """Move a finished run in, and drop the oldest."""
        (draft / "data.json").write_text(json.dumps(data), encoding="utf-8")
        (draft / "seal").write_bytes(_seal(draft))
        shutil.rmtree(self.folder, ignore_errors=True)
        draft.rename(self.folder)
        by_age = sorted(self.folder.parent.iterdir(), key=lambda folder: folder.stat().st_mtime)
        for old in by_age[:-RUNS_KEPT]:
            shutil.rmtree(old)


def _seal(folder: Path) -> bytes:
    files = [file for file in files_under(folder) if file != folder / "seal"]
    return hash_files(files, folder).encode()
