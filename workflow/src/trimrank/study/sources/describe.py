"""The describe stage: sizes of a data set, and the scores of its constant orders."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank.datasets._dataset import Dataset
from trimrank.metrics._scores import spearman_score
from trimrank.rankings._borda import TIE_ORDERS, default_order
from trimrank.rankings._pairs import PairIndex
from trimrank.study.sources.stored import load_dataset


def describe(dataset: str, data: Path, test_from: int) -> pd.DataFrame:
    """The job."""
    return pd.DataFrame([{"dataset": dataset, **statistics(load_dataset(data), test_from)}])


def statistics(dataset: Dataset, test_from: int) -> dict[str, Any]:
    """Pairs are counted on the training objects, and orders scored on the test objects."""
    Y = dataset.Y
    training, test = Y[:test_from], Y[test_from:]
    if not len(test):
        raise ValueError(
            f"train_size is {test_from}, which leaves none of {len(Y)} objects to test on."
        )
    ranks = {ties: np.argsort(default_order(training, ties)) + 1 for ties in TIE_ORDERS}
    return {
        "n_objects": len(Y),
        "n_training": len(training),
        "n_features": dataset.X.shape[1],
        "n_labels": Y.n_labels,
        "shortest": int(Y.lengths.min()),
        "longest": int(Y.lengths.max()),
        "all_pairs": Y.n_labels * (Y.n_labels - 1) // 2,
        "non_empty_pairs": len(PairIndex(training).candidates()[0]),
        **{ties: spearman_score(test, np.tile(r, (len(test), 1))) for ties, r in ranks.items()},
    }
