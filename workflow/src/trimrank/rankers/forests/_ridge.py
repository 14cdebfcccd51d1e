"""The linear part of `ForestRanker` for many labels: one ridge on the features for each target."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from trimrank._core.stored import Array, Choice, Part, Sizes, require, stored
from trimrank.rankers.forests._features import Scaling

PENALTIES = np.logspace(0, 6, 13)
TUNING_ROWS = 3000
N_FOLDS = 4
N_REFILLS = 12


@stored(
    "ridge",
    scaling=Part(Scaling, sets=("width",)),
    degree=Choice(1, 2),
    slopes=Array(np.float64, "terms", "targets"),
    levels=Array(np.float64, "targets"),
)
class Ridge(NamedTuple):
    scaling: Scaling
    degree: int
    slopes: np.ndarray  # (degree * width, q)
    levels: np.ndarray  # (q,)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Targets of shape (n, q)."""
        return _terms(self.scaling.apply(X), self.degree) @ self.slopes + self.levels

    def _check_stored(self, sizes: Sizes) -> None:
        require(sizes["terms"] == self.degree * sizes["width"], "has the wrong number of terms")


class _Fit(NamedTuple):
    penalty: float
    slopes: np.ndarray
    levels: np.ndarray
    held_out: np.ndarray  # what each row gets from the other rows


def fit_ridge(
    X: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    scalings: list[Scaling],
    known: np.ndarray | None = None,
) -> tuple[Ridge, np.ndarray]:
    """The best ridge for `targets` (n, q), and what each row gets from the other rows.

    Outside the mask `known`, the targets are guesses at missing ranks.
    """
    rows = slice(None, None, -(-len(X) // TUNING_ROWS))

    def attempt(scaling: Scaling, degree: int) -> tuple[float, float, Scaling, int]:
        terms, wanted = _terms(scaling.apply(X[rows]), degree), targets[rows]
        error, penalty = min(
            (float(weights[rows] @ ((fit.held_out - wanted) ** 2).sum(axis=1)), fit.penalty)
            for fit in _leave_one_out(terms, wanted, weights[rows], PENALTIES)
        )
        return error, penalty, scaling, degree

    best = min((attempt(each, 1) for each in scalings), key=lambda tried: tried[0])
    _, penalty, scaling, degree = min(best, attempt(best[2], 2), key=lambda tried: tried[0])
    terms = _terms(scaling.apply(X), degree)
    if known is None or known.all():
        fit = next(_leave_one_out(terms, targets, weights, [penalty]))
    else:
        fit = _with_gaps(terms, targets, weights, known, penalty * known.mean())
    return Ridge(scaling, degree, fit.slopes, fit.levels), fit.held_out


def _terms(standard: np.ndarray, degree: int) -> np.ndarray:
    return standard if degree == 1 else np.hstack([standard, (standard**2 - 1) / 3])


def _leave_one_out(
    terms: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalties: Iterable[float]
) -> Iterator[_Fit]:
    shares, column = weights / weights.sum(), weights[:, None]
    middle, mean = shares @ terms, shares @ targets
    terms, targets = terms - middle, targets - mean
    variances, axes = np.linalg.eigh(terms.T @ (column * terms))
    rotated = terms @ axes
    moments, squares = rotated.T @ (column * targets), column * rotated**2
    # The other rows' mean falls as a row's own target rises: a false signal, which is taken out.
    baseline = mean + targets / np.maximum(1 - shares, 1e-9)[:, None]
    for penalty in penalties:
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        slopes, spare = inverse[:, None] * moments, np.maximum(1 - squares @ inverse - shares, 1e-9)
        held_out = baseline - (targets - rotated @ slopes) / spare[:, None]
        yield _Fit(penalty, axes @ slopes, mean - middle @ axes @ slopes, held_out)


def _with_gaps(
    terms: np.ndarray, targets: np.ndarray, weights: np.ndarray, known: np.ndarray, penalty: float
) -> _Fit:
    """The fit to the known targets alone, each row having a free level: fit and refill in turn."""
    terms = np.c_[terms, np.ones(len(terms))]
    penalties = np.diag(np.r_[np.full(terms.shape[1] - 1, penalty), 1e-9])

    def solve(rows: np.ndarray) -> np.ndarray:
        weighted, wanted, seen = terms[rows].T * weights[rows], targets[rows], known[rows]
        solver = np.linalg.solve(weighted @ terms[rows] + penalties, weighted).astype(np.float32)
        narrow, lengths = terms[rows].astype(np.float32), seen.sum(axis=1, dtype=np.float32)
        filled = wanted
        for _ in range(N_REFILLS):
            fitted = narrow @ (solver @ filled)
            errors = seen * (wanted - fitted)
            filled = fitted + errors - seen * (errors.sum(axis=1) / lengths)[:, None]
        return (solver @ filled).astype(np.float64)

    fold, held_out = np.arange(len(terms)) % N_FOLDS, np.empty(targets.shape)
    for f in range(N_FOLDS):
        held_out[fold == f] = terms[fold == f] @ solve(fold != f)
    coefficients = solve(fold >= 0)
    return _Fit(penalty, coefficients[:-1], coefficients[-1], held_out)
