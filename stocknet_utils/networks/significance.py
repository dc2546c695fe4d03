"""Test every pair of stocks for a link, and control the share of false discoveries."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtr, ndtri

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Data, as_returns, stocks_of
from stocknet_utils.common.results import Result
from stocknet_utils.common.threads import one_thread
from stocknet_utils.networks.pair_scores import NodewiseFit, PairScores, own_shocks
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed
from stocknet_utils.networks.transforms import Factors


@dataclass(frozen=True, eq=False, repr=False)
class SignificantLinks(Result):
    """The result of :func:`significant_links`.

    Attributes
    ----------
    links : DataFrame
        A row for each pair that passes, the surest first: ``source`` and ``target`` (in no
        direction), the ``partial_correlation``, the ends ``low`` and ``high`` of its 95%
        interval, the two-sided ``p_value``, and the ``q_value``, which is the lowest false
        discovery rate at which the pair passes. The interval does not allow for the selection, so
        it flatters a pair that only just passed.
    fdr : float
    tickers : Index
    stocks : DataFrame or None
        Names and labels by ticker, if the returns came from a panel.
    """

    links: pd.DataFrame
    fdr: float
    tickers: pd.Index
    stocks: pd.DataFrame | None
    _scores: PairScores

    def __repr__(self) -> str:
        found = f"{len(self.links):,} of {self.n_tests:,} pairs"
        return f"SignificantLinks({found} at a false discovery rate of {100 * self.fdr:g}%)"

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``links``."""
        return self.links

    @property
    def n_tests(self) -> int:
        """The number of pairs."""
        return len(self.tickers) * (len(self.tickers) - 1) // 2

    @property
    def penalty(self) -> float:
        """That of the regressions."""
        return self._scores.penalty

    @property
    def scores(self) -> pd.DataFrame:
        """Each pair's test statistic, by ticker. It is standard normal where there is no link."""
        return pd.DataFrame(self._scores.scores, self.tickers, self.tickers)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """The columns of ``links`` for every pair, whether it passes or not."""
        return _pair_table(self._scores, self.tickers, *discoveries(self._scores.scores, 1))

    @cached_property
    def network(self) -> SignedNetwork:
        """The links, each as an arrow both ways that carries the partial correlation."""
        ends = tuple(self.tickers.get_indexer(self.links[end]) for end in ("source", "target"))
        shape = (len(self.tickers),) * 2
        half = sparse.csr_array((self.links["partial_correlation"].to_numpy(), ends), shape)
        return SignedNetwork(half + half.T, self.tickers, self.penalty, self.stocks)

    def confirm(self, network: Network) -> pd.DataFrame:
        """How many of another network's linked pairs pass this test with the same sign.

        Parameters
        ----------
        network : SignedNetwork or networkx.Graph
            Pairs with a stock that was not tested are left out.

        Returns
        -------
        DataFrame
            For ``positive``, ``negative`` and ``all`` links: the ``pairs``, how many are
            ``significant``, and their ``share``.
        """
        other = as_signed(network)
        shared = other.tickers.intersection(self.tickers)
        if len(shared) < 2:
            raise InputError("The network has no pair of the stocks that were tested.")
        theirs, ours = (
            sparse.triu(each.signs[places][:, places])
            for each in (other, self.network)
            for places in [each.tickers.get_indexer(shared)]
        )
        agreed = theirs.multiply(theirs.multiply(ours) > 0)
        counts = [[(each == sign).nnz for each in (theirs, agreed)] for sign in (1, -1)]
        table = pd.DataFrame(counts, ["positive", "negative"], ["pairs", "significant"])
        table.loc["all"] = table.sum()
        return table.assign(share=table["significant"] / table["pairs"]).rename_axis("links")


