"""Format 1: `ForestRanker`."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._forest.ForestRanker": "ForestRanker",
    "rankers._blend.Blend": "blend",
    "rankers._forest.LowRank": "low-rank forest",
    "rankers._utility.Scaling": "scaling",
    "rankers._utility.Utilities": "utilities",
    "trees._label_forest.LabelTree": "label tree",
}

UPGRADES: dict[str, Callable[[Record], None]] = {}
