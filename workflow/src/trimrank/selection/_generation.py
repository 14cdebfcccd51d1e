"""The proxy scores of many sets of pairs at once, with one vector lane for each set.

A label gets one half vote per pair that it is in, one more for each win and one less for each loss;
so its votes in all sets are sums over the bits of its pairs. The cost depends on the rankings'
lengths, not on the size of the sets.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from trimrank._core.bits import prefetch
from trimrank._core.jit import hot_kernel, inlined, kernel
from trimrank._core.lanes import aligned, convert, from_bits, load, splat, store, where
from trimrank._core.threads import slices, thread_map
from trimrank.rankings._records import row_pointers
from trimrank.selection._members import WIDTH
from trimrank.selection._proxy import Proxy

_HALF = WIDTH // 2  # sets in one word of bits
_NIBBLE = 15  # two sets share a byte, so this many rows can be added before one overflows
_SHORT = 120  # up to this length, comparing all labels beats sorting and its sums fit int16
_ROW = WIDTH + 8  # not a power of two, whose multiples would compete for the same cache lines
_U = np.uint64


class Neighbours(NamedTuple):
    """Each label's candidates, and each entry's better and worse labels."""

    indptr: np.ndarray  # by label
    rivals: np.ndarray  # uint32: the other label
    pairs: np.ndarray  # uint32: the position in the candidates
    ranked: np.ndarray  # uint32: each object's labels, the best first
    spans: np.ndarray  # (entries by label, 4): start and stop of the better ones, and of the worse


def list_neighbours(proxy: Proxy, candidates: np.ndarray) -> Neighbours:
    """What all generations on these rankings and candidates share."""
    n_entries, n_labels = proxy.indptr[-1], len(proxy.column_ptr) - 1
    ends = np.argsort(candidates.ravel(), kind="stable")
    objects = np.repeat(np.arange(len(proxy.weights)), np.diff(proxy.indptr))
    places = objects * (2 * n_labels + 1) + proxy.centred[:n_entries]
    order = np.argsort(places, kind="stable")
    own, rows = places[proxy.column_entries], proxy.column_objects
    ties = places[order].searchsorted(own, "left"), places[order].searchsorted(own, "right")
    return Neighbours(
        row_pointers(candidates.ravel(), n_labels),
        candidates.ravel()[ends ^ 1].astype(np.uint32),
        (ends >> 1).astype(np.uint32),
        proxy.labels[order].astype(np.uint32),
        np.column_stack([proxy.indptr[rows], *ties, proxy.indptr[rows + 1]]),
    )


def new_votes(proxy: Proxy, n_pairs: int) -> np.ndarray:
    """Room for the half votes of every entry in `WIDTH` sets of `n_pairs`."""
    narrow = 2 * min(n_pairs, len(proxy.column_ptr)) < 2**15
    return np.empty((proxy.indptr[-1], WIDTH), np.int16 if narrow else np.int32)


def score_sets(
    proxy: Proxy,
    neighbours: Neighbours,
    members: np.ndarray,
    n_sets: int,
    votes: np.ndarray,
    n_jobs: int | None,
) -> np.ndarray:
    """The scores of `n_sets`, where bit s of `members[candidate]` (two uint64) is for set s."""
    products = np.empty((len(proxy.weights), WIDTH), np.int64)
    for length, work in [
        (len(proxy.column_ptr) - 1, partial(_count_votes, proxy, neighbours, members, votes)),
        (len(products), partial(_rank_products, proxy, votes, n_sets, products)),
    ]:
        parts = [(part.start, part.stop) for part in slices(length, max(48, length // 24))]
        list(thread_map(work, parts, n_jobs))
    return _weigh(proxy.weights, products)[:n_sets]


@kernel
def _count_votes(
    proxy: Proxy,
    neighbours: Neighbours,
    members: np.ndarray,
    votes: np.ndarray,
    labels: tuple[int, int],
) -> None:
    held = aligned(np.zeros(len(neighbours.indptr) * _HALF, np.uint8))  # a row for each rival
    in_use = np.empty(len(neighbours.indptr), np.uint32)
    _add_votes(proxy, neighbours, members.ravel(), votes, labels, held, in_use)


@hot_kernel
def _add_votes(
    proxy: Proxy,
    neighbours: Neighbours,
    words: np.ndarray,
    votes: np.ndarray,
    labels: tuple[int, int],
    held: np.ndarray,
    in_use: np.ndarray,
) -> None:
    indptr, rivals, pairs, ranked, spans = neighbours
    entries = proxy.column_entries
    zero, byte = splat(votes.dtype.type(0), _HALF), np.uint8(0)
    for label in range(labels[0], labels[1]):
        n_used, last = 0, _U(indptr[label + 1])
        for at in range(_U(indptr[label]), last):
            prefetch(words, 2 * np.int64(pairs[min(at + _U(64), last - _U(1))]))
            word, in_use[_U(n_used)] = _U(2) * pairs[at], at
            n_used += int(words[word] | words[word + _U(1)] != 0)
        for used in range(n_used):
            word, in_use[used] = _U(2) * pairs[in_use[used]], rivals[in_use[used]]
            low, high = from_bits(words[word]), from_bits(words[word + _U(1)])
            store(held, in_use[used] * _HALF, convert(low, byte) | convert(high, byte) * 16)
        low_degree, high_degree = _add_rows(held, in_use, 0, n_used, zero, zero)
        for at in range(proxy.column_ptr[label], proxy.column_ptr[label + 1]):
            entry, upcoming = entries[at], min(at + 1, len(spans) - 1)
            for line in range(0, WIDTH, 32):
                prefetch(votes, entry * WIDTH + line)
            for line in range(spans[upcoming, 0], spans[upcoming, 0] + 64, 16):
                prefetch(ranked, line)
            low_loss, high_loss = _add_rows(held, ranked, spans[at, 0], spans[at, 1], zero, zero)
            low_votes, high_votes = _add_rows(
                held,
                ranked,
                spans[at, 2],
                spans[at, 3],
                low_degree - low_loss,
                high_degree - high_loss,
            )
            store(votes, entry * WIDTH, low_votes)
            store(votes, entry * WIDTH + _HALF, high_votes)
        for used in range(n_used):
            store(held, in_use[used] * _HALF, splat(byte, _HALF))


@inlined
def _add_rows(
    held: np.ndarray, rows: np.ndarray, start: int, stop: int, low: Any, high: Any
) -> tuple[Any, Any]:
    """Add the low and the high halves of the bytes in `rows[start:stop]` of `held`."""
    for first in range(start, stop, _NIBBLE):
        both = splat(np.uint8(0), _HALF)
        if first + _NIBBLE <= stop:  # the same loop, unrolled
            for step in range(_NIBBLE):
                both += load(held, rows[_U(first + step)] * _HALF, _HALF)
        else:
            for at in range(first, stop):
                both += load(held, rows[_U(at)] * _HALF, _HALF)
        low, high = low + convert(both & 15, low), high + convert(both >> 4, high)
    return low, high


@kernel
def _rank_products(
    proxy: Proxy, votes: np.ndarray, n_sets: int, products: np.ndarray, rows: tuple[int, int]
) -> None:
    """For each object and set, the sum of predicted position times centred rank."""
    for row in range(rows[0], rows[1]):
        start, stop = proxy.indptr[row], proxy.indptr[row + 1]
        if stop - start <= _SHORT:
            _compare_all(proxy.centred, votes, start, stop, products[row])
        else:
            _count_places(proxy.centred[start:stop], votes[start:stop], n_sets, products[row])


@hot_kernel
def _compare_all(
    centred: np.ndarray, votes: np.ndarray, start: int, stop: int, products: np.ndarray
) -> None:
    """Of two entries, the one behind adds its centred rank; in a tie that is the later one."""
    if_all_tied = 0
    for entry in range(start, stop):
        if_all_tied += (entry - start) * centred[entry]
    for half in range(0, WIDTH, _HALF):
        changes = splat(np.int32(0), _HALF)
        for entry in range(start, stop):
            own, change = load(votes, entry * WIDTH + half, _HALF), splat(np.int16(0), _HALF)
            for later in range(entry + 1, stop):
                gap = splat(np.int16(centred[_U(entry)] - centred[_U(later)]), _HALF)
                change += where(load(votes, later * WIDTH + half, _HALF) > own, gap, 0)
            changes += convert(change, changes)
        store(products, half, convert(changes, if_all_tied) + if_all_tied)


@kernel
def _count_places(
    centred: np.ndarray, votes: np.ndarray, n_sets: int, products: np.ndarray
) -> None:
    """A counting sort. A cell holds a count of entries, and above it their summed centred ranks."""
    highest = load(votes, 0, WIDTH)
    for entry in range(len(centred)):
        own = load(votes, entry * WIDTH, WIDTH)
        highest = where(own > highest, own, highest)
    most = np.empty(WIDTH, votes.dtype)
    store(most, 0, highest)
    _sort_by_counts(centred, votes, np.zeros((most.max() + 1, _ROW), np.int64), n_sets, products)


@hot_kernel
def _sort_by_counts(
    centred: np.ndarray, votes: np.ndarray, cells: np.ndarray, n_sets: int, products: np.ndarray
) -> None:
    for first in range(0, n_sets, 4):
        one = two = three = four = 0
        for entry in range(len(centred)):
            rank = np.int64(centred[entry])
            one += _enter(cells, votes[entry, _U(first)], _U(first), rank)
            two += _enter(cells, votes[entry, _U(first + 1)], _U(first + 1), rank)
            three += _enter(cells, votes[entry, _U(first + 2)], _U(first + 2), rank)
            four += _enter(cells, votes[entry, _U(first + 3)], _U(first + 3), rank)
        products[first], products[first + 1] = one, two
        products[first + 2], products[first + 3] = three, four
    for first in range(0, n_sets, 8):
        ahead, product = splat(np.int64(0), 8), load(products, first, 8)
        for level in range(len(cells) - 1, -1, -1):
            cell = load(cells, level * _ROW + first, 8)
            product += (ahead & 0xFFFF) * convert(convert(cell >> 32, np.int32(0)), ahead)
            ahead += cell
        store(products, first, product)


@inlined
def _enter(cells: np.ndarray, vote: int, s: np.uint64, rank: int) -> int:
    """Count an entry, and return what it adds for standing behind those tied with it."""
    cell = cells[_U(vote), s]
    cells[_U(vote), s] = cell + ((rank << 32) + 1)
    return (cell & 0xFFFF) * rank


@kernel
def _weigh(weights: np.ndarray, products: np.ndarray) -> np.ndarray:
    scores = np.zeros(WIDTH)
    for row in range(len(weights)):
        for s in range(WIDTH):
            scores[s] += weights[row] * products[row, s]
    return scores
