"""Stocks, arrays and networks in the compact form that the scripts read."""

import base64
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.signed import SignedNetwork
from stocknet_utils.plots import style
from stocknet_utils.plots.arguments import among

ABSENT = -1
"""In place of a stock's number of incoming links, where a network does not hold the stock."""


class TooLargeError(InputError):
    """The networks have more links than a web page should hold."""


def byte_budget(n_stocks: int) -> int:
    """The room for an explorer's arrays: 2.2 MB up to 500 stocks, and 7 MB at 5,000."""
    return int(2_200_000 * max(1, n_stocks / 500) ** 0.5)


def network_bytes(n_links: ArrayLike, n_stocks: int) -> NDArray:
    """What networks of these sizes take in a page."""
    return (4 * np.asarray(n_links) + 2 * n_stocks) * 4 / 3


def thin(sizes: NDArray, budget: int, *, keep: int) -> NDArray:
    """The positions of as many evenly spaced networks as fit, with both ends and `keep`."""
    for count in range(len(sizes), 1, -1):
        chosen = np.union1d(np.linspace(0, len(sizes) - 1, count).round().astype(int), keep)
        if sizes[chosen].sum() <= budget:
            return chosen
    if sizes[keep] > budget:
        raise TooLargeError(
            f"These networks have too many links for a web page of {budget / 1e6:.1f} MB: "
            "use a larger penalty."
        )
    return np.array([keep])


def pack_array(values: ArrayLike, dtype: str) -> dict[str, str]:
    """A flat array as its type and its little-endian bytes."""
    array = np.asarray(values).astype(np.dtype(dtype).newbyteorder("<"))
    return {"type": dtype, "bytes": base64.b64encode(array.tobytes()).decode()}


def three_digits(values: NDArray) -> NDArray:
    """Non-zero numbers as 16-bit codes that keep the sign and three significant digits.

    Examples
    --------
    >>> three_digits(np.array([1.0, 1.01, -9.99, 10.0])).tolist()
    [16201, 16202, -17100, 17101]
    """
    sizes = np.clip(np.abs(values), 1e-18, 9.99e17)
    exponents = np.floor(np.log10(sizes))
    digits = np.round(sizes / 10 ** (exponents - 2))
    return (np.sign(values) * (900 * (exponents + 18) + digits - 99)).astype(np.int16)


def pack_networks(networks: Sequence[SignedNetwork], tickers: pd.Index) -> dict[str, Any]:
    """Networks among some of `tickers`, one after another, each with its links by target."""
    incoming = np.full((len(networks), len(tickers)), ABSENT)
    sources, codes = [], []
    for counts, network in zip(incoming, networks, strict=True):
        places = tickers.get_indexer(network.tickers)
        counts[places] = np.diff(network.matrix.indptr)
        order = np.argsort(np.repeat(places, counts[places]), kind="stable")
        sources.append(places[network.matrix.indices[order]])
        codes.append(three_digits(network.matrix.data[order]))
    return {
        "incoming": pack_array(incoming, "int16"),
        "sources": pack_array(np.concatenate(sources), "uint16"),
        "codes": pack_array(np.concatenate(codes), "int16"),
    }


def pack_stocks(
    tickers: pd.Index, sectors: pd.Series | None, names: pd.Series | None
) -> dict[str, Any]:
    """Tickers, names and sectors, with the colours that the sectors have in every figure."""
    looks = style.by_sector(tickers, sectors)
    labels, palette = looks["sector"], dict(looks.to_numpy())
    groups = sorted(labels.unique(), key=lambda label: (label == style.UNLABELLED, str(label)))
    known = pd.Series(index=tickers) if names is None else names.reindex(tickers)
    return {
        "tickers": [str(ticker) for ticker in tickers],
        "names": [
            "" if pd.isna(name) or name == ticker else str(name) for ticker, name in known.items()
        ],
        "groups": pd.Index(groups).get_indexer(labels).tolist(),
        "sectors": [] if groups == [style.UNLABELLED] else [str(group) for group in groups],
        "colours": [palette[group] for group in groups],
    }


def pack_ring(positions: pd.DataFrame) -> dict[str, str]:
    """Each stock's angle on the ring, clockwise from the top."""
    return pack_array(np.arctan2(positions["x"], positions["y"]) % (2 * np.pi), "float32")


def place_of(ticker: Hashable, tickers: pd.Index) -> int:
    """The position of a stock that the caller named."""
    among([ticker], tickers)
    return tickers.get_loc(ticker)
