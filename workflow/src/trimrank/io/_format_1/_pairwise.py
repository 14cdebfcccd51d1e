"""Format 1: `PairwiseRanker` and its ensemble."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._pairwise.PairwiseRanker": "PairwiseRanker",
    "rankers._randomized.ExtremelyRandomizedRanker": "ExtremelyRandomizedRanker",
    "rankers._comparators.ForestComparators": "forest comparators",
}

UPGRADES: dict[str, Callable[[Record], None]] = {}
