"""Contests, the one form in which duels, races and ballots are weighed.

A contest lists two or more labels, best first. Equal contests are merged and the rest are put in
an order of their own, so nothing computed from them depends on the order of the rows, or on
whether a row was repeated or weighted.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from trimrank._core.checks import check_memory
from trimrank._core.jit import kernel
from trimrank._core.streams import mix, subkey
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings


@dataclass(frozen=True, eq=False)
class Contests:
    """Contest c owns the entries `indptr[c]:indptr[c + 1]`, and happened `weights[c]` times.

    The tie that an entry is in (perhaps alone) spans the entries from `tie_start` to `tie_end`.
    """

    indptr: np.ndarray
    labels: np.ndarray
    tie_start: np.ndarray
    tie_end: np.ndarray
    weights: np.ndarray
    n_labels: int

    @classmethod
    def from_rankings(cls, rankings: Rankings, weights: np.ndarray) -> "Contests":
        """One contest for each distinct ranking of at least two labels."""
        distinct, weights = distinct_rankings(rankings, weights, min_length=2)
        objects = distinct.objects
        entries = np.lexsort((distinct.ranks, objects))
        opens = np.diff(distinct.ranks[entries], prepend=0) != 0
        opens[distinct.indptr[:-1]] = True
        bounds, tie = np.append(np.flatnonzero(opens), len(opens)), np.cumsum(opens) - 1
        return cls(
            distinct.indptr,
            distinct.labels[entries],
            bounds[tie],
            bounds[tie + 1],
            weights,
            rankings.n_labels,
        )

    @classmethod
    def from_duels(
        cls, first: Any, second: Any, outcomes: Any, weights: np.ndarray, n_labels: int
    ) -> "Contests":
        """An outcome is 1 if `first` won, 0.5 for a draw and 0 if `second` won."""
        rows = np.tile(np.arange(len(first)), 2)
        sides, ranks = np.concatenate([first, second]), np.concatenate([1 - outcomes, outcomes])
        duels = Rankings.from_records(rows, sides, ranks, len(first), n_labels)
        return cls.from_rankings(duels, weights)

    @classmethod
    def from_preferences(cls, Y: Preferences, weights: np.ndarray) -> "Contests":
        """One duel for each record. An object's 0.5 in both directions is a draw."""
        objects, shape = Y.objects, (len(Y), Y.n_labels, Y.n_labels)
        there = np.ravel_multi_index((objects, Y.winners, Y.losers), shape)
        back = np.ravel_multi_index((objects, Y.losers, Y.winners), shape)
        is_draw = (Y.weights == 0.5) & np.isin(back, there[Y.weights == 0.5])
        outcomes, counts = np.where(is_draw, 0.5, 1.0), Y.weights * weights[objects]
        return cls.from_duels(Y.winners, Y.losers, outcomes, counts, Y.n_labels)

    @property
    def lengths(self) -> np.ndarray:
        """How many labels each contest lists."""
        return np.diff(self.indptr)

    @property
    def are_duels(self) -> bool:
        """Whether no contest has more than two labels."""
        return bool((self.lengths == 2).all())

    def per_entry(self, per_contest: np.ndarray) -> np.ndarray:
        """Each contest's value, once for each of its entries."""
        return np.repeat(per_contest, self.lengths)

    def per_label(self, per_entry: Any = 1.0) -> np.ndarray:
        """Each label's sum of a value of its entries, weighted by the contests."""
        values = self.per_entry(self.weights) * per_entry
        return np.bincount(self.labels, values, self.n_labels).astype(np.float64)

    def count_pairs(self) -> tuple[np.ndarray, np.ndarray]:
        """Among the compared labels, how often i beat j, and how often they tied (i with itself too)."""
        n_compared = int(self.is_compared.sum())
        check_memory(64.0 * n_compared**2, "A matrix of all pairs of labels", 'Use method="auto".')
        labels = (np.cumsum(self.is_compared) - 1)[self.labels]
        wins, ties = np.zeros((n_compared, n_compared)), np.zeros((n_compared, n_compared))
        _add_pairs(self.indptr, labels, self.tie_start, self.tie_end, self.weights, wins, ties)
        return wins, ties

    @cached_property
    def is_compared(self) -> np.ndarray:
        """Which labels take part in a contest."""
        return np.bincount(self.labels, minlength=self.n_labels) > 0

    @cached_property
    def groups(self) -> np.ndarray:
        """Each label's group: labels of different groups are linked by no chain of contests."""
        return connected_components(self._results(), connection="weak")[1]

    @cached_property
    def circles(self) -> np.ndarray:
        """Each label's circle: within one, wins and draws lead from every label to every other."""
        return connected_components(self._results(), connection="strong")[1]

    def _results(self) -> sparse.csr_array:
        """A graph with a path from each label to all that it beat or drew with.

        Sharing the last place behind others, as those who did not finish do, is no draw.
        """
        entries, start = np.arange(len(self.labels)), self.per_entry(self.indptr[:-1])
        is_last = (self.tie_end == self.per_entry(self.indptr[1:])) & (self.tie_start > start)
        above = np.where(is_last, self.tie_start, entries) - 1
        follows, draws = entries > start, (entries > self.tie_start) & ~is_last
        sources = self.labels[np.concatenate([above[follows], entries[draws]])]
        targets = self.labels[np.concatenate([entries[follows], above[draws]])]
        edges = np.ones(len(sources), dtype=bool), (sources, targets)
        return sparse.csr_array(edges, shape=(self.n_labels, self.n_labels))


def distinct_rankings(
    rankings: Rankings, weights: np.ndarray, min_length: int
) -> tuple[Rankings, np.ndarray]:
    """Each ranking once, with its total weight, in an order that the rows' order does not affect."""
    rows = np.flatnonzero((rankings.lengths >= min_length) & (weights > 0))
    keys = _fingerprints(rankings.indptr, rankings.labels, rankings.ranks)[rows]
    order = np.lexsort((weights[rows], keys))
    _, firsts, merged = np.unique(keys[order], return_index=True, return_inverse=True)
    totals = np.bincount(merged, weights[rows[order]]).astype(np.float64)
    return rankings[rows[order[firsts]]], totals


@kernel
def _add_pairs(
    indptr: np.ndarray,
    labels: np.ndarray,
    tie_start: np.ndarray,
    tie_end: np.ndarray,
    weights: np.ndarray,
    wins: np.ndarray,
    ties: np.ndarray,
) -> None:
    for contest in range(len(weights)):
        for entry in range(indptr[contest], indptr[contest + 1]):
            for other in range(tie_start[entry], tie_end[entry]):
                ties[labels[entry], labels[other]] += weights[contest]
            for other in range(tie_end[entry], indptr[contest + 1]):
                wins[labels[entry], labels[other]] += weights[contest]


@kernel
def _fingerprints(indptr: np.ndarray, labels: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    keys = np.zeros(len(indptr) - 1, np.uint64)
    for row in range(len(keys)):
        for entry in range(indptr[row], indptr[row + 1]):
            keys[row] += subkey(mix(np.uint64(labels[entry] + 1)), int(2 * ranks[entry]))
    return keys
