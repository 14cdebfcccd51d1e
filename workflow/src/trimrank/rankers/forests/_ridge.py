"""The linear part of `ForestRanker` for many labels: one ridge on the features for each target."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from trimrank._core.stored import Array, Choice, Part, Sizes, require, stored
from trimrank.rankers.forests._features import Scaling

PENALTIES = np.logspace(0, 6, 13)
N_FOLDS = 4
N_REFILLS = 12


@stored(
    "ridge",
    scaling=Part(Scaling, sets=("width",)),
    degree=Choice(1, 2),
    slopes=Array(np.float64, "terms", "targets"),
)
class Ridge(NamedTuple):
    scaling: Scaling
    degree: int
    slopes: np.ndarray  # (degree * width, q)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Centred targets of shape (n, q)."""
        return _terms(self.scaling.apply(X), self.degree) @ self.slopes

    def _check_stored(self, sizes: Sizes) -> None:
        require(sizes["terms"] == self.degree * sizes["width"], "has the wrong number of terms")


class Trial(NamedTuple):
    error: float
    penalty: float
    ridge: Ridge


def fit_ridge(
    X: np.ndarray, targets: np.ndarray, scalings: list[Scaling], known: np.ndarray | None = None
) -> tuple[Ridge, np.ndarray]:
    """The best ridge for centred `targets` (n, q), and what each row gets from the other rows.

    Outside the mask `known`, the targets are guesses at missing ranks.
    """
    step = -(-len(X) // 3000)
    sample = X[::step], targets[::step]
    best = min((_tune(*sample, each, 1) for each in scalings), key=lambda trial: trial.error)
    best = min(best, _tune(*sample, best.ridge.scaling, 2), key=lambda trial: trial.error)
    terms = _terms(best.ridge.scaling.apply(X), best.ridge.degree)
    if known is None or known.all():
        _, slopes, held_out = next(_leave_one_out(terms, targets, [best.penalty]))
        return best.ridge._replace(slopes=slopes), held_out
    penalty, held_out = best.penalty * known.mean(), np.empty(targets.shape)
    fold = np.arange(len(X)) % N_FOLDS
    for f in range(N_FOLDS):
        rest = fold != f
        held_out[~rest] = terms[~rest] @ _refill(terms[rest], targets[rest], known[rest], penalty)
    return best.ridge._replace(slopes=_refill(terms, targets, known, penalty)), held_out


def _terms(standard: np.ndarray, degree: int) -> np.ndarray:
    return standard if degree == 1 else np.hstack([standard, (standard**2 - 1) / 3])


def _tune(X: np.ndarray, targets: np.ndarray, scaling: Scaling, degree: int) -> Trial:
    trials = _leave_one_out(_terms(scaling.apply(X), degree), targets, PENALTIES)
    errors = (
        Trial(float(((held_out - targets) ** 2).sum()), penalty, Ridge(scaling, degree, slopes))
        for penalty, slopes, held_out in trials
    )
    return min(errors, key=lambda trial: trial.error)


def _leave_one_out(
    terms: np.ndarray, targets: np.ndarray, penalties: Iterable[float]
) -> Iterator[tuple[float, np.ndarray, np.ndarray]]:
    """For each penalty: itself, the slopes, and what each row gets from the other rows."""
    variances, axes = np.linalg.eigh(terms.T @ terms)
    rotated = terms @ axes
    moments, squares = rotated.T @ targets, rotated**2
    for penalty in penalties:
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        slopes = inverse[:, None] * moments
        # The targets were centred, which gave each row a say of 1 / n in its own prediction.
        spare = np.maximum(1 - squares @ inverse - 1 / len(terms), 1e-9)
        held_out = targets - (targets - rotated @ slopes) / spare[:, None]
        # The other rows' mean falls as a row's own target rises: a false signal, taken out again.
        yield penalty, axes @ slopes, held_out + targets / max(len(terms) - 1, 1)


def _refill(terms: np.ndarray, targets: np.ndarray, known: np.ndarray, penalty: float) -> np.ndarray:
    """Slopes for the known targets alone, each row having a free level: fit and refill in turn."""
    gram = terms.T @ terms + penalty * np.eye(terms.shape[1])
    solver, narrow = np.linalg.solve(gram, terms.T).astype(np.float32), terms.astype(np.float32)
    filled, lengths = targets, np.maximum(known.sum(axis=1, keepdims=True, dtype=np.float32), 1)
    for _ in range(N_REFILLS):
        fitted = narrow @ (solver @ filled)
        errors = known * (targets - fitted)
        filled = fitted + errors - known * (errors.sum(axis=1, keepdims=True) / lengths)
    return (solver @ filled).astype(np.float64)
