"""How much of a minimum spanning tree (MST) a signed network contains."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, expect
from stocknet_utils.common.results import Result, counts_table
from stocknet_utils.networks.filtered import mst_edges
from stocknet_utils.networks.lasso import LassoPath
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed
from stocknet_utils.structure.consistency import in_order
from stocknet_utils.structure.links import rising_penalties


@dataclass(frozen=True)
class Overlap(Result):
    """The links of a tree that a network holds too.

    Attributes
    ----------
    shared, tree_links : int
        Those links, and all N − 1 links of the tree.
    """

    shared: int
    tree_links: int

    @property
    def summary(self) -> pd.DataFrame:
        """The ``count`` of the tree's links that the network holds, and of those that it lacks."""
        return counts_table({"shared": self.shared, "missed": self.tree_links - self.shared})

    @property
    def share(self) -> float:
        """The share of the tree that the network holds."""
        return self.shared / self.tree_links


def mst_overlap(network: Network, corr: Data, *, absolute: bool = False) -> Overlap:
    """Count the MST's pairs that are linked in the symmetric network B, with either sign.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns. An array follows the network's order.
    absolute : bool
        Build the tree on the sizes of the correlations, so that it can hold negative ones.

    Returns
    -------
    Overlap

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_correlations, toy_network
    >>> mst_overlap(toy_network(), toy_correlations())
    Overlap(shared=3, tree_links=4)
    """
    network = as_signed(network)
    tree = _tree(in_order(corr, network.tickers), absolute)
    return Overlap(int(holds(network, tree).sum()), len(tree))


def tree_table(
    network: SignedNetwork, corr: pd.DataFrame | NDArray, *, absolute: bool = False
) -> pd.DataFrame:
    """The links that `mst_overlap` examines, strongest first.

    Returns
    -------
    DataFrame
        ``stock_1``, ``stock_2``, ``correlation``; ``shared``, whether the network holds the pair;
        and ``closest``, whether one of the two is the other's strongest correlation by size.
    """
    matrix = in_order(corr, network.tickers)
    tree = _tree(matrix, absolute)
    first, second = tree.T
    sizes = np.abs(matrix)
    np.fill_diagonal(sizes, -1)
    partner = sizes.argmax(axis=1)
    table = pd.DataFrame(
        {
            "stock_1": network.tickers[first],
            "stock_2": network.tickers[second],
            "correlation": matrix[first, second],
            "shared": holds(network, tree),
            "closest": (partner[first] == second) | (partner[second] == first),
        }
    )
    return table.sort_values("correlation", key=abs, ascending=False, ignore_index=True)


def overlap_sweep(
    path: LassoPath, corr: Data, penalties: Iterable[float] | None = None
) -> pd.DataFrame:
    """The overlap with both trees at each penalty; by default at the path's own.

    Parameters
    ----------
    path : LassoPath
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        As for :func:`mst_overlap`.
    penalties : iterable of float, optional

    Returns
    -------
    DataFrame
        By rising penalty: the links shared with the tree on correlations (``shared``) and with
        the tree on their sizes (``shared_absolute``), and the number that a random network with
        as many linked pairs would share with either (``chance``).
    """
    expect(path, LassoPath, "path", "lasso_path")
    matrix = in_order(corr, path.tickers)
    trees = [_tree(matrix, absolute) for absolute in (False, True)]
    grid = pd.Index(rising_penalties(path, penalties), name="penalty")
    rows = [
        (*(holds(network, tree).sum() for tree in trees), network.signs.nnz / len(matrix))
        for network in map(path.network, grid)
    ]
    return pd.DataFrame(rows, grid, ["shared", "shared_absolute", "chance"])


def _tree(matrix: NDArray, absolute: bool) -> NDArray:
    if not np.isfinite(matrix).all():
        raise InputError("A spanning tree needs correlations with no missing value.")
    return mst_edges(np.abs(matrix) if absolute else matrix)


def holds(network: SignedNetwork, tree: NDArray) -> NDArray:
    """For each pair of positions, whether the network links it."""
    n_stocks, signs = len(network.tickers), network.signs
    linked = np.arange(n_stocks).repeat(np.diff(signs.indptr)) * n_stocks + signs.indices
    return np.isin(tree @ [n_stocks, 1], linked, assume_unique=True)
