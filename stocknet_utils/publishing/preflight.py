"""Fetching and checking the data before any notebook starts."""

import hashlib
from collections.abc import Sequence
from typing import Any

from stocknet_utils.chapters.factor_choice import choose_factors
from stocknet_utils.data.catalogue import fetch
from stocknet_utils.data.panel import DEFAULT_ROWS, History, Panel, load, load_history
from stocknet_utils.publishing.plan import Task, digest


def check_data(tasks: Sequence[Task]) -> dict[str, dict[str, Any]]:
    """Fetch and check each distinct panel once, and describe it by task key.

    Bad input raises here, in one message, and not in every notebook.
    """
    requests = {
        task.key: (need.options(task.params), need.history)
        for task in tasks
        if (need := task.notebook.need)
    }
    for name in sorted({options["data"] for options, _ in requests.values() if options["data"]}):
        fetch(name, progress=True)
    loaded: dict[str, Panel | History] = {}
    # Whole histories first: their list of moves to answer holds those of every window.
    for options, whole in sorted(requests.values(), key=lambda request: not request[1]):
        if (key := digest(options, whole)) not in loaded:
            loaded[key] = (
                load_history(**options) if whole else load(**options, last_rows=DEFAULT_ROWS)
            )
    choices = {
        (digest(*requests[task.key]), task.params.factors): task.params
        for task in tasks
        if task.key in requests and task.params.factors
    }
    for (key, _), params in choices.items():
        factors = choose_factors(params, data := loaded[key])
        if isinstance(data, Panel):  # a chapter on a history says which windows lack factors
            factors.findings(data)
    described = {key: _describe(data) for key, data in loaded.items()}
    return {key: described[digest(*request)] for key, request in requests.items()}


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
