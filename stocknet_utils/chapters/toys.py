"""Five invented stocks, few enough to check every definition by hand."""

import pandas as pd
from scipy import sparse

from stocknet_utils.networks.signed import SignedNetwork

_TICKERS = pd.Index(list("ABCDE"))


def toy_network() -> SignedNetwork:
    """A network with every kind of link. Its coefficients are made up, not fitted."""
    coefficients = [
        [0.0, 0.5, 0.2, 0.0, -0.1],
        [0.6, 0.0, 0.0, -0.3, 0.0],
        [0.3, 0.4, 0.0, 0.0, 0.0],
        [0.0, -0.5, -0.2, 0.0, 0.2],
        [0.3, 0.0, 0.0, 0.0, 0.0],
    ]
    return SignedNetwork(sparse.csr_array(coefficients), _TICKERS, penalty=0.1)


def toy_network_later() -> SignedNetwork:
    """`toy_network` as it might be at a higher penalty: some links fade, and two are singular."""
    coefficients = [
        [0.0, 0.4, 0.0, 0.0, 0.1],
        [0.5, 0.0, 0.0, 0.0, 0.0],
        [0.0, 0.3, 0.0, -0.1, 0.0],
        [0.0, -0.4, -0.1, 0.0, 0.0],
        [0.2, 0.0, 0.0, 0.0, 0.0],
    ]
    return SignedNetwork(sparse.csr_array(coefficients), _TICKERS, penalty=0.2)


def toy_correlations() -> pd.DataFrame:
    """Correlations to go with `toy_network`."""
    correlations = [
        [1.0, 0.8, 0.6, -0.55, 0.2],
        [0.8, 1.0, 0.7, -0.75, 0.1],
        [0.6, 0.7, 1.0, -0.5, 0.15],
        [-0.55, -0.75, -0.5, 1.0, -0.1],
        [0.2, 0.1, 0.15, -0.1, 1.0],
    ]
    return pd.DataFrame(correlations, _TICKERS, _TICKERS)
