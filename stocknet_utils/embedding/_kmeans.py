"""K-means for many small problems, where scikit-learn's set-up outweighs the clustering."""

import numpy as np
from numba import njit

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import checked_count

_MAX_ROUNDS = 300


def kmeans(points: np.ndarray, n_clusters: int, *, starts: int = 10, seed: int = 0) -> np.ndarray:
    """Return each point's cluster in the tightest of several runs of K-means.

    The method is scikit-learn's: greedy k-means++ picks the first centres, and Lloyd's rounds run
    until no point moves. All starts share one matrix of distances.

    Examples
    --------
    >>> clusters = kmeans(np.array([[0.0], [0.1], [5.0]]), 2)
    >>> bool(clusters[0] == clusters[1] != clusters[2])
    True
    """
    points = np.asarray(points, dtype=float)
    if not 1 <= n_clusters <= len(points):
        raise InputError(f"{len(points)} points cannot form {n_clusters} clusters.")
    checked_count("starts", starts)
    if not np.isfinite(points).all():
        raise InputError("K-means needs finite vectors.")
    points = points - points.mean(axis=0)
    points = np.ascontiguousarray(points / (np.abs(points).max() or 1), np.float32)
    columns = np.ascontiguousarray(points.T)
    squares = np.einsum("ij,ij->i", points, points)
    distances = points @ (-2 * columns)
    distances += squares
    distances += squares[:, None]
    np.maximum(distances, 0, out=distances)

    candidates = 2 + int(np.log(n_clusters))
    runs = []
    for draws in np.random.default_rng(seed).random((starts, n_clusters, candidates)):
        centres = points[_spread_centres(distances, draws)]
        runs.append(_lloyd(points, columns, squares, centres))
    return min(runs, key=lambda run: run[0])[1]


@njit(cache=True, nogil=True, fastmath=True)
def _spread_centres(distances: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Draw candidates in proportion to squared distance, and keep the one that helps most."""
    n_points = len(distances)
    chosen = np.empty(len(draws), np.int64)
    chosen[0] = int(draws[0, 0] * n_points)
    nearest, running = np.empty(n_points, np.float32), np.empty(n_points, np.float32)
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
    return chosen


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lloyd(
    points: np.ndarray, columns: np.ndarray, squares: np.ndarray, centres: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the sum of squared distances and the clusters. An empty cluster keeps its centre."""
    n_points, dim = points.shape
    clusters, before = np.empty(n_points, np.int32), np.empty(n_points, np.int32)
    lowest, sizes = np.empty(n_points, np.float32), np.empty(len(centres), np.float32)
    products = np.empty((len(centres), n_points), np.float32)
    before[:] = -1
    for _ in range(_MAX_ROUNDS):
        np.dot(centres, columns, products)
        lowest[:] = 3e38
        for centre in range(len(centres)):
            half_square = np.float32(0)
            for k in range(dim):
                half_square += np.float32(0.5) * centres[centre, k] * centres[centre, k]
            for i in range(n_points):
                score = half_square - products[centre, i]
                closer = score < lowest[i]
                clusters[i] = np.int32(centre) if closer else clusters[i]
                lowest[i] = score if closer else lowest[i]
        moved, inertia = 0, 0.0
        sizes[:] = 0
        for i in range(n_points):
            moved += clusters[i] != before[i]
            before[i] = clusters[i]
            inertia += squares[i] + 2 * lowest[i]
        if moved == 0:
            break
        for i in range(n_points):
            centre = clusters[i]
            sizes[centre] += 1
            share = np.float32(1) / sizes[centre]
            for k in range(dim):
                centres[centre, k] += share * (points[i, k] - centres[centre, k])
    return inertia, clusters
