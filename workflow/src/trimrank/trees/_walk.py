"""Walking large trees from the root.

One walk is a chain of loads, each waiting for the last. So many objects go down a tree together, a
few levels at a time, and those that have arrived then leave the list. For that the tree is laid
out again as nodes whose children are neighbours, and whose leaves lead to themselves.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import choose
from trimrank._core.jit import hot_kernel, inlined, kernel
from trimrank.trees._splits import FEATURE, LANES, LEFT

IN_FLIGHT = 512
_U = np.uint64
_NODE = np.dtype([("cut", "f4"), ("column", "u4"), ("left", "u4"), ("vote", "i4")])


class Walkers(NamedTuple):
    """Room for a batch's nodes, and for the objects on their way."""

    nodes: np.ndarray  # the roots, then the two children of each split
    starts: np.ndarray  # uint64: where an object's first feature lies, above 16 bits of its number
    places: np.ndarray  # uint64: the node that it has reached
    votes: np.ndarray  # int32, by the objects' numbers


def new_walkers(max_splits: int) -> Walkers:
    """Room for batches of up to `max_splits`."""
    lists = np.empty((2, IN_FLIGHT), np.uint64)
    return Walkers(
        np.empty(3 * max_splits, _NODE), lists[0], lists[1], np.empty(IN_FLIGHT, np.int32)
    )


@kernel
def walk(links: np.ndarray, cuts: np.ndarray, root: int, values: np.ndarray, lane: int) -> int:
    """One tree's vote on the object whose features are `values[:, lane]`."""
    node = root
    while node >= 0:
        node = links[node, LEFT + int(values[links[node, FEATURE], lane] > cuts[node])]
    return ~node


@hot_kernel
def lay_out(links: np.ndarray, cuts: np.ndarray, n_trees: int, nodes: np.ndarray) -> None:
    """Write a batch's `nodes`. A node that is no leaf has a negative vote."""
    for tree in range(n_trees):
        _place(links, cuts, n_trees, tree, nodes, tree)
    for split in range(len(cuts)):
        for side in range(2):
            child = np.int64(links[_U(split), LEFT + side])
            _place(links, cuts, n_trees, child, nodes, n_trees + 2 * split + side)


@inlined
def _place(
    links: np.ndarray, cuts: np.ndarray, n_trees: int, child: int, nodes: np.ndarray, at: int
) -> None:
    node, split = nodes[_U(at)], _U(max(child, 0))
    node.cut = choose(child < 0, np.float32(np.inf), cuts[split])
    node.column, node.vote = links[split, FEATURE] * LANES, ~child
    node.left = choose(child < 0, at, n_trees + 2 * child)


@hot_kernel
def walk_together(walkers: Walkers, root: int, values: np.ndarray, first: int, count: int) -> None:
    """Write a tree's `walkers.votes` on `count` objects of `values`, from the block `first`."""
    nodes, starts, places, votes = walkers
    size = values.shape[1] * LANES
    for query in range(count):
        start = (first + query // LANES) * size + query % LANES
        starts[_U(query)], places[_U(query)] = (start << 16) + query, root
    while count:
        for at in range(_U(count)):
            places[at] = _step(nodes, values, starts[at] >> _U(16), places[at])
        for at in range(_U(count)):
            places[at] = _step(nodes, values, starts[at] >> _U(16), places[at])
        n_left = _U(0)
        for at in range(_U(count)):
            start = starts[at]
            place = _step(nodes, values, start >> _U(16), places[at])
            votes[start & _U(0xFFFF)] = vote = nodes[place].vote
            starts[n_left], places[n_left] = start, place
            n_left += _U(vote < 0)
        count = int(np.int64(n_left))


@inlined
def _step(nodes: np.ndarray, values: np.ndarray, start: np.uint64, place: np.uint64) -> np.uint64:
    node = nodes[place]
    return _U(node.left) + _U(values.flat[start + _U(node.column)] > node.cut)
