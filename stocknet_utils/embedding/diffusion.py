"""Vectors from where random walks end, worked out exactly in place of sampling the walks."""

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.common.inputs import as_frame
from stocknet_utils.embedding.vectors import unit_rows

_SEARCH_STEPS = 21
_RESCALE_EVERY = 7  # steps, before rounding can lose the weaker directions


def diffusion_vectors(
    weights: sparse.sparray | pd.DataFrame | np.ndarray, *, steps: int, dim: int, seed: int = 0
) -> np.ndarray:
    """Unit vectors whose dot products say how far the walks from two nodes end in the same places.

    At each step a walker stays put with probability one half, and otherwise takes a link in
    proportion to its weight. The vectors are the leading eigenvectors of that step, each multiplied
    by its eigenvalue once a step: a diffusion map. A walker who crosses a negative link counts
    against the place where it ends. See Coifman and Lafon (2006).

    Parameters
    ----------
    weights : DataFrame, array or sparse array of shape (n_nodes, n_nodes)
        Symmetric, with a link at every node.
    steps : int
    dim : int
        Cut to the number of nodes where those are fewer.
    seed : int
        Starts the search for the eigenvectors; the result hardly depends on it.

    Returns
    -------
    ndarray of shape (n_nodes, dim)

    Examples
    --------
    >>> two_pairs = sparse.csr_array(np.kron(np.eye(2), [[0, 1], [1, 0]]))
    >>> vectors = diffusion_vectors(two_pairs, steps=3, dim=2)
    >>> abs(vectors @ vectors[0]).round(2).tolist()
    [1.0, 1.0, 0.0, 0.0]
    """
    if not sparse.issparse(weights):
        weights = as_frame(weights, "weights", "a square array or DataFrame").to_numpy(dtype=float)
    weights = sparse.csr_array(weights)
    if weights.shape[0] != weights.shape[1] or not (abs(weights).sum(axis=1) > 0).all():
        raise InputError("weights must be a square table with a link in every row.")
    n_nodes = weights.shape[0]
    scale = sparse.diags_array(np.ravel(abs(weights).sum(axis=1)) ** -0.5)
    # The symmetric twin of the step has the same eigenvalues, none of them negative.
    step = (sparse.eye_array(n_nodes) + scale @ weights @ scale) / 2
    eigenvalues, directions = _leading_eigenvectors(step.tocsr(), dim, seed)
    return unit_rows(directions * eigenvalues**steps)


def _leading_eigenvectors(
    step: sparse.csr_array, n: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Step random vectors on until the leading directions remain: subspace iteration."""
    n_nodes = step.shape[0]
    basis = np.random.RandomState(seed).normal(size=(n_nodes, min(n, n_nodes) + n // 2))
    rough_step, basis = step.astype(np.float32), basis.astype(np.float32)  # its errors die away
    for taken in range(1, _SEARCH_STEPS + 1):
        basis = rough_step @ basis
        if taken % _RESCALE_EVERY == 0:
            basis = linalg.lu(basis, permute_l=True, check_finite=False)[0]
    basis = linalg.qr(basis.astype(float), mode="economic", check_finite=False)[0]
    stepped = step @ basis
    squares, turns = np.linalg.eigh(stepped.T @ stepped)
    squares, directions = squares[::-1][:n], basis @ turns[:, ::-1][:, :n]
    largest = np.take_along_axis(directions, abs(directions).argmax(axis=0)[None], axis=0)
    return np.sqrt(squares.clip(min=0)), directions * np.sign(largest)
