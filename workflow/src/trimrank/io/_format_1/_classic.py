"""Format 1: baselines, utility models, neighbours, prototypes and the single tree."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._mean_order.MeanOrderRanker": "MeanOrderRanker",
    "rankers._hodge.HodgeRanker": "HodgeRanker",
    "rankers._constraint.ConstraintRanker": "ConstraintRanker",
    "rankers._log_linear.LogLinearRanker": "LogLinearRanker",
    "rankers._plackett_luce.PlackettLuceRanker": "PlackettLuceRanker",
    "rankers._lrann.LRANNRanker": "LRANNRanker",
    "rankers._ranknet.RankNetRanker": "RankNetRanker",
    "rankers._neighbors._rankers.NearestNeighborRanker": "NearestNeighborRanker",
    "rankers._neighbors._rankers.MallowsNeighborsRanker": "MallowsNeighborsRanker",
    "rankers._neighbors._rankers.PlackettLuceNeighborsRanker": "PlackettLuceNeighborsRanker",
    "rankers._smp._ranker.SMPRanker": "SMPRanker",
    "rankers._tree.TreeRanker": "TreeRanker",
    "rankers._network.Network": "network",
    "rankers._smp._mixture.Mixture": "mixture",
    "rankers._tree.Tree": "ranking tree",
}

UPGRADES: dict[str, Callable[[Record], None]] = {}
