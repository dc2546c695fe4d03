"""The map of an embedding, which answers questions of similarity and analogy."""

from collections.abc import Hashable, Sequence

import numpy as np

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import Labels
from stocknet_utils.embedding.vectors import Embedding, Vectors, as_vectors
from stocknet_utils.explorers.packing import byte_budget, pack_array, pack_stocks, place_of
from stocknet_utils.explorers.page import Explorer
from stocknet_utils.explorers.stills import map_still
from stocknet_utils.plots.arguments import names_of, sectors_of


def explore_embedding(
    embedding: Vectors,
    sectors: Labels | None = None,
    *,
    names: Labels | None = None,
    query: Hashable | None = None,
    analogy: Sequence[Hashable] | None = None,
) -> Explorer:
    """Explore stock vectors on a map of their first two or three principal components.

    The page holds the whole vectors, so its answers are those of ``Embedding.similar`` and
    ``Embedding.analogy``. A large embedding goes in single precision, where similarities that
    differ by under 1e-7 may swap places.

    Parameters
    ----------
    embedding : Embedding or DataFrame
        A table has a row a stock.
    sectors, names : Panel, DataFrame or Series, optional
        By ticker. By default, those that the result was made with. A panel or a table of stocks
        given as ``sectors`` brings its names.
    query : str, optional
        The stock that is chosen at the start; by default the first.
    analogy : three tickers, optional
        The analogy that is offered at the start. By default ``query`` is to its nearest neighbour
        as the stock least like it is to what?

    Returns
    -------
    Explorer

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [3, 1], [0, 1]], index=["A", "B", "C"])
    >>> explore_embedding(Embedding(vectors), query="B")
    Explorer(The map of the stocks, 3 stocks)
    """
    table = as_vectors(embedding, "embedding")
    tickers, vectors = table.index, table.to_numpy(dtype=float)
    names, sectors = names_of(embedding, names, sectors), sectors_of(embedding, sectors, tickers)
    if len(tickers) < 2:
        raise InputError("A map needs two or more stocks.")
    analogy = () if analogy is None else tuple(analogy)
    if analogy and len(analogy) != 3:
        raise InputError(f"An analogy takes three tickers, not {len(analogy)}.")
    embedding = embedding if isinstance(embedding, Embedding) else Embedding(table)
    query = tickers[0] if query is None else query
    ranking = embedding.similar(query, len(tickers) - 1).index
    nearest = ranking[:10]
    analogy = analogy or (query, ranking[0], ranking[-1])
    projection = embedding.project(3)
    single = (vectors == vectors.astype(np.float32)).all()
    double = not single and vectors.nbytes * 4 / 3 <= byte_budget(len(tickers))
    data = {
        "stocks": pack_stocks(tickers, sectors, names),
        "vectors": pack_array(vectors, "float64" if double else "float32"),
        "points": pack_array(projection.points, "float32"),
        "shares": projection.shares.fillna(0).tolist(),
        "query": place_of(query, tickers),
        "analogy": [place_of(ticker, tickers) for ticker in analogy],
    }
    alt = (
        f"A scatter plot of {len(tickers):,} stocks on two principal components. "
        f"Nearest to {query} are {', '.join(map(str, nearest))}."
    )
    still = map_still(projection, query, nearest, sectors)
    return Explorer("map", "The map of the stocks", data, still, alt)
