"""The proxy score of Hiard (2012), section 4.4.1, and its incremental updates.

The training rankings stand in for the comparators. A pair gives an object's preferred label one
vote, or both labels half a vote if the object does not order them; the score is the mean Spearman
correlation between the votes' order and the rankings. Votes are counted in halves.

Each object's entries lie in tie order, and its predicted order is that of descending votes. The
score is linear in the positions, so moving one entry changes it by a sum over those that it passes.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.errors import InputError
from trimrank._core.jit import hot_kernel, inlined, kernel
from trimrank._core.lanes import convert, load, splat, total, where
from trimrank.metrics._linear import spearman_terms
from trimrank.rankings._borda import default_order
from trimrank.rankings._pairs import by_label
from trimrank.rankings._rankings import Rankings

IMPROVEMENT = 1e-12  # smaller gains are rounding
# Entries are read this many at a time, so their arrays end in as many spare places.
_FEW, _LANES = 16, 64
_NARROW_LENGTH, _NARROW_LABELS = 1000, 16_000  # up to these, a lane's sums and votes fit int16
_MAX_LENGTH = 2**15 - 1  # so that an object's sums fit int32
_U = np.uint64


class Proxy(NamedTuple):
    """Rankings laid out for scoring."""

    indptr: np.ndarray
    labels: np.ndarray  # int32 per entry
    centred: np.ndarray  # int16 or int32 per entry: the true rank, doubled and centred
    weights: np.ndarray  # per object
    column_ptr: np.ndarray  # the entries again, by label
    column_objects: np.ndarray
    column_entries: np.ndarray


class Votes(NamedTuple):
    """The state of a search."""

    halves: np.ndarray  # per entry, in the type of `Proxy.centred`
    ramp: np.ndarray  # zeros, then as many ones: a window on it tells earlier entries from later
    rivals: np.ndarray  # int64 per object: the label last looked up, above its centred rank


def merge_identical(rankings: Rankings) -> tuple[Rankings, np.ndarray]:
    """The distinct rankings, and how often each occurs."""
    rows: dict[bytes, list[int]] = {}
    for row, span in enumerate(map(slice, rankings.indptr[:-1], rankings.indptr[1:])):
        content = rankings.labels[span].tobytes() + rankings.ranks[span].tobytes()
        rows.setdefault(content, []).append(row)
    # By length, so that the processor can foresee where the loops over them end.
    groups = [rows[content] for content in sorted(rows, key=len)]
    first = np.array([same[0] for same in groups], dtype=np.int64)
    return rankings[first], np.array([len(same) for same in groups])


def new_proxy(rankings: Rankings, merged: Rankings, counts: np.ndarray, tie_order: str) -> Proxy:
    """Lay out `merged`, the distinct ones of `rankings`."""
    longest = merged.lengths.max(initial=1)
    if longest > _MAX_LENGTH:
        raise InputError(
            f"Rankings of {longest:,} labels are too long to search on. "
            "Use RandomSelector or SupportSelector."
        )
    priority = np.argsort(default_order(rankings, tie_order))
    entries = np.lexsort((priority[merged.labels], merged.objects))
    centred, weights = spearman_terms(merged, counts)
    narrow = longest <= _NARROW_LENGTH and merged.n_labels <= _NARROW_LABELS
    centred = np.pad(centred[entries], (0, _LANES)).astype(np.int16 if narrow else np.int32)
    columns = by_label(merged)
    moved_to = np.argsort(entries).astype(np.int32)
    return Proxy(
        *(merged.indptr, merged.labels[entries], centred, weights),
        *(columns.indptr, columns.objects, moved_to[columns.entries]),
    )


def proxy_score(proxy: Proxy, pairs: np.ndarray) -> float:
    """The score of a set of pairs."""
    return start_votes(proxy, np.ascontiguousarray(pairs, dtype=np.int32))[1]


@kernel
def start_votes(proxy: Proxy, pairs: np.ndarray) -> tuple[Votes, float]:
    """The votes under a set of pairs, and its score."""
    indptr, labels, centred, weights, column_ptr, objects, entries = proxy
    votes, degrees = np.zeros_like(centred), np.zeros(len(column_ptr), np.int32)
    entry_of = np.full(len(weights), -1, np.int32)
    for t in range(len(pairs)):
        first, second = pairs[t, 0], pairs[t, 1]
        degrees[first] += 1
        degrees[second] += 1
        if column_ptr[first + 1] - column_ptr[first] > column_ptr[second + 1] - column_ptr[second]:
            first, second = second, first
        for at in range(column_ptr[first], column_ptr[first + 1]):
            entry_of[objects[at]] = entries[at]
        for at in range(column_ptr[second], column_ptr[second + 1]):
            entry, rival = entries[at], entry_of[objects[at]]
            if rival >= 0:
                lead = int(centred[entry] < centred[rival]) - int(centred[entry] > centred[rival])
                votes[entry] += lead
                votes[rival] -= lead
        for at in range(column_ptr[first], column_ptr[first + 1]):
            entry_of[objects[at]] = -1
    reach = _LANES
    for row in range(len(weights)):
        reach = max(reach, indptr[row + 1] - indptr[row] + _LANES)
        for entry in range(indptr[row], indptr[row + 1]):
            votes[entry] += degrees[labels[entry]]
    ramp = np.zeros(2 * reach, centred.dtype)
    ramp[reach:] = 1
    return Votes(votes, ramp, np.full(len(weights), -1 << 32)), _score_votes(proxy, votes)


@kernel
def _score_votes(proxy: Proxy, votes: np.ndarray) -> float:
    """The score of half votes per entry, by a counting sort that keeps ties in order."""
    indptr, centred = proxy.indptr, proxy.centred
    places = np.empty(2 * len(proxy.column_ptr), np.int32)
    score = 0.0
    for row in range(len(proxy.weights)):
        start, stop = np.uint64(indptr[row]), np.uint64(indptr[row + 1])
        most, fewest = np.int32(0), np.int32(len(places))
        for entry in range(start, stop):
            most, fewest = max(most, votes[entry]), min(fewest, votes[entry])
        for behind in range(most - fewest + 1):
            places[behind] = 0
        for entry in range(start, stop):
            places[np.uint64(most - votes[entry])] += 1
        ahead = 0
        for behind in range(most - fewest + 1):
            ahead, places[behind] = ahead + places[behind], ahead
        product = 0
        for entry in range(start, stop):
            bucket = np.uint64(most - votes[entry])
            product += places[bucket] * centred[entry]
            places[bucket] += 1
        score += proxy.weights[row] * product
    return score


@hot_kernel
def cast(proxy: Proxy, votes: Votes, first: int, second: int, sign: int, rescore: bool) -> float:
    """Add (`sign` 1) or take away (-1) a pair's votes; with `rescore`, return the score's change."""
    indptr, _, centred, weights, column_ptr, objects, entries = proxy
    halves, ramp, rivals = votes
    change = 0.0
    for label, rival in ((first, second), (second, first)):
        for at in range(_U(column_ptr[rival]), _U(column_ptr[rival + 1])):
            rivals[_U(objects[at])] = (np.int64(rival) << 32) + centred[_U(entries[at])]
        for at in range(_U(column_ptr[label]), _U(column_ptr[label + 1])):
            row, entry = _U(objects[at]), entries[at]
            lead = rivals[row] - (np.int64(rival) << 32) - centred[_U(entry)]
            step = 1 + int(_U(lead - 1) < _U(2**30)) - int(_U(-lead - 1) < _U(2**30))
            old, new = halves[_U(entry)], halves[_U(entry)] + sign * step
            if rescore:
                span = indptr[row], indptr[row + _U(1)]
                change += weights[row] * _pass(
                    halves, centred, ramp, span, entry, min(old, new), step
                )
            halves[_U(entry)] = new
    return sign * change


@hot_kernel
def copy_label(proxy: Proxy, label: int, source: np.ndarray, target: np.ndarray) -> None:
    """Copy one label's half votes."""
    for at in range(_U(proxy.column_ptr[label]), _U(proxy.column_ptr[label + 1])):
        target[_U(proxy.column_entries[at])] = source[_U(proxy.column_entries[at])]


