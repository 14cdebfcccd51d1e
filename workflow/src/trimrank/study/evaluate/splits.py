"""The splits of the study's data sets, and the ways in which training rows are spoiled."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from trimrank._core.seeds import derive_seed
from trimrank.datasets._dataset import Dataset
from trimrank.datasets._sparse import true_utilities
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._top_k import unranked_last
from trimrank.study.evaluate.corrupt import delete
from trimrank.study.planning.experiments import Condition
from trimrank.study.sources.named import build_dataset


class Split(NamedTuple):
    train: Dataset
    test: Dataset
    utilities: np.ndarray | None  # the generating model's scores of the test objects


def make_split(
    source: str, options: dict[str, Any], n_test: int, split: int, seed: int, raw: Path
) -> Split:
    """Split 0 is the thesis's. Later ones redraw the data, or for MovieLens shuffle the users."""
    data_seed, utilities = derive_seed(seed, "data", source, split), None
    if source == "tribes":
        data, utilities = make_tribes(data_seed, **options)
    else:
        data = build_dataset(source, seed, options, raw, split)
    if n_test >= len(data):
        raise ValueError(f"n_test is {n_test}, but {source} has only {len(data)} objects.")
    if source == "movielens" and split:
        data = data[np.random.default_rng(data_seed).permutation(len(data))]
    if source == "sparse":
        utilities = true_utilities(data.X, data.Y.n_labels, data_seed)
    return Split(data[:-n_test], data[-n_test:], None if utilities is None else utilities[-n_test:])


def make_tribes(
    seed: int, n_objects: int = 5000, n_labels: int = 300, n_ranked: int = 15
) -> tuple[Dataset, np.ndarray]:
    """Sparse rankings of another form than `make_sparse`, and the best scores given the features.

    An object belongs to the nearest of 10 random centres in 4 of its 8 features. Each tribe has
    skewed utilities of its own, every label is equally likely to be ranked, and objects have a
    taste that no feature reveals.
    """
    random = np.random.default_rng(seed)
    X = random.standard_normal((n_objects, 8))
    tribe = ((X[:, None, :4] - random.standard_normal((10, 4))) ** 2).sum(axis=2).argmin(axis=1)
    utilities = (random.standard_normal(n_labels) / 2 + random.exponential(size=(10, n_labels)))[
        tribe
    ]
    tastes = random.standard_normal((n_objects, 2)) @ random.standard_normal((2, n_labels)) / 4
    felt = utilities + tastes + random.standard_normal(utilities.shape) / 3
    labels = random.random(utilities.shape).argsort(axis=1)[:, :n_ranked].ravel()
    objects = np.repeat(np.arange(n_objects), n_ranked)
    Y = Rankings.from_records(objects, labels, -felt[objects, labels], n_objects, n_labels)
    return Dataset(X, Y, tuple(f"x{number}" for number in range(1, 9))), utilities


def spoil(data: Dataset, kind: str, level: Any, seed: int) -> Dataset:
    """Apply one change to training rows; the same seed gives every method the same rows."""
    X, Y, random = data.X, data.Y, np.random.default_rng(seed)
    if kind == "missing labels":
        return Dataset(X, delete(Y, Condition(level), seed), data.feature_names)  # type: ignore[arg-type]
    if kind == "feature noise":
        X = X + level * X.std(axis=0) * random.standard_normal(X.shape)
    elif kind == "shuffled labels":
        hit = np.flatnonzero(random.random(len(Y.ranks)) < level)
        ranks = Y.ranks.copy()
        ranks[hit] = ranks[hit[np.lexsort((random.random(len(hit)), Y.objects[hit]))]]
        Y = Rankings(Y.indptr, Y.labels, ranks, Y.n_labels)
    elif kind == "top":
        kept = Y.ranks <= level
        Y = Rankings.from_records(Y.objects[kept], Y.labels[kept], Y.ranks[kept], *Y.shape)
    elif kind == "unranked last":
        Y = unranked_last(Y, level)
    else:
        raise ValueError(f"{kind!r} is not a way to change training rows.")
    return Dataset(X, Y, data.feature_names)
