"""Node2Vec's six hyperparameters: the paper's choice, and the values that they may take."""

from numbers import Real
from typing import Any

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count

Point = dict[str, Any]
"""A value for each hyperparameter, ready for ``node2vec(graph, **point)``."""

PAPER_POINT: Point = {
    "walk_length": 100,
    "walks_per_node": 50,
    "p": 2.0,
    "q": 0.5,
    "window": 5,
    "dim": 16,
}
"""The best point of Sarmah et al. (2022), as third parties report it."""

SYMBOLS = dict(zip(PAPER_POINT, ["l", "r", "p", "q", "w", "dim"], strict=True))

_MAX_BIAS = 1000  # bounds the expected number of rejected proposals in one step of a walk
_LEAST = {"walk_length": 2, "walks_per_node": 1, "window": 1, "dim": 1, "seed": 0, "seeds": 1}


def check_settings(**settings: Any) -> None:
    """Refuse a hyperparameter or a seed that is out of range."""
    for name, value in settings.items():
        if name in ("p", "q"):
            if not (isinstance(value, Real) and 1 / _MAX_BIAS <= float(value) <= _MAX_BIAS):
                raise InputError(
                    f"{name} must lie between {1 / _MAX_BIAS} and {_MAX_BIAS}, not {value!r}."
                )
        else:
            checked_count(name, value, least=_LEAST[name])


def describe(point: Point) -> str:
    """Write a point in the paper's symbols.

    Examples
    --------
    >>> describe(PAPER_POINT)
    'l = 100, r = 50, p = 2, q = 0.5, w = 5, dim = 16'
    """
    return ", ".join(f"{symbol} = {point[name]:g}" for name, symbol in SYMBOLS.items())
