"""Label ranking with few pairwise comparators."""

from trimrank._core.lazy import lazy_names

__version__ = "0.1.0"

_HOMES = {
    "ConstraintRanker": "rankers._constraint",
    "ExtremelyRandomizedRanker": "rankers._randomized",
    "ForestRanker": "rankers._forest",
    "HodgeRanker": "rankers._hodge",
    "LRANNRanker": "rankers._lrann",
    "LogLinearRanker": "rankers._log_linear",
    "MallowsNeighborsRanker": "rankers._neighbors",
    "MeanOrderRanker": "rankers._mean_order",
    "NearestNeighborRanker": "rankers._neighbors",
    "PairwiseRanker": "rankers._pairwise",
    "PlackettLuceNeighborsRanker": "rankers._neighbors",
    "PlackettLuceRanker": "rankers._plackett_luce",
    "Preferences": "rankings._preferences",
    "RankNetRanker": "rankers._ranknet",
    "SMPRanker": "rankers._smp",
    "TreeRanker": "rankers._tree",
    "TrimmedRanker": "rankers._trimmed",
    "aggregate": "aggregation",
    "consensus": "aggregation",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
