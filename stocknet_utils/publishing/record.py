"""Checking the data before any notebook starts, and the record of what a book was built from."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from ..data.cache import source_hash
from ..data.panel import DEFAULT_ROWS, History, Panel, load, load_history
from ..data.parameters import Parameters
from ..data.sources import fetch
from .chapter import data_request
from .execute import Run
from .plan import Task, digest, for_publication, input_paths, versions


def check_data(tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    """Fetch and check each distinct panel once, and describe it by task key.

    Bad input raises here, in one message, and not in sixteen notebooks.
    """
    requests = {task.key: data_request(task.notebook.name, task.params) for task in tasks}
    for name in sorted({options["data"] for options, _ in requests.values() if options["data"]}):
        fetch(name, progress=True)
    described: dict[str, dict[str, Any]] = {}
    # Whole histories first: their list of moves to answer holds those of every window.
    for options, whole in sorted(requests.values(), key=lambda request: not request[1]):
        if digest(options, whole) not in described:
            data = load_history(**options) if whole else load(**options, last_rows=DEFAULT_ROWS)
            described[digest(options, whole)] = _describe(data)
    return {key: described[digest(*request)] for key, request in requests.items()}


def build_record(runs: Sequence[Run], values: Mapping[str, Any]) -> dict[str, Any]:
    """What someone needs to build the same book again. It names no folder."""
    files = {
        (name, path.name, run.task.input_hashes[name])
        for run in runs
        for name, path in input_paths(dict(run.task.params)).items()
    }
    data: dict[str, dict[str, Any]] = {}
    for run in runs:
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


def _describe(data: Panel | History) -> dict[str, Any]:
    prices = data.prices
    content = hashlib.sha256(prices.to_numpy().tobytes())
    dates = list(prices.index.strftime("%Y-%m-%d"))
    content.update("\n".join([*prices.columns, *dates, data.stocks.to_csv()]).encode())
    return {
        "source": data.source,
        "title": data.title,
        "stocks": prices.shape[1],
        "rows": len(prices),
        "period": data.period,
        "first": dates[0] if data.dated else None,
        "last": dates[-1] if data.dated else None,
        "sha256": content.hexdigest(),
    }
