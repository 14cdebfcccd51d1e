"""Scores of the top of a ranking. Predicted ties count as the mean over all ways to break them."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from trimrank._core.checks import check_choice, check_count
from trimrank.metrics._mean import mean_score
from trimrank.metrics._pairing import entry_ranks
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._tables import numeric_table


def top_k_score(Y_true: Any, Y_pred: Any, k: int = 1, *, sample_weight: Any = None) -> float:
    """Hit rate: the share of objects with a best label among the `k` that are predicted first.

    Examples
    --------
    >>> top_k_score([[1, 2, 3], [3, 2, 1]], [[2, 1, 3], [1, 2, 3]], k=2)
    0.5
    """
    return mean_score(top_k_rows(Y_true, Y_pred, k), sample_weight)


def ndcg_score(
    Y_true: Any,
    Y_pred: Any,
    k: int | None = None,
    *,
    graded: bool = False,
    sample_weight: Any = None,
) -> float:
    """Mean normalised discounted cumulative gain of the first `k` places (all by default).

    Place p counts 1 / log2(p + 1). Among m ranked labels, the one of true rank r gains m - r.
    With `graded=True`, `Y_true` holds the gains themselves: numbers from 0, higher is better.

    Examples
    --------
    >>> round(ndcg_score([[1, 2, 3]], [[2, 1, 3]]), 3)
    0.86
    """
    return mean_score(ndcg_rows(Y_true, Y_pred, k, graded=graded), sample_weight)


def regret(
    scores: Any,
    Y_pred: Any,
    k: int = 1,
    *,
    greater_is_better: bool = False,
    sample_weight: Any = None,
) -> float:
    """Mean loss, in the unit of `scores`, from taking the predicted first label and not the best.

    `scores`, of shape (n, N), holds raw results such as run times or errors: lower is better,
    unless `greater_is_better`. NaN is "unknown", and such a label is passed over. With `k`, the
    best of the first k labels is taken. An object whose scores are all equal has no regret.

    Examples
    --------
    >>> regret([[10, 60, 5], [7, 9, 30]], [[1, 2, 3], [1, 2, 3]])
    2.5
    """
    rows = regret_rows(scores, Y_pred, k, greater_is_better=greater_is_better)
    return mean_score(rows, sample_weight)


def top_k_rows(Y_true: Any, Y_pred: Any, k: int = 1) -> np.ndarray:
    """`top_k_score` per object."""
    truth = as_rankings(Y_true)
    missed = (truth.ranks > _least(truth, truth.ranks)[truth.objects]).astype(np.float64)
    hits = 1 - _least_of_first(truth, missed, entry_ranks(Y_true, truth, Y_pred), k)
    return np.where(_orders_something(truth), np.clip(hits, 0, 1), np.nan)


def ndcg_rows(
    Y_true: Any, Y_pred: Any, k: int | None = None, *, graded: bool = False
) -> np.ndarray:
    """`ndcg_score` per object."""
    check_choice("graded", graded, [True, False])
    if graded:
        truth, gains = _raw_scores(Y_true, "Y_true", minimum=0)
    else:
        truth = as_rankings(Y_true)
        gains = truth.lengths[truth.objects] - truth.ranks
    places = np.arange(1, truth.n_labels + 1)
    discounts = (places <= (truth.n_labels if k is None else check_count("k", k))) / np.log2(
        places + 1
    )
    totals = np.concatenate([[0], np.cumsum(discounts)])

    def cumulative_gain(ranks: np.ndarray) -> np.ndarray:
        order, ahead, size = _buckets(truth, ranks, gains)
        shared = (totals[ahead + size] - totals[ahead]) / size
        return np.bincount(truth.objects, gains[order] * shared, len(truth))

    ideal = np.where(_orders_something(truth), cumulative_gain(-gains), np.nan)
    return cumulative_gain(entry_ranks(Y_true, truth, Y_pred)) / ideal


def regret_rows(
    scores: Any, Y_pred: Any, k: int = 1, *, greater_is_better: bool = False
) -> np.ndarray:
    """`regret` per object."""
    check_choice("greater_is_better", greater_is_better, [True, False])
    known, values = _raw_scores(scores, "scores", minimum=-np.finfo(np.float64).max)
    costs = -values if greater_is_better else values
    excess = costs - _least(known, costs)[known.objects]
    regrets = _least_of_first(known, excess, entry_ranks(scores, known, Y_pred), k)
    return np.where(known.lengths > 1, regrets, np.nan)


def _raw_scores(table: Any, name: str, minimum: float) -> tuple[Rankings, np.ndarray]:
    """The known cells as entries of `Rankings`, and their values."""
    if sparse.issparse(table):
        cells = table.tocoo()
        table = np.full(table.shape, np.nan)
        table[cells.row, cells.col] = cells.data
    advice = (
        f"Use a finite number{' from 0' if minimum == 0 else ''} (for a failed run, a penalty), "
        'or NaN for "unknown".'
    )
    values, names = numeric_table(table, name, "a score", advice, minimum=minimum, allow_nan=True)
    objects, labels = np.nonzero(~np.isnan(values))
    known = values[objects, labels]
    return Rankings.from_records(objects, labels, known, len(values), values.shape[1], names), known


def _orders_something(truth: Rankings) -> np.ndarray:
    return _least(truth, truth.ranks) < (truth.lengths + 1) / 2


def _least(truth: Rankings, values: np.ndarray) -> np.ndarray:
    least = np.full(len(truth), np.inf)
    np.minimum.at(least, truth.objects, values)
    return least


def _buckets(
    truth: Rankings, ranks: np.ndarray, within: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Entries sorted by object, rank and `within`; for each, the labels ahead and its tie's size."""
    objects = truth.objects
    order = np.lexsort((within, ranks, objects))
    opens = np.ones(len(order), dtype=bool)
    opens[1:] = (np.diff(ranks[order]) != 0) | (np.diff(objects) != 0)
    starts = np.flatnonzero(opens)
    sizes = np.diff(starts, append=len(order))
    return order, np.repeat(starts, sizes) - truth.indptr[objects], np.repeat(sizes, sizes)


def _least_of_first(truth: Rankings, costs: np.ndarray, ranks: np.ndarray, k: int) -> np.ndarray:
    """Per object, the expected least cost among the `k` entries that `ranks` puts first."""
    objects = truth.objects
    order, ahead, size = _buckets(truth, ranks, costs)
    costs = costs[order]
    drawn = np.minimum(min(check_count("k", k), truth.n_labels), truth.lengths[objects]) - ahead
    certain = _least(truth, np.where(drawn > size, costs, np.inf))
    # The cut falls in one tie. Its cheapest drawn label is the one with no cheaper label drawn.
    cheaper = np.arange(len(order)) - truth.indptr[objects] - ahead
    at = (drawn > 0) & (cheaper <= size - drawn)
    size, drawn, cheaper = size[at], drawn[at], cheaper[at]
    none_cheaper = (gammaln(size - drawn + 1) - gammaln(size)) - (
        gammaln(size - drawn - cheaper + 1) - gammaln(size - cheaper)
    )
    chance = drawn / size * np.exp(none_cheaper)
    least = np.minimum(costs[at], certain[objects[at]])
    return np.bincount(objects[at], chance * least, len(truth))