@inlined
def _pass(
    halves: np.ndarray,
    centred: np.ndarray,
    ramp: np.ndarray,
    span: tuple[int, int],
    entry: int,
    low: int,
    step: int,
) -> int:
    """The change in the object's sum of position times centred rank, as `entry` rises from `low`.

    It passes the earlier entries with `low` to `low + step - 1` half votes, and the later ones
    with one more. Shifted to the bottom of their type, those take a single comparison.
    """
    (start, stop), middle, bottom = span, len(ramp) // 2, np.iinfo(halves.dtype).min
    own, offset, limit = centred[_U(entry)], low - bottom, bottom + step
    if stop - start <= _FEW:
        shifted = load(halves, start, _FEW) - load(ramp, middle + start - entry, _FEW) - offset
        inside = load(ramp, middle + start - stop, _FEW) - 1  # all bits set, or none
        return total(where(shifted < limit, (load(centred, start, _FEW) - own) & inside, 0))
    sums, at = splat(halves.dtype.type(0), _LANES), start
    while True:
        shifted = load(halves, at, _LANES) - load(ramp, middle + at - entry, _LANES) - offset
        gaps = where(shifted < limit, load(centred, at, _LANES) - own, 0)
        if at + _LANES >= stop:
            sums += gaps & (load(ramp, middle + at - stop, _LANES) - 1)
            return total(convert(sums, np.int32(0)))
        sums, at = sums + gaps, at + _LANES
