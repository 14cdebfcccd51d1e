"""The stored transform. It leaves ordinary values of ordinary features bit for bit as they are."""

from enum import Flag, auto
from typing import NamedTuple

import numpy as np

from trimrank._core.stored import Array, Sizes, require, stored
from trimrank.rankers._distinct import distinct_rows
from trimrank.rankers._guard._relevance import MIN_ROWS, Evidence
from trimrank.rankers._guard._running_ids import running_ids
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

# A value is wild if it lies outside the training range by more than this share of the range.
MARGIN = 0.5
# A long tail widens the range on its own side only: the other allows this many of its own length.
SHORT_SIDE_MARGIN = 20
# At this many spreads from zero, float32 has a few thousand steps left for a spread.
FAR_FROM_ZERO = 4096
_SMALLEST, _LARGEST = 1e-30, float(np.finfo(np.float32).max)
_SAMPLE_ROWS = 2000


class Guarding(Flag):
    """What a ranker is guarded against. Any guard at all handles wild values."""

    NOTHING = 0
    WILD_VALUES = auto()
    RUNNING_IDS = auto()
    SINGLE_PRECISION = auto()
    # Trees lose little to an id, and the thesis's experiments have one among their features.
    EXTRA_TREES = WILD_VALUES | SINGLE_PRECISION
    ALL = WILD_VALUES | RUNNING_IDS | SINGLE_PRECISION


@stored(
    "feature guard",
    low=Array(np.float64, "features"),
    high=Array(np.float64, "features"),
    usual=Array(np.float64, "features"),
    is_idle=Array(np.bool_, "features"),
    origin=Array(np.float64, "features"),
    unit=Array(np.float64, "features"),
)
class FeatureGuard(NamedTuple):
    """A value outside [`low`, `high`] moves to that bound, or to `usual` if its feature `is_idle`.

    It is then measured from `origin`, in `unit`. A dropped feature has 0 for both bounds.
    """

    low: np.ndarray
    high: np.ndarray
    usual: np.ndarray
    is_idle: np.ndarray  # the rankings show no dependence on the feature
    origin: np.ndarray
    unit: np.ndarray

    @classmethod
    def of(cls, X: np.ndarray, Y: Rankings | Preferences, against: Guarding) -> "FeatureGuard":
        """Learn from the training rows. Copies of a row change nothing."""
        lowest, highest = X.min(axis=0), X.max(axis=0)
        rows = np.sort(distinct_rows(X)[0])
        sample = rows[:: -(-len(rows) // _SAMPLE_ROWS)]
        usual, is_idle = np.median(X[sample], axis=0), np.zeros(X.shape[1], bool)
        low = lowest - _margin(highest - lowest, usual - lowest)
        high = highest + _margin(highest - lowest, highest - usual)
        origin, unit = np.zeros(len(low)), np.ones(len(low))
        if Guarding.SINGLE_PRECISION in against:
            origin = _origins(X[sample])
            reach = np.maximum(highest - origin, origin - lowest)
            unit = np.where((reach > 0) & (reach < _SMALLEST), reach, 1.0)
        if len(rows) >= MIN_ROWS:
            rankings = as_rankings(Y)
            evidence = Evidence(X[sample], rankings[sample])
            is_idle = ~evidence.matters()
            running, useless = running_ids(X, rankings, rows, evidence)
            # These are meant to leave their range, and their last value is the nearest.
            is_idle[running] = False
            if Guarding.RUNNING_IDS in against:
                low[useless] = high[useless] = origin[useless] = 0
        return cls(low, high, usual, is_idle, origin, unit)

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The guarded features, which are finite in float32."""
        guarded = np.clip(X, self.low, self.high)
        np.copyto(guarded, self.usual, where=(guarded != X) & self.is_idle)
        guarded -= self.origin
        guarded /= self.unit
        return np.clip(guarded, -_LARGEST, _LARGEST, out=guarded)

    def _check_stored(self, sizes: Sizes) -> None:
        require(self.unit > 0, "has a unit that is not positive")


def _margin(span: np.ndarray, side: np.ndarray) -> np.ndarray:
    """How far new values may pass an end of the range, which lies `side` from the median."""
    return np.minimum(MARGIN * span, np.where(side > 0, SHORT_SIDE_MARGIN * side, np.inf))


def _origins(X: np.ndarray) -> np.ndarray:
    """The middle of each feature whose distinct values crowd far from zero, and 0 for the others."""
    ordered = np.sort(X, axis=0)
    is_new = np.diff(ordered, axis=0, prepend=-np.inf) > 0
    place, columns = is_new.cumsum(axis=0), np.arange(X.shape[1])
    # Quartiles, so that a few zeros for "unknown" among timestamps do not hide the crowd.
    first, middle, third = (
        ordered[(place > share * place[-1]).argmax(axis=0), columns] for share in (0.25, 0.5, 0.75)
    )
    return np.where((third > first) & (np.abs(middle) > FAR_FROM_ZERO * (third - first)), middle, 0)
