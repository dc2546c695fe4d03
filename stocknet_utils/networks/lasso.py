"""Paper 1's estimator: a LASSO regression of each stock on all the others."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numba
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    as_series,
    checked_count,
    standardise,
    stocks_of,
)
from stocknet_utils.common.results import Result
from stocknet_utils.networks._homotopy import follow_paths
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.networks.filtered import planar_size
from stocknet_utils.networks.signed import SignedNetwork

Scaling = Literal["standard", "paper"]

MOST_COEFFICIENTS = 200_000_000
"""The most that a path may hold over all its knots: 2.4 GB."""


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath(Result):
    """The exact solution at every penalty from the smallest one asked for upwards.

    Attributes
    ----------
    penalties : ndarray
        The penalties asked for, in the order given.
    tickers : Index
    scaling : {"standard", "paper"}
    stocks : DataFrame or None
        Names and labels by ticker, if the path was fitted to a panel.
    """

    penalties: np.ndarray
    tickers: pd.Index
    scaling: Scaling
    stocks: pd.DataFrame | None
    _deviations: np.ndarray
    _starts: np.ndarray  # each stock's first knot, and the total
    _knot_penalties: np.ndarray
    _knots: sparse.csr_array  # a row of standardised coefficients a knot

    def __repr__(self) -> str:
        return f"LassoPath({len(self.tickers)} stocks, down to {self.penalties.min():.4g})"

    @property
    def largest_penalty(self) -> float:
        """The penalty from which no link is left."""
        return float(self._knot_penalties.max())

    @property
    def summary(self) -> pd.DataFrame:
        """By penalty asked for: the number of directed ``links``, and their ``density``."""
        links, n_stocks = self.link_counts(), len(self.tickers)
        return links.to_frame().assign(density=links / (n_stocks * (n_stocks - 1)))

    def network(self, penalty: float) -> SignedNetwork:
        """The network at any penalty in the path's range, on the grid or not."""
        self._check_range(penalty)
        matrix = between_knots(self._starts, self._knot_penalties, penalty) @ self._knots
        matrix.sort_indices()
        targets = np.repeat(self._deviations, np.diff(matrix.indptr))
        matrix.data *= targets / self._deviations[matrix.indices]
        return SignedNetwork(matrix, self.tickers, float(penalty), self.stocks)

    def link_counts(self, penalties: ArrayLike | None = None) -> pd.Series:
        """The number of directed links at each penalty; by default, at the path's own."""
        wanted = self.penalties if penalties is None else np.atleast_1d(penalties)
        self._check_range(wanted.min())
        knots, counts = self._links_below
        passed = np.searchsorted(-knots, -wanted)
        return pd.Series(np.r_[0, counts][passed], pd.Index(wanted, name="penalty"), name="links")

    def penalty_for(self, links: int) -> float:
        """The middle of the highest stretch of penalties with this many directed links.

        Where tied links enter together and the count skips the number, it is the next above.
        """
        knots, counts = self._links_below
        if links <= 0:
            return self.largest_penalty
        if counts.max() < links:
            raise InputError(
                f"the path has at most {counts.max():,} links, not {links:,}: "
                "ask for fewer, or follow it to a smaller penalty"
            )
        stretch = np.argmax(counts >= links)
        return float(knots[stretch : stretch + 2].mean())

    @cached_property
    def _links_below(self) -> tuple[np.ndarray, np.ndarray]:
        """The knots of all stocks, falling, and the number of links just below each."""
        changes = np.diff(np.diff(self._knots.indptr), append=0)
        changes[self._starts[1:] - 1] = 0  # a path's last knot is its floor
        order = np.argsort(-self._knot_penalties)
        knots, counts = self._knot_penalties[order], changes[order].cumsum()
        last_of_tie = np.r_[knots[1:] < knots[:-1], True]
        return knots[last_of_tie], counts[last_of_tie]

    def _check_range(self, penalty: float) -> None:
        if not self.penalties.min() <= penalty < np.inf:
            raise InputError(
                f"penalty {penalty:g} is outside this path, which ends at {self.penalties.min():g}"
            )


def lasso_path(
    data: Data,
    penalties: ArrayLike,
    *,
    scaling: Scaling = "standard",
    threads: int | None = None,
) -> LassoPath:
    """Regress each stock on all the others, at every penalty down to the smallest given.

    Stock i minimises ``RSS / (2T) + penalty * sum(abs(b))`` over standardised predictors. This is
    the neighbourhood selection of Meinshausen and Bühlmann (2006), with the LASSO of Tibshirani
    (1996), solved by the homotopy of Osborne et al. (2000).

    Parameters
    ----------
    data : Panel, DataFrame or array of shape (n_days, n_stocks)
        Returns, or price levels for the published recipe. A panel gives its log returns.
    penalties : array-like
        Zero is least squares, which needs more days than stocks.
    scaling : {"standard", "paper"}
        ``"standard"`` standardises stock i as well, so that units do not matter and a penalty
        of 1 leaves no link. ``"paper"`` only centres it, which gives paper 1's numbers.
    threads : int, optional
        By default ``NUMBA_NUM_THREADS``, or else all cores. It never changes the result.

    Returns
    -------
    LassoPath

    Examples
    --------
    >>> data = pd.DataFrame({"A": [1, 2, 3], "B": [1, 3, 2]})
    >>> path = lasso_path(data, [0.6, 0.1])
    >>> path.link_counts().tolist()
    [0, 2]
    >>> round(float(path.network(0.2).coefficients.loc["A", "B"]), 2)
    0.3
    """
    return _Problem(data, scaling, threads).solve(penalties)


