"""The folder from which Sphinx renders the site, and the process that does it."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import yaml

from stocknet_utils.common.errors import BuildError
from stocknet_utils.publishing.sources import Sources


class Stage:
    """A copy of the sources in ``folder``, on which Sphinx starts at once.

    It reads the API pages, which are slow and need no notebook, and then waits for :meth:`render`.
    It ends with the ``with`` block.
    """

    def __init__(
        self, sources: Sources, config: Mapping[str, Any], folder: Path, cores: int
    ) -> None:
        self.folder = folder
        sources.copy(folder, ["_toc.yml", "book", "notebooks"])
        (folder / "_config.yml").write_text(yaml.safe_dump(dict(config)), encoding="utf-8")
        self._sphinx = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}._jupyter_book", str(cores)],
            cwd=folder,
            env=os.environ | {"NO_COLOR": "1", "PYTHONUTF8": "1"},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self._sphinx.kill()
        self._sphinx.__exit__(*error)

    def render(self) -> Path:
        """Render the pages as they now stand, with warnings as errors, and return their folder."""
        _, errors = self._sphinx.communicate("\n")
        if self._sphinx.returncode:
            # Jupyter Book ends a failed build with a traceback of its own, which adds nothing.
            faults = errors.rpartition("Traceback (most recent")[0].strip() or errors
            report = faults.replace(f"{self.folder}{os.sep}", "")
            raise BuildError(f"Sphinx found faults (warnings count as errors):\n\n{report}")
        return self.folder / "_build" / "html"
