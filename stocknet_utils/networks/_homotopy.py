"""The compiled kernels: each stock's exact LASSO path on one shared correlation matrix.

As the penalty falls, the coefficients move along straight lines, and bend only at a knot, where
a predictor enters or leaves. The kernel goes from knot to knot, keeping a Cholesky factor of the
active predictors' correlations. The optimality conditions that it keeps true are: an active
predictor's covariance with the residual equals the penalty, signed as its coefficient, and no
other predictor's exceeds it.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from stocknet_utils.common.compiled import kernel, kernel_step

_ANY_ORDER = {"contract", "reassoc", "nsz"}  # of sums, so that they run on vectors
_kernel, _step = kernel(fastmath=_ANY_ORDER), kernel_step(fastmath=_ANY_ORDER)
# Numba's types for these two count an argument that no caller gives.
_on_vectors: Any = intrinsic
_lowest_bit: Any = trailing_zeros

# These are relative: the kernel sees only correlations.
# A predictor that gains on the penalty more slowly than this is a copy of the active ones.
_LEAST_GAIN = 1e-11
# So is one within this share of the direction's size. Two copies could else swap for ever.
_SLOPE_ROUNDING = 4e-15
# A nearly collinear predictor enters with this pivot, which is a ridge too small to matter,
# and pushes its twin out at the next knot.
_LEAST_PIVOT = 1e-14
# Below this penalty, what would enter is rounding noise.
_LEAST_PENALTY = 1e-13
_RECRUITS = 12  # the fewest that a shortlist aims to gain in a round
_SINGLE_ROUNDING = 2.0**-23
# The processor fetches ahead in only so many rows at once, which matters past a small cache.
_ROWS_AT_ONCE, _CACHED = 16, 40_000

BLOCK = 16
"""Predictors are read so many at a time, so a table of correlations must be :func:`aligned`."""

Arrays = tuple[np.ndarray, ...]


def aligned(n_rows: int, n_columns: int) -> np.ndarray:
    """A table of zeros whose rows start on cache lines, widened to whole blocks and a line."""
    # An odd number of cache lines, or a column would crowd into a small part of the cache.
    width = n_columns + -n_columns % BLOCK + 8
    memory = np.zeros(n_rows * width + 8)
    first = -memory.ctypes.data % 64 // 8
    return memory[first : first + n_rows * width].reshape(n_rows, width)


def workspace(n_predictors: int, most_active: int) -> Arrays:
    """What one thread needs to follow paths: a factor, whole numbers and real ones."""
    size = most_active + 1
    padded = size + 3  # a loop that takes four rows a pass reads some that are not in use
    real = aligned(7, max(padded, n_predictors))
    return np.zeros((padded, padded)), np.empty((2, size), np.uint32), real


def knot_space(n_paths: int, entries: int) -> Arrays:
    """Room for paths, laid end to end.

    It holds each path's number of knots; each knot's penalty, and the number of predictors that
    were active on the way to it; and those predictors, in order, with their coefficients.
    """
    knots = entries // 4
    # One block, which the allocator then keeps for the next call; fresh pages are slow.
    memory = np.empty(3 * (knots + entries) + n_paths, np.int32)
    real, whole = memory[: 2 * (knots + entries)].view(float), memory[2 * (knots + entries) :]
    by_knot, by_entry = slice(knots), slice(knots, knots + entries)
    return whole[by_entry.stop :], real[by_knot], whole[by_knot], whole[by_entry], real[by_entry]


def list_space(n_stocks: int, longest: int, most_active: int) -> Arrays:
    """What one thread needs to keep shortlists, in the order that the kernel names them."""
    listed, among = np.empty(n_stocks + 1, np.uint32), aligned(longest, longest)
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
    # The covariance with the residual lags a step behind, and is NaN for all that cannot enter.
    covariance, slope = real[4], real[5]
    knots = entries = 0
    for done in range(len(floors)):
        stock, floor = stocks[done], floors[done]
        knots_before, entries_before = knots, entries
        for j in range(n):
            covariance[j], slope[j] = corr[stock, j], 0.0
        for j in range(n, n + -n % BLOCK):
            covariance[j] = np.nan
        if stock < n:
            covariance[stock] = np.nan
        penalty = max(1.0, floor) * 2  # above every correlation
        size, step = 0, 0.0
        while penalty > floor:
            if knots == len(penalties) or entries + size > len(values) or size == len(active):
                return done, knots_before, entries_before
            _solve_backward(factor, half_solved, size, direction)

            last, step, leaving = step, penalty - floor, -1
            least_gain = _LEAST_GAIN
            for a in range(size):
                least_gain += _SLOPE_ROUNDING * abs(direction[a])
                if (beta[a] + step * direction[a]) * signs[a] < 0 and direction[a] * signs[a] < 0:
                    step, leaving = max(-beta[a] / direction[a], 0.0), a
            limits = last, step, penalty, least_gain
            step, entering, sign = _first_to_enter(
                corr, active, direction, covariance, slope, size, n, limits
            )
            penalty = floor if entering < 0 and leaving < 0 else penalty - step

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
                covariance[entering] = np.nan
                _extend_factor(factor, corr, active, size, real[6])
                k = solved = size
                while k and active[rising[k - 1]] > entering:
                    rising[k] = rising[k - 1]
                    k -= 1
                rising[k] = size
                size += 1
            elif leaving >= 0:
                covariance[active[leaving]], slope[active[leaving]] = signs[leaving] * penalty, 0.0
                k = 0
                for a in range(size):
                    place = rising[a]
                    rising[k] = place - (place > leaving)
                    k += place != leaving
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

    A coefficient is multiplied by its row's scale over its column's. Unsigned numbers spare each
    index a check for wrapping round.
    """
    for path in range(len(starts) - 1):  # apart from the mixing, the searches overlap
        below, count = starts[path], starts[path + 1] - starts[path]
        while count > 1:
            half = count >> 1
            below += half * (penalties[np.uint64(below + half - 1)] > penalty)
            count -= half
        rows[path + 1] = below
    used = rows[0] = 0
    for path in range(len(starts) - 1):
        if rows[path + 1] > starts[path]:
            above, below = np.uint32(rows[path + 1] - 1), np.uint32(rows[path + 1])
            share = (penalties[above] - penalty) / (penalties[above] - penalties[below])
            first, middle, last = offsets[above], offsets[below], offsets[np.uint32(below + 1)]
            # Walk along both knots. They differ by one predictor, which has left or entered.
            one_left, earlier = last - middle < middle - first, np.uint32(first)
            scale = scales[path]
            for entry in range(np.uint32(middle), np.uint32(last)):
                j, value = np.uint32(predictors[entry]), share * values[entry]
                if predictors[earlier] == j and earlier != middle:
                    value += (1 - share) * values[earlier]
                    earlier = np.uint32(earlier + 1)
                elif one_left:
                    value += (1 - share) * values[np.uint32(earlier + 1)]
                    earlier = np.uint32(earlier + 2)
                if value != 0:
                    columns[np.uint64(used)] = j
                    coefficients[np.uint64(used)] = value * (scale / scales[j])
                    used += 1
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
            _combine_rows(rough, active, weights, size + 1, pulls)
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
def _combine_rows(
    corr: np.ndarray, active: np.ndarray, weights: np.ndarray, size: int, out: np.ndarray
) -> None:
    """The weighted sum of one or more active rows."""
    for a in range(0, size, 4):  # four rows a pass save three trips over the sum
        r0, w0 = active[a], weights[a]
        spare = r0, w0 - w0  # a zero of the weights' own precision
        r1, w1 = (active[a + 1], weights[a + 1]) if a + 1 < size else spare
        r2, w2 = (active[a + 2], weights[a + 2]) if a + 2 < size else spare
        r3, w3 = (active[a + 3], weights[a + 3]) if a + 3 < size else spare
        for j in range(len(out)):
            total = w0 * corr[r0, j] + w1 * corr[r1, j] + w2 * corr[r2, j] + w3 * corr[r3, j]
            out[j] = out[j] + total if a else total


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
    """Four rows a pass: a short loop costs more to start and to leave than to run."""
    for k in range(size + 3):
        out[k] = right[k] if k < size else 0.0
    for first in range((size - 1) & -4, -1, -4):
        a, b, c, d = first, first + 1, first + 2, first + 3
        z = out[d] * factor[d, d]
        y = (out[c] - factor[d, c] * z) * factor[c, c]
        x = (out[b] - factor[d, b] * z - factor[c, b] * y) * factor[b, b]
        w = (out[a] - factor[d, a] * z - factor[c, a] * y - factor[b, a] * x) * factor[a, a]
        out[a], out[b], out[c], out[d] = w, x, y, z
        for k in range(first):
            out[k] -= factor[d, k] * z + factor[c, k] * y + factor[b, k] * x + factor[a, k] * w


