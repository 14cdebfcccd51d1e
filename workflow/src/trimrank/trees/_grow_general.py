"""Growing a batch of trees on any rows, by partitioning row indices.

Features lie in groups of eight, so that a row's group is one vector. One pass over a node's rows
then finds the extents of all eight, and one more sums the left side of a cut on each. Nodes are
split depth first, which keeps a subtree's rows in the cache. Among very many features a node
tries few of a group, and reading the others would only fill the cache: there a group is one feature.

A row's weight and weighted target are whole numbers, so sums are exact in any order. A node's two
sums are packed in one int64 (upper and lower half).
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose
from trimrank._core.jit import hot_kernel, inlined, kernel
from trimrank._core.lanes import load, splat, store, where
from trimrank._core.streams import subkey
from trimrank.trees._splits import (
    BATCH_ROWS,
    FEATURE,
    FIRST_TRY,
    GROUP,
    LEFT,
    LEFT_DRAW,
    Batch,
    aligned_empty,
    pick,
    random_cut,
    split_gain,
    vote_of,
)

_MAX_GROUPED = 128  # features
_WINS = 0xFFFFFFFF
_LOW, _HIGH, _CUT = 0, 1, 2
_MEASURED, _SUMMED = 0, 1
_U = np.uint64


class Sample(NamedTuple):
    """One pair's training rows, and room to partition them."""

    values: np.ndarray  # float32, flat (groups, rows, width)
    targets: np.ndarray  # float64
    amounts: np.ndarray  # int32 (rows, 2): the weight, and the weighted target
    packed: np.ndarray  # int64: the same two, packed
    order: (
        np.ndarray
    )  # uint32, in two halves: a node's rows lie in one, its children's in the other
    spans: np.ndarray  # int64 (splits, 3): start and stop in `order`, and the packed sums
    waiting: np.ndarray  # int64: the stack of splits still to be made
    width: int  # features in a group: GROUP or 1


class Tries(NamedTuple):
    """Room for the candidate cuts of one node."""

    features: np.ndarray  # int64: 0..d-1, shuffled and restored at each node
    swaps: np.ndarray  # int64
    tried: np.ndarray  # int64: the drawn features that vary
    bounds: np.ndarray  # float32 (3, padded features): _LOW, _HIGH and _CUT
    left: np.ndarray  # int32 (2, padded features): the `amounts` up to the cut
    visits: np.ndarray  # int64 (2, features): the last split that _MEASURED or _SUMMED a group


