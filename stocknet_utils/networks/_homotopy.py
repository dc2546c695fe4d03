"""The compiled kernel: each stock's exact LASSO path on one shared correlation matrix.

As the penalty falls, the coefficients move along straight lines, and bend only at a knot, where
a predictor enters or leaves. The kernel goes from knot to knot, keeping a Cholesky factor of the
active predictors' correlations. The optimality conditions that it keeps true are: an active
predictor's covariance with the residual equals the penalty, signed as its coefficient, and no
other predictor's exceeds it.
"""

import numpy as np
from numba import njit

_kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract", "reassoc", "nsz"})

# All three are relative: the kernel sees only correlations.
# A predictor that gains on the penalty more slowly than this is a copy of the active ones.
_LEAST_GAIN = 1e-11
# A nearly collinear predictor enters with this pivot, which is a ridge too small to matter,
# and pushes its twin out at the next knot.
_LEAST_PIVOT = 1e-14
# Below this penalty, knots are rounding noise.
_LEAST_PENALTY = 1e-13
_BLOCK = 32


@_kernel
def follow_paths(
    corr: np.ndarray,
    first: int,
    floors: np.ndarray,
    most_active: int,
    counts: np.ndarray,
    penalties: np.ndarray,
    sizes: np.ndarray,
    predictors: np.ndarray,
    values: np.ndarray,
) -> tuple[int, int, int]:
    """Follow the paths of stocks ``first``, ``first + 1``, ... down to their ``floors``.

    Writes each stock's number of knots to ``counts``, each knot's penalty and the size of the
    active set that led to it to ``penalties`` and ``sizes``, and that set's coefficients to
    ``predictors`` and ``values``. Stops before a stock that does not fit, and returns the numbers
    of stocks, knots and coefficients written.

    The columns of ``corr`` are the predictors, and so are its first rows. A row beneath those is
    a series that is explained and explains nothing.
    """
    n = corr.shape[1]
    factor = np.empty((most_active + 1, most_active + 1))  # the diagonal holds reciprocals
    active = np.empty(most_active + 1, np.uint32)
    signs = np.empty(most_active + 1)
    beta = np.empty(most_active + 1)
    half_solved = np.empty(most_active + 1)  # the signs after forward substitution
    direction = np.empty(most_active + 1)
    covariance = np.empty(n)  # with the residual; zero for the stock itself and the active
    slope = np.empty(n)
    knots = entries = 0
    for done in range(len(floors)):
        stock, floor = first + done, floors[done]
        knots_before, entries_before = knots, entries
        for j in range(n):
            covariance[j] = corr[stock, j]
        if stock < n:
            covariance[stock] = 0.0
        penalty = max(1.0, floor) * 2  # above every correlation
        size = 0
        while penalty > floor:
            if knots == len(penalties) or entries + size > len(values) or size > most_active:
                return done, knots_before, entries_before
            _solve_backward(factor, half_solved, size, direction)
            _combine_rows(corr, active, direction, size, slope)
            if stock < n:
                slope[stock] = 0.0

            step, leaving = penalty - max(floor, _LEAST_PENALTY), -1
            for a in range(size):
                if (beta[a] + step * direction[a]) * signs[a] < 0 and direction[a] * signs[a] < 0:
                    step, leaving = max(-beta[a] / direction[a], 0.0), a
            step, entering, sign = _first_to_enter(covariance, slope, penalty, step)
            if entering < 0 and leaving < 0:
                step, penalty = penalty - floor, floor
            else:
                penalty -= step

            for j in range(n):
                covariance[j] -= step * slope[j]
            for a in range(size):
                beta[a] = signs[a] * max(signs[a] * (beta[a] + step * direction[a]), 0.0)
            if entering < 0 and leaving >= 0:
                beta[leaving] = 0.0
            for a in range(size):
                predictors[np.uint64(entries + a)] = active[a]
                values[np.uint64(entries + a)] = beta[a]
            penalties[knots], sizes[knots] = penalty, size
            knots += 1
            entries += size

            if entering >= 0:
                active[size], signs[size], beta[size] = entering, sign, 0.0
                covariance[entering] = 0.0
                _extend_factor(factor, corr, active, size)
                solved = size
                size += 1
            elif leaving >= 0:
                covariance[active[leaving]] = signs[leaving] * penalty
                size -= 1
                for a in range(leaving, size):
                    active[a], signs[a], beta[a] = active[a + 1], signs[a + 1], beta[a + 1]
                _shrink_factor(factor, leaving, size)
                solved = leaving
            else:
                break
            for a in range(solved, size):
                total = signs[a]
                for b in range(a):
                    total -= factor[a, b] * half_solved[b]
                half_solved[a] = total * factor[a, a]
        counts[done] = knots - knots_before
    return len(floors), knots, entries


