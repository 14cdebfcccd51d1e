"""The learned decoder: from a few signals per object to a score for every label.

score = prior + shrinkage * (signals - their mean) @ axes @ coefficients

The axes are the signals' leading principal components, so the map has low rank. Each label has a
ridge of its own on them; the labels share one penalty per component, learned from the data. The
shrinkage is cross-validated, and is 0 unless the signals clearly beat the prior.
"""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from trimrank._core.stored import (
    Array,
    Number,
    stored,
)
from trimrank._core.threads import slices
from trimrank.rankers._factors import label_grams, ridge_step
from trimrank.rankers._least_squares import as_matrix, centre, residual_ranks
from trimrank.rankings._rankings import Rankings, mean_ranks

N_FOLDS = 3
N_ROUNDS = 6
SHRINKAGES = (0.25, 0.5, 0.75, 1.0, 1.5)
# The signals must beat the prior by this many standard errors.
EVIDENCE = 1.0
JUDGED_RANKS = 200_000
# Signals that vary less than this are rounding errors, which scaling would blow up.
MIN_SPREAD = 1e-4


@stored(
    "decoder",
    prior=Array(np.float64, "labels"),
    mean=Array((np.float64, np.float32), "signals"),
    axes=Array(np.float64, "signals", "components"),
    coefficients=Array(np.float64, "components", "labels"),
    shrinkage=Number(),
    score=Number(),
    prior_score=Number(),
)
class Decoder(NamedTuple):
    prior: np.ndarray  # (N,)
    mean: np.ndarray  # (signals,)
    axes: np.ndarray  # (signals, p)
    coefficients: np.ndarray  # (p, N), shrunk
    shrinkage: float
    score: float  # cross-validated Spearman on the training objects
    prior_score: float  # the same for the prior alone

    def scores(self, signals: np.ndarray) -> np.ndarray:
        """Scores of shape (n, N) from signals of shape (n, signals)."""
        return np.round(self.prior + (signals - self.mean) @ self.axes @ self.coefficients, 9)


def fit_decoder(signals: np.ndarray, Y: Rankings, prior: np.ndarray, seed: int) -> Decoder:
    """Fit to `signals` that were computed without each object's own ranking."""
    mean = (signals.sum(axis=0, dtype=np.float64) / max(len(signals), 1)).astype(signals.dtype)
    # The cost grows with N p², and only labels with many ranks could use many components.
    limit = int(np.clip(np.sqrt(1e5 / Y.n_labels), 16, 48))
    axes, components = _principal_components(signals - mean, limit, seed)
    fold = np.random.default_rng(seed).permutation(len(Y)) % N_FOLDS
    residuals, objects = residual_ranks(Y, prior), Y.objects

    grams = [label_grams(as_matrix(Y[fold == f]), components[fold == f]) for f in range(N_FOLDS)]
    all_grams, held_out = sum(grams[1:], grams[0]), np.zeros(len(residuals))
    for f in range(N_FOLDS):
        rest, inside = fold != f, fold[objects] == f
        fit = _ridge(components[rest], Y[rest], residuals[~inside], all_grams - grams[f])
        held_out[inside] = _fitted(components, fit, objects[inside], Y.labels[inside])
    shrinkage, score, prior_score = _best_shrinkage(Y, prior[Y.labels], held_out)
    coefficients = shrinkage * _ridge(components, Y, residuals, all_grams).T
    return Decoder(prior, mean, axes, coefficients, shrinkage, score, prior_score)


def _principal_components(
    centred: np.ndarray, limit: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most `limit` axes that give components of variance 1, and those components."""
    if not centred.size or np.ptp(centred, axis=0).max() < MIN_SPREAD:
        return np.zeros((centred.shape[1], 1)), np.zeros((len(centred), 1))
    if centred.shape[1] <= 4 * limit:
        wide = centred.astype(np.float64)
        squares, axes = np.linalg.eigh(wide.T @ wide)
        sizes, axes = np.sqrt(np.maximum(squares[::-1], 0)), axes[:, ::-1]
    else:
        _, sizes, rows = randomized_svd(centred, limit, n_iter=2, random_state=seed % 2**32)
        axes = rows.T
    kept = np.flatnonzero(sizes[:limit] > 1e-4 * sizes[0])
    axes = axes[:, kept] * (np.sqrt(len(centred)) / sizes[kept])
    return axes.astype(np.float64), (centred @ axes.astype(centred.dtype)).astype(np.float64)


def _ridge(
    components: np.ndarray, Y: Rankings, residuals: np.ndarray, grams: np.ndarray
) -> np.ndarray:
    """Coefficients of shape (N, p). Rounds refine the penalties, the noise and the objects' levels."""
    ranked, lengths = as_matrix(Y), np.maximum(Y.lengths, 1)
    moments = as_matrix(Y, residuals).T @ components
    total, n_ranks = float(residuals @ residuals), max(len(residuals), 1)
    penalties, levels = np.full(components.shape[1], 30.0), np.zeros(len(Y))
    noise = total / n_ranks + 1e-12
    for _ in range(N_ROUNDS):
        shifted = moments + ranked.T @ (levels[:, None] * components)
        coefficients, _, penalties = ridge_step(grams, shifted, penalties, noise)
        levels = (components * (ranked @ coefficients)).sum(axis=1) / lengths
        noise = max(total - (coefficients * moments).sum(), 0.01 * total) / n_ranks + 1e-12
    return coefficients


def _fitted(
    components: np.ndarray, coefficients: np.ndarray, objects: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    fitted = np.empty(len(objects))
    for part in slices(len(objects), 65_536):
        fitted[part] = np.einsum("ea,ea->e", components[objects[part]], coefficients[labels[part]])
    return fitted


def _best_shrinkage(
    Y: Rankings, prior: np.ndarray, held_out: np.ndarray
) -> tuple[float, float, float]:
    """The shrinkage, its mean Spearman and the prior's; the arrays have one value per entry."""
    judged = np.arange(len(Y)) % -(-max(len(prior), 1) // JUDGED_RANKS) == 0
    entries, Y = judged[Y.objects], Y[judged]
    prior, held_out = prior[entries], held_out[entries]
    scores = np.array([_spearman(Y, prior + share * held_out) for share in (0, *SHRINKAGES)])
    if scores.shape[1] < 2:
        return 0.0, 0.0, 0.0
    gains = scores[1:] - scores[0]
    error = gains.std(axis=1, ddof=1) / np.sqrt(gains.shape[1])
    best = int((gains.mean(axis=1) - error).argmax())
    baseline = float(scores[0].mean())
    if gains[best].mean() <= EVIDENCE * error[best]:
        return 0.0, baseline, baseline
    return SHRINKAGES[best], float(scores[best + 1].mean()), baseline


def _spearman(Y: Rankings, scores: np.ndarray) -> np.ndarray:
    """Per object that orders anything, from scores per entry: no table of objects by labels."""
    objects = Y.objects
    true, predicted = centre(Y, Y.ranks), centre(Y, mean_ranks(Y.indptr, objects, -scores))
    cross, spread, own = (
        np.bincount(objects, x) for x in (true * predicted, true**2, predicted**2)
    )
    return (cross / np.maximum(np.sqrt(spread * own), 1e-12))[spread > 0]
