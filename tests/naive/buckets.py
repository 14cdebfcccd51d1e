"""Bucket orders by brute force."""

from functools import cache
from itertools import product

import numpy as np


@cache
def all_bucket_orders(n_labels):
    levels = product(range(n_labels), repeat=n_labels)
    return np.array([level for level in levels if len(set(level)) == max(level) + 1])


def expected_tau_x(ranks, before, tied):
    """Of one row of ranks or of many, from the definition: a pair scores 1 unless it is behind."""
    ranks = np.asarray(ranks)
    n_labels = ranks.shape[-1]
    ours = np.where(ranks[..., :, None] <= ranks[..., None, :], 1, -1)
    theirs = (before + tied - before.T) * (1 - np.eye(n_labels))
    return (ours * theirs).sum(axis=(-1, -2)) / (n_labels * (n_labels - 1))


def best_tau_x(before, tied):
    return expected_tau_x(all_bucket_orders(len(before)), before, tied).max()
