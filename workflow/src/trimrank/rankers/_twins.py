"""Rows that are the same in features and ranking, for the rankers that tune on held-out rows.

If the features are categories or whole numbers, such twins are separate observations, and a new row
may well be another: one twin may vouch for the rest. But measurements do not repeat by chance. There,
twins are one observation with a weight, and holding out only one of them would reward learning by heart.
"""

import numpy as np

from trimrank.rankers._distinct import distinct_rows
from trimrank.rankers._weights import with_copies
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

# Twins that add less than this share to the rows mislead no tuning.
FEW_TWINS = 0.1


def settle_twins(
    X: np.ndarray, Y: Rankings | Preferences, weights: np.ndarray | None
) -> tuple[np.ndarray, Rankings | Preferences, np.ndarray | None]:
    """Distinct rows with weights, or else copies and None. Counts and copies give the same."""
    first, group = distinct_rows(np.c_[X, _fingerprints(Y)])
    totals = np.bincount(group, weights).astype(np.float64)
    are_counts = (totals == totals.round()).all()
    if are_counts and (totals.mean() <= 1 + FEW_TWINS or not _has_measurement(X[first])):
        return *with_copies(X, Y, weights), None
    order = np.argsort(first)
    return X[first[order]], Y[first[order]], totals[order]


def _fingerprints(Y: Rankings | Preferences) -> np.ndarray:
    """One number per row, which equal rows share."""
    if isinstance(Y, Rankings):
        entries = Y.labels + Y.n_labels * 2 * Y.ranks
    else:
        entries = Y.winners * float(Y.n_labels) + Y.losers + np.pi * Y.weights
    return np.bincount(Y.objects, np.sin(entries), len(Y))


def _has_measurement(X: np.ndarray) -> bool:
    return any((column % 1).any() and 2 * len(np.unique(column)) > len(X) for column in X.T)
