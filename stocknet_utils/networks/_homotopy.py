"""The compiled kernels: each stock's exact LASSO path on one shared correlation matrix.

As the penalty falls, the coefficients move along straight lines, and bend only at a knot, where
a predictor enters or leaves. The kernel goes from knot to knot, keeping a Cholesky factor of the
active predictors' correlations. The optimality conditions that it keeps true are: an active
predictor's covariance with the residual equals the penalty, signed as its coefficient, and no
other predictor's exceeds it.
"""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

# The caller allocates every array. With no references to count, the code compiles much sooner.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_kernel = njit(cache=True, nogil=True, **_OPTIONS)
_step = register_jitable(**_OPTIONS)

# All three are relative: the kernel sees only correlations.
# A predictor that gains on the penalty more slowly than this is a copy of the active ones.
_LEAST_GAIN = 1e-11
# A nearly collinear predictor enters with this pivot, which is a ridge too small to matter,
# and pushes its twin out at the next knot.
_LEAST_PIVOT = 1e-14
# Below this penalty, knots are rounding noise.
_LEAST_PENALTY = 1e-13
_BLOCK = 32
_RECRUITS = 12  # the fewest that a shortlist aims to gain in a round
_SINGLE_ROUNDING = 2.0**-23

Arrays = tuple[np.ndarray, ...]


