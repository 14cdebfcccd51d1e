"""Format 1: `PairwiseRanker` and its ensemble."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._pairwise.PairwiseRanker": "PairwiseRanker",
    "rankers._randomized.ExtremelyRandomizedRanker": "ExtremelyRandomizedRanker",
    "rankers._comparators.ForestComparators": "forest comparators",
}


def _without_calibration(record: Record) -> None:
    if "is_fitted_" in record.fields:
        record.fields["calibration_"] = None


UPGRADES: dict[str, Callable[[Record], None]] = {"PairwiseRanker": _without_calibration}
