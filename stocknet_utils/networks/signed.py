"""Paper 1's signed, directed network at one penalty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.common.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class SignedNetwork(Result):
    """The coefficients of every stock's regression on all the others.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array of shape (n_stocks, n_stocks)
        ``[i, j]`` is the effect of j on i, in the data's units. The arrow runs from j to i.
    tickers : Index
    penalty : float
    stocks : DataFrame or None
        Names and labels by ticker, if the network was fitted to a panel.
    """

    matrix: sparse.csr_array
    tickers: pd.Index
    penalty: float
    stocks: pd.DataFrame | None = None

    def __repr__(self) -> str:
        size = f"{len(self.tickers)} stocks, {self.n_links} links"
        return f"SignedNetwork({size}, penalty {self.penalty:.4g})"

    @property
    def n_links(self) -> int:
        """The number of directed links."""
        return int(self.matrix.nnz)

    @property
    def n_pairs(self) -> int:
        """The number of linked pairs in B, each counted once whether it has one arrow or two."""
        return int(self.signs.nnz // 2)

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

    @property
    def summary(self) -> pd.DataFrame:
        """By ticker: its ``incoming`` and ``outgoing`` arrows, and the ``negative`` among them."""
        linked, negative = self.matrix != 0, self.matrix < 0
        counts = linked.sum(axis=1), linked.sum(axis=0), negative.sum(axis=0) + negative.sum(axis=1)
        return pd.DataFrame(
            np.column_stack(counts), self.tickers, ["incoming", "outgoing", "negative"]
        )

    @cached_property
    def signs(self) -> sparse.csr_array:
        """The paper's B, sparse, which holds each linked pair's sign. Opposite signs cancel."""
        directed = self.matrix.sign()
        signs = directed + directed.T
        signs.data = np.sign(signs.data).astype(int)
        return signs

    @property
    def pair_weights(self) -> sparse.csr_array:
        """Sparse and symmetric: the mean coefficient of each pair that is linked in B."""
        return (self.matrix + self.matrix.T).multiply(abs(self.signs)) / 2

    @property
    def adjacency(self) -> pd.DataFrame:
        """The paper's A, whose ``[j, i]`` is the sign of the arrow from j to i."""
        return self._by_ticker(self.matrix.T.sign().astype(int))

    @property
    def symmetric(self) -> pd.DataFrame:
        """The paper's B as a table by ticker."""
        return self._by_ticker(self.signs)

    def to_networkx(self) -> nx.DiGraph:
        """Arrows j → i, each with its ``sign``, and its coefficient as ``weight``.

        For a file that other programs can read, use :func:`~stocknet_utils.write_graphml`.
        """
        graph = nx.DiGraph(penalty=self.penalty)
        graph.add_nodes_from(self.tickers)
        graph.add_edges_from(
            (source, target, {"weight": coefficient, "sign": sign})
            for source, target, coefficient, sign in self.links.itertuples(index=False)
        )
        return graph

    def to_undirected(self) -> nx.Graph:
        """The links of B, each with its ``sign``, and its mean coefficient as ``weight``."""
        pairs = sparse.triu(self.pair_weights).tocoo()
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


Network: TypeAlias = SignedNetwork | nx.Graph


def signed_weight(link: dict[str, Any]) -> float:
    """A link's ``weight``, 1 if it has none, made negative where its ``sign`` says so."""
    weight = link.get("weight", 1)
    try:
        return -abs(weight) if link.get("sign", 1) < 0 else float(weight)
    except (TypeError, ValueError):
        raise InputError(f"A link's weight and sign must be numbers, not as in {link}.") from None


def as_graph(network: Network, name: str = "network") -> nx.Graph:
    """A networkx graph as it is, or a signed network with its arrows."""
    if isinstance(network, SignedNetwork):
        return network.to_networkx()
    if not isinstance(network, nx.Graph) or network.is_multigraph():
        refuse(network, name, "a SignedNetwork, or a networkx Graph or DiGraph")
    if not len(network):
        raise InputError("The graph holds no stock.")
    return network


def as_undirected(network: Network) -> nx.Graph:
    """The network's linked pairs. Two arrows of opposite sign cancel."""
    if isinstance(network, SignedNetwork) or as_graph(network).is_directed():
        return as_signed(network).to_undirected()
    return network


def as_signed(network: Network) -> SignedNetwork:
    """Any network as a signed one. A link with no direction is an arrow each way."""
    if isinstance(network, SignedNetwork):
        return network
    graph = as_graph(network)
    place = {stock: i for i, stock in enumerate(graph)}
    links = [link for link in graph.edges(data=True) if link[0] != link[1]]
    weights = np.array([signed_weight(link) for *_, link in links], dtype=float)
    if not np.isfinite(weights).all():
        a, b, link = links[np.isfinite(weights).argmin()]
        raise InputError(
            f"The link between {a} and {b} has the weight {link['weight']}; weights must be finite."
        )
    ends = np.array([(place[b], place[a]) for a, b, _ in links], dtype=np.int32).reshape(-1, 2)
    matrix = sparse.csr_array((weights, tuple(ends.T)), shape=(len(graph),) * 2)
    matrix = matrix if graph.is_directed() else matrix + matrix.T
    matrix.eliminate_zeros()
    tickers = pd.Index(list(graph), tupleize_cols=False)
    return SignedNetwork(matrix, tickers, graph.graph.get("penalty", np.nan))
