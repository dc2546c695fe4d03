"""Lists and counts as messages spell them."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items, and how many more there are."""
    texts = list(map(str, items))
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 row", "2,000 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def level_name(level: object) -> str:
    """A label column's name as a reader sees it.

    Examples
    --------
    >>> level_name("sub_industry"), level_name("industry_group")
    ('Sub-industry', 'Industry group')
    """
    return str(level).replace("sub_", "sub-").replace("_", " ").capitalize()
