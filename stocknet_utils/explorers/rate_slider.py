"""The significant links, with a slider over the false discovery rate."""

from collections.abc import Hashable

from scipy import sparse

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
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.networks.significance import SignificantLinks
from stocknet_utils.plots.arguments import names_of, sectors_of
from stocknet_utils.plots.positions import layout

_RATES = (1e-6, 1e-5, 1e-4, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def explore_links(
    tested: SignificantLinks,
    sectors: Labels | None = None,
    *,
    names: Labels | None = None,
    query: Hashable | None = None,
) -> Explorer:
    """Explore the significant links, at their false discovery rate and at stricter ones.

    Parameters
    ----------
    tested : SignificantLinks
        From ``significant_links``.
    sectors, names, query
        As for :func:`explore_network`.

    Returns
    -------
    Explorer

    Examples
    --------
    >>> import stocknet_utils as sn
    >>> explore_links(sn.significant_links(sn.simulate_market(20, 100)))
    Explorer(The significant links, 20 stocks)
    """
    tickers = expect(tested, SignificantLinks, "tested", "significant_links").tickers
    names, sectors = names_of(tested, names, sectors), sectors_of(tested, sectors, tickers)
    chosen = None if query is None else place_of(query, tickers)
    rates = [
        min(_RATES[0], tested.fdr / 10),
        *(r for r in _RATES[1:] if r < tested.fdr),
        tested.fdr,
    ]
    networks = [_passing(tested, rate) for rate in rates]
    sizes = network_bytes([network.n_links for network in networks], len(tickers))
    kept = thin(sizes, byte_budget(len(tickers)), keep=len(rates) - 1)
    labels = [f"{100 * rates[stop]:.3g}%" for stop in kept]
    positions = layout(tested.network.to_undirected(), sectors, kind="ring")
    data = {
        "stocks": pack_stocks(tickers, sectors, names),
        "angles": pack_ring(positions),
        "networks": pack_networks([networks[stop] for stop in kept], tickers),
        "rates": [float(rates[stop]) for stop in kept],
        "labels": labels,
        "start": len(kept) - 1,
        "query": chosen,
    }
    still = rings_still({f"False discovery rate {labels[-1]}": networks[-1]}, positions, sectors)
    alt = f"Stocks on a ring, joined by {len(tested.links):,} significant links."
    return Explorer("tested", "The significant links", data, still, alt)


def _passing(tested: SignificantLinks, rate: float) -> SignedNetwork:
    """Each pair that passes at this rate, once."""
    links, tickers = tested.links[tested.links["q_value"] <= rate], tested.tickers
    ends = tuple(tickers.get_indexer(links[end]) for end in ("target", "source"))
    half = sparse.csr_array((links["partial_correlation"].to_numpy(), ends), (len(tickers),) * 2)
    return SignedNetwork(half, tickers, tested.penalty)
