"""Plackett-Luce strengths, which for duels are those of Bradley and Terry.

A contest is a series of choices: each label is chosen from those that are not ahead of it, with a
chance in proportion to exp(strength). Tied labels are all chosen from the same set (Breslow's
rule), those in last place are never chosen, and a draw is half a win for each side.

Newton's method fits it, by conjugate gradients: a product with the Hessian is two passes over the
entries, so no matrix of pairs is built. The passes carry only shares of a sum, so strengths may lie
any distance apart.
"""

import math
import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg

from trimrank._core.jit import kernel
from trimrank._core.threads import thread_map
from trimrank.aggregation._contests import Contests

# Where the likelihood has no maximum, a normal prior with this deviation keeps strengths finite.
# Above the mean it is narrower for a label with few contests: a high strength must be earned.
PRIOR_SPREAD = 5.0
PRIOR_VARIANCE_PER_CONTEST = 0.5
MAX_STEPS = 200
MAX_MOVE = 10.0


class StrengthModel:
    """The strengths of some contests, as natural logarithms with a mean of 0 in each group.

    Attributes
    ----------
    has_prior : bool
        Whether some labels never lost to, or never beat, the rest of their group. The likelihood
        then has no maximum, and a prior keeps the strengths finite.
    strengths, information : arrays of shape (N,)
        The fit, and its curvature along each strength.
    """

    def __init__(self, contests: Contests) -> None:
        self._contests = contests
        self.has_prior = bool(contests.circles.max() > contests.groups.max())
        # Weights count contests; shares of a whole would drown in the prior.
        unit = min(contests.weights.max(initial=0) or 1, 1)
        self._weights = contests.weights / unit
        earned = PRIOR_VARIANCE_PER_CONTEST * contests.per_label() / unit
        self._variance_above = np.clip(earned, PRIOR_VARIANCE_PER_CONTEST, PRIOR_SPREAD**2)
        size, length = contests.tie_end - contests.tie_start, contests.per_entry(contests.lengths)
        is_last = contests.tie_end == contests.per_entry(contests.indptr[1:])
        self._chosen = np.where(size == length, 1 - 1 / length, ~is_last)
        self._choices = np.bincount(contests.tie_start, self._chosen, len(size)).astype(np.float64)
        self._group_sizes = np.bincount(contests.groups)
        zeros = np.zeros(contests.n_labels)
        self.strengths, self.information = self._fit(
            self._weights, self._precision, zeros, zeros, 1e-10
        )

    def resample(self, n_resamples: int, seed: int, n_jobs: int | None) -> np.ndarray:
        """Strengths of shape (n_resamples, N), by the Bayesian bootstrap.

        Contests get random weights and none drops out, so every resample has a fit. The prior keeps
        the width that it has at the fit, and is shaken too, or a label with one win would look as
        sure as one with a hundred.
        """
        precision, groups = self._precision(self.strengths), self._contests.groups

        def refit(index: int) -> np.ndarray:
            generator = np.random.default_rng([seed, index])
            weights = np.maximum(generator.gamma(self._weights), 1e-3 * self._weights)
            push = generator.normal(0, self.has_prior * np.sqrt(precision))
            found = self._fit(weights, lambda _: precision, push, self.strengths, 1e-2)[0]
            if not self.has_prior:
                return found
            # Labels that only the prior holds would move the mean, and widen everyone's interval.
            moved = np.bincount(groups, self.information * (found - self.strengths))
            return found - (moved / np.bincount(groups, self.information))[groups]

        return np.array(list(thread_map(refit, range(n_resamples), n_jobs)))

    def _precision(self, strengths: np.ndarray) -> np.ndarray:
        if not self.has_prior:
            return np.full(len(strengths), 1e-13)
        return 1 / np.where(strengths > 0, self._variance_above, PRIOR_SPREAD**2)

    def _centred(self, values: np.ndarray) -> np.ndarray:
        groups = self._contests.groups
        return values - (np.bincount(groups, values) / self._group_sizes)[groups]

    def _fit(
        self,
        weights: np.ndarray,
        precision_at: Callable[[np.ndarray], np.ndarray],
        push: np.ndarray,
        strengths: np.ndarray,
        tolerance: float,
    ) -> tuple[np.ndarray, np.ndarray]:
        layout = self._contests.indptr, self._contests.labels, weights, self._choices
        shares, means = np.empty(len(self._chosen)), np.empty(len(self._chosen))

        def measure(point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
            value, slope, curvature = _likelihood(*layout, self._chosen, point, shares)
            precision = precision_at(point)
            value += point @ (push - precision * point / 2)
            return value, slope + push - precision * point, curvature + precision, precision

        def on_centred(function: Callable[[np.ndarray], np.ndarray]) -> LinearOperator:
            return LinearOperator(
                (len(push),) * 2, lambda v: self._centred(function(v)), dtype=float
            )

        value, slope, curvature, precision = measure(strengths)
        hessian = on_centred(lambda v: _curve(*layout, shares, means, v) + precision * v)
        scaling = on_centred(lambda v: v / curvature)
        for _ in range(MAX_STEPS):
            # No step can remove a mean, and near the end the rounding in it outweighs the rest.
            uphill, rounding = self._centred(self._centred(slope)), 1e-13 * np.linalg.norm(slope)
            step = cg(hessian, uphill, rtol=1e-2, atol=rounding, M=scaling)[0]
            move = np.abs(step).max()
            if move < tolerance:
                return strengths + step, curvature
            # Where a label's results are one-sided the curvature vanishes, and steps overshoot.
            step *= min(max(MAX_MOVE, np.abs(strengths).max()) / move, 1)
            floor = value - 1e-11 * abs(value)
            value, slope, curvature, precision = measure(strengths + step)
            while value < floor:
                step /= 2
                value, slope, curvature, precision = measure(strengths + step)
            strengths = strengths + step
        if move > 1e-4:
            message = f"The strengths still moved by {move:.2g} after {MAX_STEPS} steps."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return strengths, curvature


@kernel
def _likelihood(
    indptr: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    choices: np.ndarray,
    chosen: np.ndarray,
    strengths: np.ndarray,
    shares: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-likelihood, its gradient and the diagonal of its negative Hessian.

    `choices` are made from an entry and those behind it. `shares` gets its chance among them.
    """
    value, slope, curvature = 0.0, np.zeros(len(strengths)), np.zeros(len(strengths))
    for contest in range(len(weights)):
        weight, last = weights[contest], indptr[contest + 1] - 1
        log_sum, shares[last] = strengths[labels[last]], 1.0
        gained = chosen[last] * log_sum
        for entry in range(last - 1, indptr[contest] - 1, -1):
            own = strengths[labels[entry]]
            odds = math.exp(-abs(own - log_sum))
            shares[entry] = (1.0 if own > log_sum else odds) / (1 + odds)
            log_sum = max(own, log_sum) + math.log1p(odds)
            gained += chosen[entry] * own - choices[entry] * log_sum
        value += weight * gained
        reach = squared = 0.0
        for entry in range(indptr[contest], last + 1):
            share = shares[entry]
            reach, squared = reach + choices[entry], squared + choices[entry]
            slope[labels[entry]] += weight * (chosen[entry] - share * reach)
            curvature[labels[entry]] += weight * share * max(reach - share * squared, 0.0)
            reach, squared = reach * (1 - share), squared * (1 - share) ** 2
    return value, slope, curvature


@kernel
def _curve(
    indptr: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    choices: np.ndarray,
    shares: np.ndarray,
    means: np.ndarray,
    direction: np.ndarray,
) -> np.ndarray:
    """The negative Hessian times `direction`. `means` is room to work in."""
    product = np.zeros(len(direction))
    for contest in range(len(weights)):
        mean = reach = pulled = 0.0
        for entry in range(indptr[contest + 1] - 1, indptr[contest] - 1, -1):
            mean += shares[entry] * (direction[labels[entry]] - mean)
            means[entry] = mean
        for entry in range(indptr[contest], indptr[contest + 1]):
            label, share = labels[entry], shares[entry]
            reach, pulled = reach + choices[entry], pulled + choices[entry] * means[entry]
            product[label] += weights[contest] * share * (reach * direction[label] - pulled)
            reach, pulled = reach * (1 - share), pulled * (1 - share)
    return product
