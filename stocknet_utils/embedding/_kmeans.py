"""K-means for many small problems, where scikit-learn's set-up outweighs the clustering."""

import numpy as np

from stocknet_utils.common.compiled import kernel
from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count

_MAX_ROUNDS = 300
_BLOCK = 32  # rows of distances that stay in the processor's cache


class KMeans:
    """Points to cluster, with one matrix of distances for every start and number of clusters.

    The method is scikit-learn's: greedy k-means++ picks the first centres, and Lloyd's rounds run
    until no point moves.

    Examples
    --------
    >>> clusters = KMeans(np.array([[0.0], [0.1], [5.0]])).clusters(2)
    >>> bool(clusters[0] == clusters[1] != clusters[2])
    True
    """

    def __init__(self, points: np.ndarray) -> None:
        points = np.asarray(points, dtype=float)
        if not np.isfinite(points).all():
            raise InputError("K-means needs finite vectors.")
        points = points - points.mean(axis=0)
        self._points = np.ascontiguousarray(points / (np.abs(points).max() or 1), np.float32)
        self._columns = np.ascontiguousarray(self._points.T)
        self._squares = np.einsum("ij,ij->i", self._points, self._points)
        self._distances = self._points @ (-2 * self._columns)
        for first in range(0, len(points), _BLOCK):
            block = self._distances[first : first + _BLOCK]
            block += self._squares
            block += self._squares[first : first + _BLOCK, None]
            np.maximum(block, 0, out=block)

    def clusters(self, n_clusters: int, *, starts: int = 10, seed: int = 0) -> np.ndarray:
        """Return each point's cluster in the tightest of several runs."""
        n_points = len(self._points)
        if not 1 <= n_clusters <= n_points:
            raise InputError(f"{n_points} points cannot form {n_clusters} clusters.")
        checked_count("starts", starts)
        candidates = 2 + int(np.log(n_clusters))
        chosen, by_point = np.empty(n_clusters, np.int64), np.empty((2, n_points), np.float32)
        tables = np.empty((2, n_clusters, n_points), np.float32)
        moved, runs = np.empty(n_clusters, np.int32), []
        for draws in np.random.default_rng(seed).random((starts, n_clusters, candidates)):
            _spread_centres(chosen, self._distances, draws, by_point)
            clusters, centres = np.full((2, n_points), -1, np.int32), self._points[chosen]
            work = tables, np.zeros((n_clusters, centres.shape[1] + 1)), moved
            _lloyd(clusters, by_point[0], centres, self._points, self._columns, work)
            runs.append(((self._squares + 2 * by_point[0]).sum(dtype=float), clusters[0]))
        return min(runs, key=lambda run: run[0])[1]


@kernel(fastmath=True)
def _spread_centres(
    chosen: np.ndarray, distances: np.ndarray, draws: np.ndarray, work: np.ndarray
) -> None:
    """Draw candidates in proportion to squared distance, and keep the one that helps most."""
    n_points = len(distances)
    chosen[0] = int(draws[0, 0] * n_points)
    nearest, running = work[0], work[1]
    for i in range(n_points):
        nearest[i] = distances[chosen[0], i]
    for centre in range(1, len(draws)):
        total = np.float32(0)
        for i in range(n_points):
            total += nearest[i]
            running[i] = total
        lowest = np.float32(3e38)
        for draw in draws[centre]:
            candidate, span = 0, n_points
            while span > 1:
                half = span >> 1
                candidate += half * (running[candidate + half - 1] <= draw * total)
                span -= half
            left = np.float32(0)
            for i in range(n_points):
                other = distances[candidate, i]
                left += other if other < nearest[i] else nearest[i]
            if left < lowest:
                lowest, chosen[centre] = left, candidate
        best = chosen[centre]
        for i in range(n_points):
            other = distances[best, i]
            nearest[i] = other if other < nearest[i] else nearest[i]


@kernel(fastmath=True, _nrt=True)  # np.dot counts references
def _lloyd(
    assigned: np.ndarray,
    lowest: np.ndarray,
    centres: np.ndarray,
    points: np.ndarray,
    columns: np.ndarray,
    work: tuple[np.ndarray, np.ndarray, np.ndarray],
) -> None:
    """Give each point its cluster in ``assigned[0]``, and the score of that centre in ``lowest``.

    A score is half the squared distance, less half the point's own square. Only the centres that
    gained or lost a point are scored again, and ``centres`` holds just those after the first
    round. An empty cluster keeps its centre.
    """
    tables, sums, moved = work  # the last column of the sums counts the points
    clusters, before, scores, products = assigned[0], assigned[1], tables[0], tables[1]
    (n_points, dim), n_moved = points.shape, len(centres)
    for centre in range(len(centres)):
        moved[centre] = 1
    for _ in range(_MAX_ROUNDS):
        np.dot(centres[:n_moved], columns, products[:n_moved])
        for i in range(n_points):
            lowest[i] = 3e38
        row = 0
        for centre in range(len(centres)):
            if moved[centre]:
                half_square = np.float32(0)
                for k in range(dim):
                    half_square += np.float32(0.5) * centres[row, k] * centres[row, k]
                for i in range(n_points):
                    scores[centre, i] = half_square - products[row, i]
                moved[centre], row = 0, row + 1
            for i in range(n_points):
                score = scores[centre, i]
                closer = score < lowest[i]
                clusters[i] = np.int32(centre) if closer else clusters[i]
                lowest[i] = score if closer else lowest[i]
        for i in range(n_points):
            if clusters[i] != before[i]:
                for side in range(2 if before[i] >= 0 else 1):  # joined, then left
                    centre, sign = assigned[side, i], 1.0 - 2 * side
                    for k in range(dim):
                        sums[centre, k] += sign * points[i, k]
                    sums[centre, dim] += sign
                    moved[centre] = sums[centre, dim] > 0
                before[i] = clusters[i]
        n_moved = 0
        for centre in range(len(centres)):
            if moved[centre]:
                for k in range(dim):
                    centres[n_moved, k] = sums[centre, k] / sums[centre, dim]
                n_moved += 1
        if not n_moved:
            break
