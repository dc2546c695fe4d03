"""How often each link comes back when the network is refitted to resampled days."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from stocknet_utils.common.blocks import block_indices, block_of_a_half, resampled
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_returns, checked_count, standardise, stocks_of
from stocknet_utils.common.parallel import map_seeded
from stocknet_utils.common.results import Result
from stocknet_utils.networks.lasso import lasso_network
from stocknet_utils.networks.signed import SignedNetwork


@dataclass(frozen=True, eq=False)
class LinkStability(Result):
    """A network, with the fate of its links in bootstrap samples.

    Attributes
    ----------
    network : SignedNetwork
        Fitted to all the days.
    positive, negative : scipy.sparse.csr_array of shape (n_stocks, n_stocks)
        ``[i, j]`` counts the samples with an arrow of that sign from j to i, whether or not the
        network has one.
    either : scipy.sparse.csr_array of shape (n_stocks, n_stocks)
        Counts the samples with an arrow between i and j in either direction.
    draws, block : int
        The number of samples, and the rows in a block.
    """

    network: SignedNetwork
    positive: sparse.csr_array
    negative: sparse.csr_array
    either: sparse.csr_array
    draws: int
    block: int

    def __repr__(self) -> str:
        return (
            f"LinkStability({self.network.n_links} links, {self.stable_network().n_links} stable)"
        )

    @property
    def summary(self) -> pd.DataFrame:
        """The same as :attr:`links`."""
        return self.links

    @cached_property
    def links(self) -> pd.DataFrame:
        """The network's directed links, most frequent first, with four more columns.

        ``frequency`` is the share of samples that hold the arrow, ``reverse_frequency`` the
        opposite arrow, and ``pair_frequency`` either. ``sign_agreement`` is, among the samples
        that hold the arrow, the share that give it the network's sign; NaN if there is none.
        """
        arrows = self.network.matrix.tocoo()

        def count(matrix: sparse.sparray) -> NDArray:
            return matrix[arrows.row, arrows.col] if arrows.nnz else np.zeros(0)

        selected = self.positive + self.negative
        agreeing = np.where(arrows.data > 0, count(self.positive), count(self.negative))
        table = self.network.links.assign(
            frequency=count(selected) / self.draws,
            reverse_frequency=count(selected.T) / self.draws,
            pair_frequency=count(self.either) / self.draws,
            sign_agreement=pd.Series(agreeing) / count(selected),
        )
        order = np.lexsort((-table["coefficient"].abs(), -table["frequency"]))
        return table.iloc[order].reset_index(drop=True)

    def stable_network(self, frequency: float = 0.9) -> SignedNetwork:
        """The network with only the arrows that at least this share of the samples hold."""
        if not 0 <= frequency <= 1:
            raise InputError(f"frequency is a share from 0 to 1, not {frequency}.")
        matrix = self.network.matrix.copy()
        if frequency > 0:
            enough = self.positive + self.negative >= frequency * self.draws * (1 - 1e-12)
            matrix = sparse.csr_array(matrix.multiply(enough))
            matrix.eliminate_zeros()
        return replace(self.network, matrix=matrix)


def link_stability(
    returns: Data,
    penalty: float | None = None,
    *,
    links: int | None = None,
    pairs: int | None = None,
    draws: int = 200,
    block: int | None = None,
    seed: int = 0,
    jobs: int = 1,
) -> LinkStability:
    """Refit the LASSO network, under the standard scaling, to block bootstrap samples.

    A selection frequency is not a p-value: a chance correlation in the data is also in the samples.
    Run the same call on shuffled returns to see what chance alone gives. Selection frequencies
    follow Meinshausen and Bühlmann (2010), on the circular block bootstrap of Politis and Romano
    (1992).

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
        Price levels are refused.
    penalty : float, optional
        Held fixed in every sample.
    links, pairs : int, optional
        In place of a penalty, the number of arrows, or of linked pairs, in every sample's
        network. With none of the three, it is paper 1's 2(3N − 6) arrows.
    draws : int
        Bootstrap samples.
    block : int, optional
        Consecutive rows that stay together; by default the cube root of their number.
    seed, jobs : int
        The number of jobs never changes the result.

    Returns
    -------
    LinkStability

    Examples
    --------
    >>> returns = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 4)), columns=[*"ABCD"])
    >>> returns["B"] -= returns["A"]
    >>> link_stability(returns, 0.3, draws=20).links[["sign", "frequency"]].to_numpy().tolist()
    [[-1.0, 1.0], [-1.0, 1.0]]
    """
    stocks, returns = stocks_of(returns), as_returns(returns)
    values, _ = standardise(returns)
    checked_count("draws", draws, least=2)
    block = block_of_a_half(len(values), block)
    size: dict[str, Any] = {"penalty": penalty, "links": links, "pairs": pairs}
    network = replace(lasso_network(returns, **size), stocks=stocks)
    shared = values, block, size
    samples = map_seeded(_one_sample, shared, draws, seed=seed, jobs=jobs, label="Bootstrap")
    targets, sources, signs, alone = np.concatenate(samples, axis=1)

    def tally(chosen: NDArray) -> sparse.csr_array:
        ends = targets[chosen], sources[chosen]
        return sparse.csr_array((np.ones(chosen.sum(), int), ends), shape=network.matrix.shape)

    positive, negative = tally(signs > 0), tally(signs < 0)
    either = positive + negative + tally(alone == 1).T
    return LinkStability(network, positive, negative, sparse.csr_array(either), draws, block)


def _one_sample(
    shared: tuple[NDArray, int, dict[str, Any]], _: int, rng: np.random.Generator
) -> NDArray[np.int32]:
    """For each arrow: its target, its source, its sign, and whether its reverse is absent."""
    values, block, size = shared
    sample = resampled(values, block_indices(len(values), block, rng))
    arrows = lasso_network(sample, **size, threads=1).matrix.tocoo()
    targets, sources = sample.columns.to_numpy()[np.array(arrows.coords)]
    n = values.shape[1]
    alone = ~np.isin(sources * n + targets, targets * n + sources)
    return np.array([targets, sources, np.sign(arrows.data), alone], dtype=np.int32)
