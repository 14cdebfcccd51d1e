"""The mean order (generalised Borda count), and the orders that break ties."""

import numpy as np

from trimrank._core.checks import check_choice
from trimrank.rankings._rankings import Rankings

TIE_ORDERS = ("mean", "label", "reverse_label")


def borda_scores(rankings: Rankings, weights: np.ndarray | None = None) -> np.ndarray:
    """Mean votes per label, of shape (N,), as in Hiard (2012), section 5.1.

    Rank j of m gets (m - j + 1)(N + 1) / (m + 1) votes, and an unranked label (N + 1) / 2.
    """
    lengths = np.repeat(rankings.lengths, rankings.lengths)
    above_middle = 0.5 - rankings.ranks / (lengths + 1)
    if weights is not None:
        above_middle *= np.repeat(weights / weights.mean(), rankings.lengths)
    total = np.bincount(rankings.labels, above_middle, minlength=rankings.n_labels)
    # Rounded, so that the order of the rows cannot break a tie.
    return (np.round(total, 9) / max(len(rankings), 1) + 0.5) * (rankings.n_labels + 1)


def default_order(rankings: Rankings, tie_order: str) -> np.ndarray:
    """All labels in the order in which they win ties."""
    check_choice("tie_order", tie_order, TIE_ORDERS)
    if tie_order == "mean":
        return np.argsort(-borda_scores(rankings), kind="stable")
    labels = np.arange(rankings.n_labels)
    return labels if tie_order == "label" else labels[::-1].copy()
