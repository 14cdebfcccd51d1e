"""Growing a batch of trees on bit masks. The trees are the same as those of `grow_general`.

The nodes of one depth, across all trees, go through each step together. No step branches on the
data: a list is always written to, and grows only if the item counts. So the processor works on
several nodes at once, and never has to guess.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose, count_bits
from trimrank._core.jit import hot_kernel
from trimrank._core.lanes import load, store
from trimrank._core.streams import subkey
from trimrank.trees._masks import WIDE, Masks, extent, rows_up_to
from trimrank.trees._splits import (
    BATCH_ROWS,
    FEATURE,
    FIRST_TRY,
    GROUP,
    LEFT,
    LEFT_DRAW,
    RIGHT,
    Batch,
    aligned_empty,
    pick,
    random_cut,
    vote_of,
)

_UNSHUFFLED = np.uint64(0xFEDCBA9876543210)  # the features 0..15, four bits each
_TRY_BITS = 16
_LAST_TRY = 2**_TRY_BITS - 1
_U = np.uint64

_NODE = np.dtype(
    [
        ("shuffled", "u8"),  # the features that it has not drawn
        ("best", "i8"),  # its highest gain, above the number of that try counted down; or -1
        ("tries_left", "i4"),
        ("wins", "i4"),
        ("parent", "u4"),
        ("side", "u4"),
    ]
)
_TRY = np.dtype(
    [
        ("node", "u2"),
        ("feature", "u2"),
        ("cut", "f4"),
        ("lowest", "u4"),  # where the set of rows up to the cut starts in `Masks.lowest`
        ("left_size", "i2"),
        ("left_wins", "i2"),
    ]
)


class Frontier(NamedTuple):
    """Room for the nodes of a batch while it grows."""

    rows: np.ndarray  # a set of rows for each split
    nodes: np.ndarray
    tries: np.ndarray  # of one depth
    drawing: np.ndarray  # the nodes that need another try


def new_frontier(masks: Masks) -> Frontier:
    """Room for any batch on `masks`."""
    room = BATCH_ROWS + 2
    return Frontier(
        aligned_empty(room * len(WIDE) * masks.stride, np.uint64),
        np.empty(room, _NODE),
        np.empty(room * len(masks.values), _TRY),
        np.empty(room, np.uint32),
    )


@hot_kernel
def grow_small(
    batch: Batch,
    masks: Masks,
    frontier: Frontier,
    words: tuple[int, ...],
    n_rows: int,
    n_trees: int,
    n_tries: int,
    min_split: int,
) -> int:
    """Grow `n_trees` from the keys at the batch's roots, and return the number of splits."""
    rows, nodes, width, n_wins = frontier.rows, frontier.nodes, len(words) * masks.stride, 0
    for word in words:
        n_wins += count_bits(masks.wins[word * masks.stride])
    for tree in range(n_trees):
        for at in range(0, width, GROUP):
            everything = load(masks.lowest, n_rows * len(masks.values) * width + at, GROUP)
            store(rows, tree * width + at, everything)
        batch.sizes[tree], batch.means[tree] = n_rows, vote_of(n_wins, n_rows)
        nodes[tree].wins = n_wins
    first, last = int(np.int64(0)), n_trees
    while first < last:
        n_tried = _draw_cuts(batch, masks, frontier, words, first, last, n_tries)
        _weigh_cuts(batch.sizes, masks, frontier, words, n_tried)
        first, last = last, _split(batch, frontier, first, last, min_split)
        _hand_down(batch.keys, masks.lowest, frontier, width, first, last)
    return last


