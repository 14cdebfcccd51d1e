"""Float sums for kernels that are vectorised by hand, so that every processor gets the same bits.

Value i goes to lane i % 8, the lanes are added by `lanes.total`, and then the last n % 8 values one
by one. Arrays are C-ordered and are indexed as if flat, without a check of bounds.
"""

from typing import Any

import numpy as np

from trimrank._core.jit import inlined
from trimrank._core.lanes import load, splat, total

LANES = 8


@inlined
def sum_of(values: np.ndarray, length: int) -> Any:
    """The sum of the first `length` values."""
    whole, sums = length - length % LANES, splat(values.dtype.type(0), LANES)
    for i in range(0, whole, LANES):
        sums = sums + load(values, i, LANES)
    result = total(sums)
    for i in range(whole, length):
        result += total(load(values, i, 1))
    return result


@inlined
def dot(one: np.ndarray, one_at: int, other: np.ndarray, other_at: int, length: int) -> Any:
    """The sum of products of `length` values from each of two positions."""
    whole, sums = length - length % LANES, splat(one.dtype.type(0), LANES)
    for i in range(0, whole, LANES):
        sums = sums + load(one, one_at + i, LANES) * load(other, other_at + i, LANES)
    result = total(sums)
    for i in range(whole, length):
        result += total(load(one, one_at + i, 1) * load(other, other_at + i, 1))
    return result
