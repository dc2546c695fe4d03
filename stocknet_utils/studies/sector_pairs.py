"""Tables with a row for each pair of sectors, and the one that sets links against chance."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_sectors, checked_count
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.networks.signed import Network, as_signed


class SectorPairs:
    """The pairs of sectors that hold a pair of stocks. A sector is paired with itself too."""

    def __init__(self, sectors: pd.Series | None, tickers: pd.Index) -> None:
        labels = pd.Series(np.nan, tickers) if sectors is None else sectors.reindex(tickers)
        codes, self.names = pd.factorize(labels, sort=True)
        self.members = (codes[:, None] == np.arange(len(self.names))).astype(float)
        self.sizes = sizes = self.members.sum(axis=0)
        ordered = np.outer(sizes, sizes) - np.diag(sizes)
        self._cells = first, second = np.nonzero(np.triu(ordered))
        self._repeats = 1 + (first == second)
        self.n_pairs = (ordered[self._cells] / self._repeats).astype(int)
        ends = [self.names[first], self.names[second]]
        self.index = pd.MultiIndex.from_arrays(ends, names=["sector", "other"])

    def sums(self, matrix: NDArray | sparse.sparray, order: NDArray | None = None) -> NDArray:
        """Sum a symmetric matrix with a zero diagonal, with the labels dealt out in ``order``."""
        members = self.members if order is None else self.members[order]
        return self.of_table(members.T @ (matrix @ members))

    def of_table(self, sums: NDArray) -> NDArray:
        """From sums over ordered pairs of stocks, by sector and sector, to a sum for each pair."""
        return sums[self._cells] / self._repeats


def corrected_p_values(statistics: NDArray) -> NDArray:
    """For each column of the first row: how often the largest in a row stands out as much.

    The other rows are draws from the null. This is the correction of Westfall and Young (1993).
    """
    spread = statistics.std(axis=0)
    scores = (statistics - statistics.mean(axis=0)) / np.where(spread > 1e-12, spread, np.inf)
    largest = scores.max(axis=1, initial=-np.inf)
    return (largest[:, None] >= scores[0] - 1e-9).mean(axis=0)


def sector_links(
    network: Network,
    labels: Labels | None = None,
    *,
    draws: int = 999,
    seed: int = 0,
    jobs: int = 1,
) -> pd.DataFrame:
    """Count the links within and between sectors, and test which pairs have more than chance.

    Chance deals the labels out again at random, and keeps the network with its hubs and clusters.

    Parameters
    ----------
    network : SignedNetwork or networkx.Graph
    labels : Series, DataFrame or Panel, optional
        By ticker; by default those of the panel that the network was fitted to. Unlabelled stocks
        are left out.
    draws : int
        Deals of the labels.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    DataFrame
        By ``sector`` and ``other``, each pair once: the ``links``, the ``negative`` among them,
        the number ``expected`` by chance, the ``ratio`` of links to that, and a one-sided
        ``p_value`` that is corrected for looking at every pair of sectors.

    Examples
    --------
    >>> labels = pd.Series(["Banks"] * 6 + ["Mines"] * 6)
    >>> sector_links(nx.barbell_graph(6, 0), labels)["links"].tolist()
    [15, 1, 15]
    """
    network = as_signed(network)
    checked_count("draws", draws, least=2)
    sectors = as_sectors(network.stocks if labels is None else labels, network.tickers)
    if (
        sectors is None
        or len(known := np.flatnonzero(sectors.reindex(network.tickers).notna())) < 2
    ):
        raise InputError("A table of sectors needs labels, and the stocks have none.")
    pairs, signs = SectorPairs(sectors, network.tickers[known]), network.signs[known][:, known]
    linked = abs(signs)
    counts = pairs.sums(linked)
    dealt = map_seeded(_deal, (pairs, linked), draws, seed=seed, jobs=jobs, label="Labels")
    table = pd.DataFrame(
        {"links": counts, "negative": pairs.sums(signs < 0)}, pairs.index, None, int
    )
    table["expected"] = pairs.n_pairs * counts.sum() / pairs.n_pairs.sum()
    table["ratio"] = table["links"] / table["expected"]
    # Roots, or the rare link in a tiny sector would be the largest score of most draws.
    return table.assign(p_value=corrected_p_values(np.sqrt(np.vstack([counts, *dealt]) + 1)))


def _deal(shared: tuple[SectorPairs, sparse.sparray], _: int, rng: np.random.Generator) -> NDArray:
    pairs, linked = shared
    return pairs.sums(linked, rng.permutation(len(pairs.members)))
