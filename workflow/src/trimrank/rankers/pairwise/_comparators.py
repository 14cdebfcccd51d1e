"""The fitted comparators of some pairs: compiled forests, or one scikit-learn estimator each.

Both kinds yield votes for each pair's first label, as uint16 from 0 to `ONE`, of shape
(pairs, 2, objects): `SOFT`, then `HARD`.
"""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils.validation import has_fit_parameter

from trimrank._core.checks import available_memory, check_memory
from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank._core.stored import (
    ListOf,
    Part,
    Sizes,
    require,
    stored,
)
from trimrank._core.threads import slices, thread_map
from trimrank.rankings._pairs import PairIndex, PairRows
from trimrank.trees._extra_trees import ExtraTrees
from trimrank.trees._pair_forests import (
    BYTES_PER_SPLIT,
    Forests,
    Growth,
    as_training,
    grow,
    pair_chunks,
    pair_keys,
    stored_votes,
)
from trimrank.trees._splits import HALF, ONE
from trimrank.trees._tally import as_queries

_WAYS_OUT = (
    "Keep fewer pairs (a selector, a higher min_support, or TrimmedRanker), or use fewer or "
    "smaller trees (n_estimators, min_samples_split)."
)
_PILOT_PAIRS = 64
OBJECTS_AT_A_TIME = 4096


@stored("forest comparators", chunks=ListOf(Part(Forests)))
@dataclass(frozen=True)
class ForestComparators:
    """Extra-Trees, in chunks of consecutive pairs."""

    chunks: list[Forests]

    def votes(self, X: np.ndarray, n_jobs: int | None) -> Iterator[np.ndarray]:
        """The votes on `X`, chunk after chunk."""
        queries = as_queries(X)
        return thread_map(lambda forests: stored_votes(forests, queries), self.chunks, n_jobs)

    def _check_stored(self, sizes: Sizes) -> None:
        n_forests = sum(len(chunk.constants) for chunk in self.chunks)
        require(n_forests == sizes["pairs"], "does not have one forest for each pair")


@dataclass(frozen=True)
class EstimatorComparators:
    """A fitted estimator per pair, or a constant vote where there was nothing to separate."""

    models: list[Any]

    def votes(self, X: np.ndarray, n_jobs: int | None) -> Iterator[np.ndarray]:
        """The votes on `X`, pair after pair."""
        return thread_map(lambda model: estimator_votes(model, X)[None], self.models, n_jobs)


def fit_comparators(
    comparator: Any,
    X: np.ndarray,
    index: PairIndex,
    pairs: np.ndarray,
    seed: int,
    n_jobs: int | None,
) -> ForestComparators | EstimatorComparators:
    """Train a copy of `comparator` for each of `pairs`, seeded by (seed, k, l)."""
    keys, support = pair_keys(seed, pairs), index.support(pairs)
    if isinstance(comparator, ExtraTrees):
        X, growth = as_training(X), comparator._growth(X.shape[1])
        _check_forests_fit(X, index, pairs, keys, support, growth)

        def grow_chunk(chunk: slice) -> Forests:
            return grow(X, index.rows(pairs[chunk]), keys[chunk], growth)

        chunks = pair_chunks(support, growth.n_trees)
        return ForestComparators(list(thread_map(grow_chunk, chunks, n_jobs)))

    if not (hasattr(comparator, "fit") and hasattr(comparator, "predict")):
        raise InputError(
            f"comparator must be ExtraTrees or a scikit-learn classifier or regressor, not {comparator!r}."
        )

    def fit_chunk(chunk: slice) -> Any:
        return _fit_estimator(comparator, X, index.rows(pairs[chunk]), int(keys[chunk][0]) >> 33)

    _check_estimators_fit(fit_chunk, support)
    return EstimatorComparators(list(thread_map(fit_chunk, slices(len(pairs), 1), n_jobs)))


