"""Tau-x of predicted ties on the 15 sets with ties, in 10-fold cross-validation.

python benchmarks/ties.py DATA_FOLDER [--ranker NAME] [--sets NAME ...]
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from tqdm import tqdm

import trimrank
from trimrank.datasets import TIED_SETS, load_tied
from trimrank.metrics import tau_x_score
from trimrank.rankings import as_rankings

MISSING = (0, 30, 60)
# The best of seven methods on each set, from the tables of Thies et al.'s MORE-PLR
# (github.com/Advueu963/MORE-PLR at 1b9c037, data/tables/all).
PUBLISHED = {
    "authorship": (0.843, 0.828, 0.806),
    "blocks": (0.956, 0.951, 0.943),
    "breast": (0.822, 0.791, 0.754),
    "ecoli": (0.815, 0.789, 0.739),
    "glass": (0.812, 0.784, 0.756),
    "iris": (0.932, 0.924, 0.893),
    "letter": (0.737, 0.716, 0.676),
    "libras": (0.716, 0.689, 0.640),
    "pendigits": (0.847, 0.839, 0.822),
    "satimage": (0.896, 0.887, 0.869),
    "segment": (0.918, 0.907, 0.889),
    "vehicle": (0.820, 0.799, 0.773),
    "vowel": (0.781, 0.745, 0.705),
    "wine": (0.896, 0.865, 0.850),
    "yeast": (0.817, 0.801, 0.777),
}


def cross_validate(ranker: Any, X: np.ndarray, ranks: np.ndarray, missing: float) -> float:
    """Training rows lose each label with the chance `missing`; test rows keep all."""
    random, predicted = np.random.default_rng(0), np.empty(ranks.shape)
    for train, test in KFold(10, shuffle=True, random_state=0).split(X):
        shown = np.where(random.random(ranks[train].shape) < missing, np.nan, ranks[train])
        predicted[test] = ranker.fit(X[train], shown).predict(X[test])
    return tau_x_score(ranks, predicted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--ranker", default="ForestRanker")
    parser.add_argument("--sets", nargs="+", default=TIED_SETS, choices=TIED_SETS)
    arguments = parser.parse_args()
    ranker = getattr(trimrank, arguments.ranker)(ties=True, random_state=0)
    rows = {}
    for name in tqdm(arguments.sets):
        data = load_tied(arguments.folder, name)
        ranks = as_rankings(data.Y).to_ranks()
        scores = [cross_validate(ranker, data.X, ranks, percent / 100) for percent in MISSING]
        rows[name] = [*scores, *PUBLISHED[name]]
    columns = [f"{who} {percent}%" for who in ("ours", "published") for percent in MISSING]
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
