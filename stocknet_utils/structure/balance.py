"""How near a signed network is to two camps, with positive links inside and negative between."""

import numpy as np
from scipy import sparse

from stocknet_utils.structure.cliques import count_triangles
from stocknet_utils.structure.frustration import Frustration, Links, bound_frustration
from stocknet_utils.structure.signs import Signs, sign_matrix


def triangle_balance(signs: Signs) -> float:
    """Share of triangles with an even number of negative links; NaN if there is no triangle.

    Balance is that of Heider (1946) and of Cartwright and Harary (1956).

    Parameters
    ----------
    signs : SignedNetwork, networkx.Graph or array of shape (n_stocks, n_stocks)
        An array is symmetric, such as ``network.signs``.

    Returns
    -------
    float

    Examples
    --------
    >>> triangle_balance([[0, 1, -1], [1, 0, -1], [-1, -1, 0]])
    1.0
    """
    return count_triangles(signs).balanced_share


def walk_balance(signs: Signs) -> float:
    """Balance of the closed walks of every length: ``trace exp(B) / trace exp(|B|)``.

    A walk of k steps that ends where it began counts 1/k!, with the product of its signs above the
    line and without it below. The result lies in (0, 1], and is 1 exactly when the network is
    balanced. It falls as a network gets denser, so compare it only between networks of like size.
    The measure is that of Estrada and Benzi (2014).

    Parameters
    ----------
    signs : SignedNetwork, networkx.Graph or array of shape (n_stocks, n_stocks)
        An array is symmetric, such as ``network.signs``.

    Returns
    -------
    float

    Examples
    --------
    >>> round(walk_balance([[0, 1, 1], [1, 0, -1], [1, -1, 0]]), 3)
    0.686
    """
    matrix = sign_matrix(signs)
    return walk_share(matrix, log_walks(abs(matrix)))


def walk_share(signs: sparse.csr_array, unsigned: float) -> float:
    """:func:`walk_balance` with no checks, given the :func:`log_walks` of the bare links."""
    return min(1.0, float(np.exp(log_walks(signs) - unsigned)))


def log_walks(matrix: sparse.csr_array) -> float:
    """The logarithm of ``trace exp(matrix)``."""
    return float(np.logaddexp.reduce(np.linalg.eigvalsh(matrix.toarray())))


def frustration_index(
    signs: Signs,
    *,
    refine: bool = True,
    seed: int | np.random.Generator = 0,
) -> Frustration:
    """The fewest links whose removal leaves the network balanced, or proven bounds on it.

    Annealing finds a good split into two camps, which gives the upper bound. Negative cycles that
    share no link give the lower one. See Aref and Wilson (2019).

    Parameters
    ----------
    signs : SignedNetwork, networkx.Graph or array of shape (n_stocks, n_stocks)
        An array is symmetric, such as ``network.signs``.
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
    links = Links.of(sign_matrix(signs))
    return bound_frustration(links, refine=refine, rng=np.random.default_rng(seed))
