"""What each notebook is run with, and the key that tells whether it has to run again."""

import functools
import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from stocknet_utils.chapters.parameters import (
    DATA_PARAMETERS,
    SHARED_PARAMETERS,
    Parameters,
    names_factor_file,
    read_values,
)
from stocknet_utils.common.cache import source_hash, versions
from stocknet_utils.common.errors import InputError
from stocknet_utils.data.jump_answers import ACTIONS
from stocknet_utils.publishing.sources import Notebook, Sources, files_under


@dataclass(frozen=True)
class Task:
    """One notebook with the values for this build."""

    notebook: Notebook
    #: What papermill injects, with absolute paths.
    injected: dict[str, Any]
    #: The notebook's own defaults with ``injected`` laid over them.
    params: Parameters
    #: The digest of each input file, by parameter.
    input_hashes: dict[str, str]
    key: str
    #: The notebook as it was when the key was made.
    content: bytes

    @property
    def inputs(self) -> dict[str, Path]:
        """The files and folders that the notebook reads, by parameter."""
        return input_paths(dict(self.params))


def plan(
    sources: Sources, values: Mapping[str, Any], hashing: Callable[[str, Path], str] | None = None
) -> list[Task]:
    """A task for each chapter. Each of the checked values reaches the notebooks that declare it.

    Plans that share a cached :func:`hash_input` as ``hashing`` read each file once between them.
    """
    hash_once = hashing or functools.cache(hash_input)  # every chapter reads the same few files
    beside = [file for file in sources.files("notebooks") if file.suffix != ".ipynb"]
    shared = [source_hash(), versions(), hash_files(beside, sources.root)]
    tasks = []
    for notebook in sources.notebooks:
        given = _without_default_market(notebook.defaults, values)
        injected = {name: value for name, value in given.items() if notebook.takes(name)}
        in_force = _with_absolute_paths(notebook.defaults, notebook.path.parent) | injected
        try:
            params = Parameters.from_values(_defined(in_force))
        except InputError as error:
            raise InputError(f"{notebook.path.name}: {error}") from None
        inputs = {name: hash_once(name, path) for name, path in input_paths(in_force).items()}
        content = notebook.path.read_bytes()
        source = notebook.path.name, hashlib.sha256(content).hexdigest()
        key = digest(shared, source, notebook.number, for_publication(injected), inputs)
        tasks.append(Task(notebook, injected, params, inputs, key, content))
    return tasks


def checked_values(sources: Sources, values: Mapping[str, Any]) -> dict[str, Any]:
    """The user's values in their right types. A notebook may declare names of its own."""
    declared = {name for notebook in sources.notebooks for name in notebook.defaults}
    own = {name for name in values if name in declared and name not in Parameters.model_fields}
    params = Parameters.from_values({k: v for k, v in values.items() if k not in own})
    for name, option in (("results", "--out"), ("jobs", "--jobs")):
        if name in values:
            raise InputError(f"the build sets the parameter {name} itself; use {option}")
    if unused := sorted(
        name for name in values if not any(n.takes(name) for n in sources.notebooks)
    ):
        if len(sources.notebooks) == 1:
            [alone] = sources.notebooks
            others = [n for n in alone.defaults if n not in (*DATA_PARAMETERS, "results", "jobs")]
            raise InputError(
                f"{alone.path.name} does not take the parameter {unused[0]!r}; "
                f"beside the data options it takes {', '.join(others) or 'none'}"
            )
        raise InputError(f"no notebook of this book takes the parameter {unused[0]!r}")
    typed = {name: getattr(params, name) for name in values if name not in own}
    typed |= {name: yaml.safe_load(str(values[name])) for name in sorted(own)}
    return _with_absolute_paths(typed, Path.cwd())


def read_config(path: Path) -> dict[str, Any]:
    """The values in a YAML file, whose paths start from the file's own folder."""
    return _with_absolute_paths(read_values(path), path.absolute().parent)


def input_paths(values: Mapping[str, Any]) -> dict[str, Path]:
    """The values that name a file or a folder."""
    return {
        name: Path(values[name])
        for name in ("prices", "stocks", "jumps", "factors")
        if isinstance(values.get(name), str)
        and values[name] not in ("", "~", "null", "None")
        and not (name == "jumps" and values[name] in ACTIONS)
        and (name != "factors" or names_factor_file(values[name]))
    }


def for_publication(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that shape results, with each file called by its name alone."""
    public = {k: v for k, v in values.items() if k not in ("results", "jobs", "scheduler")}
    return public | {name: path.name for name, path in input_paths(values).items()}


def digest(*parts: Any) -> str:
    """A short key for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:20]


def hash_file(path: Path) -> str:
    """The SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_files(files: list[Path], root: Path) -> str:
    """A digest of the files' contents, and of their names under ``root``."""
    return digest({file.relative_to(root).as_posix(): hash_file(file) for file in files})


def hash_input(name: str, path: Path) -> str:
    """The digest of the file or folder that a parameter names."""
    try:
        return hash_files(files_under(path), path) if path.is_dir() else hash_file(path)
    except OSError as error:
        others = {"jumps": ", ".join(ACTIONS), "factors": "market, index, a number"}
        rules = f"; give {others[name]} or a file" if name in others else ""
        raise InputError(f"{name}: cannot read {path}: {error.strerror}{rules}") from None


def _without_default_market(
    defaults: Mapping[str, Any], values: Mapping[str, Any]
) -> dict[str, Any]:
    """A data set takes the place of a notebook's own price file and its options, and conversely."""
    rivals = ("data", "prices"), ("prices", "data")
    if not any(values.get(given) and defaults.get(own) for given, own in rivals):
        return dict(values)
    blank = Parameters.from_values({}).model_dump(include=set(SHARED_PARAMETERS))
    return {k: v for k, v in blank.items() if defaults.get(k, v) != v} | dict(values)


def _defined(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in Parameters.model_fields}


def _with_absolute_paths(values: Mapping[str, Any], base: Path) -> dict[str, Any]:
    paths = input_paths(values)
    return {**values, **{name: str(base / path.expanduser()) for name, path in paths.items()}}
