"""Votes on training rows from comparators that did not see them.

Comparators learn from all their rows, so none are out of bag, and they must be trained again.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from trimrank.rankers._weights import with_copies
from trimrank.rankers.pairwise._comparators import count_votes, fit_comparators
from trimrank.rankings._pairs import PairIndex
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.trees._extra_trees import ExtraTrees

N_FOLDS = 5
# Each fold's forests have this share of the trees, but enough for a vote to be more than noise.
TREE_SHARE, FEWEST_TREES = 0.03, 15


class Refits(NamedTuple):
    """All that it takes to train a `PairwiseRanker`'s comparators again."""

    comparator: Any
    X: np.ndarray
    Y: Rankings | Preferences
    weights: np.ndarray | None
    pairs: np.ndarray
    mode: int
    seed: int
    n_jobs: int | None

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """The votes for each label on `rows`, of which a fold holds out a fifth of all rows."""
        comparator = clone(self.comparator, safe=False)
        if isinstance(comparator, ExtraTrees):
            full = comparator.n_estimators
            comparator.n_estimators = max(round(TREE_SHARE * full), min(full, FEWEST_TREES))
        n_folds = min(-(-N_FOLDS * len(rows) // len(self.X)), len(rows))
        fold = np.random.default_rng(self.seed).permutation(len(rows)) % n_folds
        scores = np.zeros((len(rows), self.Y.n_labels))
        for f in range(n_folds if len(self.X) > 1 else 0):
            rest = np.setdiff1d(np.arange(len(self.X)), rows[fold == f])
            weights = None if self.weights is None else self.weights[rest]
            X, Y = with_copies(self.X[rest], self.Y[rest], weights)
            seed = self.seed + 1 + f
            fitted = fit_comparators(comparator, X, PairIndex(Y), self.pairs, seed, self.n_jobs)
            voting = self.pairs, self.mode, Y.n_labels, self.n_jobs
            scores[fold == f] = count_votes(fitted, self.X[rows[fold == f]], *voting)
        return scores
