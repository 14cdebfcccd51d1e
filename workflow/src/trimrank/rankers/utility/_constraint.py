"""Constraint classification: one linear utility per label, learnt by a perceptron on pairs."""

from typing import Any

import numpy as np

from trimrank._core.checks import check_count
from trimrank._core.jit import kernel
from trimrank._core.seeds import resolve_seed
from trimrank._core.stored import (
    Array,
    Choice,
    Count,
    Part,
    stored,
)
from trimrank._core.streams import new_stream
from trimrank.rankers._base import BaseRanker
from trimrank.rankers._feature_scale import FeatureScale
from trimrank.rankers.utility._examples import Examples, shuffle
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings


@stored(
    "ConstraintRanker",
    scaling_=Part(FeatureScale),
    weights_=Array(np.float64, "labels", "features+1"),
    n_epochs_=Count(),
    converged_=Choice(True, False),
)
class ConstraintRanker(BaseRanker):
    """Promote the winner and demote the loser of each pair that the utilities put the wrong way.

    Hiard (2012), Algorithm 5, on standardised features with an intercept. `Y` may be `Preferences`,
    whose weights scale the steps.

    Parameters
    ----------
    max_epochs : int
        Training ends sooner if an epoch makes no mistake.
    average : bool
        If it never does, predict with the mean of the weights over all steps, not the last.
    random_state : int, NumPy generator or None
        Shuffles the rows in each epoch.

    Attributes
    ----------
    weights_ : array of shape (N, d + 1)
        For the standardised features, with the intercept last.
    n_epochs_ : int
    converged_ : bool
        Whether the last epoch met every constraint.

    Examples
    --------
    >>> ranker = ConstraintRanker(random_state=0).fit([[0], [1]], [[1, 2, 3], [3, 2, 1]])
    >>> ranker.predict([[0], [1]]), ranker.converged_
    (array([[1, 2, 3],
           [3, 2, 1]]), True)
    """

    _takes_preferences = True

    def __init__(
        self, max_epochs: int = 50, average: bool = True, random_state: Any = None
    ) -> None:
        self.max_epochs = max_epochs
        self.average = average
        self.random_state = random_state

    def _fit(self, X: np.ndarray, Y: Rankings | Preferences) -> None:
        max_epochs = check_count("max_epochs", self.max_epochs)
        self.scaling_ = FeatureScale.of(X)
        features, examples = np.ascontiguousarray(self._features(X)), Examples.of(Y)
        rows, stream = examples.useful_rows, new_stream(resolve_seed(self.random_state), 0)
        weights, delayed = np.zeros((2, Y.n_labels, features.shape[1]))
        self.n_epochs_, self.converged_ = 0, False
        while self.n_epochs_ < max_epochs and not self.converged_:
            shuffle(rows, stream)
            steps = self.n_epochs_ * len(rows)
            self.converged_ = not _train_epoch(features, rows, examples, weights, delayed, steps)
            self.n_epochs_ += 1
        if self.average and not self.converged_:
            weights -= delayed / (self.n_epochs_ * len(rows))
        self.weights_ = weights.copy()

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return self._features(X) @ self.weights_.T

    def _features(self, X: np.ndarray) -> np.ndarray:
        return np.column_stack([self.scaling_.apply(X, np.float64), np.ones(len(X))])


@kernel
def _train_epoch(
    features: np.ndarray,
    rows: np.ndarray,
    examples: Examples,
    weights: np.ndarray,
    delayed: np.ndarray,
    steps: int,
) -> int:
    """One pass; returns its mistakes. `delayed` sums each change times the steps that it missed.

    A promotion adds the squared norm of x to a utility, so the weights are written once per row.
    """
    utilities, pushes = np.empty(len(weights)), np.empty(len(weights))
    merits, mistakes = examples.merits, 0
    for row in rows:
        first, count = examples.indptr[row], examples.indptr[row + 1] - examples.indptr[row]
        norm = 0.0
        for j in range(features.shape[1]):
            norm += features[row, j] ** 2
        for k in range(count):
            label, utility = examples.labels[first + k], 0.0
            for j in range(features.shape[1]):
                utility += weights[label, j] * features[row, j]
            utilities[k], pushes[k] = utility / norm, 0.0

        if examples.has_records:
            for record in range(examples.record_ptr[row], examples.record_ptr[row + 1]):
                winner, loser = examples.winners[record], examples.losers[record]
                if utilities[winner] + pushes[winner] <= utilities[loser] + pushes[loser]:
                    pushes[winner] += examples.weights[record]
                    pushes[loser] -= examples.weights[record]
                    mistakes += 1
        else:
            for a in range(count):
                for b in range(a):
                    sign = np.sign(merits[first + a] - merits[first + b])
                    lead = utilities[a] + pushes[a] - utilities[b] - pushes[b]
                    if sign != 0 and sign * lead <= 0:
                        pushes[a] += sign
                        pushes[b] -= sign
                        mistakes += 1

        for k in range(count):
            label = examples.labels[first + k]
            for j in range(features.shape[1]):
                weights[label, j] += pushes[k] * features[row, j]
                delayed[label, j] += steps * pushes[k] * features[row, j]
        steps += 1
    return mistakes
