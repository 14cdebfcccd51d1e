"""From a score per object to one number."""

from typing import Any

import numpy as np

from trimrank._core.errors import InputError


def mean_score(rows: np.ndarray, sample_weight: Any = None) -> float:
    """The mean of `rows`, leaving out the NaN of objects that cannot be scored."""
    scored = ~np.isnan(rows)
    if not scored.any():
        raise InputError("Y_true has nothing to score: no row puts one label before another.")
    if sample_weight is None:
        return float(np.nanmean(rows))
    weights = np.asarray(sample_weight)
    if not (
        weights.shape == rows.shape
        and weights.dtype.kind in "biuf"
        and (np.isfinite(weights) & (weights >= 0)).all()
        and weights[scored].any()
    ):
        raise InputError(
            f"sample_weight must hold a finite number from 0 for each of the {len(rows)} objects, "
            "and more than 0 for one that can be scored."
        )
    return float(np.average(rows[scored], weights=weights[scored]))
