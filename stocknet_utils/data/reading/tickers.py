"""Telling stocks apart, and matching their tickers across spellings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import takewhile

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


def without_shared_part(names: Iterable[str], notes: list[str]) -> dict[str, str]:
    """Shorten headings or file names that all start or end with the same words.

    An exchange stays, as in BHP.AX, and so does the word in "Stock 1".
    """
    names = sorted(set(names))
    start = re.sub(r"[^\W_]+$", "", _shared_start(names))
    end = re.sub(r"^[^\W_]+", "", _shared_start([name[::-1] for name in names])[::-1])
    start *= _EXCHANGE.sub("", f"{start}ABC") != "ABC"
    end *= _EXCHANGE.sub("", f"ABC{end}") != "ABC"
    short = {name: name.removeprefix(start).removesuffix(end) for name in names}
    is_chance = len(names) < 3 and not re.search("[_(]", start + end)  # BRK-A and BRK-B
    are_tickers = all(re.fullmatch(r"(?!\d{1,3}$)\S+", name) for name in short.values())
    if len(names) < 2 or is_chance or not are_tickers or not re.search(r"[^\W_]", start + end):
        return {}
    shared = " and ".join(repr(part) for part in (start, end) if part)
    notes.append(f"Every name has {shared}, which was dropped: {names[0]} is {short[names[0]]}.")
    return short


def _shared_start(texts: list[str]) -> str:
    letters = takewhile(lambda same: len(set(same)) == 1, zip(*texts, strict=False))
    return "".join(same[0] for same in letters)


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
