"""A limit on the threads of BLAS."""

from contextlib import AbstractContextManager
from functools import cache

lazy from scipy.linalg import get_blas_funcs
lazy from threadpoolctl import ThreadpoolController


def limit_blas_threads() -> AbstractContextManager:
    """Limit BLAS to one thread, and return a context manager that restores the previous limit.

    At these matrix sizes the thread pools of NumPy and SciPy only contend with each other, and running whole fits in
    parallel is faster. One thread also makes the scores independent of the core count.
    """
    return _get_controller().limit(limits=1)


@cache
def _get_controller() -> ThreadpoolController:
    """Cached, because the search for libraries runs in a C callback, which would discard a `KeyboardInterrupt`."""
    get_blas_funcs("gemm")  # SciPy's BLAS must be loaded before it can be limited.
    return ThreadpoolController()
