"""Strengths and the preferences that bind them, from dense ranks and the definitions."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp


def log_likelihood(strengths, Y):
    total = 0.0
    for ranks in Y:
        ranked = np.flatnonzero(~np.isnan(ranks))
        for label in ranked:
            chance = strengths[label] - logsumexp(strengths[ranks >= ranks[label]])
            if np.ptp(ranks[ranked]) == 0:
                total += chance * (1 - 1 / len(ranked))
            elif ranks[label] < ranks[ranked].max():
                total += chance
    return total


def strengths(Y, has_prior):
    """For labels that all meet."""
    contests = (~np.isnan(Y[(~np.isnan(Y)).sum(axis=1) > 1])).sum(axis=0)

    def loss(free):
        centred = free - free.mean()
        variance = np.where(centred > 0, np.minimum(contests / 2, 25), 25)
        return has_prior * (centred**2 / variance).sum() / 2 - log_likelihood(centred, Y)

    found = minimize(loss, np.zeros(Y.shape[1]), jac="3-point").x
    return found - found.mean()


def reaches(edges):
    edges = edges.copy()
    for via in range(len(edges)):
        edges |= edges[:, via, None] & edges[via]
    return edges


def binding_pairs(Y):
    """[i, j] says that i must come before j."""
    wins = (Y[:, :, None] < Y[:, None, :]).sum(axis=0)
    if not reaches(wins > wins.T).diagonal().any():
        return wins > wins.T
    linked = wins > 0
    for ranks in Y[(~np.isnan(Y)).any(axis=1)]:
        may_draw = (ranks < np.nanmax(ranks)) | (np.nanmin(ranks) == np.nanmax(ranks))
        linked |= (ranks[:, None] == ranks) & may_draw
    return (wins > 0) & ~reaches(linked).T
