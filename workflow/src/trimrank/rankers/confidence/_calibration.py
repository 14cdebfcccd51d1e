"""All that is learned from the held-out rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from trimrank._core.stored import Part, stored
from trimrank._core.threads import slices
from trimrank.aggregation import aggregate_with_ties
from trimrank.rankers.confidence._best import BestChances
from trimrank.rankers.confidence._pairs import PairChances, evidence_in_blocks, sample_cases
from trimrank.rankers.confidence._precedents import Neighbourhood, Precedents
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

# Ascending indices of training rows -> scores (rows, N), each made without that row's ranking.
HeldOut = Callable[[np.ndarray], np.ndarray]


class Effort(NamedTuple):
    """At most so many held-out rows, cells in their table, and pairs to fit on."""

    rows: int
    cells: int
    cases: int


USUAL = Effort(1000, 200_000, 6000)
# Here the calibration makes the prediction itself.
FOR_TIES = Effort(5000, 2_000_000, 60_000)
MIN_ROWS = 200


@stored("calibration", precedents=Part(Precedents), pairs=Part(PairChances), best=Part(BestChances))
class Calibration(NamedTuple):
    """Its methods take the ranker's scores for new objects, of shape (n, N)."""

    precedents: Precedents
    pairs: PairChances
    best: BestChances

    def before(self, scores: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The chances that `first` comes before `second` unless they tie, of shape (n, pairs)."""
        chances = np.empty((len(scores), len(first)))
        for part, evidence in evidence_in_blocks(self.precedents, scores, first, second):
            chances[part] = self.pairs.before(evidence).reshape(chances[part].shape)
        return chances

    def buckets(self, scores: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """The ranks with ties that have the best expected tau-x."""
        ranks, n_labels = np.empty(scores.shape, np.int64), scores.shape[1]
        first, second = np.triu_indices(n_labels, 1)
        for part, evidence in evidence_in_blocks(self.precedents, scores, first, second):
            shape = part.stop - part.start, len(first)
            before = self.pairs.before(evidence).reshape(shape)
            tied = self.pairs.tied(evidence).reshape(shape)
            strict = np.zeros((shape[0], n_labels, n_labels))
            strict[:, first, second] = before * (1 - tied)
            strict[:, second, first] = (1 - before) * (1 - tied)
            ranks[part] = aggregate_with_ties(strict, n_jobs=n_jobs)
        return ranks

    def sets(self, scores: np.ndarray, coverage: float) -> np.ndarray:
        """Flags of shape (n, N) for the labels in each conformal set."""
        sets = np.empty(scores.shape, bool)
        for part, near in self._blocks(scores):
            sets[part] = self.best.sets(self.precedents, near, coverage)
        return sets

    def chance(self, scores: np.ndarray, top: np.ndarray) -> np.ndarray:
        """The chance that each object's first label, `top`, is a best one."""
        chances = np.empty(len(scores))
        for part, near in self._blocks(scores):
            chances[part] = self.best.chance(self.precedents, near, top[part])
        return chances

    def _blocks(self, scores: np.ndarray) -> Iterator[tuple[slice, Neighbourhood]]:
        for part in slices(len(scores), int(np.clip(2**20 // scores.shape[1], 1, 4096))):
            yield part, self.precedents.around(scores[part])


def calibrate(
    Y: Rankings | Preferences,
    held_out: HeldOut,
    seed: int,
    weights: np.ndarray | None,
    effort: Effort,
) -> Calibration:
    """Learn from a random sample of the rows that compare anything."""
    random = np.random.default_rng([seed, 14])
    weights = np.ones(len(Y)) if weights is None else np.asarray(weights, np.float64)
    compares = np.diff(Y.indptr) >= (2 if isinstance(Y, Rankings) else 1)
    usable = np.flatnonzero(compares & (weights > 0))
    limit = int(np.clip(effort.cells // Y.n_labels, MIN_ROWS, effort.rows))
    rows = np.sort(random.permutation(usable)[:limit])
    Y, weights, scores = Y[rows], weights[rows], np.empty((0, Y.n_labels))
    if len(rows):
        # Weights count copies, but a row is at least one observation on average.
        weights = np.clip(weights / weights.mean() * np.clip(weights.mean(), 1, 1e3), 1e-12, 1e12)
        scores = held_out(rows)
    precedents = Precedents.of(scores, as_rankings(Y).to_ranks(), weights)
    near, cases = precedents.around_themselves(), sample_cases(Y, weights, effort.cases, random)
    pairs = PairChances.fit(precedents, near, cases)
    return Calibration(precedents, pairs, BestChances.fit(precedents, near))
