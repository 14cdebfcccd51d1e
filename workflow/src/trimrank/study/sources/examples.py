"""The worked examples of Figures 5.2 and 5.3, put through the real converters."""

import numpy as np
import pandas as pd

from trimrank.datasets._omib import rank_bins
from trimrank.rankings._convert import ratings_to_rankings


def examples() -> pd.DataFrame:
    """For each example and label, the value that decides its rank, and the rank."""
    starts, clearing_time = 0.05 * np.arange(10), 0.18
    bins = {
        "label": [f"{start:.2f}–{start + 0.05:.2f}" for start in starts],
        "value": np.abs(starts + 0.025 - clearing_time),
        "rank": rank_bins(np.array([clearing_time])).ranks,
    }
    movies, stars = [16, 235, 527, 988], [3.0, 5.0, 2.0, 3.0]
    ratings = {
        "label": [f"Movie {movie}" for movie in movies],
        "value": stars,
        "rank": ratings_to_rankings([0] * 4, movies, stars, ties="label").ranks,
    }
    return pd.concat(
        [pd.DataFrame({"example": "bins", **bins}), pd.DataFrame({"example": "ratings", **ratings})]
    )
