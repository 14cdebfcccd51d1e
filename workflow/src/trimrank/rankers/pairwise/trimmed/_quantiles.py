"""Trees grow on the features' quantiles, so that a long tail does not draw the random cuts.

The cuts are then turned back into feature values, and prediction needs no transform.
"""

import numpy as np

from trimrank.trees._pair_forests import Forests
from trimrank.trees._splits import FEATURE

MAX_KNOTS = 512
MAX_SORTED = 20_000


class Quantiles:
    """Per feature, a rising, piecewise linear map from its values to their ranks."""

    def __init__(self, X: np.ndarray) -> None:
        sample = np.vstack([X[:: -(-len(X) // MAX_SORTED)], X.min(axis=0), X.max(axis=0)])
        picks = np.linspace(0, len(sample) - 1, min(len(sample), MAX_KNOTS)).round().astype(int)
        self._knots = []
        for column in np.sort(sample.T.astype(np.float32), axis=1):
            values = np.unique(column[picks])
            ranks = sum(np.searchsorted(column, values, side) for side in ("left", "right")) / 2
            self._knots.append((values, ranks))

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The ranks of training features, as float32 of shape (n, d)."""
        ranks = np.empty(X.shape, np.float32)
        for feature, knots in enumerate(self._knots):
            ranks[:, feature] = np.interp(X[:, feature].astype(np.float32), *knots)
        return ranks

    def restore(self, forests: Forests) -> Forests:
        """Forests that were grown on ranks, with their cuts as values."""
        features, cuts = forests.links[:, FEATURE], forests.cuts.astype(np.float64)
        order = np.argsort(features.astype(np.min_scalar_type(len(self._knots))), kind="stable")
        ends = np.cumsum(np.bincount(features, minlength=len(self._knots)))
        for own, (values, ranks) in zip(np.split(order, ends[:-1]), self._knots, strict=True):
            cuts[own] = np.interp(cuts[own], ranks, values)
        # Rounding up could reach the next value, which must still go right.
        rounded = cuts.astype(np.float32)
        return forests._replace(
            cuts=np.where(rounded > cuts, np.nextafter(rounded, -np.inf), rounded)
        )
