"""Margins, the form in which every aggregator reads a matrix.

The margin of i over j is `P[i, j] - P[j, i]`. An order's *value*, the sum of the margins of
earlier over later labels, is twice its agreement less a constant, so both have the same best order.
Margins are int64 fixed point, scaled per matrix by a power of two so that no sum overflows. Sums
are then exact: a search needs no tolerance, and whole weights keep their ties.
"""

import math
from typing import Any

import numpy as np

from trimrank._core.errors import InputError
from trimrank._core.jit import kernel


def as_matrices(P: Any, name: str = "P") -> np.ndarray:
    """`P` as a numeric array of shape (N, N) or (n, N, N)."""
    if hasattr(P, "toarray"):
        P = P.toarray()
    if hasattr(P, "columns") and set(P.columns) == set(P.index):
        P = P.loc[list(P.columns)]
    try:
        matrices = np.asarray(P)
        if matrices.dtype.kind not in "biufc":
            matrices = matrices.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a square matrix of numbers: {error}") from None
    if matrices.dtype.kind == "c":
        raise InputError(f"{name} must hold real weights, not complex numbers.")
    if matrices.ndim not in (2, 3) or matrices.shape[-1] != matrices.shape[-2]:
        raise InputError(
            f"{name} must be square, of shape (N, N) or (n, N, N) for N labels, not {matrices.shape}."
        )
    return matrices


def clean_weights(matrices: np.ndarray, first: int | None, name: str = "P") -> np.ndarray:
    """A float64 copy of a batch with a zero diagonal. `first` is where it lies in the user's batch."""
    weights = np.array(matrices, dtype=np.float64, order="C")
    labels = np.arange(weights.shape[-1])
    weights[:, labels, labels] = 0
    if not (weights.min() >= 0 and weights.max() < np.inf):
        at, row, column = np.argwhere(~(np.isfinite(weights) & (weights >= 0)))[0]
        place = f"{row}, {column}" if first is None else f"{first + at}, {row}, {column}"
        weight = weights[at, row, column]
        raise InputError(
            f"{name}[{place}] is {'NaN' if np.isnan(weight) else weight}, which is not a weight. Use a "
            "finite number that is not negative, and 0 in both directions for a missing pair."
        )
    return weights


@kernel
def to_margins(weights: np.ndarray) -> np.ndarray:
    """The margins of a batch. They are rounded away from zero, so that each keeps its sign."""
    n_matrices, n_labels, _ = weights.shape
    margins = np.empty(weights.shape, np.int64)
    bits = min(60 - 2 * math.frexp(n_labels)[1], 52)
    for m in range(n_matrices):
        largest = 0.0
        for i in range(n_labels):
            for j in range(i):
                largest = max(largest, abs(weights[m, i, j] - weights[m, j, i]))
        # Two factors, since one could overflow for tiny weights.
        shift = bits - math.frexp(largest)[1]
        half, rest = 2.0 ** (shift // 2), 2.0 ** (shift - shift // 2)
        for i in range(n_labels):
            for j in range(i + 1):
                margin = weights[m, i, j] - weights[m, j, i]
                size = max(int(np.ceil(abs(margin) * half * rest)), 1)
                margins[m, i, j] = size * (int(margin > 0) - int(margin < 0))
                margins[m, j, i] = -margins[m, i, j]
    return margins


@kernel
def order_value(margins: np.ndarray, order: np.ndarray) -> int:
    """The sum of the margins of earlier over later labels."""
    value = 0
    for a in range(len(order)):
        row = margins[order[a]]
        for b in range(a + 1, len(order)):
            value += row[np.uint64(order[np.uint64(b)])]
    return value
