"""`ForestRanker` for long rankings of many labels: training rows like the object vote on pairs.

The forest and the kernels each give weights to the training rows, and a pair's margin is the weight
of those that put it one way round, less the other. A ridge per label adds its opinion. Only the
rankings are stored, and each label meets a panel of at most `PANEL` others, so both memory and time
are linear in the labels.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from trimrank._core.jit import inlined, kernel
from trimrank._core.stored import Array, Part, Sizes, require, stored
from trimrank.rankers._factors import fit_factors
from trimrank.rankers._least_squares import centre, centred_ranks, residual_ranks
from trimrank.rankers.baselines._hodge import hodge_scores
from trimrank.rankers.confidence import HeldOut
from trimrank.rankers.forests._features import Scaling
from trimrank.rankers.forests._kernels import N_KERNELS, Kernels, fit_ridges
from trimrank.rankers.forests._oblique import Growth, ObliqueForest
from trimrank.rankers.forests._ridge import Ridge, fit_ridge
from trimrank.rankers.forests._shares import best_shares
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.trees._leaves import Leaves, Neighbors

PANEL = 32
NODE_SIZES = (18, 2)
# How quickly a lead in the ridge becomes a sure win.
STEEPNESS = (2.0, 8.0)
# The shares of the node sizes, the kernels and the ridge when the rows are too few to tell.
USUAL_SHARES = np.array([0, 0.4, 0.2, 0.2, 0.2, 0, 0])
_KERNELS = slice(len(NODE_SIZES), len(NODE_SIZES) + N_KERNELS)
# A margin of this size is half a win.
HALF_WIN = 0.15
N_CANDIDATES = 40
N_COMPONENTS = 24
TUNING_ROWS, TUNING_LABELS, TUNING_PANEL = 1500, 64, 12


@stored(
    "votes",
    places=Array(np.int16, "rows", "labels"),
    say=Array(np.float32, "rows", least=1e-12),
    panel=Array(np.int64, "panel", below="labels"),
    forest=Part(ObliqueForest),
    landmarks=Array(np.int32, "landmarks", below="rows"),
    kernels=Part(Kernels, answers="landmarks"),
    ridge=Part(Ridge, targets="labels"),
    shares=Array(np.float64, len(USUAL_SHARES)),
)
class Votes(NamedTuple):
    places: np.ndarray  # int16 (n, N): higher is better; missing ranks are filled in
    say: (
        np.ndarray
    )  # float32 (n,): the weight, raised by ties, which make a row's other pairs count more
    panel: np.ndarray
    forest: ObliqueForest
    landmarks: np.ndarray
    kernels: Kernels
    ridge: Ridge
    shares: np.ndarray

    def scores(self, X: np.ndarray, evened: np.ndarray) -> np.ndarray:
        """Scores of shape (n, N)."""
        leaves, weights = self.forest.leaves(evened), self.kernels.predict(evened)
        return self._count_wins(leaves, weights, self.ridge.predict(X))

    def _count_wins(self, leaves: Leaves, weights: np.ndarray, linear: np.ndarray) -> np.ndarray:
        margins = sum(self._margins(leaves, weights, linear, self.shares))
        return np.round((margins / (np.abs(margins) + HALF_WIN)).sum(axis=2), 9)

    def _margins(
        self, leaves: Leaves, weights: np.ndarray, linear: np.ndarray, shares: np.ndarray
    ) -> Iterator[np.ndarray]:
        """Terms of the margins, of shape (n, N, panel)."""
        yield np.zeros((*linear.shape, len(self.panel)))
        for size, share in zip(NODE_SIZES, shares, strict=False):
            if share:
                yield share * self._vote(leaves.descend(size).neighbors(len(self.places)))
        if share := shares[_KERNELS].sum():
            mixed = sum(s * w for s, w in zip(shares[_KERNELS] / share, weights, strict=True))
            indptr = np.arange(len(linear) + 1) * len(self.landmarks)
            rows = np.tile(self.landmarks, len(linear))
            yield share * self._vote(Neighbors(indptr, rows, np.float32(mixed).ravel()))
        for steepness, share in zip(STEEPNESS, shares[_KERNELS.stop :], strict=True):
            if share:
                lead = linear[:, :, None] - linear[:, None, self.panel]
                yield share * np.tanh(steepness * lead)

    def _vote(self, neighbors: Neighbors) -> np.ndarray:
        shape = len(neighbors.indptr) - 1, self.places.shape[1], len(self.panel)
        margins = np.zeros(shape)
        count_votes(*neighbors, self.places, self.say, self.panel, margins)
        return margins

    def _check_stored(self, sizes: Sizes) -> None:
        require(0 < sizes["panel"] <= PANEL, "has a panel of the wrong size")


def fit_votes(
    X: np.ndarray,
    Y: Rankings | Preferences,
    weights: np.ndarray,
    growth: Growth,
    scalings: list[Scaling],
) -> tuple[Votes, HeldOut]:
    """The model, and the held-out scores of any training rows. Each row must order a pair."""
    random, evened = np.random.default_rng(growth.seed), growth.evened
    Y = as_rankings(Y)
    merits, known = _completed(Y, growth.seed)
    places = np.round(merits * (32_000 / np.abs(merits).max())).astype(np.int16)
    ordered = _ordered_share(Y)
    # Every row counts alike in the loss, however much it ties.
    merits /= np.maximum(merits.std(axis=1, keepdims=True), 1e-6) * np.float32(3**0.5)
    mean = merits.mean(axis=0)
    axes = randomized_svd(merits - mean, N_COMPONENTS, n_iter=3, random_state=growth.seed % 2**32)[
        2
    ]
    targets = merits @ axes.T - axes @ mean

    forest, importance = growth.oblique(targets, N_CANDIDATES)
    ridges = fit_ridges(evened, targets, importance, random, growth.n_jobs)
    ridge, held_out = fit_ridge(X, merits, weights, scalings, known)
    spread = np.linspace(0, Y.n_labels - 1, min(PANEL, Y.n_labels)).round().astype(int)
    panel = np.argsort(mean, kind="stable")[spread]
    say = np.maximum(weights / np.sqrt(ordered), 1e-9).astype(np.float32)
    landmarks = ridges.rows.astype(np.int32)
    votes = Votes(places, say, panel, forest, landmarks, ridges.kernels, ridge, USUAL_SHARES)

    rows = np.sort(random.permutation(len(X))[:TUNING_ROWS])
    labels = random.permutation(Y.n_labels)[:TUNING_LABELS]
    few = votes._replace(
        places=np.ascontiguousarray(places[:, labels]),
        panel=np.arange(min(TUNING_PANEL, len(labels))),
    )
    leaves, near = forest.leaves(evened[rows], rows), ridges.held_out(evened, rows)
    used = np.arange(len(USUAL_SHARES) if ridge.scaling.varies else _KERNELS.stop)
    parts = [
        sum(few._margins(leaves, near, held_out[rows][:, labels], alone))
        for alone in np.eye(len(USUAL_SHARES))[used]
    ]
    truth = np.where(known[rows][:, labels], few.places[rows], np.nan)
    outcomes = np.nan_to_num(np.sign(truth[:, :, None] - truth[:, None, few.panel]))
    counts = np.abs(outcomes) * (weights / ordered)[rows, None, None]
    shares, pull = np.zeros(len(USUAL_SHARES)), (counts.sum() + 1) / len(rows)
    shares[used] = best_shares(np.stack(parts, axis=3), outcomes, counts, USUAL_SHARES[used], pull)
    votes = votes._replace(shares=shares if shares.any() else USUAL_SHARES)

    def held_out_scores(rows: np.ndarray) -> np.ndarray:
        leaves = forest.leaves(evened[rows], rows)
        return votes._count_wins(leaves, ridges.held_out(evened, rows), held_out[rows])

    return votes, held_out_scores


def _completed(Y: Rankings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Centred ranks (n, N), a missing one guessed from the row's others; and which are known."""
    known, merits = np.zeros(Y.shape, dtype=bool), np.zeros(Y.shape, np.float32)
    cells, ranks = (Y.objects, Y.labels), centred_ranks(Y)
    known[cells] = True
    if not known.all():
        prior = hodge_scores(Y)
        factors = fit_factors(Y, residual_ranks(Y, prior), seed)
        merits[:] = prior + factors.positions @ factors.loadings.T
        # Ranks say nothing of the level of the labels that a row happens to rank.
        ranks += merits[cells] - centre(Y, merits[cells])
    merits[cells] = ranks
    return merits - merits.mean(axis=1, keepdims=True), known


