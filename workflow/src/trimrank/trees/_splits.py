"""How a batch of trees lies in memory, and the arithmetic that both growers share.

A batch is a list of splits in which split t is the root of tree t, and children follow their
parents. A child from 0 is a split; a negative child is a leaf
whose vote is `~child`. Votes are fixed point, so sums are exact in any order.

Every random draw is keyed by the node that makes it. A tree is therefore the same in any batch,
and cutting a full tree where nodes are small gives exactly the tree grown with that limit.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose
from trimrank._core.jit import hot_kernel, kernel

ONE = 60_000  # a whole vote: fits uint16, and the usual forest sizes divide it
HALF = ONE // 2
FEATURE, LEFT, RIGHT = 0, 1, 2
BATCH_ROWS = 1024  # rows times trees in a batch: what stays in the second-level cache
BATCH_TREES = 128
GROUP = 8  # features or rows in a vector, while trees grow
LANES = 32  # objects in a vector, while trees vote
LEFT_DRAW, FIRST_TRY = 0, 2  # in a node's random stream: its children's keys, then its tries


class Batch(NamedTuple):
    """Room for the splits of one batch; objects go left if their feature is at most the cut."""

    links: np.ndarray  # int32 (splits, 3): FEATURE, LEFT, RIGHT
    cuts: np.ndarray  # float32
    sizes: np.ndarray  # int32: training rows at the split
    means: np.ndarray  # int32: its vote, were it a leaf
    keys: np.ndarray  # uint64: its random stream


def aligned_empty(size: int, dtype: type) -> np.ndarray:
    """A vector that starts on a cache line."""
    spare: np.ndarray = np.empty(size + 64, dtype)
    return spare[-spare.ctypes.data % 64 // spare.itemsize :][:size]


def new_batch(max_rows: int) -> Batch:
    """Room for any batch on up to `max_rows` rows, with spare slots for writing ahead."""
    room = max(max_rows, BATCH_ROWS) + 2
    return Batch(
        np.empty((room, 3), np.int32),
        np.empty(room, np.float32),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.uint64),
    )


@kernel
def trees_per_batch(n_rows: int) -> int:
    """As many as fit."""
    return max(1, min(BATCH_ROWS // n_rows, BATCH_TREES))


@kernel
def pick(draw: np.uint64, n_choices: int) -> np.int64:
    """One of `n_choices`, from the upper half of a draw."""
    return np.int64(((draw >> np.uint64(32)) * np.uint64(n_choices)) >> np.uint64(32))


@kernel
def random_cut(draw: np.uint64, low: np.float32, high: np.float32) -> np.float32:
    """A cut in [low, high), from the lower half of a draw."""
    share = np.int64(draw & np.uint64(0xFFFFFFFF)) * 2.0**-32
    cut = np.float32(np.float64(low) + share * (np.float64(high) - np.float64(low)))
    return cut if cut < high else low


@kernel
def split_gain(left_wins: int, left_weight: int, wins: int, weight: int) -> float:
    """The reduction of variance, up to a term that is the same for every split of the node."""
    right_wins, right_weight = float(wins - left_wins), float(weight - left_weight)
    left, right = float(left_wins) * float(left_wins), right_wins * right_wins
    return (left * right_weight + right * left_weight) / (left_weight * right_weight)


@kernel
def vote_of(wins: int, weight: int) -> int:
    """The share of wins in fixed point."""
    return int(float(wins) * ONE / weight + 0.5)


@hot_kernel
def prune(batch: Batch, n_splits: int, min_split: int, room: np.ndarray) -> int:
    """Turn splits of fewer than `min_split` rows (never roots) into leaves; count those kept."""
    links, cuts, sizes, means, _ = batch
    new_index, kept_splits = room[0], room[1]
    n_kept = 0
    for split in range(n_splits):
        kept = sizes[split] >= min_split
        new_index[split] = choose(kept, n_kept, ~means[split])
        kept_splits[np.uint64(n_kept)] = split
        n_kept += int(kept)
    for to in range(n_kept):
        source = np.uint64(kept_splits[to])
        links[to, FEATURE] = links[source, FEATURE]
        for side in (LEFT, RIGHT):
            child = links[source, side]
            links[to, side] = choose(child >= 0, new_index[np.uint64(max(child, 0))], child)
        cuts[to], sizes[to], means[to] = cuts[source], sizes[source], means[source]
    return n_kept
