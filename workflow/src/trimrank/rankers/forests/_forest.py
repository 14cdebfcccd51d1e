"""The estimator: one forest for all labels, blended with kernels and a linear model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from trimrank._core.checks import check_choice, check_count, check_memory
from trimrank._core.seeds import resolve_seed
from trimrank._core.stored import Maybe, Part, stored
from trimrank._core.threads import slices, thread_map
from trimrank.rankers._base import BaseRanker
from trimrank.rankers.baselines._hodge import hodge_scores
from trimrank.rankers.forests._blend import Blend, fit_blend
from trimrank.rankers.forests._features import FeatureMap, Scaling, Shapes
from trimrank.rankers.forests._low_rank import LowRank, fit_low_rank
from trimrank.rankers.forests._oblique import MAX_BAG, Growth
from trimrank.rankers.forests._votes import PANEL, Votes, fit_votes
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

# Up to here the outcomes of all pairs are stored, which costs at most 12 pairs a label.
FEW_LABELS = 25
# Rankings are long if they hold this share of the labels on average.
LONG_RANKINGS = 0.2


@stored("ForestRanker", quantiles_=Part(FeatureMap), model_=Maybe(Part(Blend, Votes, LowRank)))
class ForestRanker(BaseRanker):
    """The accurate default: one forest for all labels, blended with kernels and a linear model.

    Its cost is linear in the labels. It takes missing ranks, ties and `Preferences`, and features of
    any scale or shape. It tunes its leaf sizes, its penalties and the blend on training rows that
    each part did not see.

    The parts vote on pairs of labels. With more than 25 labels, of which a ranking holds under a
    fifth, they predict a few factors of the ranking instead.

    Parameters
    ----------
    n_estimators : int
        Trees.
    linear : bool
        Whether to blend in the linear model.
    random_state : None, int or NumPy generator
    n_jobs : int or None
        Threads; the result does not depend on it.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.where(X < 0.5, [1, 2, 3], [3, 1, 2])
    >>> ForestRanker(random_state=0).fit(X, Y).predict([[0.1], [0.9]])
    array([[1, 2, 3],
           [3, 1, 2]])
    """

    _takes_preferences = True

    def __init__(
        self,
        n_estimators: int = 150,
        *,
        linear: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.linear = linear
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: np.ndarray, Y: Rankings | Preferences) -> None:
        n_trees = check_count("n_estimators", self.n_estimators)
        check_choice("linear", self.linear, [True, False])
        seed = resolve_seed(self.random_state)
        shapes = Shapes.of(X)
        self.quantiles_ = shapes.evened()
        self.model_: Blend | Votes | LowRank | None = None
        useful = _useful_rows(Y)
        if useful.any():
            X, Y = X[useful], Y[useful]
            growth = Growth(self.quantiles_.apply(X, np.float32), n_trees, seed, self.n_jobs)
            # The matrices are small: BLAS's threads would only spin, and change the rounding.
            with threadpool_limits(1, "blas"):
                scalings = shapes.scalings(X) if self.linear else [shapes.blind_scaling()]
                self.model_, _ = self._fit_model(X, Y, growth, scalings)

    def _fit_model(
        self, X: np.ndarray, Y: Rankings | Preferences, growth: Growth, scalings: list[Scaling]
    ) -> tuple[Blend | Votes | LowRank, Callable[[np.ndarray], np.ndarray]]:
        def reserve(n_bytes: float) -> None:
            check_memory(
                n_bytes + 60.0 * growth.n_trees * min(len(X), MAX_BAG) + 40.0 * X.size,
                f"A forest of {growth.n_trees} trees on {len(X):,} objects and {Y.n_labels:,} labels",
                "Use fewer trees, objects or labels.",
            )

        if Y.n_labels <= FEW_LABELS:
            reserve(40.0 * len(X) * Y.n_labels * (Y.n_labels - 1))
            return fit_blend(X, Y, growth, scalings)
        rankings = as_rankings(Y)
        if rankings.lengths.mean() >= LONG_RANKINGS * Y.n_labels:
            reserve(80.0 * len(X) * Y.n_labels)
            return fit_votes(X, rankings, growth, scalings)
        reserve(20e3 * Y.n_labels + 100.0 * len(rankings.labels))
        return fit_low_rank(X, rankings, hodge_scores(Y), growth, scalings)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        scores, model = np.zeros((len(X), self.n_labels_)), self.model_
        if model is None:
            return scores

        def work(part: slice) -> None:
            scores[part] = model.scores(X[part], self.quantiles_.apply(X[part], np.float32))

        size = np.clip(2**22 // (self.n_labels_ * PANEL), 1, 2048)
        list(thread_map(work, slices(len(X), size), self.n_jobs))
        return scores


def _useful_rows(Y: Rankings | Preferences) -> np.ndarray:
    """A row that ties all its labels says which go together, but nothing about their order."""
    if Y.n_labels <= FEW_LABELS:
        return np.diff(Y.indptr) >= (2 if isinstance(Y, Rankings) else 1)
    rankings = as_rankings(Y)
    apart = rankings.ranks != (rankings.lengths[rankings.objects] + 1) / 2
    return np.bincount(rankings.objects[apart], minlength=len(Y)) > 0
