"""Generated sparse rankings in which objects fall into tribes."""

import numpy as np

from trimrank.datasets._dataset import Dataset
from trimrank.rankings._rankings import Rankings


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
    by_tribe = random.standard_normal(n_labels) / 2 + random.exponential(size=(10, n_labels))
    utilities = by_tribe[tribe]
    tastes = random.standard_normal((n_objects, 2)) @ random.standard_normal((2, n_labels)) / 4
    felt = utilities + tastes + random.standard_normal(utilities.shape) / 3
    labels = random.random(utilities.shape).argsort(axis=1)[:, :n_ranked].ravel()
    objects = np.repeat(np.arange(n_objects), n_ranked)
    Y = Rankings.from_records(objects, labels, -felt[objects, labels], n_objects, n_labels)
    return Dataset(X, Y, tuple(f"x{number}" for number in range(1, 9))), utilities
