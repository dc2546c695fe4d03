"""The error of a build that went wrong for a reason other than its input."""


class BuildError(RuntimeError):
    """A notebook or a page failed; the message names it and the cause."""
