"""The tables of the trimming experiments."""

from typing import Any

import pandas as pd

from trimrank.study.present.names import SELECTORS
from trimrank.study.statistics.slices import level, pick

HEADINGS = {
    **{"dataset": "Data", "n_objects": "Objects", "n_training": "Training objects"},
    **{"n_features": "Features", "n_labels": "Labels", "shortest": "Shortest ranking"},
    **{"longest": "Longest ranking", "all_pairs": "Pairs", "non_empty_pairs": "Non-empty pairs"},
    **{"reverse_label": "Reverse label order", "label": "Label order", "mean": "Mean order"},
}


def overview(statistics: pd.DataFrame, titles: dict[str, str]) -> pd.DataFrame:
    """One row per data set."""
    table = statistics[list(HEADINGS)].assign(dataset=statistics["dataset"].map(titles))
    return table.rename(columns=HEADINGS)


def selector_means(
    scores: pd.DataFrame, where: dict[str, Any], selectors: list[str]
) -> pd.DataFrame:
    """The mean score by T and selector, beside full RPC and the mean order."""
    means = pick(scores, where, selector=None).pivot_table("score", "n_pairs", "selector")
    table = means[selectors].dropna(how="all")
    table = table.assign(**{name: level(scores, where, name) for name in ("full", "mean_order")})
    return table.rename(columns=SELECTORS).rename_axis("T").reset_index()
