"""Metrics of one object, straight from their definitions."""

from itertools import permutations

import numpy as np


def tau_x(true, predicted):
    """Emond and Mason's score matrices: 1 for "ahead of or tied with", -1 for "behind"."""
    a, b = (np.where(ranks[:, None] <= ranks, 1, -1) for ranks in (true, predicted))
    return ((a * b).sum() - len(true)) / (len(true) * (len(true) - 1))


def over_tie_breaks(score, predicted):
    """The mean of `score(order)` over every strict order that `predicted` allows."""
    orders = map(list, permutations(range(len(predicted))))
    return np.mean([score(order) for order in orders if (np.diff(predicted[order]) >= 0).all()])
