"""The picture that each result's ``plot`` method draws."""

from functools import singledispatch
from typing import Any

from matplotlib.axes import Axes


@singledispatch
def draw(result: object, ax: Axes | None, **options: Any) -> Axes:
    raise NotImplementedError(type(result))
