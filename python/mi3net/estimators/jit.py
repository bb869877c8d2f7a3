"""The one place that sets Numba's options."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import register_jitable

# Lets sums vectorise, but keeps infinities and NaN meaningful.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(function, cache=True, **options)
    except RuntimeError:  # nowhere to write a cache, as in a read-only container
        return numba.njit(function, **options)


def jit(function: Callable[..., Any]) -> Any:
    """Compile on first call, with strict floating point."""
    # Left unset, it would be inherited from whichever caller happened to compile it first.
    return _compiled(function, fastmath=False)


def jit_fast(function: Callable[..., Any]) -> Any:
    """Compile on first call, and let the compiler reorder arithmetic."""
    return _compiled(function, fastmath=_FAST_MATH)


def jit_inline(function: Callable[..., Any]) -> Any:
    """Leave a plain Python function, which compiled callers take into their own loops. It meets no NaN."""
    return register_jitable(forceinline=True, fastmath=_FAST_MATH | {"nnan"}, error_model="numpy")(function)