@_kernel
def _solve_backward(factor: np.ndarray, right: np.ndarray, size: int, out: np.ndarray) -> None:
    for a in range(size):
        out[a] = right[a]
    for a in range(size - 1, -1, -1):
        value = out[a] * factor[a, a]
        out[a] = value
        for b in range(a):
            out[b] -= factor[a, b] * value


@_kernel
def _combine_rows(
    corr: np.ndarray, active: np.ndarray, weights: np.ndarray, size: int, out: np.ndarray
) -> None:
    """The weighted sum of the active rows, zero at the active. Most of the time goes here."""
    for j in range(len(out)):
        out[j] = 0.0
    whole = size - size % 4
    for a in range(0, whole, 4):  # four rows a pass save three trips over the sum
        r0, r1, r2, r3 = active[a], active[a + 1], active[a + 2], active[a + 3]
        w0, w1, w2, w3 = weights[a], weights[a + 1], weights[a + 2], weights[a + 3]
        for j in range(len(out)):
            out[j] += w0 * corr[r0, j] + w1 * corr[r1, j] + w2 * corr[r2, j] + w3 * corr[r3, j]
    for a in range(whole, size):
        row, weight = active[a], weights[a]
        for j in range(len(out)):
            out[j] += weight * corr[row, j]
    for a in range(size):
        out[active[a]] = 0.0


@_kernel
def _first_to_enter(
    covariance: np.ndarray, slope: np.ndarray, penalty: float, step: float
) -> tuple[float, int, float]:
    """The first predictor to reach the penalty within ``step``: how soon, which, and its sign.

    Of tied predictors the first enters, and the others follow at steps of length zero.
    """
    entering, sign = -1, 0.0
    for start in range(0, len(slope), _BLOCK):
        width = min(_BLOCK, len(slope) - start)
        reached = 0
        for offset in range(width):  # no branch, so it runs on vectors; most blocks end here
            j = np.uint64(start + offset)
            reached += abs(covariance[j] - step * slope[j]) > penalty - step
        if reached == 0:
            continue
        for offset in range(width):
            j = np.uint64(start + offset)
            ahead = covariance[j] - step * slope[j]
            if abs(ahead) > penalty - step:
                side = 1.0 if ahead > 0 else -1.0
                gain = 1.0 - side * slope[j]
                sooner = max(penalty - side * covariance[j], 0.0) / gain
                if gain > _LEAST_GAIN and sooner < step:
                    step, entering, sign = sooner, start + offset, side
    return step, entering, sign


@_kernel
def _extend_factor(factor: np.ndarray, corr: np.ndarray, active: np.ndarray, size: int) -> None:
    pivot = 1.0
    for a in range(size):
        total = corr[active[a], active[size]]
        for b in range(a):
            total -= factor[a, b] * factor[size, b]
        total *= factor[a, a]
        factor[size, a] = total
        pivot -= total * total
    factor[size, size] = 1.0 / np.sqrt(max(pivot, _LEAST_PIVOT))


@_kernel
def _shrink_factor(factor: np.ndarray, leaving: int, size: int) -> None:
    """Drop a row, and rotate neighbouring columns until the factor is triangular again."""
    for a in range(leaving, size):
        for b in range(a + 2):
            factor[a, b] = factor[a + 1, b]
    for a in range(leaving, size):
        left, right = factor[a, a], 1.0 / factor[a, a + 1]
        reciprocal = 1.0 / np.sqrt(left * left + right * right)
        cos, sin = left * reciprocal, right * reciprocal
        factor[a, a] = reciprocal
        for b in range(a + 1, size):
            left, right = factor[b, a], factor[b, a + 1]
            factor[b, a], factor[b, a + 1] = cos * left + sin * right, cos * right - sin * left
