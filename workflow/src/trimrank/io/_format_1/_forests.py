"""Format 1: `ForestRanker`. It had no kernels, and saw the features as they were."""

from collections.abc import Callable

import numpy as np

from trimrank._core.stored import Record

NAMES = {
    "rankers._forest.ForestRanker": "ForestRanker",
    "rankers._blend.Blend": "blend",
    "rankers._forest.LowRank": "low-rank forest",
    "rankers._utility.Scaling": "scaling",
    "rankers._utility.Utilities": "utilities",
    "trees._label_forest.LabelTree": "label tree",
}


def _identity(n_features: int) -> Record:
    nothing = np.broadcast_to(0.0, (n_features, 0))
    return Record("feature map", {"knots": nothing, "values": nothing})


def _joined(trees: list[Record]) -> Record:
    fields = {
        name: np.concatenate([tree.fields[name] for tree in trees])
        for name in ("feature", "threshold", "link")
    }
    fields["rows"] = np.stack([tree.fields["rows"] for tree in trees])
    fields["roots"] = np.cumsum([0, *(len(tree.fields["feature"]) for tree in trees)])
    return Record("label forest", fields)


def _ranker(record: Record) -> None:
    if "is_fitted_" in record.fields:
        record.fields.update(evened_=_identity(record.fields["n_features_in_"]), calibration_=None)


def _scaling(record: Record) -> None:
    record.fields["shape"] = _identity(len(record.fields["mean"]))


def _blend(record: Record) -> None:
    fields = record.fields
    fields["forest"] = _joined(fields["forest"])
    # The smallest nodes came first.
    fields.update(shares=fields["shares"][::-1].copy(), kernels=None, kernel_share=0.0)


def _low_rank(record: Record) -> None:
    fields = record.fields
    linear = {"scaling": fields.pop("scaling"), "degree": 1, "slopes": fields.pop("slopes")}
    linear["levels"] = np.zeros(linear["slopes"].shape[1])
    fields.update(forest=_joined(fields["forest"]), ridge=Record("ridge", linear))


UPGRADES: dict[str, Callable[[Record], None]] = {
    "ForestRanker": _ranker,
    "scaling": _scaling,
    "blend": _blend,
    "low-rank forest": _low_rank,
}
