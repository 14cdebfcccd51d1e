"""The poster's claims about TOUGH, as rows of the scorecard."""

from typing import Any

import numpy as np
import pandas as pd

from trimrank.study.present.scorecard import NOT_JUDGED, scorecard_row
from trimrank.study.statistics.inference import normal_interval, verdict

_WHERE = ("Poster", "Aggregation", "random matrices")
_RIVALS = ("Borda", "Soft Borda", "QuickSort", "Randomized 100L", "SCC+Greedy", "NearOpt")


def check(scores: pd.DataFrame) -> pd.DataFrame:
    """The factor of 2, and TOUGH's lead over each earlier method."""
    bounds = [_within_factor_of_two(scores, method) for method in ("TOUGH", "TOUGHr")]
    return pd.DataFrame([*bounds, *(_lead_over(scores, rival) for rival in _RIVALS)])


def _within_factor_of_two(scores: pd.DataFrame, method: str) -> dict[str, Any]:
    """Where the optimum is not known, the total weight bounds it from above."""
    rows = scores[scores["method"] == method]
    worst = rows["worst_of_optimum"].fillna(rows["worst_of_total"]).min()
    refuted = (rows["worst_of_optimum"] < 0.5).any()
    return scorecard_row(
        *_WHERE,
        f"{method} is always within a factor of 2 of the optimum",
        ours=worst,
        rule=f"the worst share of the optimum (or of the total weight, where that is not known) "
        f"over {rows['n_matrices'].sum():,} matrices is at least 0.5",
        verdict="fails" if refuted else "holds" if worst >= 0.5 else "undecided",
    )


def _lead_over(scores: pd.DataFrame, rival: str) -> dict[str, Any]:
    rows = scores[scores["method"] == rival]
    error = np.sqrt((rows["behind_tough_sd"] ** 2 / rows["n_matrices"]).sum()) / len(rows)
    lead = normal_interval(rows["behind_tough"].mean(), error)
    found = verdict(lead)
    rule = "paired lead in the share of total weight, over all sizes: 95% interval above 0"
    if rival == "NearOpt":
        found, rule = NOT_JUDGED, "the poster does not define NearOpt; this is our reading of it"
    return scorecard_row(
        *_WHERE,
        f"TOUGH outperforms {rival}",
        ours=lead.mean,
        interval=lead[1:],
        rule=rule,
        verdict=found,
    )
