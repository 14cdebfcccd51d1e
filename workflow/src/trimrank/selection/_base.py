"""The selector protocol, and what the built-in selectors share."""

import warnings
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from sklearn.base import BaseEstimator, clone

from trimrank._core.checks import check_count
from trimrank._core.errors import InputError
from trimrank._core.seeds import derive_seed
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._pairs import PairIndex, check_pairs
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.selection._proxy import Proxy, merge_identical, new_proxy


class PairSelector(Protocol):
    """What `PairwiseRanker` asks of a selector.

    If it is a scikit-learn estimator whose `random_state` or `n_jobs` is None, the ranker gives a
    copy of it its own.

    Examples
    --------
    >>> from trimrank import PairwiseRanker
    >>> class WithFirstLabel:
    ...     def select(self, Y, candidates):
    ...         return candidates[candidates[:, 0] == 0]
    >>> PairwiseRanker(WithFirstLabel()).fit([[0.0]], [[1, 2, 3]]).pairs_.tolist()
    [[0, 1], [0, 2]]
    """

    def select(self, Y: Rankings | Preferences, candidates: np.ndarray) -> np.ndarray:
        """Return some rows of `candidates`, sorted pairs (k, l) of shape (Q, 2) with k < l."""


def ask_selector(
    selector: Any, Y: Rankings | Preferences, candidates: np.ndarray, seed: int, n_jobs: int | None
) -> np.ndarray:
    """The checked pairs of a user's `PairSelector`, for a ranker with this seed and these threads."""
    if not hasattr(selector, "select"):
        raise InputError(
            f"selector must have a method select(Y, candidates); {selector!r} has none."
        )
    if isinstance(selector, BaseEstimator):
        own = selector.get_params(deep=False)
        ours = {"random_state": derive_seed(seed, "selector"), "n_jobs": n_jobs}
        unset = {key: value for key, value in ours.items() if own.get(key, 0) is None}
        selector = clone(selector).set_params(**unset)
    return check_pairs(selector.select(Y, candidates), Y.n_labels, type(selector).__name__)


class Problem:
    """Training rankings and candidate pairs, with what many searches on them can share."""

    def __init__(self, Y: Rankings | Preferences, candidates: np.ndarray) -> None:
        self.Y, self.candidates = Y, candidates
        self._proxies: dict[str, Proxy] = {}
        self.shared: dict[str, Any] = {}

    @cached_property
    def support(self) -> np.ndarray:
        """How many objects compare each candidate."""
        return PairIndex(self.Y).support(self.candidates)

    @cached_property
    def merged(self) -> tuple[Rankings, np.ndarray]:
        """The distinct rankings, and how many objects have each."""
        return merge_identical(as_rankings(self.Y))

    def proxy(self, tie_order: str) -> Proxy:
        """The score that searches maximise."""
        if tie_order not in self._proxies:
            self._proxies[tie_order] = new_proxy(as_rankings(self.Y), *self.merged, tie_order)
        return self._proxies[tie_order]


class BaseSelector(BaseEstimator):
    """A subclass has `n_pairs`, and writes `_choose`."""

    n_pairs: int

    def select(self, Y: Any, candidates: np.ndarray | None = None) -> np.ndarray:
        """Choose `n_pairs` of `candidates` (by default, all non-empty pairs), of shape (T, 2)."""
        Y = Y if isinstance(Y, Preferences) else as_rankings(Y)
        if candidates is None:
            candidates = PairIndex(Y).candidates()[0]
        candidates = check_pairs(candidates, Y.n_labels, "candidates")
        if check_count("n_pairs", self.n_pairs, minimum=0) > len(candidates):
            warnings.warn(
                f"n_pairs is {self.n_pairs:,}, but there are only {len(candidates):,} candidate "
                "pairs. All of them are used.",
                stacklevel=2,
            )
        return self._solve(Problem(Y, candidates))

    def _solve(self, problem: Problem) -> np.ndarray:
        if not 0 < self.n_pairs < len(problem.candidates):
            return problem.candidates[: self.n_pairs]
        return problem.candidates[np.sort(self._choose(problem))]

    def _choose(self, problem: Problem) -> np.ndarray:
        """Positions of `n_pairs` candidates; at least one is chosen and one is not."""
        raise NotImplementedError
