"""What the rankers with one linear score per label share: the penalty and the solver."""

import warnings
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning

from trimrank._core.checks import check_count
from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank._core.stored import (
    Array,
    Count,
    stored,
)
from trimrank._core.sums import dot
from trimrank.rankers._base import BaseRanker
from trimrank.rankers._feature_scale import FeatureScale
from trimrank.rankings._convert import as_rankings

# From the score of each entry of the rankings to the loss and its slope at each entry.
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


@stored(
    None,
    coef_=Array(np.float64, "labels", "features"),
    intercept_=Array(np.float64, "labels"),
    n_iter_=Count(),
)
class LinearUtilityRanker(BaseRanker):
    """A subclass writes `_loss`."""

    def __init__(
        self, *, alpha: float = 1.0, fit_intercept: bool = True, max_iter: int = 500
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter

    def _loss(self, Y: Any) -> Loss:
        raise NotImplementedError

    def _fit(self, X: np.ndarray, Y: Any) -> None:
        if not (isinstance(self.alpha, Real) and 0 <= self.alpha < np.inf):
            raise InputError(f"alpha must be a finite number from 0, not {self.alpha!r}.")
        max_iter = check_count("max_iter", self.max_iter)
        scale = FeatureScale.of(X)
        if not self.fit_intercept:
            # Centring would bring an intercept back.
            scale = FeatureScale(0 * scale.mean, np.hypot(scale.spread, scale.mean))
        constant = np.full(len(X), float(self.fit_intercept))
        design = np.ascontiguousarray(np.column_stack([scale.apply(X, np.float64), constant]))
        # L-BFGS needs several times fewer steps on uncorrelated columns. The optimum is the same.
        moments = (design.T @ design + (self.alpha + 1e-6) * np.eye(design.shape[1])) / len(X)
        whitening = np.linalg.inv(np.linalg.cholesky(moments))
        rankings, loss = as_rankings(Y), self._loss(Y)
        objects, labels = rankings.objects, rankings.labels

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            weights = flat.reshape(Y.n_labels, -1) @ whitening
            value, slopes = loss(_entry_scores(design, weights, objects, labels))
            gradient = self.alpha * weights
            _add_gradient(design, slopes, objects, labels, gradient)
            value += self.alpha / 2 * np.square(weights).sum()
            return value / len(X), (gradient @ whitening.T).ravel() / len(X)

        start = np.zeros(Y.n_labels * design.shape[1])
        options = {"maxiter": max_iter, "gtol": 1e-5, "ftol": 1e-8}
        found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
        if found.status == 1:
            warnings.warn(
                f"{type(self).__name__} did not converge in {max_iter} steps. "
                "Raise max_iter or alpha.",
                ConvergenceWarning,
                stacklevel=3,
            )
        weights = found.x.reshape(Y.n_labels, -1) @ whitening
        self.coef_: np.ndarray = weights[:, :-1] / scale.spread
        self.intercept_: np.ndarray = weights[:, -1] - self.coef_ @ scale.mean
        self.n_iter_ = int(found.nit)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_.T + self.intercept_


@kernel
def _entry_scores(
    design: np.ndarray, weights: np.ndarray, objects: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    scores, width = np.empty(len(labels)), design.shape[1]
    for entry in range(len(labels)):
        scores[entry] = dot(design, objects[entry] * width, weights, labels[entry] * width, width)
    return scores


@kernel
def _add_gradient(
    design: np.ndarray, slopes: np.ndarray, objects: np.ndarray, labels: np.ndarray, out: np.ndarray
) -> None:
    for entry in range(len(labels)):
        row, label, slope = objects[entry], labels[entry], slopes[entry]
        for j in range(design.shape[1]):
            out[label, j] += slope * design[row, j]
