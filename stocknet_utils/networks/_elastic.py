"""The node-wise elastic net at one penalty: a LASSO in which stocks that are alike share a link.

The ridge makes the problem well conditioned and lets hundreds of predictors in, so coordinate
descent is both safe and far quicker than following the path through as many knots. Each sweep
takes the predictors in a new order: in a fixed one, it crawls when they share a strong factor.
"""

import numpy as np
from scipy import sparse

from stocknet_utils.common.compiled import kernel
from stocknet_utils.common.errors import InputError

_TOLERANCE = 1e-10  # of a standardised coefficient
_ROUGH = 1e-4  # close enough for each predictor that is about to enter
_FEW = 4  # with no more about to enter, the next solution is likely to be the last
_NEAR = 0.99  # of the penalty; a predictor that pulls so hard may pass it when others move
_RECRUITS = 64  # about the most that enter in the first round; it doubles with each
_BLOCK = 256  # stocks whose coefficients are held in full at once
_LANES = 16  # the kernel sums so many days at once, and any left over singly


def elastic_net(standardised: np.ndarray, penalty: float, ridge: float) -> sparse.csr_array:
    """Each column's regression on the others; ``[i, j]`` is the effect of j on i.

    Stock i minimises ``RSS / (2T) + penalty * sum(abs(b)) + ridge / 2 * sum(b ** 2)``. The elastic
    net is due to Zou and Hastie (2005).

    Examples
    --------
    >>> data = 1.5**0.5 * np.array([[1, 1], [0, -1], [-1, 0]])  # with a correlation of 0.5
    >>> elastic_net(data, penalty=0.2, ridge=2).toarray().round(2)
    array([[0. , 0.1],
           [0.1, 0. ]])
    """
    if not (penalty > 0 and ridge > 0):
        raise InputError(f"penalty and ridge must be positive, not {penalty} and {ridge}")
    data = standardised / np.sqrt(len(standardised))
    if len(data) > data.shape[1]:
        data = np.linalg.qr(data, mode="r")  # fewer rows with the same products
    series = np.ascontiguousarray(np.pad(data.T, [(0, 0), (0, -len(data) % _LANES)]))
    blocks = np.split(np.arange(len(series)), range(_BLOCK, len(series), _BLOCK))
    fits = (_regress(series, stocks, float(penalty), float(ridge)) for stocks in blocks)
    return sparse.vstack([sparse.csr_array(fit) for fit in fits], format="csr")


def _regress(series: np.ndarray, stocks: np.ndarray, penalty: float, ridge: float) -> np.ndarray:
    """Solve among some predictors, add those that break optimality most, and repeat."""
    coefficients, residuals = np.zeros((len(stocks), len(series))), series[stocks]
    errors, members = np.ones(len(stocks)), np.empty(len(series), np.uint32)
    recruits = _RECRUITS
    while len(unsolved := np.flatnonzero(errors)):
        pulls = np.abs(residuals[unsolved] @ series.T)
        pulls[np.arange(len(unsolved)), stocks[unsolved]] = 0
        fits = coefficients, residuals, errors
        _descend(series, unsolved, pulls, fits, members, penalty, ridge, recruits)
        recruits = min(2 * recruits, len(series))
    return coefficients


@kernel(fastmath=True)
def _descend(
    series: np.ndarray,
    rows: np.ndarray,
    pulls: np.ndarray,
    fits: tuple[np.ndarray, np.ndarray, np.ndarray],
    members: np.ndarray,
    penalty: float,
    ridge: float,
    recruits: int,
) -> None:
    """One round for these rows of the fits. A row's error becomes 0 once it proves optimal."""
    coefficients, residuals, errors = fits
    n_stocks, n_days = series.shape
    for at in range(len(rows)):
        row, bar, top, entering = rows[at], penalty + 10 * _TOLERANCE, 1.0, 0
        for j in range(n_stocks):
            pulls[at, j] *= coefficients[row, j] == 0
            entering += pulls[at, j] > bar
        if not entering and errors[row] == _TOLERANCE:
            errors[row] = 0
            continue
        errors[row] = _ROUGH * min(entering, 100) if entering > _FEW else _TOLERANCE
        bar *= _NEAR
        for _ in range(8 if entering > recruits else 0):  # bisection is quicker than a sort
            trial, passed = (bar + top) / 2, 0
            for j in range(n_stocks):
                passed += pulls[at, j] > trial
            bar, top = (trial, top) if passed >= recruits else (bar, trial)
        size = 0
        for j in range(n_stocks):
            members[size] = j
            size += (pulls[at, j] > bar) | (coefficients[row, j] != 0)

        draw, largest = 1, 1.0
        while largest > errors[row]:
            largest = 0.0
            for a in range(size):
                draw = (draw * 1664525 + 1013904223) & 0xFFFFFFFF  # a congruential generator
                b = a + (draw * (size - a) >> 32)
                stock = members[b]
                members[a], members[b] = stock, members[a]
                pull = coefficients[row, stock]
                for day in range(n_days):
                    pull += series[stock, day] * residuals[row, day]
                value = (pull - min(max(pull, -penalty), penalty)) / (1 + ridge)
                change = value - coefficients[row, stock]
                if change != 0:
                    coefficients[row, stock] = value
                    largest = max(largest, abs(change))
                    for day in range(n_days):
                        residuals[row, day] -= change * series[stock, day]
