"""Turn the embeddings of different periods into one frame, and find the stocks that moved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import orthogonal_procrustes

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import refuse
from stocknet_utils.common.results import Result
from stocknet_utils.embedding.vectors import Vectors, as_vectors, unit_rows

MIN_SHARED_STOCKS = 3
MIN_PERIODS_TO_MOVE = 4  # two before and two after: a single odd period is not a move


@dataclass(frozen=True)
class Journey(Result):
    """One stock's path through aligned embeddings.

    Attributes
    ----------
    ticker : str
    path : DataFrame
        A row a period in which the stock has a vector: ``x`` and ``y`` on the map, its
        ``neighbours`` (a tuple of tickers) and its mean cosine similarity to the ``early_peers``
        and the ``late_peers``.
    early_peers, late_peers : tuple of str
        Its nearest neighbours over the first half of those periods, and over the second half.
    places : DataFrame
        Every stock's mean ``x`` and ``y``. The map is the plane that holds the stock's mean
        vectors of the two halves, so its move runs from left to right.
    """

    ticker: str
    path: pd.DataFrame
    early_peers: tuple[str, ...]
    late_peers: tuple[str, ...]
    places: pd.DataFrame

    def __repr__(self) -> str:
        return f"Journey({self.ticker}, {len(self.path)} periods)"

    @property
    def summary(self) -> pd.DataFrame:
        """The same as ``path``."""
        return self.path


def align(vectors: Vectors, reference: Vectors) -> pd.DataFrame:
    """Rotate or reflect an embedding so that it lies as close as it can to another.

    This is the orthogonal Procrustes problem, solved on the stocks that both hold. Lengths and
    angles do not change, so neither does any similarity within the embedding. The solution is that
    of Schönemann (1966).

    Parameters
    ----------
    vectors, reference : Embedding or DataFrame of shape (n_stocks, dim)
        Indexed by ticker. The stocks may differ. The one with fewer dimensions is padded with 0.

    Returns
    -------
    DataFrame
        Every row of ``vectors``, in the frame of ``reference``.

    Examples
    --------
    >>> before = pd.DataFrame([[1.0, 0], [0, 1], [2, 1]], index=list("ABC"))
    >>> turned = before @ np.array([[0, 1], [-1, 0]])
    >>> bool(np.allclose(align(turned, before), before))
    True
    """
    vectors, reference = as_vectors(vectors), as_vectors(reference, "reference")
    shared = vectors.index.intersection(reference.index)
    if len(shared) < MIN_SHARED_STOCKS:
        raise InputError(
            f"Aligning two embeddings needs {MIN_SHARED_STOCKS} stocks that are in both; "
            f"these share {len(shared)}."
        )
    dim = max(vectors.shape[1], reference.shape[1])
    vectors, reference = _padded(vectors, dim), _padded(reference, dim)
    rotation, _ = orthogonal_procrustes(vectors.loc[shared], reference.loc[shared])
    return vectors @ rotation


def align_periods(embeddings: Sequence[Vectors], periods: Sequence[object]) -> pd.DataFrame:
    """Align each embedding to those before it, at unit length.

    The reference is each stock's mean aligned vector so far. It uses no later period, and one
    odd period does not turn all that follow.

    Parameters
    ----------
    embeddings : list of Embedding or DataFrame
        In order of time. The stocks may differ.
    periods : sequence
        A name or date for each.

    Returns
    -------
    DataFrame
        Indexed by ``period`` and ``ticker``.

    Examples
    --------
    >>> first = pd.DataFrame([[1.0, 0], [0, 1], [2, 1]], index=list("ABC"))
    >>> align_periods([first, -first], [2020, 2021]).loc[(2021, "A")].round().abs().tolist()
    [1.0, 0.0]
    """
    if not isinstance(embeddings, list | tuple) or not embeddings:
        refuse(embeddings, "embeddings", "a list of one or more embeddings")
    if not pd.api.types.is_list_like(periods) or len(periods) != len(embeddings):
        raise InputError(f"periods must name each of the {len(embeddings)} embeddings.")
    tables = [as_vectors(embedding) for embedding in embeddings]
    dim = max(vectors.shape[1] for vectors in tables)
    aligned: list[pd.DataFrame] = []
    for embedding in tables:
        vectors = _unit(_padded(embedding, dim))
        if aligned:
            vectors = align(vectors, pd.concat(aligned).groupby(level=0).mean())
        aligned.append(vectors)
    return pd.concat(aligned, keys=list(periods), names=["period", "ticker"])


def self_similarity(vectors: Vectors, other: Vectors) -> pd.Series:
    """Cosine similarity of each stock's vectors in two embeddings, as they stand.

    Parameters
    ----------
    vectors, other : Embedding or DataFrame

    Returns
    -------
    Series
        By ticker, for the stocks that are in both.

    Examples
    --------
    >>> vectors = pd.DataFrame([[3.0, 4]], index=["A"])
    >>> self_similarity(vectors, -vectors).round(6).to_dict()
    {'A': -1.0}
    """
    vectors, other = as_vectors(vectors), as_vectors(other, "other")
    shared = vectors.index.intersection(other.index)
    return (_unit(vectors.loc[shared]) * _unit(other.loc[shared])).sum(axis=1)


def lasting_moves(aligned: pd.DataFrame) -> pd.DataFrame:
    """Rank the stocks by how far they moved and then stayed.

    Each stock's periods are cut in halves. ``within`` is the mean similarity of its vectors in
    two periods of one half, taken in the less steady half, and ``between`` is that of two periods
    in different halves. The ``move`` is their difference: it is near zero for a stock that stays
    put, and for one that wanders. Stocks with under four periods are left out.

    Parameters
    ----------
    aligned : DataFrame
        From :func:`align_periods`.

    Returns
    -------
    DataFrame
        By ticker, the largest move first: ``within``, ``between`` and ``move``.

    Examples
    --------
    >>> rows = pd.MultiIndex.from_product([range(4), ["A"]], names=["period", "ticker"])
    >>> aligned = pd.DataFrame([[1.0, 0], [1, 0], [0, 1], [0, 1]], index=rows)
    >>> lasting_moves(aligned).loc["A"].to_dict()
    {'within': 1.0, 'between': 0.0, 'move': 1.0}
    """
    if as_vectors(aligned, "aligned").index.names != ["period", "ticker"]:
        raise InputError("aligned must come from align_periods or rolling_embeddings.")
    values, rows = aligned.to_numpy(), {}
    for ticker, positions in aligned.groupby(level="ticker").indices.items():
        if len(positions) < MIN_PERIODS_TO_MOVE:
            continue
        early, late = np.array_split(values[positions], 2)
        within = min(
            (half @ half.T)[np.triu_indices(len(half), 1)].mean() for half in (early, late)
        )
        between = (early @ late.T).mean()
        rows[ticker] = (within, between, within - between)
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["within", "between", "move"])
    return table.rename_axis("ticker").sort_values("move", ascending=False, kind="stable")


def follow(aligned: pd.DataFrame, ticker: str, *, n_peers: int = 5) -> Journey:
    """Follow one stock through the result of :func:`align_periods`.

    Examples
    --------
    >>> before = pd.DataFrame([[1.0, 0], [0, 1], [1, 0.1]], index=list("ABC"))
    >>> after = pd.DataFrame([[1.0, 0], [0, 1], [0.1, 1]], index=list("ABC"))
    >>> journey = follow(align_periods([before, after], [1, 2]), "C", n_peers=1)
    >>> journey.early_peers, journey.late_peers
    (('A',), ('B',))
    """
    own = aligned[aligned.index.get_level_values("ticker") == ticker].droplevel("ticker")
    if len(own) < 2:
        raise InputError(
            f"Following {ticker} needs its vector in two periods or more; it is in {len(own)}."
        )
    similarity = pd.DataFrame(
        {period: aligned.loc[period].drop(ticker) @ own.loc[period] for period in own.index}
    ).T
    halves = np.array_split(np.arange(len(own)), 2)
    # A stock that is absent from a period counts as unrelated in it.
    early, late = (
        similarity.iloc[half].fillna(0).mean().nlargest(n_peers).index for half in halves
    )
    first, second = (own.iloc[half].mean().to_numpy() for half in halves)
    plane, lengths = np.linalg.qr(np.column_stack([second - first, second + first]))
    plane = pd.DataFrame(plane * np.where(lengths.diagonal() < 0, -1, 1), columns=["x", "y"])
    path = (own @ plane).assign(
        neighbours=[
            tuple(row.dropna().nlargest(n_peers).index) for _, row in similarity.iterrows()
        ],
        early_peers=similarity[early].mean(axis=1),
        late_peers=similarity[late].mean(axis=1),
    )
    places = aligned.groupby(level="ticker").mean() @ plane
    return Journey(ticker, path, tuple(early), tuple(late), places)


def _padded(vectors: pd.DataFrame, dim: int) -> pd.DataFrame:
    values = np.pad(vectors.to_numpy(float), ((0, 0), (0, dim - vectors.shape[1])))
    return pd.DataFrame(values, index=vectors.index)


def _unit(vectors: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(unit_rows(vectors.to_numpy(float)), vectors.index)
