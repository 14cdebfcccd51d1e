"""Spearman, Kendall and rank loss: per object (NaN where it is left out), and their means."""

from typing import Any

import numpy as np

from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings, mean_ranks


def spearman_score(Y_true: Any, Y_pred: Any) -> float:
    """Mean Spearman correlation of ranks of shape (n, N); 1 is perfect.

    `Preferences` as the truth are ranked first, by `Preferences.to_rankings`.

    Examples
    --------
    >>> spearman_score([[1, 2, 3, np.nan]], [[1, 4, 3, 2]])
    0.5
    """
    return _mean(spearman_rows(Y_true, Y_pred))


def kendall_score(Y_true: Any, Y_pred: Any) -> float:
    """Mean Kendall tau-b of ranks of shape (n, N); against `Preferences`, 1 - 2 * `rank_loss`.

    Examples
    --------
    >>> round(kendall_score([[1, 2, 3]], [[1, 3, 2]]), 3)
    0.333
    """
    return _mean(kendall_rows(Y_true, Y_pred))


def rank_loss(Y_true: Any, Y_pred: Any) -> float:
    """Mean share of the truth's ordered pairs that the prediction reverses; 0 is perfect.

    A pair that the prediction ties counts half. `Preferences` weigh each pair by how much more
    weight one direction has than the other.

    Examples
    --------
    >>> round(rank_loss([[1, 2, 3]], [[1, 3, 2]]), 3)
    0.333
    """
    return _mean(rank_loss_rows(Y_true, Y_pred))


def spearman_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`spearman_score` per object."""
    truth = as_rankings(Y_true)
    objects = truth.objects
    predicted = _look_up(_aligned(truth, Y_pred), objects, truth.labels)
    middle = (truth.lengths[objects] + 1) / 2
    true, predicted = truth.ranks - middle, mean_ranks(truth.indptr, objects, predicted) - middle
    sums = (np.bincount(objects, x, len(truth)) for x in (true * predicted, true**2, predicted**2))
    return _correlation(*sums)


def kendall_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`kendall_score` per object."""
    if isinstance(Y_true, Preferences):
        return 1 - 2 * rank_loss_rows(Y_true, Y_pred)
    return _correlation(*_pair_counts(Y_true, Y_pred))


def rank_loss_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`rank_loss` per object."""
    counts = _preference_counts if isinstance(Y_true, Preferences) else _pair_counts
    agreement, ordered = counts(Y_true, Y_pred)[:2]
    return (1 - agreement / np.where(ordered > 0, ordered, np.nan)) / 2


def _mean(rows: np.ndarray) -> float:
    if np.isnan(rows).all():
        raise InputError("Y_true has nothing to score: no row puts one label before another.")
    return float(np.nanmean(rows))


def _correlation(cross: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    scale = np.sqrt(true * predicted)
    return np.where(true > 0, cross / np.where(scale > 0, scale, 1), np.nan)


def _aligned(truth: Rankings | Preferences, Y_pred: Any) -> np.ndarray:
    """The prediction as dense ranks, with its columns in the truth's order."""
    plain = isinstance(Y_pred, np.ndarray) and Y_pred.ndim == 2 and Y_pred.dtype.kind in "iu"
    prediction = Y_pred if plain else as_rankings(Y_pred)
    if prediction.shape != truth.shape:
        raise InputError(
            f"Y_true has shape {truth.shape} and Y_pred {prediction.shape}. "
            "Both need one row per object and one column per label."
        )
    if plain:
        return Y_pred
    ranks = prediction.to_ranks()
    if truth.names is None or prediction.names in (None, tuple(range(truth.n_labels))):
        return ranks
    column = {name: k for k, name in enumerate(prediction.names)}
    for name in truth.names:
        if name not in column:
            raise InputError(f"Y_pred has no column for the label {name!r} of Y_true.")
    return ranks[:, [column[name] for name in truth.names]]


def _look_up(ranks: np.ndarray, objects: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.nan_to_num(ranks[objects, labels].astype(np.float64), nan=ranks.shape[1] + 1)


def _pair_counts(Y_true: Any, Y_pred: Any) -> np.ndarray:
    truth = as_rankings(Y_true)
    predicted = _look_up(_aligned(truth, Y_pred), truth.objects, truth.labels)
    return _count_pairs(truth.indptr, truth.ranks, predicted)


def _preference_counts(truth: Preferences, Y_pred: Any) -> np.ndarray:
    ranks, objects = _aligned(truth, Y_pred), truth.objects
    lead = _look_up(ranks, objects, truth.losers) - _look_up(ranks, objects, truth.winners)
    low, high = np.minimum(truth.winners, truth.losers), np.maximum(truth.winners, truth.losers)
    codes = (objects * truth.n_labels + low) * truth.n_labels + high
    _, first, pair = np.unique(codes, return_index=True, return_inverse=True)
    margin = np.bincount(pair, np.where(truth.winners == low, truth.weights, -truth.weights))
    agreement = np.bincount(objects, truth.weights * np.sign(lead), len(truth))
    return np.stack([agreement, np.bincount(objects[first], np.abs(margin), len(truth))])


@kernel
def _count_pairs(indptr: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Per object: concordant less discordant pairs, and the pairs that each side orders."""
    counts = np.zeros((3, len(indptr) - 1))
    for row in range(len(indptr) - 1):
        agreement = true_ordered = predicted_ordered = 0
        for a in range(indptr[row], indptr[row + 1]):
            for b in range(indptr[row], a):
                true_sign = int(true[a] > true[b]) - int(true[a] < true[b])
                sign = int(predicted[a] > predicted[b]) - int(predicted[a] < predicted[b])
                agreement += true_sign * sign
                true_ordered += abs(true_sign)
                predicted_ordered += abs(sign)
        counts[0, row], counts[1, row], counts[2, row] = agreement, true_ordered, predicted_ordered
    return counts


# Per object, under the names of their columns in tables of scores.
METRICS = {"spearman": spearman_rows, "kendall": kendall_rows, "rank_loss": rank_loss_rows}
