"""Stock vectors and the questions that they answer."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import as_frame, check_ticker, checked_count
from stocknet_utils.common.results import Result


@dataclass(frozen=True, eq=False, repr=False)
class Embedding(Result):
    """One vector a stock. Queries compare directions (cosine similarity), as in Word2Vec.

    Attributes
    ----------
    vectors : DataFrame of shape (n_stocks, dim)
        Indexed by ticker.
    isolated : tuple
        Nodes that no walk could reach. They have no vector.
    stocks : DataFrame or None
        Names and labels by ticker, if the vectors were made from a panel.

    Examples
    --------
    >>> vectors = pd.DataFrame([[1, 0], [3, 1], [0, 1]], index=["A", "B", "C"])
    >>> Embedding(vectors).similar("A", 1).round(2).to_dict()
    {'B': 0.95}
    >>> Embedding(vectors).odd_one_out(["A", "B", "C"])
    'C'
    """

    vectors: pd.DataFrame
    isolated: tuple[Hashable, ...] = ()
    stocks: pd.DataFrame | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "vectors", as_vectors(self.vectors))

    @property
    def summary(self) -> pd.DataFrame:
        """By ticker: the ``nearest`` other stock, and their cosine ``similarity``."""
        unit = unit_rows(self.vectors)
        similarities = unit @ unit.T
        np.fill_diagonal(similarities, -np.inf)
        nearest = self.vectors.index[similarities.argmax(axis=1)]
        return pd.DataFrame(
            {"nearest": nearest, "similarity": similarities.max(axis=1)}, self.vectors.index
        )

    def __repr__(self) -> str:
        n_stocks, dim = self.vectors.shape
        left_out = f", {len(self.isolated)} isolated and left out" if self.isolated else ""
        return f"Embedding({n_stocks} stocks, {dim} dimensions{left_out})"

    @property
    def unit_vectors(self) -> pd.DataFrame:
        """The vectors scaled to length 1."""
        return pd.DataFrame(unit_rows(self.vectors), self.vectors.index, self.vectors.columns)

    def similar(self, ticker: Hashable, n: int = 10) -> pd.Series:
        """Return the `n` stocks nearest to one, with their cosine similarities."""
        return self._nearest([ticker], [1], n)

    def pair_similarities(self) -> np.ndarray:
        """Return the cosine similarity of every pair, in the order of SciPy's `pdist`."""
        unit = unit_rows(self.vectors)
        return (unit @ unit.T)[~np.tri(len(unit), dtype=bool)]

    def analogy(self, a: Hashable, b: Hashable, c: Hashable, n: int = 5) -> pd.Series:
        """Answer "a is to b as c is to what?": the other stocks nearest to b - a + c."""
        return self._nearest([a, b, c], [-1, 1, 1], n)

    def fit_to_group(self, tickers: Iterable[Hashable]) -> pd.Series:
        """Return each stock's cosine similarity to the mean direction of the group."""
        rows = self._rows(list(dict.fromkeys(tickers)))
        if len(rows) < 3:
            raise InputError("Finding the odd one out needs at least three different stocks.")
        group = self.unit_vectors.iloc[rows]
        return (group @ unit_rows(group.mean().to_numpy())).rename("similarity")

    def odd_one_out(self, tickers: Iterable[Hashable]) -> Hashable:
        """Return the stock that lies farthest from the mean direction of the group."""
        return self.fit_to_group(tickers).idxmin()

    def project(self, n_components: int = 3) -> "Projection":
        """Project the unit vectors on their first principal components."""
        checked_count("n_components", n_components)
        unit = unit_rows(self.vectors)
        directions, sizes, _ = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
        points = pd.DataFrame(directions * sizes, self.vectors.index)
        points *= np.where(points.max() < -points.min(), -1, 1)  # the farthest stock is positive
        shares = pd.Series(sizes**2) / (sizes @ sizes or np.nan)  # equal vectors have no variance
        names = [f"PC{k + 1}" for k in range(n_components)]
        kept = range(n_components)  # with fewer dimensions than asked for, the rest are zero
        return Projection(
            points.reindex(columns=kept, fill_value=0.0).set_axis(names, axis=1),
            shares.reindex(kept, fill_value=0.0).set_axis(names),
        )

    def _rows(self, tickers: list[Hashable]) -> list[int]:
        for ticker in tickers:
            if ticker in self.isolated:
                raise InputError(f"{ticker} has no vector: it has no link, so no walk reached it.")
            check_ticker(ticker, self.vectors.index, "embedded stocks")
        return [self.vectors.index.get_loc(ticker) for ticker in tickers]

    def _nearest(self, tickers: list[Hashable], signs: list[int], n: int) -> pd.Series:
        checked_count("n", n)
        rows, unit = self._rows(tickers), unit_rows(self.vectors)
        similarity = unit @ unit_rows(np.array(signs) @ unit[rows])
        ranked = np.argsort(-similarity, kind="stable")
        best = ranked[~np.isin(ranked, rows)][:n]
        return pd.Series(similarity[best], self.vectors.index[best], name="similarity")


@dataclass(frozen=True, eq=False)
class Projection(Result):
    """Coordinates by ticker (PC1, PC2, ...) and the share of the variance that each one keeps."""

    points: pd.DataFrame
    shares: pd.Series

    def __repr__(self) -> str:
        return f"Projection({len(self.points)} stocks, {self.shares.sum():.0%} of the variance)"

    @property
    def summary(self) -> pd.DataFrame:
        """By component, its ``share`` of the variance."""
        return self.shares.to_frame("share")


Vectors: TypeAlias = Embedding | pd.DataFrame | ArrayLike


def as_vectors(vectors: Vectors, name: str = "vectors") -> pd.DataFrame:
    """Finite numbers, a row a stock."""
    if isinstance(vectors, Embedding):
        vectors = vectors.vectors
    table = as_frame(vectors, name, "an Embedding, or a DataFrame with a row a stock")
    try:
        finite = np.isfinite(table.to_numpy(dtype=float)).all(axis=1)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only, with the tickers as its index.") from None
    if table.empty:
        raise InputError(f"{name} is empty.")
    if not finite.all():
        raise InputError(f"The vector of {table.index[finite.argmin()]} is not finite.")
    return table


def unit_rows(vectors: np.ndarray | pd.DataFrame) -> np.ndarray:
    """Scale each row to length 1, leaving a row of zeros as it is."""
    values = np.asarray(vectors, dtype=float)
    lengths = np.linalg.norm(values, axis=-1, keepdims=True)
    return values / np.where(lengths > 0, lengths, 1)
