"""Paper 1's estimator: a LASSO regression of each stock on all the others."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numba
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    as_series,
    check_choice,
    checked_count,
    standardise,
    stocks_of,
)
from stocknet_utils.common.results import Result
from stocknet_utils.networks._homotopy import aligned
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.networks.filtered import planar_size
from stocknet_utils.networks.paths import Paths, follow_rows, path_ends
from stocknet_utils.networks.signed import SignedNetwork

Scaling = Literal["standard", "paper"]

_SAMPLED = 16  # in a large market, one stock in so many is tried first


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
    _paths: Paths

    def __repr__(self) -> str:
        return f"LassoPath({len(self.tickers)} stocks, down to {self.penalties.min():.4g})"

    @property
    def largest_penalty(self) -> float:
        """The penalty from which no link is left."""
        return float(self._paths.penalties.max())

    @property
    def summary(self) -> pd.DataFrame:
        """By penalty asked for: the number of directed ``links``, and their ``density``."""
        links, n_stocks = self.link_counts(), len(self.tickers)
        return links.to_frame().assign(density=links / (n_stocks * (n_stocks - 1)))

    def network(self, penalty: float) -> SignedNetwork:
        """The network at any penalty in the path's range, on the grid or not."""
        self._check_range(penalty)
        matrix = self._paths.at(penalty, self._deviations)
        return SignedNetwork(matrix, self.tickers, float(penalty), self.stocks)

    def link_counts(self, penalties: ArrayLike | None = None) -> pd.Series:
        """The number of directed links at each penalty; by default, at the path's own."""
        wanted = self.penalties if penalties is None else np.atleast_1d(penalties)
        self._check_range(wanted.min())
        knots, counts = self._paths.links_below
        passed = np.searchsorted(-knots, -wanted)
        return pd.Series(np.r_[0, counts][passed], pd.Index(wanted, name="penalty"), name="links")

    def penalty_for(self, links: int) -> float:
        """The middle of the highest stretch of penalties with this many directed links.

        Where tied links enter together and the count skips the number, it is the next above.
        """
        knots, counts = self._paths.links_below
        if links <= 0:
            return self.largest_penalty
        if counts.max() < links:
            raise InputError(
                f"the path has at most {counts.max():,} links, not {links:,}: "
                "ask for fewer, or follow it to a smaller penalty"
            )
        stretch = np.argmax(counts >= links)
        return float(knots[stretch : stretch + 2].mean())

    def _check_range(self, penalty: float) -> None:
        if not self._paths.floor <= penalty < np.inf:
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
        return problem.at(penalty)
    return problem.with_links(links) if pairs is None else problem.with_pairs(pairs)


def network_and_correlations(
    data: pd.DataFrame,
    penalty: float | None = None,
    *,
    links: int | None = None,
    scaling: Scaling = "standard",
    threads: int | None = None,
) -> tuple[SignedNetwork, np.ndarray]:
    """:func:`lasso_network`, and the correlations that it was fitted to.

    Those have a few more columns than stocks, which hold zeros.
    """
    problem = _Problem(data, scaling, threads)
    return problem.with_links(links) if penalty is None else problem.at(penalty), problem.widened


