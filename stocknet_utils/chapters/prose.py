"""Words for the chapters' computed paragraphs."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd


def bullets(markdown: str) -> str:
    """A Markdown list without its empty items, which stand for findings that the data lack.

    Examples
    --------
    >>> print(bullets("- Always.\\n- \\n- Also."))
    - Always.
    - Also.
    """
    return re.sub(r"^- *$\n?", "", markdown, flags=re.M).strip()


def joined(words: Iterable[str]) -> str:
    """All the words, as a sentence lists them.

    Examples
    --------
    >>> joined("ABC"), joined("A"), joined([])
    ('A, B and C', 'A', '')
    """
    words = list(words)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def percent(share: float) -> str:
    """A share that may be one of nothing.

    Examples
    --------
    >>> percent(0.25), percent(float("nan"))
    ('25.0%', 'undefined')
    """
    return "undefined" if np.isnan(share) else f"{share:.1%}"


def at_most(value: float, form: str) -> str:
    """An upper bound in a form such as ".2f" or ".0%", rounded up so that it stays true.

    Examples
    --------
    >>> at_most(0.605, ".0%"), at_most(0.07, ".0%"), at_least(1 / 64, ".3f")
    ('61%', '7%', '0.015')
    """
    return _rounded(value, form, np.ceil)


def at_least(value: float, form: str) -> str:
    """A lower bound, rounded down. See :func:`at_most`."""
    return _rounded(value, form, np.floor)


def _rounded(value: float, form: str, direction: np.ufunc) -> str:
    scale = 10 ** (int(form[1:-1]) + 2 * form.endswith("%"))
    return format(direction(round(value * scale, 9)) / scale, form)


def against_filters(scores: pd.Series, form: str) -> str:
    """The LASSO's score beside the range of the other networks' scores.

    Examples
    --------
    >>> against_filters(pd.Series({"LASSO": 0.5, "MST": -0.1, "PMFG": 0.3}), ".0%")
    '50% for the LASSO network and −10% to 30% for the filters'
    """
    others = scores.drop("LASSO")
    low, high = format(others.min(), form), format(others.max(), form)
    spread = low if low == high else f"{low} to {high}"
    words = f"{scores['LASSO']:{form}} for the LASSO network and {spread} for the filters"
    return words.replace("-", "−")


def p_words(p: float, draws: int | None = None) -> str:
    """A p-value, marked where it is the least that so many draws can give.

    Examples
    --------
    >>> p_words(0.4567), p_words(0.0123), p_words(1e-9), p_words(1 / 201, draws=200)
    ('p = 0.46', 'p = 0.012', 'p < 0.001', 'p ≤ 0.005')
    """
    if p < 0.001:
        return "p < 0.001"
    return f"p {'≤' if draws and p * (draws + 1) < 1.5 else '='} {p:.2g}"
