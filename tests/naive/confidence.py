"""The neighbours of an object in score space, and their outcomes on a pair."""

import numpy as np


def nearest(rows, scores, width, leave_out):
    distances = ((scores[:, None] - rows) ** 2).sum(axis=2)
    if leave_out:
        np.fill_diagonal(distances, np.inf)
    return distances.argsort(axis=1, kind="stable")[:, :width]


def outcomes(ranks, weights, first, second):
    one, two = ranks[:, first], ranks[:, second]
    return [weights[one < two].sum(), weights[one > two].sum(), weights[one == two].sum()]