@_step
def _first_to_enter(
    corr: np.ndarray,
    active: np.ndarray,
    direction: np.ndarray,
    covariance: np.ndarray,
    slope: np.ndarray,
    size: int,
    n: int,
    limits: tuple[float, float, float, float],
) -> tuple[float, np.intp, float]:
    """The first predictor to reach the penalty within the longest step: how soon, which, its sign.

    On the way, the covariances take the last step, and the slopes the new direction. Of tied
    predictors the first enters, and the others follow at steps of length zero.
    """
    last, longest, penalty, least_gain = limits
    step = longest if longest < penalty - _LEAST_PENALTY else penalty - _LEAST_PENALTY
    entering, sign = np.intp(-1), 0.0
    together = _ROWS_AT_ONCE if size * n > _CACHED else size + 1
    for first in range(0, size or 1, together):
        stop = first + together if first + together < size else size
        for start in range(0, n, BLOCK):
            numbers = first, stop, start, last, step, penalty
            reached = _advance(corr, active, direction, covariance, slope, numbers)
            while reached and stop == size:
                j = np.uint64(start + _lowest_bit(reached))
                reached &= reached - 1
                ahead = covariance[j] - step * slope[j]
                side = 1.0 if ahead > 0 else -1.0
                if side * ahead > penalty - step:
                    gain = 1.0 - side * slope[j]
                    sooner = max(penalty - side * covariance[j], 0.0) / gain
                    if gain > least_gain and sooner < step:
                        step, entering, sign = sooner, np.intp(j), side
        last = 0.0
    return (longest if entering < 0 else step), entering, sign