def new_sample(n_features: int, max_rows: int) -> tuple[Sample, Tries]:
    """Room for any pair of up to `max_rows` rows."""
    width = GROUP if n_features <= _MAX_GROUPED else 1
    room, n_groups = max(max_rows, BATCH_ROWS) + 2, -(-n_features // width)
    sample = Sample(
        aligned_empty(n_groups * max_rows * width, np.float32),
        np.empty(max_rows, np.float64),
        np.empty((max_rows, 2), np.int32),
        np.empty(max_rows, np.int64),
        np.empty(2 * room, np.uint32),
        np.empty((room, 3), np.int64),
        np.empty(room, np.int64),
        width,
    )
    sample.values.fill(0)  # the last group's spare lanes are read too
    return sample, Tries(
        np.arange(n_features),
        np.empty(n_features, np.int64),
        np.empty(n_features, np.int64),
        np.zeros((3, n_groups * width), np.float32),
        np.empty((2, n_groups * width), np.int32),
        np.empty((2, n_features), np.int64),
    )


@hot_kernel
def load_targets(sample: Sample, targets: np.ndarray, weights: np.ndarray) -> int:
    """Copy one pair's targets and weights in, and return their packed sums."""
    total_weight = 0.0
    for weight in weights:
        total_weight += weight
    # A power of two, so that whole and half votes stay exact.
    scale = 2.0 ** np.floor(30 - np.log2(total_weight))
    total = 0
    for row in range(len(targets)):
        weight = max(1, int(weights[row] * scale + 0.5))
        wins = int(weight * targets[row] + 0.5)
        sample.targets[row] = targets[row]
        sample.amounts[row, 0], sample.amounts[row, 1] = weight, wins
        sample.packed[row] = (weight << 32) + wins
        total += sample.packed[row]
    return total


@hot_kernel
def load_values(sample: Sample, X: np.ndarray, objects: np.ndarray) -> None:
    """Copy one pair's features in."""
    width, n_features = sample.width, X.shape[1]
    for row in range(len(objects)):
        for first in range(0, n_features, width):
            at = first * len(sample.targets) + row * width
            for lane in range(min(width, n_features - first)):
                sample.values[_U(at + lane)] = X[objects[row], first + lane]


@kernel
def mean_vote(total: int) -> int:
    """The vote of a leaf whose packed sums are `total`."""
    return vote_of(total & _WINS, total >> 32)


@hot_kernel
def grow_general(
    batch: Batch,
    sample: Sample,
    tries: Tries,
    n_rows: int,
    total: int,
    n_trees: int,
    n_tries: int,
    min_split: int,
) -> int:
    """Grow `n_trees` from the keys at the batch's roots, and return the number of splits."""
    links, cuts, sizes, means, keys = batch
    values, targets, _, _, order, spans, waiting, width = sample
    features, swaps, tried, bounds, left, visits = tries
    half = len(order) // 2
    for group in range(visits.shape[1]):
        visits[_MEASURED, group] = visits[_SUMMED, group] = -1
    for tree in range(n_trees):
        for row in range(n_rows):
            order[_U(tree * n_rows + row)] = row
        spans[tree, 0], spans[tree, 1], spans[tree, 2] = tree * n_rows, (tree + 1) * n_rows, total
        waiting[tree] = tree

    n_waiting = n_splits = n_trees
    while n_waiting:
        n_waiting -= 1
        split = _U(waiting[_U(n_waiting)])
        start, stop, total = spans[split, 0], spans[split, 1], spans[split, 2]
        sizes[split], means[split] = stop - start, mean_vote(total)

        # Every split of two rows is as good as the first.
        n_wanted = choose(stop - start == 2, np.int64(1), n_tries)
        n_drawn = n_tried = 0
        while n_tried < n_wanted and n_drawn < len(features):
            draw = subkey(keys[split], FIRST_TRY + n_drawn)
            swaps[_U(n_drawn)] = other = n_drawn + pick(draw, len(features) - n_drawn)
            feature = features[_U(other)]
            features[_U(other)] = features[_U(n_drawn)]
            n_drawn += 1
            group = feature & -width
            if visits[_MEASURED, _U(group)] != np.int64(split):
                visits[_MEASURED, _U(group)] = split
                if width == 1:
                    _extent(sample, start, stop, bounds, group)
                else:
                    _extents(sample, start, stop, bounds, group)
            low, high = bounds[_LOW, _U(feature)], bounds[_HIGH, _U(feature)]
            if low < high:
                bounds[_CUT, _U(feature)], tried[_U(n_tried)] = random_cut(draw, low, high), feature
                n_tried += 1
        for drawn in range(_U(n_drawn)):
            features[_U(swaps[drawn])] = swaps[drawn]

        best, best_left, best_gain = np.int64(-1), np.int64(0), -1.0
        for number in range(_U(n_tried)):
            feature = tried[number]
            group = feature & -width
            if visits[_SUMMED, _U(group)] != np.int64(split):
                visits[_SUMMED, _U(group)] = split
                if width == 1:
                    _sum_left(sample, start, stop, bounds, left, group)
                else:
                    _sums_left(sample, start, stop, bounds, left, group)
            weight, won = np.int64(left[0, _U(feature)]), np.int64(left[1, _U(feature)])
            gain = split_gain(won, weight, total & _WINS, total >> 32)
            best = choose(gain > best_gain, feature, best)
            best_left = choose(gain > best_gain, (weight << 32) + won, best_left)
            best_gain = max(gain, best_gain)

        if best < 0:  # the rows all look alike, so both sides have the same leaf
            links[split, FEATURE], cuts[split] = 0, np.inf
            links[split, LEFT] = links[split, LEFT + 1] = ~means[split]
            continue
        links[split, FEATURE], cuts[split] = best, bounds[_CUT, _U(best)]
        column = (best & -width) * len(targets) + (best & (width - 1))
        to = start + (half if start < half else -half)
        middle = _partition(values, column, width, cuts[split], order, start, stop, to)
        for side in range(2):
            first, last = (middle, to + stop - start) if side else (to, middle)
            child_total = total - best_left if side else best_left
            if last - first < min_split or _is_pure(targets, order, first, last):
                links[split, LEFT + side] = ~mean_vote(child_total)
            else:
                child = _U(n_splits)
                links[split, LEFT + side] = waiting[_U(n_waiting)] = n_splits
                spans[child, 0], spans[child, 1], spans[child, 2] = first, last, child_total
                keys[child] = subkey(keys[split], LEFT_DRAW + side)
                n_splits, n_waiting = n_splits + 1, n_waiting + 1
    return n_splits


# Unsigned indices spare these loops Numba's handling of negative ones.
@inlined
def _extent(sample: Sample, start: int, stop: int, bounds: np.ndarray, feature: int) -> None:
    """Write the lowest and highest value of a feature that is a group of its own."""
    values, order, base = sample.values, sample.order, _U(feature * len(sample.targets))
    low = high = values[base + order[_U(start)]]
    for at in range(_U(start + 1), _U(stop)):
        value = values[base + order[at]]
        low = value if value < low else low
        high = value if value > high else high
    bounds[_LOW, _U(feature)], bounds[_HIGH, _U(feature)] = low, high


@inlined
def _extents(sample: Sample, start: int, stop: int, bounds: np.ndarray, group: int) -> None:
    """Write the lowest and highest values of the features from `group`, reading from both ends."""
    values, order, base = sample.values, sample.order, group * len(sample.targets)
    low = high = load(values, base + np.int64(order[_U(start)]) * GROUP, GROUP)
    for inward in range((stop - start + 1) // 2):
        one = load(values, base + np.int64(order[_U(start + inward)]) * GROUP, GROUP)
        two = load(values, base + np.int64(order[_U(stop - 1 - inward)]) * GROUP, GROUP)
        lower, higher = where(one < two, one, two), where(one > two, one, two)
        low, high = where(lower < low, lower, low), where(higher > high, higher, high)
    store(bounds, _LOW * bounds.shape[1] + group, low)
    store(bounds, _HIGH * bounds.shape[1] + group, high)


@inlined
def _sum_left(
    sample: Sample, start: int, stop: int, bounds: np.ndarray, left: np.ndarray, feature: int
) -> None:
    """Write the sums up to the cut on a feature that is a group of its own."""
    values, order, base = sample.values, sample.order, _U(feature * len(sample.targets))
    total, cut = 0, bounds[_CUT, _U(feature)]
    for at in range(_U(start), _U(stop)):
        total += choose(values[base + order[at]] <= cut, sample.packed[order[at]], 0)
    left[0, _U(feature)], left[1, _U(feature)] = total >> 32, total & _WINS


@inlined
def _sums_left(
    sample: Sample, start: int, stop: int, bounds: np.ndarray, left: np.ndarray, group: int
) -> None:
    """Write the sums up to the cuts on the features from `group`."""
    values, amounts, base = sample.values, sample.amounts, group * len(sample.targets)
    cuts = load(bounds, _CUT * bounds.shape[1] + group, GROUP)
    weights = wins = splat(np.int32(0), GROUP)
    for at in range(_U(start), _U(stop)):
        row = sample.order[at]
        goes_left = load(values, base + np.int64(row) * GROUP, GROUP) <= cuts
        weights = weights + where(goes_left, splat(amounts[row, 0], GROUP), 0)
        wins = wins + where(goes_left, splat(amounts[row, 1], GROUP), 0)
    store(left, group, weights)
    store(left, left.shape[1] + group, wins)


@inlined
def _partition(
    values: np.ndarray,
    column: int,
    width: int,
    cut: np.float32,
    order: np.ndarray,
    start: int,
    stop: int,
    to: int,
) -> int:
    """Copy the rows to `to`, filling in from both ends; return where the right side starts."""
    middle, back = to, to + stop - start - 1
    for at in range(_U(start), _U(stop)):
        row = order[at]
        order[_U(middle)] = order[_U(back)] = row
        goes_left = int(values[_U(column + np.int64(row) * width)] <= cut)
        middle, back = middle + goes_left, back + goes_left - 1
    return middle


@inlined
def _is_pure(targets: np.ndarray, order: np.ndarray, start: int, stop: int) -> bool:
    at, first = start + 1, targets[order[_U(start)]]
    while at < stop and targets[order[_U(at)]] == first:
        at += 1
    return at == stop
