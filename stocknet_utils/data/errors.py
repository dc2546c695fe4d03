"""The one error that bad input raises, and the check that every layer needs."""

from numbers import Integral


class InputError(ValueError):
    """A file, parameter or table cannot be used; the message names the cause and the remedy."""


def checked_count(name: str, value: object, *, least: int = 1, most: int | None = None) -> int:
    """The value as an ``int``, or an error if it is not a whole number in this range."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        count = int(value)
        if least <= count and (most is None or count <= most):
            return count
    span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
