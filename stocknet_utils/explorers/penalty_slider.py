"""The signed network, with a slider for the penalty."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from stocknet_utils.common.inputs import Labels, expect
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
from stocknet_utils.networks.lasso import LassoPath, planar_links
from stocknet_utils.plots.arguments import names_of, sectors_of
from stocknet_utils.plots.positions import layout

_STOPS = 60


def explore_network(
    path: LassoPath,
    sectors: Labels | None = None,
    *,
    names: Labels | None = None,
    penalty: float | None = None,
    query: Hashable | None = None,
) -> Explorer:
    """Explore the networks of a LASSO path, from its smallest penalty up to the empty network.

    The slider has about 60 stops, each an exact solution. Where those would make the page too
    large, it leaves out the densest and has fewer of the rest.

    Parameters
    ----------
    path : LassoPath
        From ``lasso_path``.
    sectors, names : Panel, DataFrame or Series, optional
        By ticker. By default, those that the result was made with. A panel or a table of stocks
        given as ``sectors`` brings its names.
    penalty : float, optional
        Where the slider starts. The stocks stand where ``plot_network`` puts them at this penalty.
        By default it gives 2(3N − 6) links, or as many as the path has.
    query : str, optional
        The stock that is chosen at the start.

    Returns
    -------
    Explorer

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> panel = sn.load(last_rows=100)
    >>> path = sn.lasso_path(panel.returns.iloc[:, :20], [0.1])
    >>> explore_network(path, panel)
    Explorer(The signed network, 20 stocks)
    """
    tickers = expect(path, LassoPath, "path", "lasso_path").tickers
    names, sectors = names_of(path, names, sectors), sectors_of(path, sectors, tickers)
    chosen = None if query is None else place_of(query, tickers)
    if penalty is None:
        most = int(path.link_counts().max())
        penalty = path.penalty_for(min(planar_links(len(tickers)), most))
    positions = layout(path.network(penalty).to_networkx(), sectors, kind="ring")
    stops = _stops(path, penalty)
    networks = [path.network(stop) for stop in stops]
    labels = [f"λ = {_shortest(path, stop)}" for stop in stops]
    start = int(np.abs(stops - penalty).argmin())
    counts = np.array([network.n_links for network in networks])
    # The still shows a denser network, the first one and a sparser one.
    size = counts[start] or counts.max() / 2
    shown = sorted({start, *(int(np.abs(counts - size * ratio).argmin()) for ratio in (2, 0.2))})
    data = {
        "stocks": pack_stocks(tickers, sectors, names),
        "angles": pack_ring(positions),
        "networks": pack_networks(networks, tickers),
        "penalties": stops.tolist(),
        "labels": labels,
        "start": start,
        "query": chosen,
    }
    still = rings_still({labels[k]: networks[k] for k in shown}, positions, sectors)
    alt = "Stocks on a ring, joined by " + "; ".join(
        f"{counts[k]:,} links at {labels[k]}" for k in shown
    )
    return Explorer("network", "The signed network", data, still, f"{alt}.")


def _stops(path: LassoPath, penalty: float) -> NDArray:
    """Rising round penalties in equal ratios, with the ends of the path and `penalty`."""
    lowest, top = path.penalties.min(), max(1.01 * path.largest_penalty, 1e-12)
    grid = [float(f"{stop:.3g}") for stop in np.geomspace(lowest or top / 1000, top, _STOPS)]
    stops = np.unique([lowest, penalty, *(stop for stop in grid[1:] if stop > lowest)])
    sizes = network_bytes(path.link_counts(stops), len(path.tickers))
    budget = byte_budget(len(path.tickers))
    fits = sizes <= np.where(stops == penalty, 0.7, 0.1) * budget
    stops, sizes = stops[fits], sizes[fits]
    return stops[thin(sizes, budget, keep=int(np.abs(stops - penalty).argmin()))]


def _shortest(path: LassoPath, penalty: float) -> str:
    """The penalty with just enough digits that typing them in gives the same number of links."""
    for digits in range(3, 17):
        rounded = float(text := f"{penalty:.{digits}g}")
        within = max(rounded, path.penalties.min())
        if path.link_counts([within, penalty]).nunique() == 1:
            break
    return text