def _ordered_share(Y: Rankings) -> np.ndarray:
    """Per row: the share of its pairs that are not tied."""
    width = 2 * Y.n_labels + 1
    ties, sizes = np.unique(Y.objects * width + (2 * Y.ranks).astype(int), return_counts=True)
    return 1 - np.bincount(ties // width, sizes * (sizes - 1.0)) / (Y.lengths * (Y.lengths - 1.0))


@kernel
def count_votes(
    indptr: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    places: np.ndarray,
    say: np.ndarray,
    panel: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Write each object's margins (N, panel). Votes are whole numbers, whose sums vectorise."""
    longest = 0
    for at in range(len(margins)):
        longest = max(longest, indptr[at + 1] - indptr[at])
    votes, ballots = np.empty(longest, np.int16), np.empty((places.shape[1], longest), np.int16)
    for at in range(len(margins)):
        start, length = indptr[at], indptr[at + 1] - indptr[at]
        total, size, largest = 0.0, 1e-30, 1e-30
        for entry in range(start, start + length):
            weight = weights[entry] * say[rows[entry]]
            total, size, largest = total + weight, size + abs(weight), max(largest, abs(weight))
        unit = max(largest / 32_000, size / 2**30)
        for voter in range(length):
            row = rows[start + voter]
            votes[voter] = np.rint(weights[start + voter] * say[row] / unit)
            for label in range(len(ballots)):
                ballots[label, voter] = places[row, label]
        # Negative weights could bring the total near 0.
        scale = unit / max(total, size / 20)
        for label in range(len(ballots)):
            for seat in range(len(panel)):
                margins[at, label, seat] = scale * _net(
                    votes[:length], ballots[label], ballots[panel[seat]]
                )


@inlined
def _net(votes: np.ndarray, own: np.ndarray, other: np.ndarray) -> np.int32:
    net = np.int32(0)
    for voter in range(len(votes)):
        sign = np.int16(np.int16(own[voter] > other[voter]) - np.int16(own[voter] < other[voter]))
        net = np.int32(net + np.int32(np.int32(votes[voter]) * np.int32(sign)))
    return net
