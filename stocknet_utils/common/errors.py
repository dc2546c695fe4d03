"""The errors that a user can mend."""


class InputError(ValueError):
    """A file, parameter or table cannot be used; the message names the cause and the remedy."""


class BuildError(RuntimeError):
    """A notebook or a page failed; the message names it and the cause."""
