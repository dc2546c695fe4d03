"""From a network to the checked weights that a walker follows."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import check_choice
from stocknet_utils.common.wording import listed
from stocknet_utils.networks.signed import Network, as_signed

NegativeRule = Literal["raise", "drop", "absolute"]
IsolatedRule = Literal["raise", "drop"]


@dataclass(frozen=True)
class WalkGraph:
    """Positive, symmetric weights between the nodes that have a link, sorted by name."""

    nodes: pd.Index
    weights: sparse.csr_array
    as_given: np.ndarray  # the nodes' numbers in the order of the caller's graph
    isolated: tuple[Hashable, ...]


def walk_graph(
    graph: Network, *, negative: NegativeRule = "raise", isolated: IsolatedRule = "raise"
) -> WalkGraph:
    """Check a graph and apply the caller's rules for negative weights and isolated nodes."""
    signed = as_signed(graph)
    pairs = signed.pair_weights
    check_choice("negative", negative, NegativeRule)
    check_choice("isolated", isolated, IsolatedRule)
    if not pairs.nnz:
        raise InputError("The graph has no link to walk along.")

    # Sorted, so that the order in which the graph was built cannot change a walk.
    nodes = pd.Index(sorted(signed.tickers, key=str), name="ticker", tupleize_cols=False)
    order = signed.tickers.get_indexer(nodes)
    links = pairs[order][:, order].tocoo()

    def first(faulty: np.ndarray) -> str:
        at = faulty.argmax()
        ends = f"{nodes[links.row[at]]} and {nodes[links.col[at]]}"
        return f"The link between {ends} has the weight {links.data[at]:g}"

    if negative == "raise" and (links.data < 0).any():
        raise InputError(
            f"{first(links.data < 0)}, and a walk needs positive weights. "
            "Choose a rule: negative='drop' or negative='absolute'."
        )
    links.data = np.abs(links.data) if negative == "absolute" else links.data.clip(min=0)
    weights = links.tocsr()
    weights.eliminate_zeros()

    linked = np.diff(weights.indptr) > 0
    if not linked.any():
        raise InputError("The graph has no link of positive weight to walk along.")
    if not linked.all():
        if isolated == "raise":
            raise InputError(
                f"No walk can reach {listed(nodes[~linked], 10)}: no link of positive "
                "weight. Add links, or leave such nodes out with isolated='drop'."
            )
        weights = weights[linked][:, linked]
    weights.sort_indices()
    return WalkGraph(nodes[linked], weights, order[linked].argsort(), tuple(nodes[~linked]))
