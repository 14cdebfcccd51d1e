"""Logistic and softmax regression with a few coefficients, none of them negative.

Held-out predictions of a small or noisy sample run against its outcomes. Without the bound, a
model would learn to contradict its own ranker.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit

# How hard coefficients are pulled to their defaults, in independent observations.
PENALTY = 1.0
MAX_STEPS = 25

# Coefficients -> the loss, its gradient and its Hessian.
Objective = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


def combine(coefficients: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The weighted sum over the first axis. Unlike BLAS, it rounds alike in any batch of rows."""
    total = np.zeros(features.shape[1:])
    for coefficient, feature in zip(coefficients, features, strict=True):
        total += coefficient * feature
    return total


def fit_logistic(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, default: np.ndarray
) -> np.ndarray:
    """Coefficients for `features` of shape (p, cases) and `targets` from 0 to 1."""

    def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        odds = coefficients @ features
        chances = expit(odds)
        loss = weights @ (np.maximum(odds, 0) + np.log1p(np.exp(-abs(odds))) - targets * odds)
        hessian = (features * (weights * chances * (1 - chances))) @ features.T
        return loss, features @ (weights * (chances - targets)), hessian

    return _minimise(objective, default)


def fit_softmax(
    features: np.ndarray,
    lengths: np.ndarray,
    shares: np.ndarray,
    weights: np.ndarray,
    default: np.ndarray,
) -> np.ndarray:
    """Coefficients for choices among consecutive groups of `lengths` columns of `features`.

    The `shares` of a group add up to 1, and `weights` has one value per group.
    """
    starts, entry_weights = np.cumsum(lengths) - lengths, np.repeat(weights, lengths)
    observed = features @ (entry_weights * shares)

    def objective(coefficients: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        utilities = coefficients @ features
        peaks = np.maximum.reduceat(utilities, starts)
        masses = np.exp(utilities - np.repeat(peaks, lengths))
        totals = np.add.reduceat(masses, starts)
        weighted = features * (masses * np.repeat(weights / totals, lengths))
        means = np.add.reduceat(weighted, starts, axis=1)
        loss = weights @ (peaks + np.log(totals)) - coefficients @ observed
        hessian = weighted @ features.T - (means / weights) @ means.T
        return loss, means.sum(axis=1) - observed, hessian

    return _minimise(objective, default) if len(lengths) else default.copy()


def _minimise(objective: Objective, default: np.ndarray) -> np.ndarray:
    """Newton's method, each step a non-negative least-squares problem."""

    def penalised(at: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        (loss, gradient, hessian), away = objective(at), at - default
        ridge = (PENALTY + 1e-10 * hessian.trace()) * np.eye(len(at))
        return loss + PENALTY * away @ away / 2, gradient + PENALTY * away, hessian + ridge

    at = default.copy()
    loss, gradient, hessian = penalised(at)
    for _ in range(MAX_STEPS):
        root = np.linalg.cholesky(hessian)
        step = nnls(root.T, root.T @ at - np.linalg.solve(root, gradient), maxiter=1000)[0] - at
        # The last step is far smaller than the coefficients' standard errors.
        if -gradient @ step < 0.1:
            return np.maximum(at + step, 0)
        while (trial := penalised(at + step))[0] > loss and abs(step).max() > 1e-6:
            step /= 2
        at, (loss, gradient, hessian) = at + step, trial
    return np.maximum(at, 0)