@_on_vectors
def _advance(
    _: Any, corr: Any, active: Any, direction: Any, covariance: Any, slope: Any, numbers: Any
) -> Any:
    """Bring the block of predictors from ``start`` up to date. Most of the time goes here::

        first, stop, start, last, step, penalty = numbers
        covariance -= last * slope
        slope = (slope if first else 0) + direction[first:stop] @ corr[active[first:stop]]
        return abs(covariance - step * slope) > penalty - step  # as a bit for each predictor

    It is written on LLVM's vectors, which stay in the processor's registers. The loops that numba
    makes of these lines would each pass through memory.
    """
    return types.int64(corr, active, direction, covariance, slope, numbers), _write_advance


def _write_advance(context: Any, code: Any, signature: Any, values: Any) -> Any:
    corr, active, direction, covariance, slope = (
        context.make_array(kind)(context, code, value)
        for kind, value in zip(signature.args[:5], values[:5], strict=True)
    )
    first, stop, start, last, step, penalty = cgutils.unpack_tuple(code, values[5])
    block, lane = ir.VectorType(ir.DoubleType(), BLOCK), ir.IntType(32)

    def block_at(array: Any, offset: Any) -> Any:
        return code.bitcast(code.gep(array.data, [offset]), block.as_pointer())

    def repeated(number: Any) -> Any:
        one = code.insert_element(block(None), number, lane(0))
        return code.shuffle_vector(one, one, ir.VectorType(lane, BLOCK)(None))

    def plus(total: Any, number: Any, vector: Any) -> Any:
        product = code.fmul(repeated(number), vector, flags=["contract"])
        return code.fadd(total, product, flags=["contract"])

    old = [code.load(block_at(array, start), align=8) for array in (covariance, slope)]
    begun = code.select(cgutils.is_not_null(code, first), old[1], block(None))
    total, width = cgutils.alloca_once_value(code, begun), code.extract_value(corr.shape, 1)
    with cgutils.for_range(code, stop, start=first) as loop:
        row, weight = (code.load(code.gep(each.data, [loop.index])) for each in (active, direction))
        place = block_at(corr, code.add(code.mul(code.zext(row, width.type), width), start))
        code.store(plus(code.load(total), weight, code.load(place, align=8)), total)
    new = plus(old[0], code.fneg(last), old[1]), code.load(total)
    for array, vector in zip((covariance, slope), new, strict=True):
        code.store(vector, block_at(array, start), align=8)
    kind = ir.FunctionType(block, [block])
    absolute = cgutils.get_or_insert_function(code.module, kind, f"llvm.fabs.v{BLOCK}f64")
    ahead = code.call(absolute, [plus(new[0], code.fneg(step), new[1])])
    reached = code.fcmp_ordered(">", ahead, repeated(code.fsub(penalty, step)))
    return code.zext(code.bitcast(reached, ir.IntType(BLOCK)), ir.IntType(64))


@_step
def _extend_factor(
    factor: np.ndarray, corr: np.ndarray, active: np.ndarray, size: int, row: np.ndarray
) -> None:
    """Add the row of ``active[size]``, by forward substitution on four rows a pass."""
    for k in range(size + 3):
        row[k] = corr[active[k], active[size]] if k < size else 0.0
    for first in range(0, size, 4):
        a, b, c, d = first, first + 1, first + 2, first + 3
        w, x, y, z = row[a], row[b], row[c], row[d]
        for k in range(first):
            w -= factor[a, k] * row[k]
            x -= factor[b, k] * row[k]
            y -= factor[c, k] * row[k]
            z -= factor[d, k] * row[k]
        w *= factor[a, a]
        x = (x - factor[b, a] * w) * factor[b, b]
        y = (y - factor[c, a] * w - factor[c, b] * x) * factor[c, c]
        z = (z - factor[d, a] * w - factor[d, b] * x - factor[d, c] * y) * factor[d, d]
        row[a], row[b], row[c], row[d] = w, x, y, z
    pivot = 1.0
    for k in range(size):
        factor[size, k] = row[k]
        pivot -= row[k] * row[k]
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
