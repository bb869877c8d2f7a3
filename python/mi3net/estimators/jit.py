"""The one place that sets Numba's options, and a cache of compiled code that cannot go stale.

Compiled code has the functions that it calls, and the constants that it reads, built in. Numba's own cache
watches only the date of the function's file, and pip leaves that cache behind in an upgrade. Here a
function's cache files are named after a digest of everything that it reaches. So any change that matters
compiles it again, and no other change does.
"""

import hashlib
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pickle import UnpicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.extending import register_jitable

# Lets sums vectorise, but keeps infinities and NaN meaningful.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
# A cache that is full, read-only or cut off costs only time. RuntimeError says that no folder is writable.
_CACHE_TROUBLE = (OSError, RuntimeError, EOFError, UnpicklingError)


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


def _compiled(function: Callable[..., Any], fastmath: bool | set[str]) -> Any:
    # No C code calls these functions, and a wrapper for it would take a tenth of the time to compile.
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = numba.njit(function, fastmath=fastmath, **options)
    compiled._cache = _Cache(compiled)
    return compiled


class _Cache(NullCache):
    """Opens Numba's cache only when code is needed. By then all that the function calls is defined."""

    def __init__(self, compiled: Any) -> None:
        self._compiled = compiled

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(*_CACHE_TROUBLE):
            return self._opened().load_overload(sig, target_context)

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(*_CACHE_TROUBLE):
            self._opened().save_overload(sig, cres)

    def _opened(self) -> Any:
        function = self._compiled.py_func
        # An inlined function does not carry its options, so the code that sets them counts too.
        ingredients = _ingredients([self._compiled, jit_inline], function.__module__.partition(".")[0], set())
        digest = hashlib.sha256("\n".join(ingredients).encode()).hexdigest()[:16]
        cache: Any = FunctionCache(function)
        cache._cache_file = IndexDataCacheFile(cache.cache_path, f"{function.__name__}-{digest}", digest)
        return cache


def _ingredients(value: Any, package: str, seen: set[FunctionType]) -> Iterator[str]:
    """Text for a value and, for a function of ``package``, for its code and all that this code names."""
    function = inspect.unwrap(value) if callable(value) else None
    parts: list[Any] = []
    if isinstance(function, FunctionType) and function.__module__.partition(".")[0] == package:
        yield function.__qualname__
        if function not in seen:
            seen.add(function)
            enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
            options = sorted(getattr(value, "targetoptions", {}).items())
            parts = [function.__code__, function.__defaults__, enclosed, options, _named(function, package)]
    elif isinstance(value, type) and value.__module__.partition(".")[0] == package:
        members = (getattr(member, "fget", member) for member in vars(value).values())
        parts = [value.__name__, getattr(value, "_fields", ()), [*filter(callable, members)]]
    elif isinstance(value, CodeType):
        yield value.co_code.hex()
        parts = [value.co_names, value.co_varnames, value.co_consts]
    elif isinstance(value, list | tuple | set | frozenset):
        yield f"{len(value)} items"
        parts = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {value.tobytes().hex()}"
    elif isinstance(value, ModuleType):
        yield value.__name__
    else:  # a number, a type or a library's function, without its address
        yield re.sub(r" at 0x\w+", "", str(value))
    for part in parts:
        yield from _ingredients(part, package, seen)


def _named(function: FunctionType, package: str) -> list[Any]:
    """The globals that a function uses, and what it takes from the package's own modules among them."""
    names: set[str] = set()
    codes = [function.__code__]
    for code in codes:
        names.update(code.co_names)
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    values = [function.__globals__[name] for name in sorted(names & function.__globals__.keys())]
    ours = [item for item in values if isinstance(item, ModuleType) and item.__name__.startswith(package)]
    return values + [vars(module)[name] for module in ours for name in sorted(names & vars(module).keys())]