def aligned(n_rows: int, n_columns: int) -> np.ndarray:
    """An empty table, widened so that each row starts on a cache line and is read faster."""
    width = -(-n_columns // 8) * 8
    memory = np.empty(n_rows * width + 8)
    first = -memory.ctypes.data % 64 // 8
    return memory[first : first + n_rows * width].reshape(n_rows, width)


def workspace(n_predictors: int, most_active: int) -> Arrays:
    """What one thread needs to follow paths: a factor, whole numbers and real ones."""
    size = most_active + 1
    return (
        np.empty((size, size)),
        np.empty((2, size), np.uint32),
        aligned(6, max(size, n_predictors)),
    )


def knot_space(n_paths: int, entries: int) -> Arrays:
    """Room for paths, laid end to end.

    It holds each path's number of knots; each knot's penalty, and the number of predictors that
    were active on the way to it; and those predictors, in order, with their coefficients.
    """
    by_knot = np.empty(entries // 4), np.empty(entries // 4, np.int32)
    return np.empty(n_paths, np.int32), *by_knot, np.empty(entries, np.int32), np.empty(entries)


def list_space(n_stocks: int, longest: int, most_active: int) -> Arrays:
    """What one thread needs to keep shortlists, in the order that the kernel names them."""
    listed, among = np.empty(n_stocks + 1, np.uint32), np.empty((longest, longest))
    active, weights = np.empty(most_active + 1, np.uint32), np.empty(most_active + 1, np.float32)
    return listed, among, active, weights, np.empty(n_stocks, np.float32), np.zeros(1, np.int64)


@_kernel
def follow_paths(
    corr: np.ndarray, n: int, stocks: np.ndarray, floors: np.ndarray, work: Arrays, out: Arrays
) -> tuple[int, int, int]:
    """Follow the paths of these rows of ``corr`` down to their ``floors``.

    Stops before a stock that does not fit in ``out``, and returns the numbers of stocks, knots and
    coefficients written. The first ``n`` columns of ``corr`` are the predictors, and so are its
    first ``n`` rows. A row beneath those is a series that is explained and explains nothing.
    """
    counts, penalties, sizes, predictors, values = out
    factor, whole, real = work  # the factor's diagonal holds reciprocals
    active, rising = whole[0], whole[1]  # the second sorts the first
    signs, beta, direction = real[0], real[1], real[2]
    half_solved = real[3]  # the signs after forward substitution
    covariance, slope = real[4], real[5]  # with the residual; zero for the stock and the active
    knots = entries = 0
    for done in range(len(floors)):
        stock, floor = stocks[done], floors[done]
        knots_before, entries_before = knots, entries
        for j in range(n):
            covariance[j] = corr[stock, j]
        if stock < n:
            covariance[stock] = 0.0
        penalty = max(1.0, floor) * 2  # above every correlation
        size = 0
        while penalty > floor:
            if knots == len(penalties) or entries + size > len(values) or size == len(active):
                return done, knots_before, entries_before
            _solve_backward(factor, half_solved, size, direction)
            _combine_rows(corr, active, direction, size, slope, n)
            if stock < n:
                slope[stock] = 0.0

            step, leaving = penalty - max(floor, _LEAST_PENALTY), -1
            for a in range(size):
                if (beta[a] + step * direction[a]) * signs[a] < 0 and direction[a] * signs[a] < 0:
                    step, leaving = max(-beta[a] / direction[a], 0.0), a
            step, entering, sign = _first_to_enter(covariance, slope, n, penalty, step)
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
            for k in range(size):
                predictors[np.uint64(entries + k)] = active[rising[k]]
                values[np.uint64(entries + k)] = beta[rising[k]]
            penalties[knots], sizes[knots] = penalty, size
            knots += 1
            entries += size

            if entering >= 0:
                active[size], signs[size], beta[size] = entering, sign, 0.0
                covariance[entering] = 0.0
                _extend_factor(factor, corr, active, size)
                k = solved = size
                while k and active[rising[k - 1]] > entering:
                    rising[k] = rising[k - 1]
                    k -= 1
                rising[k] = size
                size += 1
            elif leaving >= 0:
                covariance[active[leaving]] = signs[leaving] * penalty
                k = 0
                for a in rising[:size]:
                    rising[k] = a - (a > leaving)
                    k += a != leaving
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
def read_paths(
    starts: np.ndarray,
    penalties: np.ndarray,
    offsets: np.ndarray,
    predictors: np.ndarray,
    values: np.ndarray,
    scales: np.ndarray,
    penalty: float,
    rows: np.ndarray,
    columns: np.ndarray,
    coefficients: np.ndarray,
) -> int:
    """Mix each path's two nearest knots into a sparse row, and return the number of entries.

    A coefficient is multiplied by its row's scale over its column's.
    """
    used = rows[0] = 0
    for path in range(len(starts) - 1):
        above, below = starts[path] - 1, starts[path + 1] - 1
        while below - above > 1:
            middle = (above + below) // 2
            above, below = (middle, below) if penalties[middle] > penalty else (above, middle)
        if above >= starts[path]:
            share = (penalties[above] - penalty) / (penalties[above] - penalties[below])
            first, middle, last = offsets[above], offsets[below], offsets[below + 1]
            # The two knots differ by one predictor, and those after it have moved by one place.
            move = -1 if last - middle > middle - first else 1
            for entry in range(middle, last):
                j, earlier = np.uint32(predictors[np.uint64(entry)]), entry - middle + first
                earlier += move * (predictors[np.uint64(earlier)] != j)
                value = share * values[np.uint64(entry)]
                if first <= earlier < middle and predictors[np.uint64(earlier)] == j:
                    value += (1 - share) * values[np.uint64(earlier)]
                columns[np.uint64(used)] = j
                coefficients[np.uint64(used)] = value * (scales[path] / scales[j])
                used += value != 0
        rows[path + 1] = used
    return used


@_kernel
def follow_shortlists(
    series: np.ndarray,
    rough: np.ndarray,
    stocks: np.ndarray,
    floors: np.ndarray,
    lists: Arrays,
    work: Arrays,
    knots: Arrays,
    out: Arrays,
) -> bool:
    """Write each stock's coefficients at its floor as a sparse row. False if one has no room.

    A path is followed among a shortlist, which starts with the stock itself. Predictors that could
    still enter at its end join the list, until there are none: the end is then optimal among all.
    ``rough`` holds the correlations in single precision, and only says who could enter. Those
    ``among`` the list are exact, from the ``series``, which are centred rows of length 1.
    """
    listed, among, active, weights, pulls, itself = lists  # the last holds a zero
    _, _, sizes, predictors, values = knots
    rows, columns, coefficients = out
    rows[0] = 0
    for done in range(len(stocks)):
        listed[0], among[0, 0] = stocks[done], 1.0
        active[0], weights[0] = stocks[done], -1.0  # the fit less the stock is the residual
        length, size, total = 1, 0, 1.0
        while True:
            _combine_rows(rough, active, weights, size + 1, pulls, len(pulls))
            doubt = total * (series.shape[1] + size + 4) * _SINGLE_ROUNDING  # at the very worst
            longer = _lengthen(listed, length, pulls, floors[done] - doubt, _RECRUITS + size)
            if longer == length:
                break
            if longer > len(among):
                return False
            for a in range(length, longer):
                _correlate(series, listed, a, among)
            length = longer
            fits, knot, end = follow_paths(among, length, itself, floors[done:][:1], work, knots)
            if not fits:
                return False
            size, total = sizes[knot - 1], 1.0
            for a in range(size):
                stock, value = listed[predictors[end - size + a]], values[end - size + a]
                active[a + 1] = columns[rows[done] + a] = stock
                weights[a + 1] = coefficients[rows[done] + a] = value
                total += abs(value)
        rows[done + 1] = rows[done] + size
    return True


@_step
def _lengthen(listed: np.ndarray, length: int, pulls: np.ndarray, bar: float, most: int) -> int:
    """List about ``most`` more of those whose pull passes the bar, and give the new length."""
    for j in range(len(pulls)):
        pulls[j] = abs(pulls[j])
    for a in range(length):
        pulls[listed[a]] = -np.inf
    low, high, trial = np.float32(bar), np.float32(1.0), np.float32(bar)
    for attempt in range(20):  # counting runs on vectors, so bisection is far quicker than a sort
        passed = np.int32(0)
        for j in range(len(pulls)):
            passed = np.int32(passed + (pulls[j] > trial))
        if not attempt and not passed:
            return length
        if attempt and 2 * passed < most:
            high = trial
        else:
            low = trial
            if passed <= most:
                break
        trial = np.float32((low + high) / 2)
    for j in range(len(pulls)):
        listed[np.uint64(length)] = j
        length += pulls[j] > low
    return length


@_step
def _correlate(series: np.ndarray, listed: np.ndarray, a: int, among: np.ndarray) -> None:
    one, among[a, a] = listed[a], 1.0
    for b in range(a):
        other, total = listed[b], 0.0
        for day in range(series.shape[1]):
            total += series[one, day] * series[other, day]
        among[a, b] = among[b, a] = total


@_step
def _solve_backward(factor: np.ndarray, right: np.ndarray, size: int, out: np.ndarray) -> None:
    for a in range(size):
        out[a] = right[a]
    for a in range(size - 1, -1, -1):
        value = out[a] * factor[a, a]
        out[a] = value
        for b in range(a):
            out[b] -= factor[a, b] * value


@_step
def _combine_rows(
    corr: np.ndarray, active: np.ndarray, weights: np.ndarray, size: int, out: np.ndarray, n: int
) -> None:
    """The weighted sum of the active rows, zero at the active. Most of the time goes here."""
    if not size:
        for j in range(n):
            out[j] = 0.0
    for a in range(0, size, 4):  # four rows a pass save three trips over the sum
        r0, w0 = active[a], weights[a]
        spare = r0, w0 - w0  # a zero of the weights' own precision
        r1, w1 = (active[a + 1], weights[a + 1]) if a + 1 < size else spare
        r2, w2 = (active[a + 2], weights[a + 2]) if a + 2 < size else spare
        r3, w3 = (active[a + 3], weights[a + 3]) if a + 3 < size else spare
        for j in range(n):
            total = w0 * corr[r0, j] + w1 * corr[r1, j] + w2 * corr[r2, j] + w3 * corr[r3, j]
            out[j] = out[j] + total if a else total
    for a in range(size):
        out[active[a]] = 0.0


@_step
def _first_to_enter(
    covariance: np.ndarray, slope: np.ndarray, n: int, penalty: float, step: float
) -> tuple[float, int, float]:
    """The first predictor to reach the penalty within ``step``: how soon, which, and its sign.

    Of tied predictors the first enters, and the others follow at steps of length zero.
    """
    entering, sign = -1, 0.0
    for start in range(0, n, _BLOCK):
        width = min(_BLOCK, n - start)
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


@_step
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


@_step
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
