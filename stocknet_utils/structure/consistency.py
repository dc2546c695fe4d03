"""Whether a network's links have the same signs as the correlations of their pairs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data
from stocknet_utils.common.results import Result, counts_table
from stocknet_utils.networks.correlations import as_correlations
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed
from stocknet_utils.structure.links import rising_penalties

QUADRANTS = ["quadrant_1", "quadrant_2", "quadrant_3", "quadrant_4"]


@dataclass(frozen=True)
class SignConsistency(Result):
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
    def summary(self) -> pd.DataFrame:
        """The ``count`` of linked pairs in each quadrant."""
        kinds = [
            "both positive",
            "only coefficient positive",
            "both negative",
            "only correlation positive",
        ]
        return counts_table(dict(zip(kinds, self.quadrants, strict=True)))

    @property
    def shares(self) -> tuple[float, ...]:
        """Each quadrant's share of the linked pairs; NaN if there is none."""
        return tuple(count / (self.pairs or np.nan) for count in self.quadrants)

    @property
    def consistent_share(self) -> float:
        """The share of linked pairs whose two signs agree."""
        return (self.quadrants[0] + self.quadrants[2]) / (self.pairs or np.nan)


def sign_consistency(network: Network, corr: Data) -> SignConsistency:
    """Compare each linked pair's mean coefficient with its correlation.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns. An array follows the network's order.

    Returns
    -------
    SignConsistency

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_correlations, toy_network
    >>> sign_consistency(toy_network(), toy_correlations())
    SignConsistency(pairs=7, quadrants=(4, 1, 2, 0))
    """
    network = as_signed(network)
    *_, quadrants = _pairs(network, in_order(corr, network.tickers))
    return SignConsistency(len(quadrants), tuple(np.bincount(quadrants, minlength=5)[1:].tolist()))


def pair_table(network: Network, corr: Data) -> pd.DataFrame:
    """The pairs that `sign_consistency` counts.

    Parameters
    ----------
    network, corr
        As for :func:`sign_consistency`.

    Returns
    -------
    DataFrame
        ``stock_1``, ``stock_2``, ``correlation``, ``coefficient`` (the mean of the two
        directions) and ``quadrant`` (1 to 4, or 0 for a correlation of zero).
    """
    network = as_signed(network)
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


def in_order(corr: Data, tickers: pd.Index) -> NDArray:
    """Correlations as an array whose rows and columns follow `tickers`."""
    if isinstance(corr, np.ndarray):
        if corr.shape != (len(tickers), len(tickers)):
            raise InputError(
                f"{len(tickers):,} stocks cannot have correlations of shape {corr.shape}."
            )
        return corr
    table = corr if isinstance(corr, pd.DataFrame) else as_correlations(corr)
    if not (table.index.equals(tickers) and table.columns.equals(tickers)):
        if len(absent := tickers.difference(table.index.intersection(table.columns))):
            raise InputError(f"The correlations lack {absent[0]}, which the network holds.")
        table = table.loc[tickers, tickers]
    return table.to_numpy(dtype=float)


def _pairs(network: SignedNetwork, corr: NDArray) -> tuple[NDArray, ...]:
    sums = network.matrix + network.matrix.T
    rows = np.arange(len(corr)).repeat(np.diff(sums.indptr))
    upper = rows < sums.indices
    first, second, means = rows[upper], sums.indices[upper], sums.data[upper] / 2
    correlations = corr[first, second]
    if np.isnan(correlations).any():
        k = np.isnan(correlations).argmax()
        pair = " and ".join(map(str, network.tickers[[first[k], second[k]]]))
        raise InputError(f"The correlation of {pair} is missing.")
    quadrants = np.where(correlations > 0, np.where(means > 0, 1, 4), np.where(means > 0, 2, 3))
    return first, second, correlations, means, quadrants * (correlations != 0)
