"""Which label is the best: a share of the chance for each, and conformal sets from those shares.

A set takes the top-scored label, and every label whose share reaches a threshold. The threshold is
the highest at which enough precedents would have had a best label in their sets.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from trimrank._core.stored import Array, Sizes, require, stored
from trimrank.rankers.confidence._logistic import combine, fit_logistic, fit_softmax
from trimrank.rankers.confidence._precedents import Neighbourhood, Precedents

SHARE_DEFAULT = np.array([1.0, 0, 0, 0, 0])
FIRST_DEFAULT = np.array([0.0, 0, 1, 0])
# The shares are fitted on about this many ranks; the threshold uses every precedent.
FITTED_RANKS = 20_000


@stored(
    "best chances",
    share=Array(np.float64, len(SHARE_DEFAULT), least=0, below=1e9),
    first=Array(np.float64, len(FIRST_DEFAULT), least=0, below=1e9),
    needed=Array(np.float64, "judged rows", least=0),
    weights=Array(np.float64, "judged rows", least=1e-13, below=1e13),
)
class BestChances(NamedTuple):
    share: np.ndarray
    first: np.ndarray
    needed: np.ndarray  # descending: the threshold at which each precedent is covered
    weights: np.ndarray

    @classmethod
    def fit(cls, precedents: Precedents, near: Neighbourhood) -> "BestChances":
        """Fit to the precedents that put some label before another."""
        ranked, best = _ranked_and_best(precedents)
        judged = np.flatnonzero(best.sum(axis=1) < ranked.sum(axis=1))
        features, n_best = _features(precedents, near, leave_out=True)
        rows = judged[:: max(-(-int(ranked.sum()) // FITTED_RANKS), 1)]
        cells = ranked[rows]
        targets = (best[rows] / best[rows].sum(axis=1, keepdims=True))[cells]
        choices = features[:, rows][:, cells], cells.sum(axis=1), targets
        share = fit_softmax(*choices, precedents.weights[rows], SHARE_DEFAULT)

        utilities, scores = combine(share, features)[judged], near.scores[judged]
        ranked, best, weights = ranked[judged], best[judged], precedents.weights[judged]
        each = np.arange(len(judged))
        # An unranked label can neither win nor lose, so the first is judged among the ranked ones.
        top = np.where(ranked, scores, -np.inf).argmax(axis=1)
        among_ranked = _softmax(np.where(ranked, utilities, -np.inf))[each, top]
        evidence = _first_features(among_ranked, n_best[judged])
        first = fit_logistic(evidence, best[each, top] * 1.0, weights, FIRST_DEFAULT)
        needed = (_admissions(_softmax(utilities), scores) * best).max(axis=1)
        order = np.argsort(-needed, kind="stable")
        return cls(share, first, needed[order], weights[order])

    def sets(self, precedents: Precedents, near: Neighbourhood, coverage: float) -> np.ndarray:
        """Flags of shape (n, N)."""
        shares = _softmax(combine(self.share, _features(precedents, near)[0]))
        return _admissions(shares, near.scores) >= self._threshold(coverage)

    def chance(self, precedents: Precedents, near: Neighbourhood, top: np.ndarray) -> np.ndarray:
        """The chance that each object's first label, `top`, is a best one."""
        features, n_best = _features(precedents, near)
        shares = _softmax(combine(self.share, features))[np.arange(len(top)), top]
        return expit(combine(self.first, _first_features(shares, n_best)))

    def _threshold(self, coverage: float) -> float:
        # The new object counts as one more row, of typical weight, that is not covered.
        total = self.weights.sum()
        wanted = coverage * (total + self.weights @ self.weights / total) if total else 1
        at = np.searchsorted(np.cumsum(self.weights), wanted * (1 - 1e-12))
        return float(self.needed[at]) if at < len(self.needed) else 0.0

    def _check_stored(self, sizes: Sizes) -> None:
        require(np.diff(self.needed) <= 0, "has thresholds out of order")


def _ranked_and_best(precedents: Precedents) -> tuple[np.ndarray, np.ndarray]:
    ranks = np.ascontiguousarray(precedents.ranks.T)
    return ~np.isnan(ranks), ranks == np.fmin.reduce(ranks, axis=1, keepdims=True)


def _features(
    precedents: Precedents, near: Neighbourhood, leave_out: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Features of shape (5, n, N), and the log of the number of best labels among the neighbours.

    They are the score, the place, and how much more often than by luck the label was best: in the
    two circles, and among all precedents.
    """
    ranked, best = _ranked_and_best(precedents)
    n_labels, n_best = ranked.shape[1], best.sum(axis=1, keepdims=True)
    luck = n_best / np.maximum(ranked.sum(axis=1, keepdims=True), 1)
    values = np.hstack([best, ranked * luck, np.maximum(n_best - 1, 0)])
    totals = precedents.weights @ values
    if leave_out:
        totals = np.maximum(totals - np.minimum(precedents.weights, 1)[:, None] * values, 0)
    overall = (totals[..., :n_labels] + 0.5) / (totals[..., n_labels:-1] + 0.5)
    sums = precedents.near_sums(near, values)
    # Two imagined neighbours, for whom the label does as it does overall.
    imagined = float(2 * (luck.sum() + 1 / n_labels) / (len(luck) + 1))

    features = np.empty((len(SHARE_DEFAULT), *near.scores.shape))
    features[0], features[4] = near.scores, np.log(overall)
    order = np.argsort(-near.scores, axis=1, kind="stable")
    np.put_along_axis(features[1], order, -np.log(np.arange(1, n_labels + 1)), axis=1)
    features[2:4] = np.log(
        (sums[..., :n_labels] + imagined * overall) / (sums[..., n_labels:-1] + imagined)
    )
    return features, np.log1p(sums[0, :, -1] / (near.say[:, 0].sum(axis=1) + 1e-12))


def _first_features(shares: np.ndarray, log_n_best: np.ndarray) -> np.ndarray:
    level, log_odds = np.ones(len(shares)), np.log((shares + 1e-6) / (1 - shares + 1e-6))
    return np.stack([level, -level, log_odds, log_n_best])


def _admissions(shares: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The threshold at which each label enters the set."""
    return np.where(np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None], 1, shares)


def _softmax(utilities: np.ndarray) -> np.ndarray:
    masses = np.exp(utilities - utilities.max(axis=1, keepdims=True))
    return masses / masses.sum(axis=1, keepdims=True)
