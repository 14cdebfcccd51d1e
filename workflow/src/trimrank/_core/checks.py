"""Checks of parameters and of memory, with messages that say what to do."""

from collections.abc import Collection
from contextlib import suppress
from numbers import Integral
from pathlib import Path
from typing import Any

import psutil

from trimrank._core.errors import InputError


def check_count(name: str, value: Any, minimum: int = 1) -> int:
    """Return `value` if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    """Refuse a `value` that is not one of `choices`."""
    if value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_memory(n_bytes: float, what: str, ways_out: str) -> None:
    """Refuse work that would need more memory than this process can get."""
    available = available_memory()
    if n_bytes > available:
        raise MemoryError(
            f"{what} would need about {n_bytes / 1e9:,.1f} GB, and {available / 1e9:,.1f} GB "
            f"are available. {ways_out}"
        )


def available_memory() -> int:
    """Free bytes, within the address-space limit and the container's limit if there are any."""
    limits = [psutil.virtual_memory().available]
    process = psutil.Process()
    if hasattr(process, "rlimit"):
        address_space = process.rlimit(psutil.RLIMIT_AS)[0]
        if address_space != psutil.RLIM_INFINITY:
            limits.append(address_space - process.memory_info().vms)
    with suppress(OSError, ValueError):
        limits.append(
            int(Path("/sys/fs/cgroup/memory.max").read_text()) - process.memory_info().rss
        )
    return max(min(limits), 0)
