"""The points of a sweep: from the words after ``--over`` to the values of each run."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from stocknet_utils.chapters.parameters import NETWORK_WINDOW, Parameters
from stocknet_utils.common.errors import InputError
from stocknet_utils.publishing.plan import input_paths
from stocknet_utils.publishing.sources import Notebook

MOST_RUNS = 500  # one to three hours on two cores


@dataclass(frozen=True)
class Point:
    """One combination of the swept values."""

    #: Each swept parameter's value as it is published: as typed, or a file's name alone.
    labels: dict[str, str]
    #: All that the run is given, not yet checked.
    values: dict[str, Any]

    def __str__(self) -> str:
        return ", ".join(f"{name} {label}" for name, label in self.labels.items())


def grid_points(
    notebook: Notebook, over: Mapping[str, str], fixed: Mapping[str, Any]
) -> list[Point]:
    """Every combination, with the last parameter changing fastest.

    ``over`` gives each parameter's values as ``a,b,c``; an item ``2016..2019`` stands for four.
    """
    if not over:
        raise InputError("say what to sweep, such as --over year 2016,2017")
    axes: dict[str, dict[str, str]] = {}
    taken = set(fixed)
    for typed, text in over.items():
        name = usual if (usual := typed.replace("-", "_")) in Parameters.model_fields else typed
        is_year = name == "year" and name not in notebook.defaults
        sets = {"start", "end", *NETWORK_WINDOW} if is_year else {name}
        if clash := sorted(sets & taken):
            raise InputError(f"{clash[0]} is given twice: --over {typed} sets it too")
        if name in ("figure", "value", "cause"):
            raise InputError(f"a sweep's tables have a column {name!r}; rename that parameter")
        taken |= sets
        axes[name] = _labelled(name, _items(name, text))
        if is_year and not all(re.fullmatch(r"\d{4}", year) for year in axes[name]):
            raise InputError(f"--over year takes years, such as 2016,2017, and not {text!r}")
    _refuse_too_many(math.prod(map(len, axes.values())))
    points = []
    for combination in itertools.product(*axes.values()):
        values = dict(zip(axes, combination, strict=True))
        labels = {name: axes[name][value] for name, value in values.items()}
        if "year" in values and "year" not in notebook.defaults:
            values["start"] = values["end"] = values.pop("year")
        points.append(Point(labels, {**fixed, **values}))
    return points


def _items(name: str, text: str) -> list[str]:
    """Split at the commas outside brackets, so that a value can be a list."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "[{") - (letter in "]}")
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    items: list[str] = []
    for part in map(str.strip, parts):
        if ends := re.fullmatch(r"(\d{1,18})\.\.(\d{1,18})", part):
            low, high = int(ends[1]), int(ends[2])
            if low > high:
                raise InputError(f"--over {name}: the range {part} runs backwards")
            _refuse_too_many(high - low + 1)
            items += map(str, range(low, high + 1))
        elif part:
            items.append(part)
        else:
            raise InputError(f"--over {name}: a value is missing in {text!r}; write a,b,c")
    return list(dict.fromkeys(items))


def _labelled(name: str, items: list[str]) -> dict[str, str]:
    labels: dict[str, str] = {}
    for place, item in enumerate(items, 1):
        paths = input_paths({name: item})
        label = paths[name].resolve().name if paths else item
        labels[item] = f"{label} ({place})" if label in labels.values() else label
    return labels


def _refuse_too_many(n_runs: int) -> None:
    if n_runs > MOST_RUNS:
        raise InputError(
            f"this grid has {n_runs:,} runs, and the limit is {MOST_RUNS}; give fewer values"
        )