@hot_kernel
def _draw_cuts(
    batch: Batch,
    masks: Masks,
    frontier: Frontier,
    words: tuple[int, ...],
    first: int,
    last: int,
    n_tries: int,
) -> int:
    """List a random cut on each of the first `n_tries` drawn features that vary in a node."""
    rows, nodes, tries, drawing = frontier
    values, stride = masks.values, masks.stride
    for split in range(_U(first), _U(last)):
        drawing[split - _U(first)] = split
        nodes[split].shuffled, nodes[split].best = _UNSHUFFLED, -1
        # Every split of two rows is as good as the first.
        nodes[split].tries_left = choose(batch.sizes[split] == 2, np.int64(1), n_tries)
    n_drawing, n_tried = _U(last - first), _U(0)
    for n_drawn in range(len(values)):
        n_waiting, n_drawing = n_drawing, _U(0)
        for at in range(n_waiting):
            split = drawing[at]
            node, draw = nodes[split], subkey(batch.keys[split], FIRST_TRY + n_drawn)
            shuffled, shift = node.shuffled, _U(4 * pick(draw, len(values) - n_drawn))
            feature = (shuffled >> shift) & _U(15)
            node.shuffled = (shuffled ^ ((feature ^ (shuffled & _U(15))) << shift)) >> _U(4)
            lowest, highest = extent(
                rows, split * len(words) * stride + np.int64(feature), stride, words
            )
            low, high = values[feature, _U(lowest)], values[feature, _U(highest)]
            tried = tries[n_tried]
            tried.node, tried.feature, tried.cut = split, feature, random_cut(draw, low, high)
            node.tries_left = tries_left = node.tries_left - int(low < high)
            drawing[n_drawing] = split
            n_tried, n_drawing = n_tried + _U(low < high), n_drawing + _U(tries_left > 0)
    return int(np.int64(n_tried))


@hot_kernel
def _weigh_cuts(
    sizes: np.ndarray, masks: Masks, frontier: Frontier, words: tuple[int, ...], n_tried: int
) -> None:
    """Count what each cut sends left, and keep each node's first best."""
    rows, nodes, tries, _ = frontier
    values, wins, lowest, _, _, stride = masks
    width = len(words) * stride
    for at in range(n_tried):
        tried = tries[at]
        node, feature = nodes[tried.node], np.int64(tried.feature)
        start = (rows_up_to(values, feature, tried.cut, words) * len(values) + feature) * width
        n_left = won = 0
        for word in range(len(words)):
            mask = word * stride + feature
            left = rows[_U(tried.node * width + mask)] & lowest[_U(start + mask)]
            n_left, won = n_left + count_bits(left), won + count_bits(left & wins[_U(mask)])
        tried.lowest, tried.left_size, tried.left_wins = start, n_left, won
        # `split_gain`, in fixed point fine enough to tell any two such small fractions apart.
        n_right, rest = sizes[tried.node] - n_left, node.wins - won
        gain = int(((won * won * n_right + rest * rest * n_left) << 30) / (n_left * n_right))
        node.best = max(node.best, (gain << _TRY_BITS) + _LAST_TRY - at)


@hot_kernel
def _split(batch: Batch, frontier: Frontier, first: int, last: int, min_split: int) -> int:
    """Write the splits `first:last`, add their children that grow, and count all splits."""
    links, cuts, sizes, means, _ = batch
    nodes, tries, n_splits = frontier.nodes, frontier.tries, _U(last)
    for split in range(_U(first), _U(last)):
        node = nodes[split]
        if node.best < 0:  # the rows all look alike, so both sides have the same leaf
            links[split, FEATURE], cuts[split] = 0, np.inf
            links[split, LEFT] = links[split, RIGHT] = ~means[split]
            continue
        best = tries[_U(~node.best & _LAST_TRY)]
        links[split, FEATURE], cuts[split] = best.feature, best.cut
        size, n_wins = np.int64(best.left_size), np.int64(best.left_wins)
        for side in range(2):
            child, mean = nodes[n_splits], vote_of(n_wins, size)
            grows = (n_wins > 0) & (n_wins < size) & (size >= min_split)
            links[split, LEFT + side] = choose(grows, np.int64(n_splits), ~mean)
            sizes[n_splits], means[n_splits] = size, mean
            child.wins, child.parent, child.side = n_wins, split, side
            n_splits += _U(grows)
            size, n_wins = sizes[split] - size, node.wins - n_wins
    return int(np.int64(n_splits))


@hot_kernel
def _hand_down(
    keys: np.ndarray, lowest: np.ndarray, frontier: Frontier, width: int, first: int, last: int
) -> None:
    """Give the new nodes `first:last` their random streams and their rows."""
    rows, nodes, tries, _ = frontier
    for split in range(_U(first), _U(last)):
        keys[split] = subkey(keys[nodes[split].parent], LEFT_DRAW + nodes[split].side)
    for at in range(0, width, GROUP):
        for split in range(first, last):
            parent, side = nodes[_U(split)].parent, nodes[_U(split)].side
            goes_left = load(lowest, tries[_U(~nodes[parent].best & _LAST_TRY)].lowest + at, GROUP)
            kept = load(rows, parent * width + at, GROUP) & (goes_left ^ -np.int64(side))
            store(rows, split * width + at, kept)