def planar_links(n_stocks: int) -> int:
    """Paper 1's size of network: twice the 3N − 6 edges of a planar graph.

    Among fewer than 11 stocks that would link nearly all pairs, so it is capped at half of them.
    """
    return max(2, min(2 * planar_size(n_stocks), n_stocks * (n_stocks - 1) // 2))


class _Problem:
    """Data reduced to what the kernel needs, so that several solves can share it."""

    def __init__(self, data: Data, scaling: Scaling, threads: int | None) -> None:
        check_choice("scaling", scaling, Scaling)
        self.stocks, data = stocks_of(data), as_series(data)
        self.standardised, self.deviations = standardise(data)
        self.n_days, self.n_stocks = data.shape
        self.most_active = min(data.shape) - 1
        self.tickers, self.scaling = data.columns, scaling
        self.threads = threads or numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
        # The paper's problem is the standard one with the penalty divided by the stock's deviation.
        self.units = self.deviations if scaling == "paper" else np.ones(self.n_stocks)

    @cached_property
    def widened(self) -> np.ndarray:
        """The correlations as the kernel reads them, with a few more columns of zeros."""
        table = aligned(self.n_stocks, self.n_stocks)
        correlation_array(self.standardised, out=table[:, : self.n_stocks])
        return table

    def at(self, penalty: float) -> SignedNetwork:
        floors = self.checked([penalty]) / self.units
        matrix = path_ends(self.standardised, floors, self.threads)
        if matrix is None:
            return self.solve([penalty]).network(penalty)
        targets = np.repeat(self.deviations, np.diff(matrix.indptr))
        matrix.data *= targets / self.deviations[matrix.indices]
        return SignedNetwork(matrix, self.tickers, float(penalty), self.stocks)

    def with_links(self, links: int | None) -> SignedNetwork:
        possible = self.n_stocks * self.most_active
        if links is None:
            wanted = min(planar_links(self.n_stocks), possible)
        else:
            wanted = checked_count("links", links, least=0, most=possible)
        paths = self.down_to(wanted)
        size = min(wanted, paths.links_below[1].max()) if links is None else wanted
        path = self.as_path(np.array([paths.floor]), paths)
        return path.network(path.penalty_for(size))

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

    def down_to(self, links: int) -> Paths:
        """All paths, followed a little beyond this many links, or as far as they go."""
        stocks = np.arange(self.n_stocks)
        floor = self.penalty_guess(links)
        if self.n_stocks >= 25 * _SAMPLED:  # a floor that is too low costs more than a trial
            # Evenly by unit, which decides most of a stock's links under the paper's scaling.
            sample = np.sort(np.argsort(self.units, kind="stable")[_SAMPLED // 2 :: _SAMPLED])
            share = links * len(sample) / self.n_stocks * (1 + 1.5 / len(sample) ** 0.5)
            knots, counts = self.follow_beyond(sample, share, floor).links_below
            floor = knots[np.argmax(counts > share)] if counts.max() > share else floor
        return self.follow_beyond(stocks, links, floor)

    def follow_beyond(self, stocks: np.ndarray, links: float, floor: float) -> Paths:
        while True:
            paths = self.follow(stocks, floor)
            knots, counts = paths.links_below
            found = counts.max()
            if found > links or floor <= 1e-7 * self.units.min():
                return paths
            # Go on as if the number of links kept to the power of the penalty that it has here.
            earlier = counts[knots > 1.1 * floor].max(initial=0)
            power = max(np.log((found + 1) / (earlier + 1)) / np.log(1.1), 1)
            floor *= np.clip((found / (1.1 * links + 1)) ** (1.5 / power), 0.25, 0.97)

    def penalty_guess(self, links: int) -> float:
        """Where to look first for this many links. It changes only the time that is taken.

        Among unrelated stocks, that is the size that so many correlations reach. The higher that
        size, the more the predictors stand in for each other, and the lower the penalty must be.
        """
        rows = np.arange(0, self.n_stocks, max(1, self.n_stocks // 50))
        sizes = np.abs(self.widened[rows, : self.n_stocks]).ravel()
        # Each row also holds the stock's correlation with itself.
        rank = min(len(rows) + links * len(rows) // self.n_stocks + 1, len(sizes))
        size = np.partition(sizes, -rank)[-rank]
        return float(0.95 * size * max(1 - size**1.5, 0.25) * np.exp(np.log(self.units).mean()))

    def solve(self, penalties: ArrayLike) -> LassoPath:
        grid = self.checked(penalties)
        return self.as_path(grid, self.follow(np.arange(self.n_stocks), grid.min()))

    def as_path(self, grid: np.ndarray, paths: Paths) -> LassoPath:
        return LassoPath(grid, self.tickers, self.scaling, self.stocks, self.deviations, paths)

    def follow(self, stocks: np.ndarray, floor: float) -> Paths:
        units = self.units[stocks]
        return follow_rows(
            self.widened, self.n_stocks, stocks, floor, self.most_active, units, self.threads
        )

    def checked(self, penalties: ArrayLike) -> np.ndarray:
        try:
            grid = np.atleast_1d(np.array(penalties, dtype=float))
        except (TypeError, ValueError):
            grid = np.array([np.nan])
        if grid.ndim != 1 or not grid.size or not np.isfinite(grid).all() or grid.min() < 0:
            raise InputError("penalties must be one or more finite numbers, none below zero")
        if grid.min() == 0 and self.n_days <= self.n_stocks:
            raise InputError(
                f"penalty 0 is least squares, which needs more days ({self.n_days}) "
                f"than stocks ({self.n_stocks}): use a positive penalty"
            )
        return grid