def lasso_network(
    data: Data,
    penalty: float | None = None,
    *,
    links: int | None = None,
    pairs: int | None = None,
    scaling: Scaling = "standard",
    threads: int | None = None,
) -> SignedNetwork:
    """The signed, directed network at one penalty, or of a wanted size.

    Give at most one of ``penalty``, ``links`` and ``pairs``. With none, the network has 2(3N − 6)
    arrows, as paper 1's does, or all that the data allow if those are fewer. Where links enter
    together and skip the number asked for, it has the next size above. The method is the
    neighbourhood selection of Meinshausen and Bühlmann (2006). Chen et al. (2022) keep its signs
    and directions.

    Parameters
    ----------
    data : Panel, DataFrame or array of shape (n_days, n_stocks)
        Returns, or price levels for the published recipe. A panel gives its log returns.
    penalty : float, optional
        See :func:`lasso_path` for the model.
    links : int, optional
        The number of arrows. A pair that is linked both ways counts twice.
    pairs : int, optional
        The number of linked pairs, which compares with the size of a filtered graph. Where the
        data cannot support so many, the network has all that they can.
    scaling, threads
        As for :func:`lasso_path`.

    Returns
    -------
    SignedNetwork

    Examples
    --------
    >>> data = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 8)))
    >>> lasso_network(data, links=20).n_links, lasso_network(data, pairs=7).n_pairs
    (20, 7)
    """
    if [penalty, links, pairs].count(None) < 2:
        raise InputError("give only one of penalty, links and pairs")
    problem = _Problem(data, scaling, threads)
    if penalty is not None:
        return problem.solve([penalty]).network(penalty)
    return problem.with_links(links) if pairs is None else problem.with_pairs(pairs)


def network_and_correlations(
    data: pd.DataFrame, links: int | None, scaling: Scaling
) -> tuple[SignedNetwork, np.ndarray]:
    """:func:`lasso_network` on one thread, and the correlations that it was fitted to."""
    problem = _Problem(data, scaling, threads=1)
    return problem.with_links(links), problem.corr


