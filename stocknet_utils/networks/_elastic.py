"""The node-wise elastic net at one penalty: a LASSO in which stocks that are alike share a link.

The ridge makes the problem well conditioned and lets hundreds of predictors in, so coordinate
descent is both safe and far quicker than following the path through as many knots.
"""

import numpy as np
from numba import njit
from scipy import sparse

from stocknet_utils.common.errors import InputError

_TOLERANCE = 1e-10  # of a standardised coefficient
_ROUGH = 1e-3  # close enough while predictors are still entering


def elastic_net(corr: np.ndarray, penalty: float, ridge: float) -> sparse.csr_array:
    """Standardised coefficients; ``[i, j]`` is the effect of j on i.

    Stock i minimises ``RSS / (2T) + penalty * sum(abs(b)) + ridge / 2 * sum(b ** 2)``. The elastic
    net is due to Zou and Hastie (2005).

    Examples
    --------
    >>> elastic_net(np.array([[1, 0.5], [0.5, 1]]), penalty=0.2, ridge=2).toarray().round(2)
    array([[0. , 0.1],
           [0.1, 0. ]])
    """
    if not (penalty > 0 and ridge > 0):
        raise InputError(f"penalty and ridge must be positive, not {penalty} and {ridge}")
    corr = np.ascontiguousarray(corr, dtype=float)
    return sparse.csr_array(_descend(corr, float(penalty), float(ridge)))


@njit(cache=True, nogil=True, fastmath={"contract"})
def _descend(corr: np.ndarray, penalty: float, ridge: float) -> np.ndarray:
    """Solve on a working set, add the predictors that break optimality, and repeat."""
    n = len(corr)
    coefficients = np.zeros((n, n))
    members = np.empty(n, np.uint32)
    covariance = np.empty(n)  # with the residual
    for stock in range(n):
        beta, size, tolerance = coefficients[stock], 0, _TOLERANCE
        while True:
            for j in range(n):
                covariance[j] = corr[stock, j]
            for a in range(size):
                row, weight = members[a], beta[members[a]]
                if weight != 0:
                    for j in range(n):
                        covariance[j] -= weight * corr[row, j]
            size, optimal = 0, True
            for j in range(n):
                wants_in = beta[j] == 0 and abs(covariance[j]) > penalty + 10 * _TOLERANCE
                if j != stock and (wants_in or beta[j] != 0):
                    members[size] = j
                    size += 1
                    optimal &= not wants_in
            if optimal and tolerance == _TOLERANCE:
                break
            tolerance = _TOLERANCE if optimal else _ROUGH

            block, pulls = np.empty((size, size)), np.empty(size)
            for a in range(size):
                pulls[a] = covariance[members[a]]
                for b in range(size):
                    block[a, b] = corr[members[a], members[b]]
            largest = 1.0
            while largest > tolerance:
                largest = 0.0
                for a in range(size):
                    pull = pulls[a] + beta[members[a]]
                    value = (pull - min(max(pull, -penalty), penalty)) / (1 + ridge)
                    change = value - beta[members[a]]
                    if change != 0:
                        beta[members[a]] = value
                        largest = max(largest, abs(change))
                        for b in range(size):
                            pulls[b] -= change * block[a, b]
    return coefficients
