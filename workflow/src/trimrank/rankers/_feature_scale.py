"""Centring and scaling of features, for the rankers that measure distances or fit lines."""

from typing import NamedTuple

import numpy as np

from trimrank._core.stored import (
    Array,
    Sizes,
    require,
    stored,
)

# Squared distances between such values still fit in float32.
FARTHEST = 1e12


@stored("feature scale", mean=Array(np.float64, "features"), spread=Array(np.float64, "features"))
class FeatureScale(NamedTuple):
    """The shift and the divisor of each feature."""

    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, standardize: bool = True) -> "FeatureScale":
        """Unit variance for each feature, or else one common divisor, which keeps the geometry."""
        # The range is divided out first, so that tiny features survive being squared.
        span = np.ptp(X, axis=0)
        spread = span * (X / np.where(span > 0, span, np.inf)).std(axis=0)
        if not standardize:
            spread = np.full_like(spread, spread.max())
        return cls(X.mean(axis=0), np.where(spread > 0, spread, 1.0))

    def apply(self, X: np.ndarray, dtype: type = np.float32) -> np.ndarray:
        """The scaled features."""
        return np.clip((X - self.mean) / self.spread, -FARTHEST, FARTHEST).astype(dtype)

    def _check_stored(self, sizes: Sizes) -> None:
        require(self.spread > 0, "has a spread that is not positive")