def significant_links(
    returns: Data,
    fdr: float = 0.1,
    factors: Factors = "market",
    *,
    penalty: float | None = None,
    robust: bool = True,
) -> SignificantLinks:
    """Find the pairs that move together, given the factors and all the other stocks.

    Each stock is regressed on the others, as in :func:`lasso_network`. The test of Liu (2013)
    corrects the covariance of two stocks' residuals for the LASSO's shrinkage, and the rule of
    Benjamini and Hochberg (1995) chooses among the pairs. There may be more stocks than days.
    Nothing is drawn at random.

    A factor that is left in, such as a sector's, links its stocks, and those links count as true.
    The negative links that come only of removing a mixture of these same stocks are undone.

    Parameters
    ----------
    returns : Panel, DataFrame or array of shape (n_days, n_stocks)
        At least 30 rows and 5 stocks, and 3 stocks for each principal component.
    fdr : float
        The share of false links that you accept, on average, among those found.
    factors : "market", int, DataFrame, Series or None
        As for :func:`remove_factors`. Give them here, and not returns that are rid of them.
    penalty : float, optional
        By default the square root of ln(n_stocks) / n_days.
    robust : bool
        Divide each day by the size of that day's residuals, and take normal scores. Without
        this, most links found are false as soon as all stocks are wild on the same days.

    Returns
    -------
    SignificantLinks

    Raises
    ------
    ShortHistoryError
        If there are too few rows or stocks.

    Examples
    --------
    >>> noise = np.random.default_rng(0).normal(0, 0.01, (250, 8))
    >>> returns = pd.DataFrame(noise, columns=[*"ABCDEFGH"])
    >>> returns["B"] -= returns["A"]
    >>> significant_links(returns, 0.01, factors=None).links[["source", "target"]].values.tolist()
    [['A', 'B']]
    """
    stocks, returns, fdr = stocks_of(returns), as_returns(returns), checked_fdr(fdr)
    with one_thread():
        scores = PairScores(NodewiseFit.of(own_shocks(returns, factors, robust=robust), penalty))
    links = _pair_table(scores, returns.columns, *discoveries(scores.scores, fdr))
    return SignificantLinks(links, fdr, returns.columns, stocks, scores)


def checked_fdr(fdr: object) -> float:
    """A false discovery rate as a float, or an error."""
    if not (isinstance(fdr, Real) and 0 < float(fdr) < 1):
        raise InputError(f"fdr must lie between 0 and 1, such as 0.1 for 10%, not {fdr!r}.")
    return float(fdr)


def discoveries(scores: NDArray, fdr: float) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Benjamini and Hochberg's rule on a symmetric array of normal scores with a zero diagonal.

    It gives the row, column, p-value and q-value of the pairs that pass, the surest first.
    """
    n_tests, cut = len(scores) * (len(scores) - 1) // 2, -ndtri(fdr / 2)
    i, j = np.divmod(np.flatnonzero((scores >= cut) | (scores <= -cut)), len(scores))
    i, j = i[i < j], j[i < j]
    sizes = np.abs(scores[i, j])
    # No more can pass than are left, so the cut rises until it drops none. Few are then sorted.
    while not (kept := sizes >= -ndtri(fdr * len(sizes) / n_tests / 2)).all():
        i, j, sizes = i[kept], j[kept], sizes[kept]
    order = np.argsort(-sizes, kind="stable")
    p_values = 2 * ndtr(-sizes[order])
    q_values = p_values * n_tests / np.arange(1, len(order) + 1)
    return i[order], j[order], p_values, np.minimum.accumulate(q_values[::-1])[::-1]


def _pair_table(
    scores: PairScores, tickers: pd.Index, i: NDArray, j: NDArray, p: NDArray, q: NDArray
) -> pd.DataFrame:
    centre, margin = scores.fisher(i, j), ndtri(0.975) / scores.freedom**0.5
    return pd.DataFrame(
        {
            "source": tickers[i],
            "target": tickers[j],
            "partial_correlation": np.tanh(centre),
            "low": np.tanh(centre - margin),
            "high": np.tanh(centre + margin),
            "p_value": p,
            "q_value": q,
        }
    )
