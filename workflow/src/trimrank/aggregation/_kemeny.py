"""Kemeny ranks that depend on the ballots alone, and on no seed or order of the labels.

Of the orders that reverse the fewest preferences, the one nearest to the mean order is taken.
Labels that the margins do not tell apart then share a rank.
"""

from itertools import pairwise

import numpy as np

from trimrank.aggregation._aggregate import aggregate
from trimrank.aggregation._construct import components
from trimrank.aggregation._exact import MAX_SUBSET_LABELS
from trimrank.aggregation._margins import to_margins
from trimrank.aggregation._search import improve

WINDOW = 80


def searched_order(wins: np.ndarray, seed: int, effort: float = 1.0) -> np.ndarray:
    """Local search for an order that is sought once, not once an object, and so can cost more.

    With many labels a restart is dear and its gains and losses cancel, so overlapping windows of
    the order are then searched on their own.
    """
    n_labels = len(wins)
    order = aggregate(wins, effort=effort * min(max(n_labels / 50, 1), 6), random_state=seed)
    if n_labels <= WINDOW:
        return order
    margins = to_margins(wins[None])
    for start in range(0, n_labels - WINDOW // 2, WINDOW // 2):
        labels = order[start : start + WINDOW]
        window = np.ascontiguousarray(margins[:, labels[:, None], labels])
        labels[:] = labels[improve(window, np.arange(len(labels))[None], effort, seed)[0]]
    return improve(margins, order[None], 0, seed)[0]


def kemeny_ranks(wins: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
    """The ranks, the best order found, and whether that is proven the best."""
    n_labels = len(wins)
    margins = net_wins(wins)
    mean_order = _numbered(-margins.sum(axis=1))
    kinds = _kinds(margins, mean_order)
    labels = np.argsort(kinds, kind="stable")
    # Too small, even summed over all pairs, to outweigh one ballot.
    nudge = np.abs(margins[margins != 0]).min(initial=2.0**40) / (100 * n_labels**3)
    margins += nudge * (mean_order - mean_order[:, None])

    gains = np.maximum(margins[np.ix_(labels, labels)], 0)
    component = components(to_margins(gains[None])[0])
    parts = [np.flatnonzero(component == number) for number in range(component.max() + 1)]
    order = labels[np.concatenate([part[_best_order(gains[np.ix_(part, part)])] for part in parts])]

    mean_place = np.bincount(kinds[order], np.arange(n_labels)) / np.bincount(kinds)
    order = order[np.argsort(mean_place[kinds[order]], kind="stable")]
    places, ranks, start = mean_place[kinds[order]], np.empty(n_labels, dtype=np.int64), 0
    for run in np.split(np.arange(n_labels), np.flatnonzero(np.diff(places)) + 1):
        if margins[np.ix_(order[run], order[start : run[0]])].any():
            start = run[0]
        ranks[order[run]] = start + 1
    return ranks, order, max(map(len, parts)) <= MAX_SUBSET_LABELS


def net_wins(wins: np.ndarray) -> np.ndarray:
    """Margins on a grid so coarse that rounding in sums of weights cannot break a tie."""
    margins = wins - wins.T
    return np.rint(np.ldexp(margins, 36 - np.frexp(wins.max())[1]))


def _best_order(gains: np.ndarray) -> np.ndarray:
    if len(gains) <= MAX_SUBSET_LABELS:
        return aggregate(gains, "exact")
    return searched_order(gains, seed=0, effort=10)


def _numbered(values: np.ndarray) -> np.ndarray:
    """Number the distinct values, or rows, from 0 in ascending order."""
    return np.unique(values, axis=0, return_inverse=True)[1].ravel()


def _kinds(margins: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Split `kinds` until labels of a kind have the same margins over each kind."""
    n_kinds = 0
    while n_kinds < kinds.max() + 1 < len(kinds):
        n_kinds = kinds.max() + 1
        alike = np.flatnonzero(np.bincount(kinds)[kinds] > 1)
        views = np.sort(kinds + 1j * margins[alike], axis=1).imag
        finer = np.zeros(len(kinds), dtype=np.int64)
        finer[alike] = _numbered(views)
        kinds = _numbered(kinds * len(kinds) + finer)
    return kinds


def tie_twins(order: np.ndarray, wins: np.ndarray) -> np.ndarray:
    """Ranks from `order`, shared by neighbours that have the same margin over every label."""
    margins, ranks = net_wins(wins), np.zeros(len(order), dtype=np.int64)
    ranks[order[1:]] = np.cumsum([(margins[a] != margins[b]).any() for a, b in pairwise(order)])
    return ranks
