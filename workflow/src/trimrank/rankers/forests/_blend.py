"""`ForestRanker` for a few labels: the forest's leaves and a linear model vote on every pair.

A pair's margin starts at the linear model's. The forest then moves it in two ways: towards the
outcomes in the object's leaves, and by the linear model's errors in those leaves. Both moves are
tried at several leaf sizes, and out-of-bag least squares says how much of each to take.
"""

from collections.abc import Callable
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from trimrank._core.stored import (
    Array,
    ListOf,
    Part,
    Sizes,
    require,
    stored,
)
from trimrank._core.threads import slices
from trimrank.rankers.forests._utility import Outcomes, Utilities, fit_utilities, incidence
from trimrank.rankings._pairs import PairIndex
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.trees._label_forest import LabelTree, leaf_means, out_of_bag_means

NODE_SIZES = (2, 6, 18, 54, 162)
TUNING_ROWS = 3000
# Leaves that hold less than this share of a pair's outcomes hardly move its margin.
THIN_EVIDENCE = 0.01
# A margin of this size is half a win: the score counts wins, and margins only settle cycles.
HALF_WIN = 0.05

Grow = Callable[..., list[LabelTree]]


@stored(
    "blend",
    evidence=Array(np.float32, "rows", "kinds", lambda sizes: comb(sizes["labels"], 2)),
    forest=ListOf(Part(LabelTree), least=1),
    utilities=Part(Utilities),
    shares=Array(np.float64, len(NODE_SIZES), 2),
)
class Blend(NamedTuple):
    forest: list[LabelTree]
    utilities: Utilities
    evidence: np.ndarray  # float32 (n, 2 or 3, pairs): see `_evidence`
    shares: np.ndarray  # (len(NODE_SIZES), 2): how much of the two moves to take

    def scores(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """Scores of shape (n, N)."""
        pairs = incidence(self.utilities.coefficients.shape[1]).astype(np.float64)
        values = self.evidence.reshape(len(self.evidence), -1)
        scores = np.empty((len(X), pairs.shape[1]))
        for part in slices(len(X), 16_384):
            linear = self.utilities.margins(X[part])
            margins = linear.astype(np.float64)
            for size, shares in zip(NODE_SIZES, self.shares, strict=True):
                if shares.any():
                    means = leaf_means(self.forest, X[part], values, size, n_jobs)
                    margins += _moves(means, linear) @ shares
            scores[part] = margins / (np.abs(margins) + HALF_WIN) @ pairs
        return np.round(scores, 9)

    def _check_stored(self, sizes: Sizes) -> None:
        require(sizes["kinds"] in (2, 3) and sizes["labels"] > 1, "has evidence of the wrong shape")


def pair_outcomes(Y: Rankings | Preferences) -> Outcomes:
    """The outcomes of all pairs, with weights that average 1 where a pair is compared."""
    pairs = np.stack(np.triu_indices(Y.n_labels, 1), axis=1)
    rows = PairIndex(Y).rows(pairs)
    cells = rows.objects, np.repeat(np.arange(len(pairs)), np.diff(rows.indptr))
    margins, weights = np.zeros((2, len(Y), len(pairs)), np.float32)
    margins[cells], weights[cells] = 2 * rows.targets - 1, rows.weights / rows.weights.mean()
    return Outcomes(margins, weights, Y.n_labels)


def fit_blend(
    X: np.ndarray, Y: Rankings | Preferences, grow: Grow, linear: bool, random: np.random.Generator
) -> Blend:
    """Fit to objects that each compare at least one pair."""
    outcomes = pair_outcomes(Y)
    tuning = random.permutation(len(X))[:TUNING_ROWS]
    utilities, held_out = fit_utilities(X, outcomes, tuning, linear, random)
    fitted = utilities.margins(X)
    evidence = _evidence(outcomes, fitted)
    values = evidence.reshape(len(X), -1)

    # Splits see each object's net wins. A missing pair is filled in, first by the linear model
    # and then by a pilot forest, or else trees would split on which labels happen to be missing.
    known, pairs = outcomes.weights > 0, incidence(Y.n_labels)
    if not known.all():
        pilot = grow(X, np.where(known, outcomes.margins, fitted) @ pairs, pilot=True)
        means = out_of_bag_means(pilot, X, values, np.arange(len(X)), NODE_SIZES[1])
        fitted = fitted + _moves(means, fitted).mean(axis=2)
    forest = grow(X, np.where(known, outcomes.margins, fitted) @ pairs)

    moves = [
        _moves(out_of_bag_means(forest, X, values, tuning, size), held_out) for size in NODE_SIZES
    ]
    shares = _best_shares(np.concatenate(moves, axis=2), outcomes.take(tuning), held_out)
    return Blend(forest, utilities, evidence, shares.reshape(-1, 2))


def _evidence(outcomes: Outcomes, fitted: np.ndarray) -> np.ndarray:
    """What leaves average: weighted outcomes, weighted errors, and the weights unless all are 1."""
    margins, weights = outcomes.margins, outcomes.weights
    parts = [weights * margins, weights * (margins - fitted), weights]
    return np.stack(parts[:2] if (weights == 1).all() else parts, axis=1)


def _moves(means: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """The two moves, of shape (n, pairs, 2), from the leaves' means of the evidence."""
    outcome, error, *weight = means.reshape(len(linear), -1, linear.shape[1]).transpose(1, 0, 2)
    present = weight[0] if weight else 1
    moves = [move / (present + THIN_EVIDENCE) for move in (outcome - present * linear, error)]
    return np.stack(moves, axis=2)


def _best_shares(moves: np.ndarray, outcomes: Outcomes, linear: np.ndarray) -> np.ndarray:
    known = outcomes.weights > 0
    root = np.sqrt(outcomes.weights[known], dtype=np.float64)
    design, wanted = moves[known] * root[:, None], (outcomes.margins - linear)[known] * root
    gram = design.T @ design
    # The ridge keeps a move that is nearly zero from getting a huge share.
    factor = np.linalg.cholesky(gram + (0.1 + 1e-9 * gram.trace()) * np.eye(len(gram)))
    return nnls(factor.T, np.linalg.solve(factor, design.T @ wanted), maxiter=1000)[0]
