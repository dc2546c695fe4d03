"""Sums that round alike on every machine's number of threads."""

from contextlib import AbstractContextManager
from functools import cache

import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS before the pools are listed)
from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager:
    """Hold linear algebra to one thread, since the order of a sum changes its last digits."""
    return _pools().limit(limits=1)


@cache
def _pools() -> ThreadpoolController:
    return ThreadpoolController()  # listing them takes milliseconds
