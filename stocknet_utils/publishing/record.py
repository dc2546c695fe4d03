"""The record of what a book was built from."""

from collections.abc import Mapping, Sequence
from typing import Any

from stocknet_utils.chapters.parameters import Parameters
from stocknet_utils.common.cache import source_hash, versions
from stocknet_utils.publishing.plan import Task, digest, for_publication
from stocknet_utils.publishing.runs import Run


def build_record(runs: Sequence[Run], values: Mapping[str, Any]) -> dict[str, Any]:
    """What someone needs to build the same book again. It names no folder."""
    files = {
        (name, path.name, run.task.input_hashes[name])
        for run in runs
        for name, path in run.task.inputs.items()
    }
    data: dict[str, dict[str, Any]] = {}
    for run in (run for run in runs if run.data):
        entry = data.setdefault(digest(run.data), run.data | {"chapters": []})
        entry["chapters"].append(run.task.notebook.name)
    return {
        "parameters": for_publication(values),
        "files": [
            dict(zip(("parameter", "name", "sha256"), file, strict=True)) for file in sorted(files)
        ],
        "data": list(data.values()),
        "chapters": {run.task.notebook.name: _in_force(run.task) for run in runs},
        "versions": versions(),
        "source_hash": source_hash(),
    }


def _in_force(task: Task) -> dict[str, Any]:
    values = task.notebook.defaults | task.injected
    checked = {k: getattr(task.params, k) for k in values if k in Parameters.model_fields}
    return for_publication(values | checked)
