"""Example queries for any market, chosen without a look at the vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from stocknet_utils.chapters.examples import example_stocks
from stocknet_utils.common.inputs import check_ticker
from stocknet_utils.data.panel import Panel

_ANALOGY = ["JPM", "GS", "JNJ"]
_GROUPS = [
    ["JPM", "MS", "GS", "GOOGL"],
    ["JNJ", "BMY", "PFE", "HD"],
    ["UAL", "AAL", "DAL", "TSLA"],
]


@dataclass(frozen=True)
class Questions:
    """A query stock, an analogy (a, b, c), and groups whose last stock is meant to be the odd one.

    The analogy and the groups are empty for a market of fewer than four stocks.
    """

    query: str
    analogy: list[str]
    groups: list[list[str]]


def example_questions(
    panel: Panel,
    *,
    query: str | None = None,
    analogy: Sequence[str] | None = None,
    odd_one_out: Sequence[str] | None = None,
) -> Questions:
    """Check the questions that are given, and choose the others.

    They are about well-known US stocks where the panel has them, else about typical ones.

    Examples
    --------
    >>> from stocknet_utils import load
    >>> [len(group) for group in example_questions(load()).groups]
    [4, 4, 4]
    """
    ranked = example_stocks(panel, len(panel.stocks))
    held = set(ranked)
    for ticker in [*([query] if query else []), *(analogy or []), *(odd_one_out or [])]:
        check_ticker(ticker, held, "stocks of this period")
    query = query or (_ANALOGY[0] if _ANALOGY[0] in held else ranked[0])
    if len(ranked) < 4:
        return Questions(query, [], [list(odd_one_out)] if odd_one_out else [])
    groups = (
        [list(group) for group in _GROUPS if held.issuperset(group)]
        or _groups_by_label(panel, ranked)
        or _groups_by_correlation(panel, query)
    )
    if not analogy:
        analogy = _ANALOGY if held.issuperset(_ANALOGY) else [*groups[0][:2], groups[0][-1]]
    return Questions(query, list(analogy), [list(odd_one_out)] if odd_one_out else groups)


def _groups_by_label(panel: Panel, ranked: list[str]) -> list[list[str]]:
    """Three stocks of one sector and one of the next, for up to three sectors."""
    if not panel.levels:
        return []
    sectors = panel.stocks.loc[ranked, panel.levels[0]]
    members = [list(group.index) for _, group in sectors.groupby(sectors, sort=False)]
    if len(members) < 2:
        return []
    pairs = zip(members, [*members[1:], members[0]], strict=True)
    return [[*own[:3], other[0]] for own, other in pairs if len(own) >= 3][:3]


def _groups_by_correlation(panel: Panel, query: str) -> list[list[str]]:
    """The query, the two stocks most correlated with it, and the least correlated."""
    others = panel.returns.drop(columns=query).corrwith(panel.returns[query])
    ranked = others.sort_values(ascending=False, kind="stable").index
    return [[query, ranked[0], ranked[1], ranked[-1]]]
