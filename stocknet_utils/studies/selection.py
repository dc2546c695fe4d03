"""Let the data choose the LASSO penalty: StARS, EBIC and blocked cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from stocknet_utils.common.blocks import block_subsample, checked_block, resampled
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import (
    Data,
    as_returns,
    check_choice,
    checked_count,
    standardise,
    stocks_of,
)
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.networks.correlations import correlation_array
from stocknet_utils.networks.lasso import lasso_path
from stocknet_utils.networks.signed import SignedNetwork

Method = Literal["stars", "ebic", "cv"]

FEWEST_ROWS = 20
_STEP = 0.92  # from one penalty of the grid to the next
_EXTENSION = 5  # penalties added at a time
_SMALLEST = 0.005
_MOST_LINKS_A_STOCK = 60


@dataclass(frozen=True, eq=False)
class PenaltyChoice(Result):
    """A chosen penalty, with the evidence for it.

    Attributes
    ----------
    method : {"stars", "ebic", "cv"}
    network : SignedNetwork
        Fitted to all the days at the chosen penalty.
    curve : DataFrame
        By falling penalty: the number of ``links`` and the method's ``score``.
    at_edge : bool
        True if the choice is the smallest penalty tried, even after extending the grid.
    threshold : float or None
        The instability that StARS allowed.
    """

    method: Method
    network: SignedNetwork
    curve: pd.DataFrame
    at_edge: bool
    threshold: float | None

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``curve``."""
        return self.curve

    @property
    def penalty(self) -> float:
        """The chosen penalty."""
        return self.network.penalty

    @property
    def note(self) -> str:
        """A sentence of warning for an empty or full network or a choice at the edge, else ""."""
        if self.network.density == 1:
            return "The rule prefers the network with every possible link."
        if self.at_edge:
            return (
                f"The choice is the smallest penalty tried, {self.penalty:.3g}, and the search "
                "went no further: the rule may prefer a still denser network."
            )
        if not self.network.n_links:
            return "The rule prefers the network with no link."
        return ""

    def __repr__(self) -> str:
        choice = f"{self.method}, penalty {self.penalty:.3g}, {self.network.n_links} links"
        return f"PenaltyChoice({choice}) {self.note}".rstrip()


