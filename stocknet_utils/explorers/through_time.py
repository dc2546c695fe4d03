"""The signed network of one window after another, with a slider for the date."""

from collections.abc import Hashable, Sequence

import networkx as nx
import numpy as np
import pandas as pd

from stocknet_utils.common.inputs import Labels, expect
from stocknet_utils.common.wording import counted
from stocknet_utils.explorers.packing import (
    byte_budget,
    network_bytes,
    pack_networks,
    pack_ring,
    pack_stocks,
    place_of,
    thin,
)
from stocknet_utils.explorers.page import Explorer
from stocknet_utils.explorers.stills import rings_still
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots.arguments import names_of, sectors_of
from stocknet_utils.plots.positions import layout
from stocknet_utils.studies.rolling import RollingNetworks

# The measures that can be drawn above the slider: title, and whether it is a percentage.
_CURVES = {
    "volatility": ("Market volatility", True),
    "density": ("Density", True),
    "negative_share": ("Negative share", True),
    "sector_share": ("Links within a sector", True),
    "tree_length": ("MST length", False),
    "stocks": ("Stocks", False),
}


def explore_through_time(
    rolling: RollingNetworks,
    sectors: Labels | None = None,
    *,
    names: Labels | None = None,
    query: Hashable | None = None,
) -> Explorer:
    """Explore the LASSO network of each window. A stock keeps its place while it is listed.

    Where all the windows would make the page too large, the slider stops at evenly spaced ones,
    and the view says so. The ring holds all of a window's stocks, and the bars above the slider
    are ``rolling.measures``, which are taken on a fixed number of them.

    Parameters
    ----------
    rolling : RollingNetworks
        From ``rolling_networks``.
    sectors, names : History, DataFrame or Series, optional
        By ticker. A history or a table of stocks given as ``sectors`` brings its names.
    query : str, optional
        The stock that is chosen at the start.

    Returns
    -------
    Explorer

    Examples
    --------
    >>> from stocknet_utils.data.panel import load_history
    >>> from stocknet_utils.studies.rolling import rolling_networks
    >>> rolling = rolling_networks(load_history(end="2018-12-31"), span=100, step=100)
    >>> explore_through_time(rolling).view
    'time'
    """
    expect(rolling, RollingNetworks, "rolling", "rolling_networks")
    held = [snapshot.network.tickers for snapshot in rolling.snapshots]
    tickers = rolling.tickers[rolling.tickers.isin(held[0].append(held[1:]))]
    names, sectors = names_of(rolling, names, sectors), sectors_of(rolling, sectors, tickers)
    chosen = None if query is None else place_of(query, tickers)
    sizes = network_bytes([s.network.n_links for s in rolling.snapshots], len(tickers))
    wildest = int(rolling.measures["volatility"].argmax())
    kept = thin(sizes, byte_budget(len(tickers)), keep=wildest)
    snapshots, measures = [rolling.snapshots[k] for k in kept], rolling.measures.iloc[kept]
    networks = [snapshot.network for snapshot in snapshots]
    positions = layout(_lasting_links(networks, tickers), sectors, kind="ring")
    labels = [f"{snapshot.end:%Y-%m-%d}" for snapshot in snapshots]
    data = {
        "stocks": pack_stocks(tickers, sectors, names),
        "angles": pack_ring(positions),
        "networks": pack_networks(networks, tickers),
        "labels": labels,
        "firstDates": [f"{snapshot.start:%Y-%m-%d}" for snapshot in snapshots],
        "span": counted(rolling.span, rolling.row_name),
        "windows": len(rolling.snapshots),
        "curves": [
            {
                "title": title,
                "percent": percent,
                "values": [None if np.isnan(value) else value for value in measures[name].tolist()],
            }
            for name, (title, percent) in _CURVES.items()
            if measures[name].notna().any()
        ],
        "start": 0,
        "query": chosen,
    }
    shown = sorted({0, int(np.searchsorted(kept, wildest)), len(kept) - 1})
    still = rings_still({labels[k]: networks[k] for k in shown}, positions, sectors)
    alt = "Stocks on a ring, joined by " + "; ".join(
        f"{networks[k].n_links:,} links in the window to {labels[k]}" for k in shown
    )
    return Explorer("time", "The network through time", data, still, f"{alt}.")


def _lasting_links(networks: Sequence[SignedNetwork], tickers: pd.Index) -> nx.Graph:
    """The links that most windows have, three a stock, which decide who stands beside whom."""
    codes = []
    for network in networks:
        places, links = tickers.get_indexer(network.tickers), network.matrix.tocoo()
        codes.append(places[links.row] * len(tickers) + places[links.col])
    pairs, windows = np.unique(np.concatenate(codes), return_counts=True)
    lasting = pairs[np.argsort(-windows, kind="stable")[: 3 * len(tickers)]]
    graph = nx.empty_graph(tickers)
    targets, sources = np.divmod(lasting, len(tickers))
    graph.add_edges_from(zip(tickers[targets], tickers[sources], strict=True))
    return graph
