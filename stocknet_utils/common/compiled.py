"""How the kernels are compiled. The time that this takes counts in every first run."""

from functools import partial
from typing import Any

from numba import njit
from numba.extending import register_jitable

# The caller allocates every array. With no references to count, the code compiles much sooner.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

kernel: Any = partial(njit, cache=True, nogil=True, **_OPTIONS)
"""Compiles a function that Python calls."""
kernel_step: Any = partial(register_jitable, forceinline=True, **_OPTIONS)
"""Compiles a function that only kernels call. It must be called, as ``@kernel_step()``."""
