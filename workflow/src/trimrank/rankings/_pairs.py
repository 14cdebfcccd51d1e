"""Pairs of labels: how many objects compare each, and the training rows of a few at a time.

A pair is (k, l) with k < l. Its code, k * N + l, sorts as the pairs do.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from trimrank._core.checks import check_memory
from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._records import row_pointers, take_rows


class PairRows(NamedTuple):
    """The training rows of some pairs: pair `t` owns `indptr[t]:indptr[t + 1]`."""

    indptr: np.ndarray  # int64
    objects: np.ndarray  # int32, ascending within a pair
    targets: np.ndarray  # float64: 1 if the first label wins, 0 if the second, 0.5 for a tie
    weights: np.ndarray  # float64, positive


class Columns(NamedTuple):
    """The entries of some rankings, grouped by label instead of by object."""

    indptr: np.ndarray
    objects: np.ndarray
    entries: np.ndarray  # positions in `Rankings.ranks`


def by_label(rankings: Rankings) -> Columns:
    """Group the entries by label, objects ascending."""
    entries = np.argsort(rankings.labels, kind="stable")
    indptr = row_pointers(rankings.labels, rankings.n_labels)
    return Columns(indptr, rankings.objects[entries].astype(np.int32), entries)


def encode_pairs(pairs: np.ndarray, n_labels: int) -> np.ndarray:
    """The codes of pairs of shape (..., 2)."""
    return pairs[..., 0].astype(np.int64) * n_labels + pairs[..., 1]


def decode_pairs(codes: np.ndarray, n_labels: int) -> np.ndarray:
    """The int32 pairs, of shape (..., 2), that `codes` stand for."""
    return np.stack(np.divmod(codes, n_labels), axis=-1).astype(np.int32)


def check_pairs(pairs: Any, n_labels: int, source: str) -> np.ndarray:
    """`pairs` as a sorted int32 array of shape (T, 2) with k < l; `source` says who gave them."""
    given = np.asarray(pairs)
    if given.size == 0:
        return np.empty((0, 2), dtype=np.int32)
    if given.ndim != 2 or given.shape[1] != 2 or given.dtype.kind not in "iu":
        raise InputError(f"{source} must give whole numbers of shape (T, 2), not {given.shape}.")
    ordered = np.sort(given, axis=1)
    bad = (ordered[:, 0] < 0) | (ordered[:, 1] >= n_labels) | (ordered[:, 0] == ordered[:, 1])
    if bad.any():
        raise InputError(
            f"{source} gave {given[bad.argmax()].tolist()}, which is not two different labels "
            f"from 0 to {n_labels - 1}."
        )
    codes = np.sort(encode_pairs(ordered, n_labels))
    if (np.diff(codes) == 0).any():
        twice = decode_pairs(codes[(np.diff(codes) == 0).argmax()], n_labels)
        raise InputError(f"{source} gave the pair {twice.tolist()} twice.")
    return decode_pairs(codes, n_labels)


class PairIndex:
    """Looks up pairs in rankings or preferences, with no table of objects by pairs."""

    def __init__(self, Y: Rankings | Preferences) -> None:
        self.Y = Y
        if isinstance(Y, Rankings):
            self._columns = by_label(Y)
            self._ranks = Y.ranks[self._columns.entries]
        else:
            self._codes, self._rows = _group_by_pair(Y)

    def candidates(self, min_support: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The sorted pairs that at least `min_support` objects compare, and that count for each."""
        n_labels = self.Y.n_labels
        codes, support = self._non_empty()
        if min_support > 0:
            kept = support >= min_support
            return decode_pairs(codes[kept], n_labels), support[kept]
        check_memory(24.0 * n_labels**2, "Listing every pair of labels", "Use min_support=1.")
        pairs = np.stack(np.triu_indices(n_labels, 1), axis=1).astype(np.int32)
        all_support = np.zeros(len(pairs), dtype=np.int64)
        all_support[np.searchsorted(encode_pairs(pairs, n_labels), codes)] = support
        return pairs, all_support

    def support(self, pairs: np.ndarray) -> np.ndarray:
        """How many objects compare each of `pairs`."""
        if isinstance(self.Y, Rankings):
            pairs = np.ascontiguousarray(pairs, dtype=np.int32)
            return _count_shared(self._columns.indptr, self._columns.objects, pairs, len(self.Y))
        return np.diff(self._rows.indptr)[self._find(pairs)]

    def rows(self, pairs: np.ndarray) -> PairRows:
        """The training rows of `pairs`."""
        if isinstance(self.Y, Preferences):
            indptr, kept = take_rows(self._rows.indptr, self._find(pairs))
            return PairRows(indptr, *(column[kept] for column in self._rows[1:]))
        pairs = np.ascontiguousarray(pairs, dtype=np.int32)
        indptr, first, second = self.shared_entries(pairs)
        targets = (np.sign(self._ranks[second] - self._ranks[first]) + 1) / 2
        return PairRows(indptr, self._columns.objects[first], targets, np.ones(len(targets)))

    def shared_entries(self, pairs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For rankings: row pointers per pair, and where in `by_label` its two labels' ranks lie."""
        indptr = np.concatenate([[0], np.cumsum(self.support(pairs))])
        columns = self._columns
        first, second = _list_shared(
            columns.indptr, columns.objects, pairs, len(self.Y), indptr[-1]
        )
        return indptr, first, second

    def _find(self, pairs: np.ndarray) -> np.ndarray:
        """Positions in `_rows`; a pair that nobody compares gets the empty last one."""
        codes = encode_pairs(pairs, self.Y.n_labels)
        return np.where(np.isin(codes, self._codes), np.searchsorted(self._codes, codes), -1)

    def _non_empty(self) -> tuple[np.ndarray, np.ndarray]:
        Y = self.Y
        if isinstance(Y, Preferences):
            return self._codes, np.diff(self._rows.indptr)[:-1]
        check_memory(
            24.0 * min(np.square(Y.lengths, dtype=float).sum(), float(Y.n_labels) ** 2),
            "Counting the pairs that the rankings compare",
            "Use fewer labels or shorter rankings.",
        )
        ranked = sparse.csr_array((np.ones(len(Y.labels), np.int32), Y.labels, Y.indptr), Y.shape)
        counts = sparse.triu(ranked.T @ ranked, k=1, format="csr")
        counts.sort_indices()
        first = np.repeat(np.arange(Y.n_labels), np.diff(counts.indptr))
        return first * Y.n_labels + counts.indices, counts.data.astype(np.int64)


def _group_by_pair(Y: Preferences) -> tuple[np.ndarray, PairRows]:
    pairs = np.sort(np.stack([Y.winners, Y.losers], axis=1), axis=1)
    codes, pair = np.unique(encode_pairs(pairs, Y.n_labels), return_inverse=True)
    rows, row = np.unique(pair * len(Y) + Y.objects, return_inverse=True)
    weights = np.bincount(row, Y.weights).astype(np.float64)
    targets = np.bincount(row, Y.weights * (Y.winners < Y.losers)) / weights
    pair, objects = np.divmod(rows, len(Y))
    indptr = row_pointers(pair, len(codes) + 1)
    return codes, PairRows(indptr, objects.astype(np.int32), targets, weights)


@kernel
def _mark(
    indptr: np.ndarray, objects: np.ndarray, old: int, new: int, entry_of: np.ndarray
) -> None:
    """Make `entry_of` map each object to its entry for label `new`, or to -1."""
    if old >= 0:
        for entry in range(indptr[old], indptr[old + 1]):
            entry_of[objects[entry]] = -1
    for entry in range(indptr[new], indptr[new + 1]):
        entry_of[objects[entry]] = entry


@kernel
def _count_shared(
    indptr: np.ndarray, objects: np.ndarray, pairs: np.ndarray, n_objects: int
) -> np.ndarray:
    counts = np.zeros(len(pairs), np.int64)
    entry_of = np.full(n_objects, -1, np.int32)
    marked = -1
    for t in range(len(pairs)):
        if pairs[t, 0] != marked:
            _mark(indptr, objects, marked, pairs[t, 0], entry_of)
            marked = pairs[t, 0]
        for entry in range(indptr[pairs[t, 1]], indptr[pairs[t, 1] + 1]):
            counts[t] += entry_of[objects[entry]] >= 0
    return counts


@kernel
def _list_shared(
    indptr: np.ndarray, objects: np.ndarray, pairs: np.ndarray, n_objects: int, total: int
) -> tuple[np.ndarray, np.ndarray]:
    # One spare slot lets the loop write before it knows whether to keep.
    first, second = np.empty(total + 1, np.int32), np.empty(total + 1, np.int32)
    entry_of = np.full(n_objects, -1, np.int32)
    marked, filled = -1, 0
    for t in range(len(pairs)):
        if pairs[t, 0] != marked:
            _mark(indptr, objects, marked, pairs[t, 0], entry_of)
            marked = pairs[t, 0]
        for entry in range(indptr[pairs[t, 1]], indptr[pairs[t, 1] + 1]):
            partner = entry_of[objects[entry]]
            first[filled], second[filled] = partner, entry
            filled += int(partner >= 0)
    return first[:total], second[:total]
