"""Many LASSO paths on one correlation matrix: the kernels' room and threads, and their result."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks._homotopy import (
    BLOCK,
    Arrays,
    follow_paths,
    follow_shortlists,
    knot_space,
    list_space,
    read_paths,
    workspace,
)

Part = TypeVar("Part")

MOST_COEFFICIENTS = 200_000_000
"""The most that a path may hold over all its knots: 2.4 GB."""
SHORTLISTS_FROM = 1500
"""The number of stocks from which shortlists are worth their compilation."""

_SPARE = 8  # rounding can admit a few more predictors than are independent
_LONGEST_SHORTLIST = 1000


@dataclass(frozen=True, eq=False)
class Paths:
    """Paths laid end to end, each from where its first predictor enters down to the floor."""

    floor: float
    n_predictors: int
    starts: np.ndarray  # each path's first knot, and the total
    penalties: np.ndarray  # by knot
    offsets: np.ndarray  # each knot's first entry, and the total
    predictors: np.ndarray  # by entry, rising within a knot
    values: np.ndarray  # by entry: the standardised coefficient

    @property
    def knots(self) -> sparse.csr_array:
        """A row of standardised coefficients a knot."""
        shape = len(self.penalties), self.n_predictors
        return sparse.csr_array((self.values, self.predictors, self.offsets), shape)

    def at(self, penalty: float, scales: np.ndarray | None = None) -> sparse.csr_array:
        """A row of coefficients a path, at a penalty no lower than the floor.

        ``scales`` are the deviations of the series, for coefficients in their units.
        """
        rows = np.empty(len(self.starts), np.int32)
        columns, values = np.empty(self._most_links, np.int32), np.empty(self._most_links)
        scales = np.ones(max(self._blank.shape)) if scales is None else scales
        given = self.starts, self.penalties, self.offsets, self.predictors, self.values, scales
        used = read_paths(*given, float(penalty), rows, columns, values)
        # The constructor's checks would take longer than the reading.
        matrix = object.__new__(sparse.csr_array)
        filled = {"indptr": rows, "indices": columns[:used].copy(), "data": values[:used].copy()}
        matrix.__dict__ = vars(self._blank) | filled
        return matrix

    @cached_property
    def links_below(self) -> tuple[np.ndarray, np.ndarray]:
        """The knots of all paths, falling, and the number of links just below each."""
        changes = np.zeros(len(self.penalties), int)
        changes[:-1] = np.diff(self.offsets, 2)
        changes[self.starts[1:] - 1] = 0  # a path's last knot is its floor
        order = np.argsort(-self.penalties)
        knots, counts = self.penalties[order], changes[order].cumsum()
        last_of_tie = np.append(knots[1:] < knots[:-1], True)
        return knots[last_of_tie], counts[last_of_tie]

    @cached_property
    def _blank(self) -> sparse.csr_array:
        return sparse.csr_array((len(self.starts) - 1, self.n_predictors))

    @cached_property
    def _most_links(self) -> int:
        return int(np.maximum.reduceat(np.diff(self.offsets), self.starts[:-1]).sum())


def follow_rows(
    corr: np.ndarray,
    n: int,
    rows: np.ndarray,
    floor: float,
    rank: int,
    units: np.ndarray | None = None,
    threads: int = 1,
) -> Paths:
    """The paths of these rows of ``corr``, whose first ``n`` columns are the predictors.

    ``rank`` is the most of those that can be independent. A row's penalty is divided by its unit.
    The table must come from ``aligned``.
    """
    assert corr.shape[1] >= n + -n % BLOCK, "the kernel reads whole blocks"
    units = np.ones(len(rows)) if units is None else units
    most_active = min(n, rank + _SPARE)

    def follow(share: slice) -> list[Arrays]:
        return _follow(corr, n, rows[share], floor / units[share], most_active, len(rows))

    pieces = [piece for share in _shared_out(follow, len(rows), threads) for piece in share]
    counts, penalties, sizes, predictors, values = (
        np.concatenate(part) if len(part) > 1 else part[0] for part in zip(*pieces, strict=True)
    )
    starts, offsets = _bounds(counts), _bounds(sizes)
    penalties = np.maximum(penalties * np.repeat(units, counts), floor)
    penalties[starts[1:] - 1] = floor  # exactly, whatever the units did to it
    return Paths(float(floor), n, starts, penalties, offsets, predictors, values)


def path_ends(
    standardised: np.ndarray, floors: np.ndarray, threads: int = 1
) -> sparse.csr_array | None:
    """Each stock's standardised coefficients at its floor, with no path kept.

    None where whole paths are the better way: for few stocks, many days or a very dense network.
    """
    n_days, n = standardised.shape
    if n < max(SHORTLISTS_FROM, 2 * n_days):
        return None
    series = np.zeros((n, -(-n_days // 32) * 32))  # zeros fill the last vector of each sum
    np.divide(standardised.T, np.sqrt(n_days), out=series[:, :n_days])
    single = series[:, :n_days].astype(np.float32)
    rough = single @ single.T
    longest = min(n, _LONGEST_SHORTLIST)
    most_active = min(longest, n_days + _SPARE)

    def follow(share: slice) -> sparse.csr_array | None:
        stocks = np.arange(n)[share]
        lists = list_space(n, longest, most_active)
        work, knots = workspace(longest, most_active), knot_space(1, MOST_COEFFICIENTS // n)
        rows, room = np.empty(len(stocks) + 1, np.int32), len(stocks) * most_active
        columns, values = np.empty(room, np.int32), np.empty(room)
        out = rows, columns, values
        if not follow_shortlists(series, rough, stocks, floors[share], lists, work, knots, out):
            return None
        return sparse.csr_array((values[: rows[-1]], columns[: rows[-1]], rows), (len(stocks), n))

    parts = _shared_out(follow, n, threads)
    if any(part is None for part in parts):
        return None
    matrix = sparse.vstack(parts)
    matrix.eliminate_zeros()
    matrix.sort_indices()
    return matrix


def _bounds(lengths: np.ndarray) -> np.ndarray:
    """Where runs of these lengths start when laid end to end, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int32)
    lengths.cumsum(out=bounds[1:])
    return bounds


def _shared_out(work: Callable[[slice], Part], count: int, threads: int) -> list[Part]:
    if threads == 1 or count < 100:
        return [work(slice(count))]
    bounds = np.linspace(0, count, 4 * threads + 1).astype(int).tolist()
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, map(slice, bounds, bounds[1:])))


def _follow(
    corr: np.ndarray, n: int, rows: np.ndarray, floors: np.ndarray, most_active: int, n_stocks: int
) -> list[Arrays]:
    """The kernel's output for a run of stocks, in as many pieces as its room required."""
    pieces: list[Arrays] = []
    work = workspace(n, most_active)
    room = 2000  # coefficients a stock
    while len(rows):
        entries = room * len(rows)
        out = knot_space(len(rows), entries)
        done, knots, used = follow_paths(corr, n, rows, floors, work, out)
        filled = done, knots, knots, used, used
        pieces.append(tuple(part[:length] for part, length in zip(out, filled, strict=True)))
        rows, floors = rows[done:], floors[done:]
        needed = used / done if done else entries
        if len(rows) and needed * n_stocks > MOST_COEFFICIENTS:
            raise InputError(
                f"the penalty is too small for {n_stocks:,} stocks: the path would "
                f"hold over {MOST_COEFFICIENTS:,} coefficients; use a larger penalty"
            )
        room = int(1.5 * max(needed, room))
    return pieces