def planar_links(n_stocks: int) -> int:
    """Paper 1's size of network: twice the 3N − 6 edges of a planar graph.

    Among fewer than 11 stocks that would link nearly all pairs, so it is capped at half of them.
    """
    return max(2, min(2 * planar_size(n_stocks), n_stocks * (n_stocks - 1) // 2))


class _Problem:
    """Data reduced to what the kernel needs, so that several solves can share it."""

    def __init__(self, data: Data, scaling: Scaling, threads: int | None) -> None:
        if scaling not in ("standard", "paper"):
            raise InputError(f"scaling must be 'standard' or 'paper', not {scaling!r}")
        self.stocks, data = stocks_of(data), as_series(data)
        standardised, self.deviations = standardise(data)
        self.corr = correlation_array(standardised)
        self.n_days, self.n_stocks = data.shape
        self.most_active = min(data.shape) - 1
        self.tickers, self.scaling = data.columns, scaling
        self.threads = threads or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
        # The paper's problem is the standard one with the penalty divided by the stock's deviation.
        self.units = self.deviations if scaling == "paper" else np.ones(self.n_stocks)

    def with_links(self, links: int | None) -> SignedNetwork:
        possible = self.n_stocks * self.most_active
        if links is None:
            wanted = min(planar_links(self.n_stocks), possible)
        else:
            wanted = checked_count("links", links, least=0, most=possible)
        floor = self.penalty_guess(wanted)
        while True:
            path = self.solve([floor])
            found = path._links_below[1].max()
            if found > wanted or floor <= 1e-7 * self.units.min():
                size = min(wanted, found) if links is None else wanted
                return path.network(path.penalty_for(size))
            floor *= np.clip((found / (wanted + 1)) ** 1.5, 0.25, 0.8)

    def with_pairs(self, pairs: int) -> SignedNetwork:
        checked_count("pairs", pairs, least=0, most=self.n_stocks * (self.n_stocks - 1) // 2)
        low = self.with_links(None).penalty
        path = self.solve([low])
        while path.network(low).n_pairs < pairs and low > 1e-6 * self.units.min():
            low /= 2
            path = self.solve([low])
        high = path.largest_penalty
        while high - low > 1e-12 * self.units.max():
            middle = (low + high) / 2
            network = path.network(middle)
            if network.n_pairs == pairs:
                return network
            low, high = (middle, high) if network.n_pairs > pairs else (low, middle)
        return path.network(low if pairs else high)

    def penalty_guess(self, links: int) -> float:
        """A penalty that seldom gives many more links than this: a share of the strongest pulls."""
        rows = np.arange(0, self.n_stocks, max(1, self.n_stocks // 100))
        pulls = np.abs(self.corr[rows]) * self.units[rows, None]
        pulls[np.arange(len(rows)), rows] = 0
        return 0.7 * float(np.quantile(pulls, 1 - links / self.n_stocks**2))

    def solve(self, penalties: ArrayLike) -> LassoPath:
        try:
            grid = np.atleast_1d(np.array(penalties, dtype=float))
        except (TypeError, ValueError):
            grid = np.array([np.nan])
        if grid.ndim != 1 or not grid.size or not np.isfinite(grid).all() or grid.min() < 0:
            raise InputError("penalties must be one or more finite numbers, none below zero")
        floor = grid.min()
        if floor == 0 and self.n_days <= self.n_stocks:
            raise InputError(
                f"penalty 0 is least squares, which needs more days ({self.n_days}) "
                f"than stocks ({self.n_stocks}): use a positive penalty"
            )
        starts, knot_penalties, knots = follow_rows(
            self.corr, 0, floor / self.units, self.most_active, self.threads
        )
        knot_penalties = np.maximum(knot_penalties * np.repeat(self.units, np.diff(starts)), floor)
        knot_penalties[starts[1:] - 1] = floor  # exactly, whatever the units did to it
        return LassoPath(
            grid,
            self.tickers,
            self.scaling,
            self.stocks,
            self.deviations,
            starts,
            knot_penalties,
            knots,
        )


def follow_rows(
    corr: np.ndarray, first: int, floors: np.ndarray, rank: int, threads: int = 1
) -> tuple[np.ndarray, np.ndarray, sparse.csr_array]:
    """The paths of rows ``first``, ``first + 1``, ... of ``corr``, each down to its floor.

    Gives each path's first knot and the total, the knots' penalties, and a row of coefficients a
    knot. ``rank`` is the most predictors that can be independent.
    """
    most_active = min(corr.shape[1], rank + 8)  # rounding can admit a few more

    def follow(start: int, stop: int) -> list[tuple[np.ndarray, ...]]:
        return _follow(corr, first + start, floors[start:stop], most_active, len(floors))

    if threads == 1 or len(floors) < 100:
        pieces = follow(0, len(floors))
    else:
        bounds = np.linspace(0, len(floors), 4 * threads + 1).astype(int).tolist()
        with ThreadPoolExecutor(threads) as pool:
            pieces = [piece for share in pool.map(follow, bounds, bounds[1:]) for piece in share]
    counts, penalties, sizes, predictors, values = (
        np.concatenate(part) if len(part) > 1 else part[0] for part in zip(*pieces, strict=True)
    )
    rows = np.r_[0, sizes.cumsum()].astype(np.int32)
    knots = sparse.csr_array((values, predictors, rows), (len(sizes), corr.shape[1]))
    return np.r_[0, counts.cumsum()], penalties, knots


def between_knots(starts: np.ndarray, knots: np.ndarray, penalty: float) -> sparse.csr_array:
    """The weights that mix each path's two nearest knots into its solution at this penalty."""
    n_paths, first = len(starts) - 1, starts[:-1]
    below = first + np.add.reduceat(knots > penalty, first, dtype=np.int32)
    above = np.maximum(below - 1, first)
    high, low = knots[above], knots[below]
    share = np.divide(high - penalty, high - low, out=np.ones(n_paths), where=high > low)
    weights = np.column_stack([1 - share, share]).ravel()
    nearest = np.column_stack([above, below]).ravel().astype(np.int32)
    rows = np.arange(0, 2 * n_paths + 1, 2, dtype=np.int32)
    return sparse.csr_array((weights, nearest, rows), (n_paths, len(knots)))


def _follow(
    corr: np.ndarray, first: int, floors: np.ndarray, most_active: int, n_stocks: int
) -> list[tuple[np.ndarray, ...]]:
    """The kernel's output for a run of stocks, in as many pieces as its room required."""
    pieces: list[tuple[np.ndarray, ...]] = []
    room = 2000  # coefficients a stock
    while len(floors):
        entries = room * len(floors)
        counts = np.empty(len(floors), np.int32)
        penalties, sizes = np.empty(entries // 4), np.empty(entries // 4, np.int32)
        predictors, values = np.empty(entries, np.int32), np.empty(entries)
        done, knots, used = follow_paths(
            corr, first, floors, most_active, counts, penalties, sizes, predictors, values
        )
        pieces.append(
            (counts[:done], penalties[:knots], sizes[:knots], predictors[:used], values[:used])
        )
        first, floors = first + done, floors[done:]
        needed = used / done if done else entries
        if len(floors) and needed * n_stocks > MOST_COEFFICIENTS:
            raise InputError(
                f"the penalty is too small for {n_stocks:,} stocks: the path would "
                f"hold over {MOST_COEFFICIENTS:,} coefficients; use a larger penalty"
            )
        room = int(1.5 * max(needed, room))
    return pieces
