"""The table of signs on which balance is measured."""

from typing import TypeAlias

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from stocknet_utils.common.errors import InputError
from stocknet_utils.networks.signed import Network, SignedNetwork, as_signed

Signs: TypeAlias = Network | ArrayLike | sparse.sparray


def sign_matrix(signs: Signs) -> sparse.csr_array:
    """The signs of a network or of a symmetric table, or an error that says what is wrong."""
    if isinstance(signs, SignedNetwork | nx.Graph):
        return as_signed(signs).signs
    try:
        if not sparse.issparse(signs):
            signs = np.asarray(signs, dtype=float)
        matrix = sparse.csr_array(signs, dtype=float).sign()
    except (TypeError, ValueError) as error:
        raise InputError("Balance needs a network, or a square table of signs.") from error
    square = matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1] > 0
    if not square or (matrix != matrix.T).nnz or matrix.diagonal().any():
        raise InputError(
            "Balance needs a symmetric table of signs with a zero diagonal and no missing value, "
            "such as network.signs."
        )
    matrix.eliminate_zeros()
    return matrix.astype(np.int64)
