"""The one error that bad input raises."""


class InputError(ValueError):
    """A file, parameter or table cannot be used; the message names the cause and the remedy."""
