"""Format 1: `TrimmedRanker`, the decoder, the forests of pairs and the selectors."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._trimmed._ranker.TrimmedRanker": "TrimmedRanker",
    "trees._extra_trees.ExtraTrees": "ExtraTrees",
    "rankers._decoder.Decoder": "decoder",
    "trees._pair_forests.Forests": "pair forests",
    "selection._chain.ChainSelector": "ChainSelector",
    "selection._conditional_eda.ConditionalEDASelector": "ConditionalEDASelector",
    "selection._eda.EDASelector": "EDASelector",
    "selection._greedy.GreedySelector": "GreedySelector",
    "selection._random.RandomSelector": "RandomSelector",
    "selection._randomized_greedy.RandomizedGreedySelector": "RandomizedGreedySelector",
    "selection._stepwise.BestFirstSelector": "BestFirstSelector",
    "selection._stepwise.BackwardSelector": "BackwardSelector",
    "selection._support.SupportSelector": "SupportSelector",
    "selection._weighted_random.WeightedRandomSelector": "WeightedRandomSelector",
}


def _upgrade_ranker(record: Record) -> None:
    if "is_fitted_" in record.fields:
        record.fields["calibration_"] = None


UPGRADES: dict[str, Callable[[Record], None]] = {"TrimmedRanker": _upgrade_ranker}
