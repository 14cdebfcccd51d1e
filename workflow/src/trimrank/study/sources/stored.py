"""A data set as the arrays of a `convert` job."""

import json
from pathlib import Path
from typing import Any

from trimrank.datasets._dataset import Dataset
from trimrank.rankings._rankings import Rankings
from trimrank.study.store import read_arrays


def pack_dataset(dataset: Dataset) -> dict[str, Any]:
    """What a `convert` function returns."""
    Y = dataset.Y
    about = {"features": dataset.feature_names, "n_labels": Y.n_labels, "names": Y.names}
    arrays = {"X": dataset.X, "indptr": Y.indptr, "labels": Y.labels, "ranks": Y.ranks}
    return {**arrays, "about": json.dumps(about)}


def load_dataset(path: Path) -> Dataset:
    """The data set that a `convert` job wrote."""
    with read_arrays(path) as arrays:
        about = json.loads(arrays["about"].item())
        names = None if about["names"] is None else tuple(about["names"])
        Y = Rankings(arrays["indptr"], arrays["labels"], arrays["ranks"], about["n_labels"], names)
        return Dataset(arrays["X"], Y, tuple(about["features"]))
