"""Whether a network's links have the same signs as the correlations of their pairs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.structure.links import rising_penalties

QUADRANTS = ["quadrant_1", "quadrant_2", "quadrant_3", "quadrant_4"]


@dataclass(frozen=True)
class SignConsistency:
    """Linked pairs by quadrant, with the correlation across and the mean coefficient up.

    Attributes
    ----------
    pairs : int
        Linked pairs. One whose correlation is exactly zero lies in no quadrant.
    quadrants : tuple of four int
        Both positive; only the coefficient positive; both negative; only the correlation positive.
    """

    pairs: int
    quadrants: tuple[int, ...]

    @property
    def shares(self) -> tuple[float, ...]:
        """Each quadrant's share of the linked pairs; NaN if there is none."""
        return tuple(count / (self.pairs or np.nan) for count in self.quadrants)

    @property
    def consistent_share(self) -> float:
        """The share of linked pairs whose two signs agree."""
        return (self.quadrants[0] + self.quadrants[2]) / (self.pairs or np.nan)


def sign_consistency(network: SignedNetwork, corr: pd.DataFrame | NDArray) -> SignConsistency:
    """Compare each linked pair's mean coefficient with its correlation.

    Parameters
    ----------
    network : SignedNetwork
    corr : DataFrame or ndarray of shape (n_stocks, n_stocks)
        An array must be in the network's order.

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_correlations, toy_network
    >>> sign_consistency(toy_network(), toy_correlations())
    SignConsistency(pairs=7, quadrants=(4, 1, 2, 0))
    """
    *_, quadrants = _pairs(network, in_order(corr, network.tickers))
    return SignConsistency(len(quadrants), tuple(np.bincount(quadrants, minlength=5)[1:].tolist()))


def pair_table(network: SignedNetwork, corr: pd.DataFrame | NDArray) -> pd.DataFrame:
    """The pairs that `sign_consistency` counts.

    Returns
    -------
    DataFrame
        ``stock_1``, ``stock_2``, ``correlation``, ``coefficient`` (the mean of the two
        directions) and ``quadrant`` (1 to 4, or 0 for a correlation of zero).
    """
    first, second, *columns = _pairs(network, in_order(corr, network.tickers))
    return pd.DataFrame(
        {"stock_1": network.tickers[first], "stock_2": network.tickers[second]}
        | dict(zip(("correlation", "coefficient", "quadrant"), columns, strict=True))
    )


def consistency_sweep(
    path: LassoPath, corr: pd.DataFrame | NDArray, penalties: Iterable[float] | None = None
) -> pd.DataFrame:
    """`sign_consistency` at each penalty; by default at the path's own.

    Returns
    -------
    DataFrame
        By rising penalty: ``pairs``, the share in each of ``QUADRANTS``, and ``consistent``.
    """
    matrix = in_order(corr, path.tickers)
    grid = pd.Index(rising_penalties(path, penalties), name="penalty")
    found = (sign_consistency(path.network(penalty), matrix) for penalty in grid)
    rows = [(one.pairs, *one.shares, one.consistent_share) for one in found]
    return pd.DataFrame(rows, grid, ["pairs", *QUADRANTS, "consistent"])


def in_order(corr: pd.DataFrame | NDArray, tickers: pd.Index) -> NDArray:
    """Correlations as an array whose rows and columns follow `tickers`."""
    if isinstance(corr, pd.DataFrame):
        if not (corr.index.equals(tickers) and corr.columns.equals(tickers)):
            absent = tickers.difference(corr.index.intersection(corr.columns))
            if len(absent):
                raise InputError(f"The correlations lack {absent[0]}, which the network holds.")
            corr = corr.loc[tickers, tickers]
        return corr.to_numpy(dtype=float)
    if corr.shape != (len(tickers), len(tickers)):
        raise InputError(f"{len(tickers):,} stocks cannot have correlations of shape {corr.shape}.")
    return corr


def _pairs(network: SignedNetwork, corr: NDArray) -> tuple[NDArray, ...]:
    sums = (network.matrix + network.matrix.T).tocoo()
    upper = sums.row < sums.col
    first, second, means = sums.row[upper], sums.col[upper], sums.data[upper] / 2
    correlations = corr[first, second]
    if np.isnan(correlations).any():
        k = np.isnan(correlations).argmax()
        pair = " and ".join(map(str, network.tickers[[first[k], second[k]]]))
        raise InputError(f"The correlation of {pair} is missing.")
    quadrants = np.where(correlations > 0, np.where(means > 0, 1, 4), np.where(means > 0, 2, 3))
    return first, second, correlations, means, quadrants * (correlations != 0)
