"""`ForestRanker` beside a plain forest on the twelve real sets, in 5-fold cross-validation.

python benchmarks/many_labels.py DATA_FOLDER [--sets NAME ...]
"""

import argparse
import time

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold, KFold

from trimrank import ForestRanker
from trimrank.datasets import MANY_LABEL_SETS, load_many_labels
from trimrank.metrics import rank_loss

# The design and the defaults were chosen on these.
DEVELOPMENT = ("SAT12-INDU", "SAT18-EXP", "OPENML-WEKA-2017", "oboe", "gdsc", "dutch-election")


def percentiles(ranks: np.ndarray) -> np.ndarray:
    """The plain forest's targets, with a missing rank set to its column's mean."""
    shares = ranks / np.isfinite(ranks).sum(axis=1, keepdims=True)
    return np.where(np.isnan(shares), np.nanmean(shares, axis=0), shares)


def measure(folder: str, name: str) -> dict[str, float]:
    """Each method's rank loss, and the CPU seconds of one fit."""
    data = load_many_labels(folder, name)
    ranks, row = data.Y.to_ranks(), {}
    folds = (
        GroupKFold(5, shuffle=True, random_state=0).split(data.X, groups=data.groups)
        if name == "oboe"
        else KFold(5, shuffle=True, random_state=0).split(data.X)
    )
    predicted, seconds = np.empty((2, *ranks.shape)), np.zeros(2)
    for train, test in folds:
        X = SimpleImputer(strategy="median", keep_empty_features=True).fit(data.X[train])
        X = X.transform(data.X)
        methods = [
            (ForestRanker(random_state=0), ranks[train]),
            (ExtraTreesRegressor(150, max_features=0.3, random_state=0), percentiles(ranks[train])),
        ]
        for k, (method, targets) in enumerate(methods):
            start = time.process_time()
            method.fit(X[train], targets)
            seconds[k] += (time.process_time() - start) / 5
            predicted[k, test] = method.predict(X[test])
    for k, method in enumerate(["ours", "plain"]):
        row |= {method: rank_loss(ranks, predicted[k]), f"{method} s": seconds[k]}
    return row | {"ratio": row["ours"] / row["plain"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--sets", nargs="+", default=MANY_LABEL_SETS, choices=MANY_LABEL_SETS)
    arguments = parser.parse_args()
    # Compiles the kernels, which is not part of a fit's time.
    warm = np.random.default_rng(0).random((60, 30))
    for n_labels in 5, 30:
        ForestRanker(2).fit(warm, warm[:, :n_labels])
    rows = {name: measure(arguments.folder, name) for name in arguments.sets}
    table = pd.DataFrame.from_dict(rows, orient="index")
    print(table.round(4).to_string())
    settled = table.index.isin(DEVELOPMENT)
    for title, part in (
        ("Development", table[settled]),
        ("Held out", table[~settled]),
        ("All", table),
    ):
        ratio, ours, plain = (
            np.exp(np.log(part["ratio"]).mean()),
            *part[["ours s", "plain s"]].sum(),
        )
        print(f"{title}: geometric mean {ratio:.3f}; {ours:.1f} s against {plain:.1f} s")


if __name__ == "__main__":
    main()
