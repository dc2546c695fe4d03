"""What a stock's nearest neighbours say: about its label, and about the next period."""

import numpy as np
import pandas as pd

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels, as_sectors, checked_count
from stocknet_utils.embedding.scores import nearest_rows
from stocknet_utils.embedding.vectors import Vectors, as_vectors
from stocknet_utils.networks.correlations import correlation
from stocknet_utils.networks.transforms import remove_market


def later_correlation(
    vectors: dict[str, pd.DataFrame], later: pd.DataFrame, *, n_neighbours: int = 5
) -> pd.DataFrame:
    """How strongly stocks correlate, in later returns, with the neighbours that each method chose.

    Returns
    -------
    DataFrame
        By method, and for ``Any two stocks``: the mean correlation of the ``returns``, and of the
        returns ``less market``, over the stocks present in both periods.
    """
    checked_count("n_neighbours", n_neighbours)
    tickers = next(iter(vectors.values())).index.intersection(later.columns)
    chosen = {name: nearest_rows(rows.loc[tickers], n_neighbours) for name, rows in vectors.items()}
    columns = {}
    for column, returns in {"returns": later, "less market": remove_market(later)}.items():
        corr = correlation(returns[tickers]).to_numpy()
        columns[column] = {
            name: np.take_along_axis(corr, rows, axis=1).mean() for name, rows in chosen.items()
        } | {"Any two stocks": (corr.sum() - len(corr)) / (corr.size - len(corr))}
    return pd.DataFrame(columns)


def misfits(
    vectors: Vectors, labels: Labels, *, n_neighbours: int = 10, share: float = 0.7
) -> pd.DataFrame:
    """The stocks of whose nearest neighbours at least ``share`` carry one label, not their own.

    Fewer neighbours are asked where the smallest classes could not fill the places.

    Parameters
    ----------
    vectors : Embedding or DataFrame of shape (n_stocks, dim)
    labels : Series, DataFrame or Panel
        By ticker. Of several levels, the first is taken.
    n_neighbours : int
    share : float

    Returns
    -------
    DataFrame
        By ticker: ``label``, ``trades like`` and that label's ``share`` of the neighbours.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0]] * 4 + [[0, 1]] * 4, index=list("ABCDEFGH"))
    >>> misfits(vectors, pd.Series(list("xxxyyyyy"), vectors.index))["trades like"].to_dict()
    {'D': 'x'}
    """
    vectors = as_vectors(vectors)
    sectors = as_sectors(labels, vectors.index)
    checked_count("n_neighbours", n_neighbours)
    labels = pd.Series(sectors).reindex(vectors.index).dropna()
    if len(labels) < 2:
        raise InputError("Fewer than two stocks have both a vector and a label.")
    classes, names = pd.factorize(labels)
    n_neighbours = min(n_neighbours, max(int(np.quantile(np.bincount(classes), 0.25)) - 1, 1))
    votes = np.eye(len(names))[classes[nearest_rows(vectors.loc[labels.index], n_neighbours)]]
    shares = votes.mean(axis=1)
    table = pd.DataFrame(
        {"label": labels, "trades like": names[shares.argmax(axis=1)], "share": shares.max(axis=1)}
    )
    strays = table[(table["label"] != table["trades like"]) & (table["share"] >= share - 1e-9)]
    return strays.sort_values("share", ascending=False, kind="stable")
