"""Growing a batch of trees on any rows, by partitioning row indices in place.

A row's weight and weighted target are packed in one int64 (upper and lower half), so one integer
addition per row sums both, exactly.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose
from trimrank._core.jit import hot_kernel, inlined, kernel
from trimrank._core.streams import subkey
from trimrank.trees._splits import (
    BATCH_ROWS,
    FEATURE,
    FIRST_TRY,
    LEFT,
    LEFT_DRAW,
    Batch,
    pick,
    random_cut,
    split_gain,
    vote_of,
)

_WINS = 0xFFFFFFFF


class Sample(NamedTuple):
    """One pair's training rows, and room to partition them."""

    values: np.ndarray  # float32 (features, rows)
    targets: np.ndarray  # float64
    packed: np.ndarray  # int64
    order: np.ndarray  # uint32: one permutation of the rows per tree
    spans: np.ndarray  # int64 (splits, 3): start and stop in `order`, and the sum of `packed`
    features: np.ndarray  # int64: 0..d-1, shuffled and restored at each node
    swaps: np.ndarray  # int64


@kernel
def new_sample(n_features: int, max_rows: int) -> Sample:
    """Room for any pair of up to `max_rows` rows."""
    room = max(max_rows, BATCH_ROWS) + 2
    return Sample(
        np.empty((n_features, max_rows), np.float32),
        np.empty(max_rows, np.float64),
        np.empty(max_rows, np.int64),
        np.empty(room, np.uint32),
        np.empty((room, 3), np.int64),
        np.arange(n_features),
        np.empty(n_features, np.int64),
    )


@hot_kernel
def load_sample(
    sample: Sample, X: np.ndarray, objects: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> int:
    """Copy one pair's rows in, and return the sum of their packed weights."""
    total_weight = 0.0
    for weight in weights:
        total_weight += weight
    # A power of two, so that whole and half votes stay exact.
    scale = 2.0 ** np.floor(30 - np.log2(total_weight))
    total = 0
    for row in range(len(objects)):
        for feature in range(X.shape[1]):
            sample.values[feature, row] = X[objects[row], feature]
        weight = max(1, int(weights[row] * scale + 0.5))
        sample.targets[row] = targets[row]
        sample.packed[row] = (weight << 32) + int(weight * targets[row] + 0.5)
        total += sample.packed[row]
    return total


@kernel
def mean_vote(total: int) -> int:
    """The vote of a leaf whose packed weights sum to `total`."""
    return vote_of(total & _WINS, total >> 32)


@hot_kernel
def grow_general(
    batch: Batch,
    sample: Sample,
    n_rows: int,
    total: int,
    n_trees: int,
    n_tries: int,
    min_split: int,
) -> int:
    """Grow `n_trees` from the keys at the batch's roots, and return the number of splits."""
    links, cuts, sizes, means, keys = batch
    values, targets, packed, order, spans, features, swaps = sample
    for tree in range(n_trees):
        for row in range(n_rows):
            order[tree * n_rows + row] = row
        spans[tree, 0], spans[tree, 1], spans[tree, 2] = tree * n_rows, (tree + 1) * n_rows, total

    split, n_splits = 0, n_trees
    while split < n_splits:
        start, stop, total = spans[split, 0], spans[split, 1], spans[split, 2]
        sizes[split], means[split] = stop - start, mean_vote(total)
        best, best_cut, best_left, best_gain = -1, np.float32(np.inf), 0, -1.0
        n_drawn = n_tried = 0
        while n_tried < n_tries and n_drawn < len(features):
            draw = subkey(keys[split], FIRST_TRY + n_drawn)
            swaps[n_drawn] = other = n_drawn + pick(draw, len(features) - n_drawn)
            feature = features[other]
            features[other] = features[n_drawn]
            n_drawn += 1
            low, high = _extent(values, feature, order, start, stop)
            if low < high:
                n_tried += 1
                cut = random_cut(draw, low, high)
                left = _sum_left(values, feature, cut, packed, order, start, stop)
                gain = split_gain(left & _WINS, left >> 32, total & _WINS, total >> 32)
                if gain > best_gain:
                    best, best_cut, best_left, best_gain = feature, cut, left, gain
        for drawn in range(n_drawn):
            features[swaps[drawn]] = swaps[drawn]

        # If the rows all look alike, the split has the same leaf on both sides.
        links[split, FEATURE], cuts[split] = max(best, 0), best_cut
        links[split, LEFT] = links[split, LEFT + 1] = ~means[split]
        if best >= 0:
            middle = _partition(values, best, best_cut, order, start, stop)
            for side in range(2):
                first, last = (middle, stop) if side else (start, middle)
                child_total = total - best_left if side else best_left
                if last - first < min_split or _is_pure(targets, order, first, last):
                    links[split, LEFT + side] = ~mean_vote(child_total)
                else:
                    links[split, LEFT + side] = n_splits
                    spans[n_splits, 0], spans[n_splits, 1] = first, last
                    spans[n_splits, 2] = child_total
                    keys[n_splits] = subkey(keys[split], LEFT_DRAW + side)
                    n_splits += 1
        split += 1
    return n_splits


# Unsigned indices spare these loops Numba's handling of negative ones.
@inlined
def _extent(
    values: np.ndarray, feature: int, order: np.ndarray, start: int, stop: int
) -> tuple[np.float32, np.float32]:
    low = high = values[feature, order[start]]
    for at in range(np.uint64(start + 1), np.uint64(stop)):
        value = values[feature, order[at]]
        low = value if value < low else low
        high = value if value > high else high
    return low, high


@inlined
def _sum_left(
    values: np.ndarray,
    feature: int,
    cut: np.float32,
    packed: np.ndarray,
    order: np.ndarray,
    start: int,
    stop: int,
) -> int:
    total = 0
    for at in range(np.uint64(start), np.uint64(stop)):
        total += choose(values[feature, order[at]] <= cut, packed[order[at]], 0)
    return total


@inlined
def _partition(
    values: np.ndarray, feature: int, cut: np.float32, order: np.ndarray, start: int, stop: int
) -> np.int64:
    middle = np.uint64(start)
    for at in range(np.uint64(start), np.uint64(stop)):
        row = order[at]
        order[at] = order[middle]
        order[middle] = row
        middle += np.uint64(values[feature, row] <= cut)
    return np.int64(middle)


@inlined
def _is_pure(targets: np.ndarray, order: np.ndarray, start: int, stop: int) -> bool:
    at = start + 1
    while at < stop and targets[order[at]] == targets[order[start]]:
        at += 1
    return at == stop
