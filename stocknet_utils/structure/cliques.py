"""Groups of three or four stocks that are all linked to one another.

Cliques are taken in the symmetric network B, and all of them count, not only the maximal ones.
"""

from dataclasses import asdict, dataclass
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import comb

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_sectors
from stocknet_utils.common.results import Result, counts_table
from stocknet_utils.networks.signed import Network, as_signed
from stocknet_utils.structure._triangles import tally_triangles
from stocknet_utils.structure.signs import Signs, sign_matrix

MAX_CLIQUES = 500_000
_CANDIDATES_AT_ONCE = 1_000_000

# The balanced types, by size and then by the number of negative links.
BALANCED_TYPES = {3: {0: "3-1", 2: "3-2"}, 4: {0: "4-1", 3: "4-2", 4: "4-3"}}
_BALANCED_PATTERNS = {3: ["000", "211"], 4: ["0000", "3111", "2222"]}


class TooManyCliquesError(InputError):
    """The network is so dense that a list of its cliques would swamp the memory."""


@dataclass(frozen=True)
class TriangleCounts(Result):
    """Numbers of triangles with none, one, two and three negative links."""

    all_positive: int
    one_negative: int
    two_negative: int
    three_negative: int

    @property
    def summary(self) -> pd.DataFrame:
        """The ``count`` of each kind of triangle."""
        return counts_table(asdict(self))

    @property
    def balanced(self) -> int:
        """Triangles with an even number of negative links."""
        return self.all_positive + self.two_negative

    @property
    def total(self) -> int:
        """All triangles."""
        return self.balanced + self.one_negative + self.three_negative

    @property
    def balanced_share(self) -> float:
        """The share of triangles that are balanced; NaN if there is no triangle."""
        return self.balanced / self.total if self.total else np.nan


def count_triangles(signs: Signs) -> TriangleCounts:
    """Count triangles by their negative links without listing them, at any density.

    Parameters
    ----------
    signs : SignedNetwork, networkx.Graph or array of shape (n_stocks, n_stocks)
        An array is symmetric, such as ``network.signs``.

    Returns
    -------
    TriangleCounts

    Examples
    --------
    >>> count_triangles(sparse.csr_array([[0, 1, -1], [1, 0, -1], [-1, -1, 0]])).two_negative
    1
    """
    return triangles_of(sign_matrix(signs))


def triangles_of(signs: sparse.csr_array) -> TriangleCounts:
    """:func:`count_triangles` with no checks, for what ``sign_matrix`` gave."""
    rank = np.diff(signs.indptr).argsort().argsort()
    starts, neighbours = signs.indptr.astype(np.int64), signs.indices.astype(np.int64)
    counts = np.zeros(4, np.int64)
    tally_triangles(starts, neighbours, signs.data, rank, np.zeros_like(rank), counts)
    return TriangleCounts(*counts.tolist())


def find_cliques(
    network: Network,
    size: int = 3,
    *,
    sectors: Labels | None = None,
    limit: int = MAX_CLIQUES,
) -> pd.DataFrame:
    """List the cliques of one size with their intensity, balance, type and sector.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
        Two arrows of opposite sign cancel, and leave their pair unlinked.
    size : {3, 4}
        Stocks in a clique.
    sectors : Series, DataFrame or Panel, optional
        Labels by ticker.
    limit : int
        The search stops with `TooManyCliquesError` once it holds more cliques than this, of
        either size. `count_triangles` has no such limit.

    Returns
    -------
    DataFrame
        One row a clique: its members ``stock_1``, ``stock_2``, ...; ``bilateral``, the pairs
        linked both ways; ``intensity``, their share of its pairs; ``negative``, its negative
        links; ``balanced``, whether all its triangles are; ``type``, one of ``BALANCED_TYPES``
        or "unbalanced"; ``pattern``, each member's number of negative links in falling order,
        such as "3111", which tells all arrangements of signs apart; and ``sector``,
        missing unless all members share one.

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_network
    >>> find_cliques(toy_network())["type"].tolist()
    ['3-1', '3-2']
    """
    network = as_signed(network)
    sectors = as_sectors(sectors, network.tickers)
    if size not in BALANCED_TYPES:
        raise InputError(f"Cliques of 3 or 4 stocks can be listed, not of {size}.")
    signs = network.signs.astype(np.int8).toarray()
    arrows = (network.matrix != 0).toarray()
    later = sparse.triu(network.signs, format="csr").sorted_indices()
    members = np.column_stack(later.nonzero())
    for _ in range(size - 2):
        members = _grow(members, later, signs, limit)

    pairs = list(combinations(members.T, 2))
    negative = np.sum([signs[a, b] < 0 for a, b in pairs], axis=0)
    bilateral = np.sum([arrows[a, b] & arrows[b, a] for a, b in pairs], axis=0)
    balanced = np.all(
        [signs[a, b] * signs[b, c] * signs[a, c] > 0 for a, b, c in combinations(members.T, 3)],
        axis=0,
    )
    enemies = (signs[members[:, :, None], members[:, None, :]] < 0).sum(axis=2)
    patterns = pd.Series(np.sort(enemies) @ 10 ** np.arange(size))
    tickers = network.tickers
    cliques = pd.DataFrame({f"stock_{k + 1}": tickers[members[:, k]] for k in range(size)})
    return cliques.assign(
        bilateral=bilateral,
        intensity=bilateral / len(pairs),
        negative=negative,
        balanced=balanced,
        type=pd.Series(negative)
        .map(BALANCED_TYPES[size])
        .astype(object)
        .where(balanced, "unbalanced"),
        pattern=patterns.astype(str).str.zfill(size),
        sector=None if sectors is None else _shared_label(members, sectors.reindex(tickers)),
    )


