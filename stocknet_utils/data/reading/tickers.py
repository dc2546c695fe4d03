"""Telling stocks apart, and matching their tickers across spellings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from stocknet_utils.data.reading.names import fold

_EXCHANGE = re.compile(r"^\w+:(?=.{3})|[.:][a-z]{1,3}$|[- ][a-z]{2}( equity)?$| equity$", re.I)


def usual_spellings(texts: Iterable[str], same: Callable[[str], str] = fold) -> dict[str, str]:
    """Map each text to the commonest of its spellings, or else to the plainest."""
    counts = Counter(texts)

    def oddness(text: str) -> tuple[int, ...]:
        shouts = text.isupper() and len(text) > 5
        odd = (not text.isascii(), text.endswith("."), text.islower(), shouts)
        return not text.startswith("0"), -counts[text], *odd

    usual: dict[str, str] = {}
    return {text: usual.setdefault(same(text), text) for text in sorted(counts, key=oddness)}


def _plain(ticker: str) -> str:
    """Without case, punctuation, the zeros that spreadsheets lose, and the X that R adds."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", "", fold(ticker)))


def _without_exchange(ticker: str) -> str:
    return _plain(_EXCHANGE.sub("", ticker))


def _grouped(tickers: Iterable[str], spelling: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for ticker in tickers:
        groups[spelling(ticker)].append(ticker)
    return groups


def match_tickers(wanted: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """Pair tickers exactly, then ever more loosely where that is one to one.

    An exchange is dropped from one side only: ABC.L and ABC.AX are different companies.
    """
    left, right = set(wanted), set(known)
    matches = {}
    steps: list[tuple[Callable[[str], str], Callable[[str], str]]] = [
        (str, str),
        (fold, fold),
        (_plain, _plain),
        (_without_exchange, _plain),
        (_plain, _without_exchange),
    ]
    for ours, theirs in steps:
        candidates = _grouped(right, theirs)
        for spelling, group in _grouped(left, ours).items():
            if spelling and len(group) == 1 == len(candidates[spelling]):
                matches[group[0]] = candidates[spelling][0]
        left -= matches.keys()
        right -= set(matches.values())
    return matches
