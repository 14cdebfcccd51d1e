"""Bucket orders: the ranks with ties whose expected tau_x (Emond and Mason, 2002) is highest.

Putting i before j earns the margin of i over j, and tying them earns the weight of their tie. The
search alternates two steps until neither gains: cutting the present order into its best buckets,
which merges and splits, and moving single labels. Restarts shake the best bucket order so far.

`level[label]` numbers the buckets from 0 without gaps. A *slot* is where a label can go: 2 b is a
new bucket before bucket b, and 2 b + 1 is bucket b.
"""

from typing import Any

import numpy as np

from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank._core.seeds import resolve_seed
from trimrank._core.streams import below, new_stream
from trimrank._core.threads import slices, thread_map
from trimrank.aggregation._aggregate import ENTRIES_PER_CHUNK, check_effort
from trimrank.aggregation._margins import as_matrices, clean_weights

RESTARTS_PER_EFFORT = 16
PAIRS_PRICED_PER_EFFORT = 4_000_000


def aggregate_with_ties(
    P: Any,
    ties: Any = None,
    *,
    effort: float = 1.0,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> np.ndarray:
    """The ranks with ties that have the highest expected tau_x, as far as local search finds.

    Parameters
    ----------
    P : array of shape (N, N) or (n, N, N)
        `P[i, j]` is the chance, or any weight, that i comes strictly before j.
    ties : array of the same shape, or None
        The chance or weight that i and j tie. None is `1 - P[i, j] - P[j, i]`.
    effort : float
        A multiple of the default 16 restarts. 0 stops at the first local optimum.
    random_state : int, NumPy generator or None
        For the restarts. In a batch, each matrix gets the ranks that it would get alone.
    n_jobs : int or None
        Threads for a batch.

    Returns
    -------
    int64 array of shape (N,) or (n, N)
        Each label's rank: 1 and the number of labels before it. Where a tie is as good as an
        order, the labels tie.

    Examples
    --------
    >>> aggregate_with_ties([[0, 0.1, 0.2], [0.8, 0, 0.3], [0.7, 0.2, 0]])
    array([3, 1, 1])
    """
    matrices, seed = as_matrices(P), resolve_seed(random_state)
    tied = None if ties is None else as_matrices(ties, "ties")
    if tied is not None and tied.shape != matrices.shape:
        raise InputError(f"ties must have the shape of P, {matrices.shape}, not {tied.shape}.")
    restarts, pairs = (
        int(min(check_effort(effort) * unit, 2**62))
        for unit in (RESTARTS_PER_EFFORT, PAIRS_PRICED_PER_EFFORT)
    )
    is_batch, n_labels = matrices.ndim == 3, matrices.shape[-1]
    batch = matrices if is_batch else matrices[None]
    ranks = np.ones(batch.shape[:2], dtype=np.int64)

    def fill(chunk: slice) -> None:
        first = chunk.start if is_batch else None
        before = clean_weights(batch[chunk], first)
        if tied is None:
            together = _chances_left(before)
        else:
            together = clean_weights(tied.reshape(batch.shape)[chunk], first, "ties")
        _search(*_to_gains(before, together), restarts, pairs, seed, ranks[chunk])

    if n_labels > 1:
        chunks = slices(len(batch), max(ENTRIES_PER_CHUNK // n_labels**2, 1))
        list(thread_map(fill, chunks, n_jobs if len(chunks) > 1 else 1))
    return ranks if is_batch else ranks[0]


def _chances_left(before: np.ndarray) -> np.ndarray:
    left = 1 - (before + before.transpose(0, 2, 1))
    if left.min() < -1e-4:
        raise InputError(
            "P[i, j] + P[j, i] is above 1 for some pair, so P holds weights and not chances. Give "
            "the weights of the ties as `ties`."
        )
    return np.maximum(left, 0)


def _to_gains(before: np.ndarray, tied: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Margins and ties in one fixed point. Each tie gets one unit more, to win when it is level."""
    margins = before - before.transpose(0, 2, 1)
    ties = tied / 2 + tied.transpose(0, 2, 1) / 2
    labels = np.arange(before.shape[1])
    ties[:, labels, labels] = 0
    largest = np.maximum(margins, ties).max(axis=(1, 2), keepdims=True)
    shift = min(59 - 2 * len(labels).bit_length(), 48) - np.frexp(largest)[1]
    margins, ties = (np.rint(np.ldexp(part, shift)).astype(np.int64) for part in (margins, ties))
    return margins, ties + (labels[:, None] != labels)


@kernel
def _put(level: np.ndarray, label: int, slot: int) -> None:
    """Move `label` to `slot`, and close the gap if its bucket is left empty."""
    for other in range(len(level)):
        level[other] += slot % 2 == 0 and level[other] >= slot // 2
    left, level[label] = level[label], slot // 2
    is_empty = True
    for other in range(len(level)):
        is_empty &= level[other] != left
    for other in range(len(level) if is_empty else 0):
        level[other] -= level[other] > left


@kernel
def _move_labels(margins: np.ndarray, ties: np.ndarray, level: np.ndarray, work: np.ndarray) -> int:
    """Move labels to their best slots until none gains. Returns how many were priced."""
    n_labels, over, beside = len(level), work[0], work[1]
    quiet = label = scans = 0
    while quiet < n_labels:
        n_buckets = 0
        for other in range(n_labels):
            over[other] = beside[other] = 0
            n_buckets = max(n_buckets, level[other] + 1)
        for other in range(n_labels):
            bucket = np.uint64(level[other])
            over[bucket] += margins[label, other]
            beside[bucket] += ties[label, other]
        passed = best = best_slot = here = 0
        for at in range(n_buckets):
            inside = passed - over[at] + beside[at]
            passed -= 2 * over[at]
            here = inside if at == level[label] else here
            if max(inside, passed) > best:
                best, best_slot = max(inside, passed), 2 * at + 1 + (passed > inside)
        quiet, scans = quiet + 1, scans + 1
        if best > here:
            _put(level, label, best_slot)
            quiet = 1
        label = label + 1 if label + 1 < n_labels else 0
    return scans


@kernel
def _cut(margins: np.ndarray, ties: np.ndarray, level: np.ndarray, work: np.ndarray) -> int:
    """Line the labels up, cut the line into its best buckets, and return their value."""
    n_labels = len(level)
    lead, order, best, start, inner = work[0], work[1], work[2], work[3], work[4]
    for label in range(n_labels):
        lead[label] = 0
        for other in range(n_labels):
            lead[label] += margins[label, other] * (level[other] == level[label])
        at = label
        while at and (level[order[at - 1]], -lead[order[at - 1]]) > (level[label], -lead[label]):
            order[at], at = order[at - 1], at - 1
        order[at] = label

    # `inner[a]` is what tying the places from a to `end` gains over leaving them in line.
    best[0] = in_line = 0
    for end in range(n_labels):
        label, joined = order[end], 0
        best[end + 1], start[end], inner[end] = best[end], end, 0
        for at in range(end - 1, -1, -1):
            in_line -= margins[label, order[at]]
            joined += ties[label, order[at]] + margins[label, order[at]]
            inner[at] += joined
            if best[at] + inner[at] > best[end + 1]:
                best[end + 1], start[end] = best[at] + inner[at], at
    end, n_buckets = n_labels, 0
    while end:
        for at in range(start[end - 1], end):
            level[order[at]] = n_buckets
        end, n_buckets = start[end - 1], n_buckets + 1
    for label in range(n_labels):
        level[label] = n_buckets - 1 - level[label]
    return in_line + best[n_labels]


@kernel
def _search(
    margins: np.ndarray,
    ties: np.ndarray,
    max_restarts: int,
    max_pairs: int,
    seed: int,
    ranks: np.ndarray,
) -> None:
    n_labels = ranks.shape[1]
    best, trial = np.empty(n_labels, np.int64), np.empty(n_labels, np.int64)
    work = np.empty((5, n_labels + 1), np.int64)
    for m in range(len(margins)):
        margin, tie, stream = margins[m], ties[m], new_stream(seed, 2)
        # No bucket order beats giving every pair its own best.
        bound = 0
        for label in range(n_labels):
            trial[label] = 0
            for other in range(label):
                bound += max(abs(margin[label, other]), tie[label, other])
        best_value, value, pairs = -1, _cut(margin, tie, trial, work), 0
        for _ in range(max_restarts + 1):
            while value < bound:
                pairs += n_labels * (n_labels + _move_labels(margin, tie, trial, work))
                before, value = value, _cut(margin, tie, trial, work)
                if value == before:
                    break
            if value >= best_value:
                best_value, best, trial = value, trial, best
            if best_value == bound or pairs > max_pairs:
                break
            for label in range(n_labels):
                trial[label] = best[label]
            for _ in range(2 + below(stream, min(n_labels, 12))):
                slot = 2 * trial[below(stream, n_labels)] + below(stream, 3)
                _put(trial, below(stream, n_labels), slot)
            value = -1
        for label in range(n_labels):
            for other in range(n_labels):
                ranks[m, label] += best[other] < best[label]