def count_votes(
    comparators: ForestComparators | EstimatorComparators,
    X: np.ndarray,
    pairs: np.ndarray,
    mode: int,
    n_labels: int,
    n_jobs: int | None,
) -> np.ndarray:
    """Each label's votes, of shape (objects, labels)."""
    scores = np.empty((len(X), n_labels))
    for part in slices(len(X), OBJECTS_AT_A_TIME):
        totals, done = np.zeros((n_labels, len(X[part])), dtype=np.int64), 0
        for votes in comparators.votes(X[part], n_jobs):
            _add_votes(votes, mode, pairs[done : done + len(votes)], totals)
            done += len(votes)
        scores[part] = totals.T / ONE
    return scores


@kernel
def _add_votes(votes: np.ndarray, mode: int, pairs: np.ndarray, totals: np.ndarray) -> None:
    for t in range(len(pairs)):
        first, second = totals[pairs[t, 0]], totals[pairs[t, 1]]
        for row in range(len(first)):
            first[row] += votes[t, mode, row]
            second[row] += ONE - votes[t, mode, row]


def estimator_votes(model: Any, X: np.ndarray) -> np.ndarray:
    """One comparator's votes, of shape (2, objects)."""
    if isinstance(model, float) or not len(X):
        shares = np.full(len(X), model if len(X) else 0.5)
    elif hasattr(model, "predict_proba"):
        shares = model.predict_proba(X)[:, 1]
    else:
        shares = np.clip(np.ravel(model.predict(X)), 0, 1)
    if np.isnan(shares).any():
        raise InputError(f"The comparator {model!r} predicted NaN.")
    soft = np.rint(shares * float(ONE))
    return np.stack([soft, HALF * (np.sign(soft - HALF) + 1)]).astype(np.uint16)


def _fit_estimator(comparator: Any, X: np.ndarray, rows: PairRows, seed: int) -> Any:
    _, objects, targets, weights = rows
    if len(targets) == 0 or (targets == targets[0]).all():
        return float(targets[0]) if len(targets) else 0.5
    if is_classifier(comparator):
        # A tie, or a split preference, becomes a win and a loss that share its weight.
        shares = np.column_stack([1 - targets, targets])
        row, targets = np.nonzero(shares)
        objects, weights = objects[row], weights[row] * shares[row, targets]

    model = clone(comparator)
    unseeded = [
        k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed))
    if (weights != 1).any() and has_fit_parameter(model, "sample_weight"):
        return model.fit(X[objects], targets, sample_weight=weights)
    return model.fit(X[objects], targets)


def _pilot(support: np.ndarray, size: int) -> np.ndarray:
    """Positions of pairs at even steps through all rows, so that large pairs are met more often."""
    steps = (np.arange(size) + 0.5) / size * support.sum()
    return np.searchsorted(np.cumsum(support), steps)


def _check_forests_fit(
    X: np.ndarray,
    index: PairIndex,
    pairs: np.ndarray,
    keys: np.ndarray,
    support: np.ndarray,
    growth: Growth,
) -> None:
    """A tree has fewer splits than rows. If that bound is too much, measure on a few trees."""
    bound = float(support.sum()) * growth.n_trees * BYTES_PER_SPLIT
    if bound > available_memory() / 2:
        pilot = _pilot(support, _PILOT_PAIRS)
        one_tree = Growth(1, growth.n_tries, growth.min_split)
        splits = [len(grow(X, index.rows(pairs[[t]]), keys[[t]], one_tree).cuts) for t in pilot]
        what = f"A model of {len(pairs):,} pairs with {growth.n_trees:,} trees each"
        check_memory(1.1 * bound * np.mean(splits / support[pilot]), what, _WAYS_OUT)


def _check_estimators_fit(fit_chunk: Any, support: np.ndarray) -> None:
    """With many pairs, measure the size of a few fitted estimators."""
    if np.count_nonzero(support) > 16 * _PILOT_PAIRS:
        pilot = _pilot(support, 16)
        sizes = [len(pickle.dumps(fit_chunk(slice(t, t + 1)))) for t in pilot]
        what = f"A model of {len(support):,} estimators"
        check_memory(float(support.sum() * np.mean(sizes / support[pilot])), what, _WAYS_OUT)
