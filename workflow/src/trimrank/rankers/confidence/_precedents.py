"""Held-out rows with their true ranks, and what those near an object say about it."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from trimrank._core.jit import kernel
from trimrank._core.stored import Array, Number, stored

# The say of the nearest rows falls to nothing at the 16th, and in a wider circle at the 64th.
CIRCLES = np.maximum(1 - np.arange(64) / np.array([[16], [64]]), 0) ** 2
# Standard scores are cut here, so that an odd object cannot overflow a chance.
LARGEST_SCORE = 20.0


class Neighbourhood(NamedTuple):
    """Some objects, as the precedents see them."""

    scores: np.ndarray  # standard scores (n, N)
    nearest: np.ndarray  # precedents (n, K), the nearest first
    say: np.ndarray  # (n, circles, K)


@stored(
    "precedents",
    spread=Number(least=1e-12),
    scores=Array(np.float32, "labels", "precedents", least=-21, below=21.0),
    ranks=Array(np.float32, "labels", "precedents", finite=False),
    weights=Array(np.float64, "precedents", least=1e-13, below=1e13),
)
class Precedents(NamedTuple):
    spread: float  # of the ranker's scores within a row
    scores: np.ndarray  # standard scores, a column per row
    ranks: np.ndarray  # NaN is "not ranked"
    weights: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, ranks: np.ndarray, weights: np.ndarray) -> "Precedents":
        """From held-out `scores` and true `ranks`, both of shape (rows, N)."""
        spread = float(np.sqrt(scores.var(axis=1).mean())) if len(scores) else 0.0
        spread = spread if spread > 1e-12 else 1.0
        columns = (np.array(x.T, np.float32, order="C") for x in (_standard(scores, spread), ranks))
        return cls(spread, next(columns), next(columns), weights)

    def around(self, scores: np.ndarray) -> Neighbourhood:
        """The neighbourhood of new objects with the ranker's `scores`."""
        return self._neighbourhood(_standard(scores, self.spread), False)

    def around_themselves(self) -> Neighbourhood:
        """The neighbourhood of each precedent among the others."""
        return self._neighbourhood(np.array(self.scores.T, np.float64, order="C"), True)

    def near_outcomes(
        self, near: Neighbourhood, rows: np.ndarray, first: np.ndarray, second: np.ndarray
    ) -> np.ndarray:
        """The say for `first`, for `second` and for a tie, of shape (3, circles, cases)."""
        return _near_outcomes(self.ranks, near.nearest, near.say, rows, first, second)

    def all_outcomes(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The same among all precedents, of shape (3, cases)."""
        codes, case = np.unique(first * len(self.ranks) + second, return_inverse=True)
        return _all_outcomes(self.ranks, self.weights, *np.divmod(codes, len(self.ranks)))[:, case]

    def near_sums(self, near: Neighbourhood, values: np.ndarray) -> np.ndarray:
        """`values` of shape (precedents, q), summed by their say: shape (circles, n, q)."""
        values, sums = values.astype(np.float32), []
        for circle, width in enumerate(np.count_nonzero(CIRCLES[:, : near.say.shape[2]], axis=1)):
            say, nearest = near.say[:, circle, :width].astype(np.float32), near.nearest[:, :width]
            entries = say.ravel(), nearest.ravel(), np.arange(len(say) + 1) * width
            sums.append(sparse.csr_array(entries, shape=(len(say), len(values))) @ values)
        return np.stack(sums)

    def _neighbourhood(self, scores: np.ndarray, leave_out: bool) -> Neighbourhood:
        width = int(np.clip(len(self.weights) - leave_out, 0, CIRCLES.shape[1]))
        nearest = _nearest(self.scores, scores.astype(np.float32), width, leave_out)
        relative = self.weights / (self.weights.mean() if width else 1)
        say = np.ascontiguousarray(CIRCLES[:, :width] * relative[nearest][:, None])
        return Neighbourhood(scores, nearest, say)


def _standard(scores: np.ndarray, spread: float) -> np.ndarray:
    scores = np.ascontiguousarray(scores, np.float64)
    centred = scores - scores.mean(axis=1, keepdims=True)
    return np.clip(centred / spread, -LARGEST_SCORE, LARGEST_SCORE)


@kernel
def _nearest(columns: np.ndarray, scores: np.ndarray, width: int, leave_out: bool) -> np.ndarray:
    """For each row of `scores`, the `width` nearest columns; of equal ones, the first."""
    nearest = np.zeros((len(scores), width), np.int64)
    distances, kept = np.empty(columns.shape[1], np.float32), np.empty(width, np.float32)
    for row in range(len(scores) if width else 0):
        distances.fill(0)
        for label in range(len(columns)):
            own, others = scores[row, label], columns[label]
            for other in range(len(distances)):
                distances[other] += (others[other] - own) * (others[other] - own)
        if leave_out:
            distances[row] = np.inf
        kept.fill(np.inf)
        found, filled = nearest[row], 0
        for other in range(len(distances)):
            distance = distances[other]
            if distance < kept[width - 1]:
                at = min(filled, width - 1)
                while at > 0 and kept[np.uint64(at - 1)] > distance:
                    here, before = np.uint64(at), np.uint64(at - 1)
                    kept[here], found[here] = kept[before], found[before]
                    at -= 1
                kept[at], found[at], filled = distance, other, filled + 1
    return nearest


@kernel
def _near_outcomes(
    ranks: np.ndarray,
    nearest: np.ndarray,
    say: np.ndarray,
    rows: np.ndarray,
    first: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    outcomes = np.empty((3, say.shape[1], len(rows)))
    for case in range(len(rows)):
        row, one, two = rows[case], ranks[first[case]], ranks[second[case]]
        for circle in range(say.shape[1]):
            wins = losses = ties = 0.0
            for place in range(nearest.shape[1]):
                weight, other = say[row, circle, place], np.uint64(nearest[row, place])
                if weight == 0:
                    break
                wins += weight * (one[other] < two[other])
                losses += weight * (one[other] > two[other])
                ties += weight * (one[other] == two[other])
            outcomes[0, circle, case], outcomes[1, circle, case] = wins, losses
            outcomes[2, circle, case] = ties
    return outcomes


@kernel
def _all_outcomes(
    ranks: np.ndarray, weights: np.ndarray, first: np.ndarray, second: np.ndarray
) -> np.ndarray:
    outcomes = np.empty((3, len(first)))
    for case in range(len(first)):
        one, two = ranks[first[case]], ranks[second[case]]
        wins = losses = ties = 0.0
        for other in range(len(weights)):
            wins += weights[other] * (one[other] < two[other])
            losses += weights[other] * (one[other] > two[other])
            ties += weights[other] * (one[other] == two[other])
        outcomes[0, case], outcomes[1, case], outcomes[2, case] = wins, losses, ties
    return outcomes
