"""How good a ranker's chances and sets are on held-out objects."""

from typing import Any

import numpy as np

from trimrank.rankings._convert import as_rankings
from trimrank.rankings._pairs import PairIndex
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

COVERAGE = 0.9
MOST_PAIRS = 500


def confidence_rows(ranker: Any, X: Any, Y: Rankings | Preferences) -> dict[str, np.ndarray]:
    """Scores per object (NaN where it is left out), of those that the ranker has a method for.

    "brier" is the squared error of `predict_pairwise` on the pairs that the truth orders, among
    at most 500 pairs of labels. "coverage" says whether the 90% set of `predict_set` holds a best
    label, and "set_size" is its size. `Y` has the ranker's labels, in its order.
    """
    scores = {}
    if hasattr(ranker, "predict_pairwise"):
        scores["brier"] = _brier_rows(ranker, X, Y)
    if hasattr(ranker, "predict_set"):
        ranks, sets = as_rankings(Y).to_ranks(), np.asarray(ranker.predict_set(X, COVERAGE), bool)
        least = np.fmin.reduce(ranks, axis=1, keepdims=True)
        judged = np.where((ranks > least).any(axis=1), 1, np.nan)
        scores["coverage"] = judged * (sets & (ranks == least)).any(axis=1)
        scores["set_size"] = judged * sets.sum(axis=1)
    return scores


def _brier_rows(ranker: Any, X: Any, Y: Rankings | Preferences) -> np.ndarray:
    index = PairIndex(Y)
    pairs = index.candidates()[0]
    if Y.n_labels * (Y.n_labels - 1) // 2 > MOST_PAIRS:
        pairs = pairs[np.sort(np.random.default_rng(0).permutation(len(pairs))[:MOST_PAIRS])]
        labels = np.asarray(getattr(ranker, "labels_", range(Y.n_labels)))
        chances = ranker.predict_pairwise(X, labels[pairs].tolist())
    else:
        chances = np.asarray(ranker.predict_pairwise(X))[:, pairs[:, 0], pairs[:, 1]]
    indptr, objects, wins, _ = index.rows(pairs)
    stated, ordered = (
        chances[objects, np.repeat(np.arange(len(pairs)), np.diff(indptr))],
        wins != 0.5,
    )
    errors = ordered * (wins * (1 - stated) ** 2 + (1 - wins) * stated**2)
    counts = np.bincount(objects, ordered, len(Y))
    return np.bincount(objects, errors, len(Y)) / np.where(counts > 0, counts, np.nan)
