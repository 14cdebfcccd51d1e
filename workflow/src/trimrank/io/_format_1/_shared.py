"""Format 1: what all rankers have, and the parts that several families use."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "rankers._feature_scale.FeatureScale": "feature scale",
    "rankings._rankings.Rankings": "rankings",
}


def upgrade_ranker(record: Record) -> None:
    """Upgrade the fields of `BaseRanker`."""
    if not record.fields["is_fitted_"]:
        # What a failed fit left behind.
        record.fields = {k: v for k, v in record.fields.items() if "_" not in (k[0], k[-1])}
        return
    record.fields["guard_"] = None


UPGRADES: dict[str, Callable[[Record], None]] = {}
