"""A few wins and losses as bit masks, so that a node needs no loop over its rows.

A set of rows is one mask per feature, with the rows in that feature's sorted order. Its extent on a
feature is then its lowest and highest bit, and a split is counted by counting bits.

A mask has one word or several. `words` is the tuple of their positions, so that each length is
compiled apart and its loops are unrolled.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose, count_bits, highest_bit, lowest_bit
from trimrank._core.jit import hot_kernel, inlined
from trimrank._core.lanes import load, store, to_bits
from trimrank.trees._splits import GROUP, aligned_empty

NARROW, WIDE = (0,), (0, 1, 2)
_MAX_ROWS, _MAX_FEATURES = 64 * len(WIDE), 16
_WIDE_FROM = 16  # trees: fewer do not repay the making of wide masks
_PIVOTS = _MAX_ROWS  # in a feature's values, the last of each group follow the rows
_VALUES = _MAX_ROWS + _MAX_ROWS // GROUP
_U = np.uint64


class Masks(NamedTuple):
    """One pair's training rows as bit masks. A set of rows takes (words, `stride`) uint64."""

    values: np.ndarray  # float32 (features, _VALUES): sorted, then infinity, then the pivots
    wins: np.ndarray  # the set of rows that the first label wins
    lowest: np.ndarray  # for each p and feature, the set of its lowest p rows
    places: np.ndarray  # int64 (features, rows): where each row sorts
    column: np.ndarray  # float32 (rows,): one feature, unsorted
    stride: int  # the features, rounded up to whole vectors


def new_masks(n_features: int) -> Masks:
    """Room for any pair that has `mask_words`."""
    width = min(n_features, _MAX_FEATURES)
    stride = -(-width // GROUP) * GROUP
    size = len(WIDE) * stride
    return Masks(
        np.empty((width, _VALUES), np.float32),
        np.empty(size, np.uint64),
        aligned_empty(width * (_MAX_ROWS + 1) * size, np.uint64),
        np.empty((width, _MAX_ROWS), np.int64),
        np.empty(_MAX_ROWS, np.float32),
        stride,
    )


@hot_kernel
def mask_words(n_features: int, targets: np.ndarray, weights: np.ndarray, n_trees: int) -> int:
    """The words in a mask; 0 unless the rows are few, unweighted and free of ties."""
    if len(targets) > (_MAX_ROWS if n_trees >= _WIDE_FROM else 64) or n_features > _MAX_FEATURES:
        return 0
    for row in range(len(targets)):
        if weights[row] != 1 or (targets[row] != 0 and targets[row] != 1):
            return 0
    return len(NARROW) if len(targets) <= 64 else len(WIDE)


@hot_kernel
def load_masks(
    masks: Masks, X: np.ndarray, objects: np.ndarray, targets: np.ndarray, n_words: int
) -> None:
    """Sort one pair's rows, the `objects` of `X`, by each feature."""
    ordered, wins, lowest, places, column, stride = masks
    n_features, n_rows, size = len(ordered), len(targets), n_words * stride
    wins[:] = 0
    lowest[: (n_rows + 1) * n_features * size] = 0
    for feature in range(n_features):
        ordered[feature, : 64 * n_words] = np.inf
        for row in range(n_rows):
            column[row] = X[objects[row], feature]
        for row in range(n_rows):
            value, place = column[row], 0
            for other in range(n_rows):
                rival = column[other]
                place += int((rival < value) | ((rival == value) & (other < row)))
            places[feature, row], ordered[feature, place] = place, value
            wins[place // 64 * stride + feature] |= _U(targets[row] == 1) << _U(place % 64)
        for group in range(n_words * GROUP):
            ordered[feature, _PIVOTS + group] = ordered[feature, GROUP * group + GROUP - 1]
    for feature in range(n_features):
        for row in range(n_rows):
            start = ((places[feature, row] + 1) * n_features + feature) * size
            for other in range(n_features):
                place = places[other, row]
                lowest[start + place // 64 * stride + other] = _U(1) << _U(place % 64)
    step = n_features * size
    for at in range(step, (n_rows + 1) * step, GROUP):
        store(lowest, at, load(lowest, at, GROUP) | load(lowest, at - step, GROUP))


@inlined
def extent(nodes: np.ndarray, at: int, stride: int, words: tuple[int, ...]) -> tuple[int, int]:
    """The places of a node's first and last row, in the order of one feature."""
    top = len(words) - 1
    first = 64 * top + lowest_bit(nodes[_U(at + top * stride)])
    last = highest_bit(nodes[_U(at)])
    for step in range(1, len(words)):
        lower, upper = nodes[_U(at + (top - step) * stride)], nodes[_U(at + step * stride)]
        first = choose(lower != 0, 64 * (top - step) + lowest_bit(lower), first)
        last = choose(upper != 0, 64 * step + highest_bit(upper), last)
    return first, last


@inlined
def rows_up_to(values: np.ndarray, feature: int, cut: np.float32, words: tuple[int, ...]) -> int:
    """How many rows are at most `cut`: first the whole groups, then within the next."""
    start, place = feature * _VALUES, 0
    for word in range(len(words)):
        pivots = load(values, start + _PIVOTS + word * GROUP, GROUP)
        place += GROUP * count_bits(to_bits(pivots <= cut))
    return place + count_bits(to_bits(load(values, start + place, GROUP) <= cut))
