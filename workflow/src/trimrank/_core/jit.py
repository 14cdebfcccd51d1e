"""The one way in which kernels are compiled: cached on disk, and free of the GIL.

No kernel uses fast math. A helper is optimised once alone and once more inside each caller, and
which copy runs depends on what the process has loaded. If the compiler may reorder sums, the copies
round differently, and so do an empty cache and a full one. `_core.sums` has fast sums in fixed order.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from numbers import Number
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

# Their functions are compiled into kernels without being kernels themselves.
_PRIMITIVES = [str(Path(__file__).with_name(name)) for name in ("jit.py", "bits.py", "lanes.py")]
_STAMPS: dict[str, str] = {}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` with Numba."""
    return _compile(function)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """Like `kernel`, without the atomic counting of references: it cannot make or return arrays."""
    return _compile(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small helper into each of its callers."""
    return _compile(function, inline="always")


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Numba watches only a kernel's own file, so an edited helper elsewhere would leave stale code.
    # It does name the cached files after the function.
    function.__qualname__ += f"_{_stamp(function)}"
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return numba.njit(**options)(function)


def _stamp(function: Callable[..., Any]) -> str:
    """A digest of the function's file, and of the kernels and constants that the file imports."""
    file = function.__code__.co_filename
    if file not in _STAMPS:
        parts = [_digest(name) for name in (file, *_PRIMITIVES)]
        for value in function.__globals__.values():
            if is_jitted(value):
                parts.append(value.py_func.__qualname__)
            elif isinstance(value, Number):
                parts.append(repr(value))
        _STAMPS[file] = hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]
    return _STAMPS[file]


@cache
def _digest(filename: str) -> str:
    return hashlib.sha256(Path(filename).read_bytes()).hexdigest()
