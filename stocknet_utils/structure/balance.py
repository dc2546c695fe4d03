"""How near a signed network is to two camps, with positive links inside and negative between.

Each measure takes a symmetric matrix of signs, such as ``network.signs``.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import logsumexp

from stocknet_utils.common.errors import InputError
from stocknet_utils.structure.cliques import count_triangles
from stocknet_utils.structure.frustration import Frustration, bound_frustration


def sign_matrix(signs: ArrayLike | sparse.sparray) -> sparse.csr_array:
    """Return the signs of a symmetric table as a sparse array, or say what is wrong with it."""
    try:
        matrix = sparse.csr_array(signs, dtype=float).sign()
    except (TypeError, ValueError) as error:
        raise InputError("Balance needs a square table of signs, such as network.signs.") from error
    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1] > 0
    if not square or (matrix != matrix.T).nnz or matrix.diagonal().any():
        raise InputError(
            "Balance needs a symmetric table of signs with a zero diagonal and no missing value, "
            "such as network.signs."
        )
    matrix.eliminate_zeros()
    return matrix.astype(np.int64)


def triangle_balance(signs: ArrayLike | sparse.sparray) -> float:
    """Share of triangles with an even number of negative links; NaN if there is no triangle.

    Examples
    --------
    >>> triangle_balance([[0, 1, -1], [1, 0, -1], [-1, -1, 0]])
    1.0
    """
    return count_triangles(sign_matrix(signs)).balanced_share


def walk_balance(signs: ArrayLike | sparse.sparray) -> float:
    """Balance of the closed walks of every length: ``trace exp(B) / trace exp(|B|)``.

    A walk of k steps that ends where it began counts 1/k!, with the product of its signs above
    the line and without it below. The result lies in (0, 1], and is 1 exactly when the network is
    balanced. It falls as a network gets denser, so compare it only between networks of like size.

    Examples
    --------
    >>> round(walk_balance([[0, 1, 1], [1, 0, -1], [1, -1, 0]]), 3)
    0.686
    """
    matrix = sign_matrix(signs).toarray()
    signed, unsigned = (logsumexp(np.linalg.eigvalsh(m)) for m in (matrix, np.abs(matrix)))
    return min(1.0, float(np.exp(signed - unsigned)))


def frustration_index(
    signs: ArrayLike | sparse.sparray,
    *,
    refine: bool = True,
    seed: int | np.random.Generator = 0,
) -> Frustration:
    """The fewest links whose removal leaves the network balanced, or proven bounds on it.

    Annealing finds a good split into two camps, which gives the upper bound. Negative cycles
    that share no link give the lower one.

    Parameters
    ----------
    signs : array of shape (n_stocks, n_stocks)
    refine : bool
        If the bounds differ, tighten them by linear programming (up to 3,000 links), and then by
        branch and bound (up to 150 links). A network far from balance may still keep a gap.
    seed : int or numpy.random.Generator
        For the annealing. It can move a bound, but never an exact result.

    Returns
    -------
    Frustration
        ``lower``, ``upper``, ``exact``, and the ``camps`` of the best split found.

    Examples
    --------
    >>> result = frustration_index([[0, 1, 1], [1, 0, -1], [1, -1, 0]])
    >>> result.upper, result.exact
    (1, True)
    """
    return bound_frustration(sign_matrix(signs), refine=refine, rng=np.random.default_rng(seed))


def shuffle_signs(signs: ArrayLike | sparse.sparray, rng: np.random.Generator) -> sparse.csr_array:
    """Deal the same signs out again over the same links.

    Examples
    --------
    >>> int(shuffle_signs([[0, 1, 1], [1, 0, -1], [1, -1, 0]], np.random.default_rng(0)).sum())
    2
    """
    above = sparse.triu(sign_matrix(signs), format="csr")
    above.data = rng.permutation(above.data)
    return sparse.csr_array(above + above.T)
