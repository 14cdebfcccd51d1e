"""The online learners one pair or one neuron at a time, and the trees' split criterion."""

from itertools import pairwise

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from scipy.stats import rankdata

from naive import aggregation
from trimrank._core.streams import below, new_stream


def epochs(Y, n_epochs, seed):
    """Each epoch's rows, in the library's random order."""
    rows, stream = np.flatnonzero((~np.isnan(Y)).sum(axis=1) > 1), new_stream(seed, 0)
    for _ in range(n_epochs):
        for place in range(1, len(rows)):
            other = below(stream, place + 1)
            rows[[place, other]] = rows[[other, place]]
        yield rows.copy()


def squared_loss(logits, ranks):
    """Half of equation C.1."""
    ranked = ~np.isnan(ranks)
    targets = 1 - (rankdata(ranks[ranked]) - 1) / (ranked.sum() - 1)
    return ((targets - expit(logits[ranked])) ** 2).sum() / 2


def pair_loss(logits, ranks):
    ranked, loss = np.flatnonzero(~np.isnan(ranks)), 0
    for k in ranked:
        for j in ranked[ranked != k]:
            wanted = (ranks[k] < ranks[j]) + (ranks[k] == ranks[j]) / 2
            loss -= wanted * np.log(expit(logits[k] - logits[j]))
    return loss / (len(ranked) - 1)


def train_network(X, Y, layers, loss, n_epochs, rate, seed):
    """Back-propagation, with the gradient of the loss taken by finite differences."""
    layers = [layer.copy() for layer in layers]
    for row in np.concatenate(list(epochs(Y, n_epochs, seed))):
        signals = [np.append(X[row], 1)]
        for layer in layers[:-1]:
            signals.append(np.append(expit(layer @ signals[-1]), 1))
        logits, nudges = layers[-1] @ signals[-1], 1e-5 * np.eye(Y.shape[1])
        slope = (
            np.array([loss(logits + h, Y[row]) - loss(logits - h, Y[row]) for h in nudges]) / 2e-5
        )
        for layer, signal in zip(layers[::-1], signals[::-1], strict=True):
            gradient = np.outer(slope, signal)
            slope = (slope @ layer * signal * (1 - signal))[:-1]
            layer -= rate * gradient
    return layers


def perceptron(X, Y, n_epochs, seed):
    """Algorithm 5: the last weights, their mean over the steps, and whether rounding had a say."""
    weights, history, by_rounding = np.zeros((Y.shape[1], X.shape[1])), [], False
    for row in np.concatenate(list(epochs(Y, n_epochs, seed))):
        for a in range(Y.shape[1]):
            for b in range(a):
                for winner, loser in [(a, b), (b, a)]:
                    ordered = Y[row, winner] < Y[row, loser]
                    lead = weights[winner] @ X[row] - weights[loser] @ X[row]
                    by_rounding |= bool(
                        ordered and history and abs(lead) < 1e-12 and weights[a].any()
                    )
                    if ordered and lead <= 0:
                        weights[winner] += X[row]
                        weights[loser] -= X[row]
        history.append(weights.copy())
    return weights, np.mean(history, axis=0), by_rounding


def concentration(Y):
    """Theta by equation 3.32, with one uniform ranking added."""
    n_rows, n_labels = Y.shape
    wins, votes = aggregation.wins(Y), -aggregation.centred_ranks(Y).sum(axis=0).round(9)
    reversed_pairs = (wins * (1 - np.sign(votes[:, None] - votes)) / 2).sum()
    share = (n_rows * (reversed_pairs / wins.sum() if wins.any() else 0.5) + 0.5) / (n_rows + 1)
    if share >= 0.5:
        return 0.0

    def excess(theta):
        sizes = np.arange(1, n_labels + 1)
        mean = n_labels / np.expm1(theta) - (sizes / np.expm1(sizes * theta)).sum()
        return mean - share * n_labels * (n_labels - 1) / 2

    return brentq(excess, 1e-4, 30)


def purity(Y, left):
    """Equation 3.4."""
    return sum(side.sum() * concentration(Y[side]) for side in (left, ~left)) / len(Y)


def best_purity(X, Y):
    return max(purity(Y, x <= low) for x in X.T for low, _ in pairwise(np.unique(x)))


def qweighted(votes, k):
    """Algorithm 11, repeated k times on one matrix: the labels, and the comparators asked."""
    labels, loss, asked, top = range(len(votes)), np.zeros(len(votes)), set(), []
    while len(top) < k:
        a = min(labels, key=lambda label: loss[label])
        others = [b for b in labels if b != a and frozenset((a, b)) not in asked]
        if not others:
            top.append(a)
            loss[a] = np.inf
            continue
        b = min(others, key=lambda label: loss[label])
        asked.add(frozenset((a, b)))
        loss[a] += votes[b, a]
        loss[b] += votes[a, b]
    return top, len(asked)
