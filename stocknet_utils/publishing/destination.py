"""The ``--out`` folder: one build at a time, and no harm to files that a build did not write."""

import json
import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from rich.console import Console

from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.plan import hash_file
from stocknet_utils.publishing.sources import Sources


class Destination:
    """A folder that receives builds. Its manifest lists what they wrote, with the digests.

    Each kind of build names a ``manifest`` of its own, so that none removes another's files.
    """

    def __init__(self, root: Path, manifest: str = "manifest") -> None:
        self.root = root.resolve()
        self.private = self.root / ".stocknet"
        self._manifest = self.private / f"{manifest}.json"

    @contextmanager
    def locked(self, console: Console) -> Iterator[None]:
        """Hold the folder, after any other build that holds it has ended."""
        lock = FileLock(self.private / "lock")
        try:
            self.private.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            console.print(f"Waiting for another build in {self.root}")
            lock.acquire()
        except OSError as error:
            raise InputError(f"cannot write to {self.root}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def workshop(self) -> Iterator[Path]:
        """An empty folder on the same disk, so that its files can be moved in at once."""
        folder = self.private / "work"
        shutil.rmtree(folder, ignore_errors=True)  # left by a build that was killed
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def holds(self, key: str) -> bool:
        """Whether the folder holds the build with this key, whole and unchanged."""
        manifest = self._read()
        files = manifest["files"]
        return manifest["key"] == key and all(self._is_ours(name, files) for name in files)

    def refuse_inside(self, sources: Sources) -> None:
        """Raise if what is written here would count as a change to the sources."""
        if any(self.root.is_relative_to(sources.root / part) for part in ("book", "notebooks")):
            raise InputError(f"{self.root} lies among the book's sources; choose another --out")

    def refuse_clashes(self, names: Iterable[str]) -> None:
        """Raise if writing these files would replace one that no build wrote."""
        manifest = self._read()
        for name in names:
            path = self.root / name
            in_the_way = [p for p in path.parents if os.path.lexists(p) and not p.is_dir()]
            if path.is_dir() or (
                os.path.lexists(path) and not (manifest["lost"] or name in manifest["files"])
            ):
                in_the_way.append(path)
            if in_the_way:
                raise InputError(
                    f"the build would overwrite {in_the_way[0]}, which it did not write; "
                    "move that away, or choose another --out"
                )

    def receive(self, folder: Path, key: str) -> list[Path]:
        """Replace the last build by the files in ``folder``.

        Returns the new names of files that were set aside because someone had edited them.
        """
        files = (path for path in folder.rglob("*") if path.is_file())
        new = {path.relative_to(folder).as_posix(): [hash_file(path)] for path in files}
        self.refuse_clashes(new)
        manifest = self._read()
        old = new if manifest["lost"] else manifest["files"]
        present = [name for name in old if (self.root / name).is_file()]
        edited = [name for name in present if not self._is_ours(name, old)]
        with _uninterrupted():
            # Should the process be killed midway, the next build knows both sets as its own.
            self._write(None, {name: old.get(name, []) + new.get(name, []) for name in old | new})
            if manifest["lost"] and edited:  # most are just out of date, and must leave the site
                kept = [Path(tempfile.mkdtemp(prefix="replaced-", dir=self.root))]
                for name in edited:
                    os.renames(self.root / name, kept[0] / name)
            else:
                kept = [_set_aside(self.root / name) for name in edited]
            for name in new:
                (self.root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(folder / name, self.root / name)
            for name in set(present) - set(new) - set(edited):
                (self.root / name).unlink()
                with suppress(OSError):  # stops at the first folder that holds anything
                    os.removedirs((self.root / name).parent)
            self._write(key, new)
        return kept

    def _is_ours(self, name: str, written: dict[str, list[str]]) -> bool:
        return (self.root / name).is_file() and hash_file(self.root / name) in written[name]

    def _read(self) -> dict[str, Any]:
        """The manifest. Once a damaged one is ``lost``, no file is known to be ours or not."""
        try:
            found = json.loads(self._manifest.read_bytes())
            return {"key": found["key"], "files": dict(found["files"]), "lost": False}
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return {"key": None, "files": {}, "lost": self._manifest.exists()}

    def _write(self, key: str | None, files: dict[str, list[str]]) -> None:
        draft = self._manifest.with_suffix(".part")
        draft.write_text(json.dumps({"key": key, "files": files}), encoding="utf-8")
        draft.replace(self._manifest)


def _set_aside(path: Path) -> Path:
    target = path
    while os.path.lexists(target):
        target = target.with_stem(f"{target.stem}.edited")
    return path.rename(target)


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C and a request to terminate until the block has ended."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    caught: list[int] = []
    handlers = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])
