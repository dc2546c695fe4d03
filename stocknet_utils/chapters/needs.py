"""Going on with a chapter where the data cannot bear one of its sections."""

from collections.abc import Iterator
from contextlib import contextmanager

from stocknet_utils.chapters.chapter import Chapter
from stocknet_utils.chapters.outputs import plain
from stocknet_utils.common.errors import InputError


@contextmanager
def or_needs(chapter: Chapter, about: str = "") -> Iterator[None]:
    """Where the data cannot bear the block's model, say why in one line, and go on.

    Parameters
    ----------
    chapter : Chapter
    about : str, optional
        What the line is about, where a section tries several things.
    """
    try:
        yield
    except InputError as fault:
        chapter.needs(f"**{about.capitalize()}.** {plain(fault)}" if about else plain(fault))
