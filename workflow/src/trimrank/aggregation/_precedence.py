"""Ranks that follow the strengths, but contradict no preference that is free of cycles.

If the head-to-head majorities have no cycle, all of them bind. Otherwise those results bind that
lie on no cycle of wins and draws. Where strengths break such a rule they are drawn together, the
less certain one moving further, so one upset lifts a newcomer and does not sink the champion.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from trimrank._core.jit import kernel
from trimrank.aggregation._contests import Contests

# All pairs of 2,048 labels. With more majorities than this, only results on no cycle bind.
MAX_MAJORITIES = 2**21
# Scores this near are equal: a fit is a hundred times as precise.
RESOLUTION = 1e-8
RECONCILING_ROUNDS = 500


def shared_ranks(scores: np.ndarray) -> np.ndarray:
    """Ranks such as 1, 2, 2, 4, the highest score first."""
    order = np.argsort(-scores, kind="stable")
    opens = -np.diff(scores[order], prepend=np.inf) > RESOLUTION
    ranks = np.empty(len(scores), dtype=np.int64)
    ranks[order] = np.maximum.accumulate(opens * np.arange(1, len(scores) + 1))
    return ranks


def binding_preferences(contests: Contests) -> sparse.csr_array:
    """A graph without a cycle, in which each label leads to those that it must come before."""
    n_labels, circles = contests.n_labels, contests.circles
    entries = np.argsort(contests.labels, kind="stable")
    starts = np.searchsorted(contests.labels[entries], np.arange(n_labels + 1))
    owner = contests.per_entry(np.arange(len(contests.weights)))
    layout = contests.indptr, contests.labels, contests.tie_start, contests.tie_end

    def graph(by_majority: bool) -> sparse.csr_array | None:
        indptr, losers = _beaten(
            *layout, contests.weights, owner, starts, entries, circles, by_majority
        )
        if indptr[-1] < 0:
            return None
        return sparse.csr_array((np.ones(len(losers)), losers, indptr), (n_labels, n_labels))

    # Where every circle is one label, the majorities say no more than the far fewer results.
    majorities = graph(True) if circles.max() + 1 < n_labels else None
    if majorities is None or connected_components(majorities, connection="strong")[0] < n_labels:
        return graph(False)
    return majorities


def ranks_within(
    binding: sparse.csr_array, strengths: np.ndarray, information: np.ndarray
) -> np.ndarray:
    """Ranks near those of `strengths` that put each label before all that it leads to."""
    winners, losers = (side.astype(np.int64) for side in binding.nonzero())
    reconciled = _reconcile(winners, losers, strengths, 1 / information)
    edges = binding.indptr.astype(np.int64), losers
    order = _topological_order(*edges)
    ranks = shared_ranks(_monotone(*edges, order, reconciled))
    # Labels that were drawn together go by the rules among them, and then by strength.
    for finer in (_depths(*edges, order, ranks), shared_ranks(strengths)):
        ranks = shared_ranks(-(ranks * (len(ranks) + 1.0) + finer))
    return ranks


@kernel
def _beaten(
    indptr: np.ndarray,
    labels: np.ndarray,
    tie_start: np.ndarray,
    tie_end: np.ndarray,
    weights: np.ndarray,
    owner: np.ndarray,
    starts: np.ndarray,
    entries: np.ndarray,
    circles: np.ndarray,
    by_majority: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """In sparse rows, whom each label beats by a majority, or else in the next circle down.

    Label i has the entries `entries[starts[i]:starts[i + 1]]`. Too many majorities end in -1.
    """
    n_labels = len(circles)
    bounds, losers = np.zeros(n_labels + 1, np.int64), np.empty(n_labels, np.int64)
    won, lost, met = np.zeros(n_labels), np.zeros(n_labels), np.empty(n_labels, np.int64)
    count = 0
    for label in range(n_labels):
        n_met = 0
        for entry in entries[starts[label] : starts[label + 1]]:
            contest, below = owner[entry], -1
            end = indptr[contest + 1]
            for behind in range(tie_end[entry], end):
                other = labels[behind]
                if not by_majority:
                    if circles[other] == circles[label]:
                        continue
                    if below >= 0 and circles[other] != below and tie_end[behind] < end:
                        break
                    below = circles[other]
                if won[other] == 0:
                    met[n_met], n_met = other, n_met + 1
                won[other] += weights[contest]
        for entry in entries[starts[label] : starts[label + 1] if by_majority else 0]:
            for ahead in range(indptr[owner[entry]], tie_start[entry]):
                lost[labels[ahead]] += weights[owner[entry]] * (won[labels[ahead]] > 0)
        if count + n_met > len(losers):
            losers = np.concatenate((losers, losers))
        for other in met[:n_met]:
            if won[other] > lost[other] * (1 + 1e-12):
                losers[count], count = other, count + 1
            won[other] = lost[other] = 0.0
        bounds[label + 1] = count
        if by_majority and count > MAX_MAJORITIES:
            bounds[n_labels] = -1
            break
    return bounds, losers[:count]


@kernel
def _reconcile(
    winners: np.ndarray, losers: np.ndarray, strengths: np.ndarray, give: np.ndarray
) -> np.ndarray:
    """Approach the isotonic regression, by ascent on a force for each rule.

    All forces change at once, so labels in the same position stay equal.
    """
    forces, values = np.zeros(len(winners)), strengths.copy()
    for _ in range(RECONCILING_ROUNDS):
        before, softness = values.copy(), np.zeros(len(values))
        for rule in range(len(winners)):
            winner, loser = winners[rule], losers[rule]
            if forces[rule] > RESOLUTION or before[loser] > before[winner] + RESOLUTION:
                softness[winner] += give[winner]
                softness[loser] += give[loser]
        for rule in range(len(winners)):
            winner, loser = winners[rule], losers[rule]
            if forces[rule] > RESOLUTION or before[loser] > before[winner] + RESOLUTION:
                push = (before[loser] - before[winner]) / (softness[winner] + softness[loser])
                push = max(push, -forces[rule])
                forces[rule] += push
                values[winner] += push * give[winner]
                values[loser] -= push * give[loser]
    return values


@kernel
def _topological_order(indptr: np.ndarray, losers: np.ndarray) -> np.ndarray:
    n_labels = len(indptr) - 1
    waiting, order, count = np.zeros(n_labels, np.int64), np.empty(n_labels, np.int64), 0
    for loser in losers:
        waiting[loser] += 1
    for label in range(n_labels):
        if waiting[label] == 0:
            order[count], count = label, count + 1
    for place in range(n_labels):
        for loser in losers[indptr[order[place]] : indptr[order[place] + 1]]:
            waiting[loser] -= 1
            if waiting[loser] == 0:
                order[count], count = loser, count + 1
    return order


@kernel
def _monotone(
    indptr: np.ndarray, losers: np.ndarray, order: np.ndarray, values: np.ndarray
) -> np.ndarray:
    """Halfway between the lowest value on the way down to a label and the highest from it on."""
    lowest, highest = values.copy(), values.copy()
    for place in range(len(order)):
        early, late = order[place], order[len(order) - 1 - place]
        for loser in losers[indptr[early] : indptr[early + 1]]:
            lowest[loser] = min(lowest[loser], lowest[early])
        for loser in losers[indptr[late] : indptr[late + 1]]:
            highest[late] = max(highest[late], highest[loser])
    return (lowest + highest) / 2


@kernel
def _depths(
    indptr: np.ndarray, losers: np.ndarray, order: np.ndarray, ranks: np.ndarray
) -> np.ndarray:
    """The longest chain of rules above each label, among those of its rank."""
    depths = np.zeros(len(order), np.int64)
    for label in order:
        for loser in losers[indptr[label] : indptr[label + 1]]:
            if ranks[loser] == ranks[label]:
                depths[loser] = max(depths[loser], depths[label] + 1)
    return depths
