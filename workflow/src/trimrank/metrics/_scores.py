"""Scores of the whole ranking: per object (NaN where it is left out), and their means."""

from typing import Any

import numpy as np

from trimrank._core.jit import kernel
from trimrank.metrics._mean import mean_score
from trimrank.metrics._pairing import entry_ranks, look_up, paired_ranks
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import mean_ranks


def spearman_score(Y_true: Any, Y_pred: Any, *, sample_weight: Any = None) -> float:
    """Mean Spearman correlation of ranks of shape (n, N); 1 is perfect.

    `Preferences` as the truth are ranked first, by `Preferences.to_rankings`.

    Examples
    --------
    >>> spearman_score([[1, 2, 3, np.nan]], [[1, 4, 3, 2]])
    0.5
    """
    return mean_score(spearman_rows(Y_true, Y_pred), sample_weight)


def kendall_score(Y_true: Any, Y_pred: Any, *, sample_weight: Any = None) -> float:
    """Mean Kendall tau-b of ranks of shape (n, N); against `Preferences`, 1 - 2 * `rank_loss`.

    Examples
    --------
    >>> round(kendall_score([[1, 2, 3]], [[1, 3, 2]]), 3)
    0.333
    """
    return mean_score(kendall_rows(Y_true, Y_pred), sample_weight)


def rank_loss(Y_true: Any, Y_pred: Any, *, sample_weight: Any = None) -> float:
    """Mean share of the truth's ordered pairs that the prediction reverses; 0 is perfect.

    A pair that the prediction ties counts half. `Preferences` weigh each pair by how much more
    weight one direction has than the other.

    Examples
    --------
    >>> round(rank_loss([[1, 2, 3]], [[1, 3, 2]]), 3)
    0.333
    """
    return mean_score(rank_loss_rows(Y_true, Y_pred), sample_weight)


def tau_x_score(Y_true: Any, Y_pred: Any, *, sample_weight: Any = None) -> float:
    """Mean tau-x (Emond and Mason 2002) of ranks of shape (n, N): the score for predicted ties.

    A pair counts 1 if both sides order it alike or both tie it, -1 if they oppose each other, and
    0 if only one ties it. An object whose labels all tie is scored too. `Preferences` are scored
    on the pairs that they compare, and tie a pair with equal weight both ways.

    Examples
    --------
    >>> round(tau_x_score([[1, 1, 2]], [[1, 2, 3]]), 3), tau_x_score([[1, 1, 2]], [[1, 1, 3]])
    (0.667, 1.0)
    """
    return mean_score(tau_x_rows(Y_true, Y_pred), sample_weight)


def spearman_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`spearman_score` per object."""
    truth = as_rankings(Y_true)
    objects = truth.objects
    predicted = entry_ranks(Y_true, truth, Y_pred)
    middle = (truth.lengths[objects] + 1) / 2
    true, predicted = truth.ranks - middle, mean_ranks(truth.indptr, objects, predicted) - middle
    sums = (np.bincount(objects, x, len(truth)) for x in (true * predicted, true**2, predicted**2))
    return _correlation(*sums)


def kendall_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`kendall_score` per object."""
    if isinstance(Y_true, Preferences):
        return 1 - 2 * rank_loss_rows(Y_true, Y_pred)
    return _correlation(*_pair_counts(Y_true, Y_pred)[:3])


def rank_loss_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`rank_loss` per object."""
    counts = _preference_counts if isinstance(Y_true, Preferences) else _pair_counts
    agreement, ordered = counts(Y_true, Y_pred)[:2]
    return (1 - agreement / np.where(ordered > 0, ordered, np.nan)) / 2


def tau_x_rows(Y_true: Any, Y_pred: Any) -> np.ndarray:
    """`tau_x_score` per object."""
    if isinstance(Y_true, Preferences):
        lead, first, margin = _preference_pairs(Y_true, Y_pred)
        objects = Y_true.objects[first]
        towards_low = np.where(Y_true.winners < Y_true.losers, 1, -1)[first]
        true, predicted = np.sign(margin), np.sign(lead[first]) * towards_low
        agreement = np.bincount(objects, 1 - np.abs(true - predicted), len(Y_true))
        n_pairs = np.bincount(objects, minlength=len(Y_true))
    else:
        ordered_alike, _, _, tied_alike, n_pairs = _pair_counts(Y_true, Y_pred)
        agreement = ordered_alike + tied_alike
    return agreement / np.where(n_pairs > 0, n_pairs, np.nan)


def _correlation(cross: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    scale = np.sqrt(true * predicted)
    return np.where(true > 0, cross / np.where(scale > 0, scale, 1), np.nan)


def _pair_counts(Y_true: Any, Y_pred: Any) -> np.ndarray:
    truth = as_rankings(Y_true)
    predicted = entry_ranks(Y_true, truth, Y_pred)
    return _count_pairs(truth.indptr, truth.ranks, predicted)


def _preference_pairs(truth: Preferences, Y_pred: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each winner's predicted lead; each pair's first record, and its lower label's margin."""
    ranks, objects = paired_ranks(truth, truth, Y_pred), truth.objects
    lead = look_up(ranks, objects, truth.losers) - look_up(ranks, objects, truth.winners)
    low, high = np.minimum(truth.winners, truth.losers), np.maximum(truth.winners, truth.losers)
    codes = (objects * truth.n_labels + low) * truth.n_labels + high
    _, first, pair = np.unique(codes, return_index=True, return_inverse=True)
    margin = np.bincount(pair, np.where(truth.winners == low, truth.weights, -truth.weights))
    return lead, first, margin


def _preference_counts(truth: Preferences, Y_pred: Any) -> np.ndarray:
    (lead, first, margin), objects = _preference_pairs(truth, Y_pred), truth.objects
    agreement = np.bincount(objects, truth.weights * np.sign(lead), len(truth))
    return np.stack([agreement, np.bincount(objects[first], np.abs(margin), len(truth))])


@kernel
def _count_pairs(indptr: np.ndarray, true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Per object: concordant less discordant pairs; pairs that each orders, that both tie; all."""
    counts = np.zeros((5, len(indptr) - 1))
    for row in range(len(indptr) - 1):
        agreement = true_ordered = predicted_ordered = both_tied = 0
        for a in range(indptr[row], indptr[row + 1]):
            for b in range(indptr[row], a):
                true_sign = int(true[a] > true[b]) - int(true[a] < true[b])
                sign = int(predicted[a] > predicted[b]) - int(predicted[a] < predicted[b])
                agreement += true_sign * sign
                true_ordered += abs(true_sign)
                predicted_ordered += abs(sign)
                both_tied += int(true_sign == 0) & int(sign == 0)
        counts[0, row], counts[1, row], counts[2, row] = agreement, true_ordered, predicted_ordered
        length = indptr[row + 1] - indptr[row]
        counts[3, row], counts[4, row] = both_tied, length * (length - 1) // 2
    return counts


# Per object, under the names of their columns in tables of scores.
METRICS = {"spearman": spearman_rows, "kendall": kendall_rows, "rank_loss": rank_loss_rows}
