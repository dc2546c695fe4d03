"""What the correlations of all pairs of stocks look like, before any network is built."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocknet_utils.common.inputs import Data
from stocknet_utils.networks.correlations import as_correlations

_BAND_EDGES = np.array([0, 0.2, 0.4, 0.6, 0.8, 1])


def pair_correlations(corr: pd.DataFrame) -> NDArray:
    """The N(N − 1)/2 correlations of distinct pairs, each once.

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_correlations
    >>> len(pair_correlations(toy_correlations()))
    10
    """
    return corr.to_numpy()[~np.tri(len(corr), dtype=bool)]


def correlation_bands(corr: Data) -> pd.DataFrame:
    """Count the ``positive`` and the ``negative`` pairs in five bands of size, strongest first.

    A size on the edge between two bands belongs to the stronger.

    Parameters
    ----------
    corr : DataFrame or array of shape (n_stocks, n_stocks)
        Or a Panel, for the correlations of its returns.

    Returns
    -------
    DataFrame
        A row a band.
    """
    values = pair_correlations(as_correlations(corr))
    counts = {
        name: np.histogram(np.minimum(sizes, 1), _BAND_EDGES)[0]
        for name, sizes in (("positive", values[values >= 0]), ("negative", -values[values < 0]))
    }
    names = [f"{low:.1f} to {low + 0.2:.1f}" for low in _BAND_EDGES[:-1]]
    return pd.DataFrame(counts, pd.Index(names, name="size")).iloc[::-1]


def extreme_pairs(corr: pd.DataFrame) -> list[tuple[str, str]]:
    """The pairs whose correlations are the highest, the lowest and, of the rest, the nearest to 0.

    Examples
    --------
    >>> from stocknet_utils.chapters.toys import toy_correlations
    >>> extreme_pairs(toy_correlations())
    [('A', 'B'), ('B', 'D'), ('B', 'E')]
    """
    values = pair_correlations(corr)
    first, second = np.triu_indices(len(corr), 1)
    picks, sizes = [values.argmax(), values.argmin()], np.abs(values)
    sizes[picks] = np.inf
    picks.append(sizes.argmin())
    return [(corr.index[first[k]], corr.index[second[k]]) for k in picks]
