"""The examples of Figures 5.2 and 5.3 through the real converters: each label's value and rank."""

import numpy as np
import pandas as pd

from trimrank.datasets._omib import rank_bins
from trimrank.rankings._convert import ratings_to_rankings
from trimrank.study.running.rule import logged
from trimrank.study.store import write_frame

with logged(snakemake):
    starts, clearing_time = 0.05 * np.arange(10), 0.18
    bins = {
        "label": [f"{start:.2f}–{start + 0.05:.2f}" for start in starts],
        "value": np.abs(starts + 0.025 - clearing_time),
        "rank": rank_bins(np.array([clearing_time])).ranks,
    }
    movies, stars = [16, 235, 527, 988], [3.0, 5.0, 2.0, 3.0]
    ranks = ratings_to_rankings([0] * 4, movies, stars, ties="label").ranks
    ratings = {"label": [f"Movie {movie}" for movie in movies], "value": stars, "rank": ranks}
    examples = [{"example": "bins", **bins}, {"example": "ratings", **ratings}]
    write_frame(snakemake.output[0], pd.concat(map(pd.DataFrame, examples)))
