"""The one way in which kernels are compiled: cached on disk, and free of the GIL."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.extending import is_jitted

# Their functions are compiled into kernels without being kernels themselves.
_PRIMITIVES = [str(Path(__file__).with_name(name)) for name in ("bits.py", "lanes.py")]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile `function` with Numba."""
    return _compile(function)


def hot_kernel(function: Callable[..., Any]) -> Any:
    """Like `kernel`, without the atomic counting of references: it cannot make or return arrays."""
    return _compile(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a small helper into each of its callers."""
    return _compile(function, inline="always")


def fast_kernel(function: Callable[..., Any]) -> Any:
    """Like `kernel`, but float sums may be reordered so that they vectorise. NaN stays NaN."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
    # Numba watches only a kernel's own file, so an edited helper elsewhere would leave stale code.
    index = getattr(getattr(compiled, "_cache", None), "_cache_file", None)
    if index is not None:
        index._source_stamp = tuple(sorted(map(_digest, _source_files(function, {*_PRIMITIVES}))))
        # This is compared before the index is read, which fails if it names a type that is gone.
        index._version = numba.__version__, index._source_stamp
    return compiled


def _source_files(function: Callable[..., Any], found: set[str]) -> set[str]:
    found.add(function.__code__.co_filename)
    for value in list(function.__globals__.values()):
        if is_jitted(value) and value.py_func.__code__.co_filename not in found:
            _source_files(value.py_func, found)
    return found


@cache
def _digest(filename: str) -> str:
    return hashlib.sha256(Path(filename).read_bytes()).hexdigest()
