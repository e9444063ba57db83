"""Compiling kernels, with a cache that notices an edit anywhere in this package."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit

_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, so that arrays need no reference counts."""
    # numba names cache files after the function, and watches only the function's own file.
    function.__qualname__ += "_" + _SOURCES.hexdigest()[:10]
    return njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small helper into the kernels that call it."""
    return njit(forceinline=True, error_model="numpy", _nrt=False)(function)
