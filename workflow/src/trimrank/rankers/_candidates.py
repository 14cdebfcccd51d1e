"""Parameters that take one value, or several to choose from on the training rows."""

from numbers import Real
from typing import Any

import numpy as np

from trimrank._core.checks import check_count
from trimrank._core.errors import InputError


def count_candidates(name: str, values: Any) -> list[int]:
    """One or more whole numbers from 1, ascending."""
    return sorted({check_count(name, value) for value in as_candidates(name, values)})


def width_candidates(name: str, values: Any) -> list[float]:
    """One or more positive numbers, ascending."""
    for value in as_candidates(name, values):
        if not (isinstance(value, Real) and 1e-3 <= float(value) <= 1e3):
            raise InputError(f"{name} must be a number from 0.001 to 1000, not {value!r}.")
    return sorted(set(map(float, as_candidates(name, values))))


def as_candidates(name: str, values: Any) -> list[Any]:
    """One value or several, as a list in their own order."""
    listed = list(values) if isinstance(values, list | tuple | range | np.ndarray) else [values]
    if not listed:
        raise InputError(f"{name} is empty. Give one value, or several to choose from.")
    return listed