def _grow(cliques: NDArray, later: sparse.csr_array, signs: NDArray, limit: int) -> NDArray:
    """Extend each clique by every later stock that is linked to all its members."""
    choices = np.diff(later.indptr)[cliques[:, -1]]
    cuts = np.flatnonzero(np.diff(np.cumsum(choices) // _CANDIDATES_AT_ONCE)) + 1
    grown, total = [], 0
    for start, stop in pairwise([0, *cuts, len(cliques)]):
        batch = cliques[start:stop]
        candidates = later[batch[:, -1]].tocoo()
        old, new = batch[candidates.row], candidates.col
        keep = signs[old, new[:, None]].all(axis=1)
        grown.append(np.column_stack([old[keep], new[keep]]))
        total += len(grown[-1])
        if total > limit:
            raise TooManyCliquesError(
                f"The network has more than {limit:,} cliques of {cliques.shape[1] + 1} stocks, "
                "too many to list. Raise the penalty or ask for fewer links."
            )
    return np.concatenate(grown)


def _shared_label(members: NDArray, labels: pd.Series) -> pd.Series:
    codes = pd.factorize(labels)[0][members]
    first = labels.iloc[members[:, 0]].reset_index(drop=True)
    return first.where((codes == codes[:, :1]).all(axis=1))


def intensity_counts(cliques: pd.DataFrame) -> pd.DataFrame:
    """Count the cliques of `find_cliques` at every possible intensity.

    Returns
    -------
    DataFrame
        One row for each number of bilateral pairs, from none to all: ``intensity``,
        ``balanced``, ``unbalanced``, ``cliques`` and ``share`` (NaN if there is no clique).
    """
    size = _size(cliques)
    n_pairs = size * (size - 1) // 2
    every = np.bincount(cliques["bilateral"], minlength=n_pairs + 1)
    balanced = np.bincount(cliques.loc[cliques["balanced"], "bilateral"], minlength=n_pairs + 1)
    return pd.DataFrame(
        {
            "intensity": np.arange(n_pairs + 1) / n_pairs,
            "balanced": balanced,
            "unbalanced": every - balanced,
            "cliques": every,
            "share": every / (len(cliques) or np.nan),
        }
    ).rename_axis("bilateral")


def sector_counts(cliques: pd.DataFrame, sectors: pd.Series) -> pd.DataFrame:
    """Count the cliques that lie within each sector, most first.

    Returns
    -------
    DataFrame
        By sector: its ``stocks``, its ``cliques``, their ``share`` of all one-sector cliques,
        and its ``possible_share`` of all one-sector groups of that size, linked or not.
    """
    stocks = sectors.value_counts().sort_index()
    inside = cliques["sector"].value_counts().reindex(stocks.index, fill_value=0)
    possible = comb(stocks.to_numpy(), _size(cliques))
    table = pd.DataFrame(
        {
            "stocks": stocks,
            "cliques": inside,
            "share": inside / (inside.sum() or np.nan),
            "possible_share": possible / (possible.sum() or np.nan),
        }
    )
    return table.sort_values("cliques", ascending=False, kind="stable")


def pattern_counts(cliques: pd.DataFrame) -> pd.DataFrame:
    """Count each arrangement of signs: the balanced types first, then the others that occur.

    Returns
    -------
    DataFrame
        By ``pattern``: its ``type`` and its number of ``cliques``.
    """
    size = _size(cliques)
    balanced = pd.Series(list(BALANCED_TYPES[size].values()), _BALANCED_PATTERNS[size])
    counts = cliques["pattern"].value_counts().sort_index()
    order = pd.Index([*balanced.index, *counts.index.difference(balanced.index)], name="pattern")
    types = balanced.reindex(order, fill_value="unbalanced")
    return pd.DataFrame({"type": types, "cliques": counts.reindex(order, fill_value=0)})


def _size(cliques: pd.DataFrame) -> int:
    return int(cliques.columns.str.startswith("stock_").sum())
