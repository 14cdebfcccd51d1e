"""What every ranker shares: validation at the boundary, and ranks from scores."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from trimrank._core.checks import check_count
from trimrank._core.errors import InputError
from trimrank._core.stored import (
    Choice,
    Count,
    IfSet,
    Names,
    Sizes,
    require,
    stored,
)
from trimrank.metrics._scores import spearman_score
from trimrank.rankings._convert import as_rankings, scores_to_ranks
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._tables import check_features


@stored(
    None,
    is_fitted_=Choice(True),
    n_features_in_=Count("features", least=1),
    feature_names_in_=IfSet(Names("features")),
    n_labels_=Count("labels", least=1),
    labels_=Names("labels"),
)
class BaseRanker(BaseEstimator):
    """A subclass writes `_fit`, and `_scores` or (if it has no scores) `_ranks`.

    They receive `X` as a finite float64 array of shape (n, d). `_fit` receives `Y` as `Rankings`,
    or as `Preferences` if it was given so and `_takes_preferences` is true.
    """

    _takes_preferences = False

    def fit(self, X: Any, Y: Any) -> Self:
        """Learn from features of shape (n, d) and ranks of shape (n, N); see `trimrank.rankings`."""
        self._fit(*self._check_training(X, Y))
        self.is_fitted_ = True
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Integer ranks 1..N of shape (n, N), with columns as in `labels_`."""
        return self._ranks(self._check_new(X))

    @available_if(lambda self: type(self)._scores is not BaseRanker._scores)
    def predict_scores(self, X: Any) -> np.ndarray:
        """Scores of shape (n, N); higher is better."""
        return self._scores(self._check_new(X))

    def predict_top(self, X: Any, k: int = 1) -> np.ndarray:
        """The best `k` labels (names, if `Y` had them) of each object, of shape (n, min(k, N))."""
        X = self._check_new(X)
        return self.labels_[self._top(X, min(check_count("k", k), self.n_labels_))]

    def score(self, X: Any, Y: Any) -> float:
        """Mean Spearman correlation between `Y` and the prediction."""
        truth, ranks = as_rankings(Y), self.predict(X)
        column = {name: k for k, name in enumerate(self.labels_.tolist())}
        if truth.names is not None and set(truth.names) == set(column):
            ranks = ranks[:, [column[name] for name in truth.names]]
        return spearman_score(truth, ranks)

    def _fit(self, X: np.ndarray, Y: Any) -> None:
        raise NotImplementedError

    def _scores(self, X: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _ranks(self, X: np.ndarray) -> np.ndarray:
        return scores_to_ranks(self._scores(X), getattr(self, "tie_order_", None))

    def _top(self, X: np.ndarray, k: int) -> np.ndarray:
        return np.argsort(self._ranks(X), axis=1)[:, :k]

    def _check_training(self, X: Any, Y: Any) -> tuple[np.ndarray, Any]:
        """Validate both, and record the features and labels."""
        features = check_features(X)
        if not isinstance(Y, Preferences):
            Y = as_rankings(Y)
        elif not self._takes_preferences:
            raise InputError(
                f"{type(self).__name__} learns from ranks, not from Preferences. "
                "Convert them with Y.to_rankings(), or use a pairwise ranker."
            )
        if len(features) != len(Y):
            raise InputError(
                f"X has {len(features)} rows and Y has {len(Y)}. Both need one row per object."
            )
        if 0 in (*features.shape, Y.n_labels):
            raise InputError(
                f"There is nothing to learn from: X has shape {features.shape} and Y {Y.shape}."
            )
        # A refit that fails must not leave a mixture of two models that looks fitted.
        self.is_fitted_ = False
        validate_data(self, X, skip_check_array=True)
        self.n_labels_: int = Y.n_labels
        self.labels_: np.ndarray = (
            np.arange(Y.n_labels) if Y.names is None else np.fromiter(Y.names, dtype=object)
        )
        return features, Y

    def _check_new(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        features = check_features(X)
        validate_data(self, X, skip_check_array=True, reset=False)
        return features

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "is_fitted_", False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags

    def _check_stored(self, sizes: Sizes) -> None:
        n_jobs = getattr(self, "n_jobs", None)
        require(n_jobs is None or (isinstance(n_jobs, Integral) and n_jobs), "has no usable n_jobs")
