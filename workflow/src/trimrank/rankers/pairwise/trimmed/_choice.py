"""Choosing pairs for the decoder: those whose predictable part best explains all ranks.

Training a comparator for every candidate is what trimming must avoid. One small forest for all
labels stands in for them: its out-of-bag leaves give a rough vote on any pair. Forward selection
in least squares then picks among those votes. The forest is not kept.
"""

import numpy as np

from trimrank._core.threads import slices
from trimrank.rankers.pairwise.trimmed._lessons import Lessons
from trimrank.rankings._pairs import PairIndex
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._records import row_pointers
from trimrank.trees._label_forest import grow_forest, out_of_bag_means

MAX_CANDIDATES = 1000
MAX_OBJECTS = 2000
# Later pairs add no new direction to a low-rank decoder, only precision: they go by support.
MAX_STEPS = 100
# The variance of a comparator's own error, as a share of the mean variance of the votes.
VOTE_NOISE = 0.02


def best_supported(
    Y: Rankings | Preferences, n_pairs: int, random: np.random.Generator
) -> np.ndarray:
    """At most `n_pairs` pairs that many objects compare, most first; ties fall at random.

    Only pairs of the most often ranked labels are counted, so the cost is not quadratic in N.
    """
    n_labels = int(4 * n_pairs**0.5) + 2
    while isinstance(Y, Rankings) and n_labels < Y.n_labels:
        counts = np.bincount(Y.labels, minlength=Y.n_labels)
        common = np.zeros(Y.n_labels, dtype=bool)
        common[np.lexsort((random.random(Y.n_labels), -counts))[:n_labels]] = True
        kept = common[Y.labels]
        indptr = row_pointers(Y.objects[kept], len(Y))
        part = Rankings(indptr, Y.labels[kept], Y.ranks[kept], Y.n_labels)
        pairs, support = PairIndex(part).candidates()
        if len(pairs) >= 2 * n_pairs:
            break
        n_labels *= 4
    else:
        pairs, support = PairIndex(Y).candidates()
    return pairs[np.lexsort((random.random(len(pairs)), -support))[:n_pairs]]


def choose_pairs(
    X: np.ndarray, lessons: Lessons, wanted: np.ndarray, n_pairs: int, seed: int
) -> np.ndarray:
    """At most `n_pairs` pairs, most useful first, for explaining `wanted` of shape (n, r)."""
    random = np.random.default_rng([seed, 1])
    pairs = best_supported(lessons.index.Y, max(n_pairs, MAX_CANDIDATES), random)
    if len(pairs) < 2:
        return pairs[:n_pairs]
    objects = random.permutation(len(X))[:MAX_OBJECTS]
    wanted = wanted[objects] - wanted[objects].mean(axis=0)
    votes = _rough_votes(
        X[objects], wanted, _outcomes(lessons, pairs[:MAX_CANDIDATES], objects), seed
    )
    first = forward_selection(votes, wanted, min(n_pairs, MAX_STEPS, votes.shape[1]))
    return np.concatenate([pairs[first], np.delete(pairs, first, axis=0)])[:n_pairs]


def forward_selection(columns: np.ndarray, wanted: np.ndarray, n_steps: int) -> list[int]:
    """Add, one at a time, the column that most lowers the ridge error of `wanted`.

    Each step projects the chosen column out of the others, as a pivoted Cholesky does.
    """
    columns = columns.astype(np.float64)
    sizes = (columns**2).sum(axis=0)
    sizes += VOTE_NOISE * sizes.mean() + 1e-12
    moments, basis = columns.T @ wanted, np.zeros((n_steps, columns.shape[1]))
    chosen: list[int] = []
    for step in range(n_steps):
        gains = (moments**2).sum(axis=1) / np.maximum(sizes, 1e-18)
        gains[chosen] = -1
        best = int(gains.argmax())
        chosen.append(best)
        overlap = columns[:, best] @ columns - basis[:step, best] @ basis[:step]
        root = np.sqrt(max(sizes[best], 1e-18))
        basis[step] = overlap / root
        moments -= np.outer(basis[step], moments[best] / root)
        sizes -= basis[step] ** 2
    return chosen


def _outcomes(lessons: Lessons, pairs: np.ndarray, objects: np.ndarray) -> np.ndarray:
    """Centred outcomes of shape (objects, pairs), 0 where unknown."""
    outcomes = np.empty((len(objects), len(pairs)), np.float32)
    for part in slices(len(pairs), max(2**22 // lessons.n_objects, 1)):
        targets, weights = lessons.table(pairs[part], objects)
        means = (weights * targets).sum(axis=1) / np.maximum(weights.sum(axis=1), 1e-12)
        outcomes[:, part] = ((weights > 0) * (targets - means[:, None])).T
    return outcomes


def _rough_votes(X: np.ndarray, wanted: np.ndarray, outcomes: np.ndarray, seed: int) -> np.ndarray:
    forest = grow_forest(
        X, wanted, n_trees=60, bag_size=-(-len(X) // 2), n_candidates=16, min_split=4, seed=seed
    )
    votes = out_of_bag_means(forest, X, outcomes, np.arange(len(X)), 4)
    return votes - votes.mean(axis=0)
