"""Paper 1's signed, directed network at one penalty."""

from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse


@dataclass(frozen=True, eq=False, repr=False)
class SignedNetwork:
    """The coefficients of every stock's regression on all the others.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array of shape (n_stocks, n_stocks)
        ``[i, j]`` is the effect of j on i, in the data's units. The arrow runs from j to i.
    tickers : Index
    penalty : float
    """

    matrix: sparse.csr_array
    tickers: pd.Index
    penalty: float

    def __repr__(self) -> str:
        size = f"{len(self.tickers)} stocks, {self.n_links} links"
        return f"SignedNetwork({size}, penalty {self.penalty:.4g})"

    @property
    def n_links(self) -> int:
        """The number of directed links."""
        return int(self.matrix.nnz)

    @property
    def density(self) -> float:
        """Links as a share of the N(N − 1) that could exist."""
        return self.n_links / (len(self.tickers) * (len(self.tickers) - 1))

    @property
    def coefficients(self) -> pd.DataFrame:
        """:attr:`matrix` as a table by ticker."""
        return self._by_ticker(self.matrix)

    @property
    def links(self) -> pd.DataFrame:
        """A row a directed link, with ``source``, ``target``, ``coefficient`` and ``sign``."""
        entries = self.matrix.tocoo()
        return pd.DataFrame(
            {
                "source": self.tickers[entries.col],
                "target": self.tickers[entries.row],
                "coefficient": entries.data,
                "sign": np.sign(entries.data).astype(int),
            }
        )

    @cached_property
    def signs(self) -> sparse.csr_array:
        """The paper's B, sparse, which holds each linked pair's sign. Opposite signs cancel."""
        directed = self.matrix.sign().astype(int)
        return (directed + directed.T).sign()

    @property
    def adjacency(self) -> pd.DataFrame:
        """The paper's A, whose ``[j, i]`` is the sign of the arrow from j to i."""
        return self._by_ticker(self.matrix.T.sign().astype(int))

    @property
    def symmetric(self) -> pd.DataFrame:
        """The paper's B as a table by ticker."""
        return self._by_ticker(self.signs)

    def to_networkx(self) -> nx.DiGraph:
        """Arrows j → i, each with its coefficient as ``weight``, and its ``sign``."""
        graph = nx.DiGraph(penalty=self.penalty)
        graph.add_nodes_from(self.tickers)
        graph.add_edges_from(
            (source, target, {"weight": coefficient, "sign": sign})
            for source, target, coefficient, sign in self.links.itertuples(index=False)
        )
        return graph

    def to_undirected(self) -> nx.Graph:
        """The links of B, each with its ``sign``, and its mean coefficient as ``weight``."""
        pairs = sparse.triu((self.matrix + self.matrix.T).multiply(abs(self.signs)) / 2).tocoo()
        graph = nx.Graph(penalty=self.penalty)
        graph.add_nodes_from(self.tickers)
        ends = zip(self.tickers[pairs.row], self.tickers[pairs.col], strict=True)
        graph.add_edges_from(
            (one, other, {"weight": weight, "sign": 1 if weight > 0 else -1})
            for (one, other), weight in zip(ends, pairs.data.tolist(), strict=True)
        )
        return graph

    def _by_ticker(self, matrix: sparse.sparray) -> pd.DataFrame:
        return pd.DataFrame(matrix.toarray(), self.tickers, self.tickers, copy=False)
