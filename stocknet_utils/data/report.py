"""The record of how prices were read and what was done to them."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from stocknet_utils.common.wording import counted, listed

_MOST_LINES = 20
ALL_CLEAR = (
    "No move looks like a bad print, a change of units, or a split of 3-for-2, 5-for-3, or 2-for-1 "
    "and beyond."
)
_DONE = {"keep": "kept", "splice": "spliced out", "drop": "answered by dropping the stock"}


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """How a panel came about. Print it, or read its parts.

    Attributes
    ----------
    notes : tuple of str
        How the files were read and which rows were taken.
    left_out : Series
        The reason, by ticker, for each stock that is not in the panel.
    bridged : Series
        By ticker, how many missing prices were replaced by the last earlier one.
    jumps : DataFrame
        The suspicious moves: ``ticker``, ``date``, ``factor`` (the price over the one before),
        possible ``cause`` and the ``action`` taken.
    lesser_falls : DataFrame
        ``ticker``, ``date`` and ``factor`` of the falls that may hide a 5-for-4 split or the like,
        and are too like a bad day to ask about.
    """

    notes: tuple[str, ...]
    left_out: pd.Series
    bridged: pd.Series
    jumps: pd.DataFrame
    lesser_falls: pd.DataFrame

    @property
    def halts_summary(self) -> str:
        """One sentence on the missing prices."""
        if self.bridged.empty:
            return "No missing price had to be filled in."
        return (
            f"Filled in from the last earlier price: {counted(self.bridged.sum(), 'missing price')}"
            f" of {counted(len(self.bridged), 'stock')}."
        )

    @property
    def left_out_summary(self) -> str:
        """One sentence on the stocks left out."""
        if self.left_out.empty:
            return "No stock was left out."
        return f"Left out: {counted(len(self.left_out), 'stock')}."

    @property
    def jumps_summary(self) -> str:
        """What was found of suspicious moves, and what was not looked for."""
        counts = self.jumps["action"].value_counts()
        done = [f"{counts[action]:,} {word}" for action, word in _DONE.items() if action in counts]
        found = f"Suspicious moves: {', '.join(done)}." if done else ALL_CLEAR
        if self.lesser_falls.empty:
            return found
        falls = listed(
            f"{move.ticker} on {move.date:%Y-%m-%d} (times {move.factor:.2f})"
            for move in self.lesser_falls.itertuples()
        )
        return f"{found} Other falls taken as real, though a small split looks the same: {falls}."

    def __repr__(self) -> str:
        halts = self.bridged.sort_values(ascending=False, kind="stable").items()
        by_stock = listed(f"{ticker} ({count:,})" for ticker, count in halts)
        return "\n".join(
            [
                *self.notes,
                self.halts_summary,
                *_indented([by_stock] if by_stock else []),
                self.left_out_summary,
                *reason_lines(self.left_out),
                self.jumps_summary,
                *jump_lines(self.jumps),
            ]
        )


def _indented(items: Iterable[str]) -> list[str]:
    """Indent the items as lines, and cut a long list short."""
    lines = [f"  {item}" for item in items]
    if len(lines) > _MOST_LINES + 1:
        lines[_MOST_LINES:] = [f"  ... and {len(lines) - _MOST_LINES:,} more"]
    return lines


def reason_lines(left_out: pd.Series) -> list[str]:
    """A line for each stock that is left out."""
    return _indented(f"{ticker}: {reason}" for ticker, reason in left_out.items())


def jump_lines(jumps: pd.DataFrame) -> list[str]:
    """A line for each move, with its answer where it has one."""
    return _indented(
        f"{move.ticker} on {move.date:%Y-%m-%d}: price times {move.factor:.4g}: "
        f"{move.cause}" + (f"; answer: {move.action}" if move.action else "")
        for move in jumps.itertuples()
    )
