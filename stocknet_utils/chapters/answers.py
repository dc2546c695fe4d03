"""Whether an exercise's answer is right, and a hint that does not give it away."""

from typing import Any

import numpy as np


def hint(answer: Any, expected: Any, tolerance: float) -> str:
    """What to look at in a wrong answer."""
    if isinstance(expected, dict | set | frozenset):
        return f"It should be a {'dict' if isinstance(expected, dict) else 'set'}; check its items."
    given, wanted = _array(answer), _array(expected)
    if given.shape != wanted.shape:
        if wanted.ndim == 0:
            return "It should be a single value."
        return f"It should hold {' by '.join(map(str, wanted.shape))} values."
    if wanted.dtype.kind not in "fiu":
        return "Read the question again."
    if given.dtype.kind not in "fiu":
        return "Give numbers, with no quotes or units."
    slips = {
        "Check the sign.": -given,
        "Give a fraction, not a percentage.": given / 100,
        "Give a percentage, not a fraction.": given * 100,
        "Check the order.": np.flip(given),
    }
    for advice, mended in slips.items():
        if is_right(mended, wanted, tolerance):
            return advice
    if np.allclose(given, wanted, rtol=0.05, atol=0):
        return "It is close: look for rounding, or for an item too many or too few."
    if wanted.ndim:
        return "At least one value is off."
    return "It is too high." if given > wanted else "It is too low."


def is_right(answer: Any, expected: Any, tolerance: float) -> bool:
    """Whether the two are equal, with floats allowed to differ by ``tolerance``."""
    if isinstance(expected, set | frozenset):
        return isinstance(answer, set | frozenset | list | tuple) and set(answer) == expected
    if isinstance(expected, dict):
        return (
            isinstance(answer, dict)
            and answer.keys() == expected.keys()
            and all(is_right(answer[key], expected[key], tolerance) for key in expected)
        )
    given, wanted = _array(answer), _array(expected)
    if given.shape != wanted.shape:
        return False
    if wanted.dtype.kind == "f" and given.dtype.kind in "fiu":
        return bool(np.allclose(given, wanted, rtol=0, atol=tolerance, equal_nan=True))
    return bool(np.all(given == wanted))


def _array(value: Any) -> np.ndarray:
    try:
        return np.asarray(value)
    except ValueError:  # lists of unequal length
        return np.asarray(value, dtype=object)