def select_penalty(
    returns: Data,
    method: Method = "ebic",
    *,
    penalties: ArrayLike | None = None,
    threshold: float = 0.05,
    subsamples: int = 50,
    gamma: float = 0.5,
    folds: int = 5,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> PenaltyChoice:
    """Choose the penalty of the LASSO network, under the standard scaling.

    If the choice falls on an end of the grid, the grid is extended: upwards to 1, where no link is
    left, or downwards until the network is too dense to read or the penalty passes 0.005. The
    result's ``note`` tells of a choice that stays at the edge, or that leaves no link. StARS is due
    to Liu et al. (2010), and the EBIC to Chen and Chen (2008) and, for graphs, to Foygel and Drton
    (2010).

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
        Price levels are refused.
    method : {"stars", "ebic", "cv"}
        ``"stars"``: the smallest penalty down to which two subsamples disagree, on average, about
        at most `threshold` of all pairs. A subsample has ``min(10 sqrt(T), 0.8 T)`` rows.

        ``"ebic"``: the least sum over stocks of ``T log(RSS / T) + k (log T + 2 gamma
        log(N − 1))``, where RSS is from least squares on the stock's k chosen predictors.

        ``"cv"``: the least squared error, in variances, of each stock given the others on the
        same day, over `folds` runs of consecutive days held out in turn.
    penalties : array-like, optional
        The grid to start from.
    threshold, subsamples : float, int
        For StARS.
    gamma : float
        For EBIC. Zero gives the ordinary BIC, and more gives fewer links.
    folds : int
        For cross-validation.
    block : int, optional
        Consecutive rows that StARS keeps together, and that cross-validation leaves unused on
        each side of a fold. By default the cube root of the number of rows.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    PenaltyChoice

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6)))
    >>> returns[1] += returns[0]
    >>> select_penalty(returns, "ebic").network.n_links
    2
    """
    stocks, returns = stocks_of(returns), as_returns(returns)
    values, _ = standardise(returns)
    n_rows, n_stocks = values.shape
    if n_rows < FEWEST_ROWS:
        raise InputError(f"Choosing a penalty needs {FEWEST_ROWS} rows of returns, not {n_rows}.")
    block = checked_block(n_rows, block)
    score = _scorer(method, values, threshold, subsamples, gamma, folds, block, seed, jobs)
    grid = _first_grid(penalties, n_rows, n_stocks)
    scores = score(grid)
    margin = 1 if method == "stars" else 3  # a minimum next to the end may be only a ripple
    while True:
        best = _pick(scores, threshold if method == "stars" else None)
        path = lasso_path(returns, grid)
        links = path.link_counts()
        # Past a quarter of the rows, a stock's regression mostly fits noise.
        densest = n_stocks * min(n_rows / 4, n_stocks - 1, _MOST_LINKS_A_STOCK)
        if best == 0 and grid[0] < 1:
            above = np.geomspace(1, grid[0], _steps(grid[0]), endpoint=False)
            grid, scores = np.r_[above, grid], np.r_[score(above), scores]
        elif best >= len(grid) - margin and grid[-1] > _SMALLEST and links.iloc[-1] < densest:
            below = min(grid[-1], 1) * _STEP ** np.arange(1, _EXTENSION + 1)
            grid, scores = np.r_[grid, below], np.r_[scores, score(below)]
        else:
            return PenaltyChoice(
                method,
                replace(path.network(grid[best]), stocks=stocks),
                links.to_frame().assign(score=scores),
                at_edge=best == len(grid) - 1,
                threshold=threshold if method == "stars" else None,
            )


def _scorer(
    method: Method,
    values: NDArray,
    threshold: float,
    subsamples: int,
    gamma: float,
    folds: int,
    block: int,
    seed: int,
    jobs: int,
) -> Callable[[NDArray], NDArray]:
    """Check the method's own options, and return its function from penalties to scores."""
    check_choice("method", method, Method)
    if method == "stars":
        checked_count("subsamples", subsamples, least=2)
        if not 0 < threshold < 0.5:
            raise InputError(f"threshold must lie between 0 and 0.5, not {threshold}.")
        return partial(_instability, values, subsamples, block, seed, jobs)
    if method == "ebic":
        if not 0 <= gamma < np.inf:
            raise InputError(f"gamma must be zero or more, not {gamma}.")
        return partial(_ebic, values, gamma)
    if not 2 <= folds <= len(values) or len(values) * (1 - 1 / folds) - 2 * block < 5:
        raise InputError(
            f"{len(values)} rows cannot make {folds} folds with gaps of {block} rows: use at "
            "least 2 folds, and a shorter block."
        )
    return partial(_prediction_error, values, folds, block, jobs)


def _first_grid(penalties: ArrayLike | None, n_rows: int, n_stocks: int) -> NDArray:
    if penalties is None:
        largest_by_chance = np.sqrt(2 * np.log(n_stocks) / n_rows)
        return _STEP ** np.arange(_steps(largest_by_chance / 2) + 1)
    grid = np.unique(np.asarray(penalties, dtype=float))[::-1]
    if not grid.size or not np.isfinite(grid).all() or grid[-1] <= 0:
        raise InputError("The penalties to choose from must be finite numbers above zero.")
    return grid


def _steps(penalty: float) -> int:
    """Steps of the grid from 1 down to this penalty."""
    return int(np.ceil(np.log(penalty) / np.log(_STEP)))


def _pick(scores: NDArray, threshold: float | None) -> int:
    if threshold is None:
        # The last of equal scores, so that a grid of only empty networks is extended downwards.
        return len(scores) - 1 - int(np.argmin(scores[::-1]))
    # Very dense networks agree again, so StARS stops where instability first passes the threshold.
    return max(0, int(np.sum(np.maximum.accumulate(scores) <= threshold)) - 1)


def _instability(
    values: NDArray, subsamples: int, block: int, seed: int, jobs: int, grid: NDArray
) -> NDArray:
    shared = values, block, grid
    found = map_seeded(_subsample_pairs, shared, subsamples, seed=seed, jobs=jobs, label="StARS")
    n_pairs = values.shape[1] * (values.shape[1] - 1) / 2
    scores = []
    for pairs in zip(*found, strict=True):
        share = np.unique(np.concatenate(pairs), return_counts=True)[1] / subsamples
        scores.append(np.sum(2 * share * (1 - share)) / n_pairs)
    return np.array(scores)


def stars_rows(n_rows: int, block: int | None, rng: np.random.Generator) -> NDArray:
    """The row numbers of one subsample."""
    return block_subsample(n_rows, int(min(10 * np.sqrt(n_rows), 0.8 * n_rows)), block, rng)


def _subsample_pairs(
    shared: tuple[NDArray, int, NDArray], _: int, rng: np.random.Generator
) -> list[NDArray]:
    """At each penalty, one subsample's linked pairs, numbered i * N + j."""
    values, block, grid = shared
    n_rows, n_stocks = values.shape
    sample = resampled(values, stars_rows(n_rows, block, rng))
    path = lasso_path(sample, grid, threads=1)
    position = sample.columns.to_numpy(np.int32)
    found = []
    for penalty in grid:
        matrix = path.network(penalty).matrix
        one, other = position.repeat(np.diff(matrix.indptr)), position[matrix.indices]
        pairs = np.sort(np.minimum(one, other) * n_stocks + np.maximum(one, other))
        found.append(pairs[np.diff(pairs, prepend=-1) > 0])
    return found


def _ebic(values: NDArray, gamma: float, grid: NDArray) -> NDArray:
    n_rows, n_stocks = values.shape
    corr = correlation_array(values)
    path = lasso_path(pd.DataFrame(values), grid)
    price = np.log(n_rows) + 2 * gamma * np.log(n_stocks - 1)
    matrices = (path.network(penalty).matrix for penalty in grid)
    return np.array(
        [n_rows * np.log(_unexplained(m, corr)).sum() + price * m.nnz for m in matrices]
    )


def _unexplained(matrix: sparse.csr_array, corr: NDArray) -> NDArray:
    """Each stock's 1 − R² from least squares on its predictors, batched by their number."""
    sizes = np.diff(matrix.indptr)
    left = np.ones(len(corr))
    for size in np.unique(sizes[sizes > 0]):
        stocks = np.flatnonzero(sizes == size)
        chosen = matrix.indices[matrix.indptr[stocks, None] + np.arange(size)]
        among = corr[chosen[:, :, None], chosen[:, None, :]] + 1e-12 * np.eye(size)
        toward = corr[stocks[:, None], chosen][:, :, None]
        left[stocks] -= (np.linalg.solve(among, toward) * toward).sum(axis=(1, 2))
    return np.maximum(left, 1e-9)  # a copy of another stock leaves nothing, which has no logarithm


def _prediction_error(values: NDArray, folds: int, block: int, jobs: int, grid: NDArray) -> NDArray:
    held_out = np.array_split(np.arange(len(values)), folds)
    shared = values, block, grid
    errors = map_seeded(_fold_errors, shared, held_out, jobs=jobs, label="Cross-validation")
    return np.sum(errors, axis=0) / values.size


def _fold_errors(
    shared: tuple[NDArray, int, NDArray], held_out: NDArray, _: np.random.Generator
) -> list[float]:
    values, gap, grid = shared
    rows = np.arange(len(values))
    training = rows[(rows < held_out[0] - gap) | (rows > held_out[-1] + gap)]
    sample = resampled(values, training)
    path = lasso_path(sample, grid, threads=1)
    actual = (values[held_out] - values[training].mean(axis=0)).T
    errors = []
    for penalty in grid:
        predicted = np.zeros_like(actual)
        predicted[sample.columns] = path.network(penalty).matrix @ actual[sample.columns]
        errors.append(float(np.square(actual - predicted).sum()))
    return errors
