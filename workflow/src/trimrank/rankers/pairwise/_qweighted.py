"""QWeighted (Hiard 2012, section 3.5): the best labels from as few comparators as will do.

A label's *hope* is the votes that it would get if it won all that was not asked yet. The label with
the highest hope is asked about its most hopeful open opponent; once it has none, it is the best.
With all pairs this is Algorithm 11, where a loss is the hope that is gone. With some pairs only,
it still gives the vote count's order. Objects advance together, one question each per round.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from trimrank._core.jit import kernel
from trimrank._core.threads import slices, thread_map
from trimrank.rankers.pairwise._comparators import (
    EstimatorComparators,
    ForestComparators,
    estimator_votes,
)
from trimrank.rankings._records import row_pointers
from trimrank.trees._pair_forests import Forests
from trimrank.trees._splits import HALF, ONE
from trimrank.trees._tally import HARD
from trimrank.trees._walk import walk

_MAX_OBJECTS, _MAX_FLAGS = 4096, 2**26


class Opponents(NamedTuple):
    """Label `k` meets `labels[indptr[k]:indptr[k + 1]]`, in ascending order, in those `pairs`."""

    indptr: np.ndarray
    labels: np.ndarray
    pairs: np.ndarray


def query_best(
    comparators: ForestComparators | EstimatorComparators,
    pairs: np.ndarray,
    tie_order: np.ndarray,
    mode: int,
    X: np.ndarray,
    k: int,
    last_label: int | None,
    n_jobs: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """The `k` best labels of each object (-1 after `last_label`), and how many pairs it asked."""
    # Labels are renumbered in tie order, so that the lower number wins a tie.
    number = np.argsort(tie_order)
    pairs, last = number[pairs], -1 if last_label is None else int(number[last_label])
    own, other = pairs.ravel(), pairs[:, ::-1].ravel()
    entries = np.lexsort((other, own))
    opponents = Opponents(row_pointers(own, len(number)), other[entries], entries // 2)
    best, n_asked = np.full((len(X), k), -1), np.zeros(len(X), dtype=np.int64)

    def search(part: slice) -> None:
        n_objects = part.stop - part.start
        hopes = np.tile(np.diff(opponents.indptr) * ONE, (n_objects, 1))
        asked, n_found = np.zeros((n_objects, len(pairs)), bool), np.zeros(n_objects, np.int64)
        ask, rows = _Asker(comparators, X[part], mode), np.arange(n_objects)
        while len(rows):
            questions = _next_questions(opponents, rows, hopes, asked, best[part], n_found, last)
            rows, questions = rows[questions >= 0], questions[questions >= 0]
            votes = ask(rows, questions)
            hopes[rows, pairs[questions, 0]] -= ONE - votes
            hopes[rows, pairs[questions, 1]] -= votes
        n_asked[part] = np.count_nonzero(asked, axis=1)

    size = int(np.clip(_MAX_FLAGS // (len(pairs) + 8 * len(number)), 1, _MAX_OBJECTS))
    list(thread_map(search, slices(len(X), size), n_jobs))
    return np.where(best >= 0, tie_order[best], -1), n_asked


class _Asker:
    """Gives each of some objects the vote of its own pair, with one call per stored model."""

    def __init__(
        self, comparators: ForestComparators | EstimatorComparators, X: np.ndarray, mode: int
    ) -> None:
        self.comparators, self.mode = comparators, mode
        if isinstance(comparators, ForestComparators):
            self.X = np.array(X.T, dtype=np.float32, order="C")
            self.starts = np.cumsum([0, *(len(chunk.constants) for chunk in comparators.chunks)])
        else:
            self.X, self.starts = X, np.arange(len(comparators.models) + 1)

    def __call__(self, rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
        order = np.argsort(questions)
        rows, models = rows[order], np.searchsorted(self.starts, questions[order], "right") - 1
        within, votes = questions[order] - self.starts[models], np.empty(len(rows), np.int64)
        for start, end in pairwise(np.flatnonzero(np.diff(models, prepend=-1, append=-1)).tolist()):
            if isinstance(self.comparators, ForestComparators):
                forests = self.comparators.chunks[models[start]]
                answers = _forest_votes(
                    forests, within[start:end], self.X, rows[start:end], self.mode
                )
            else:
                model = self.comparators.models[models[start]]
                answers = estimator_votes(model, self.X[rows[start:end]])[self.mode]
            votes[order[start:end]] = answers
        return votes


@kernel
def _next_questions(
    opponents: Opponents,
    rows: np.ndarray,
    hopes: np.ndarray,
    asked: np.ndarray,
    best: np.ndarray,
    n_found: np.ndarray,
    last: int,
) -> np.ndarray:
    """Record the labels that are settled, and return each row's next pair, or -1 when it is done."""
    questions = np.full(len(rows), -1, np.int64)
    for at, row in enumerate(rows):
        while n_found[row] < best.shape[1]:
            leader, highest = 0, -1
            for label in range(hopes.shape[1]):
                if hopes[row, label] > highest:
                    leader, highest = label, hopes[row, label]
            highest = -1
            for entry in range(opponents.indptr[leader], opponents.indptr[leader + 1]):
                hope = hopes[row, opponents.labels[entry]]
                if hope > highest and not asked[row, opponents.pairs[entry]]:
                    questions[at], highest = opponents.pairs[entry], hope
            if questions[at] >= 0:
                asked[row, questions[at]] = True
                break
            best[row, n_found[row]], hopes[row, leader] = leader, -1
            n_found[row] = best.shape[1] if leader == last else n_found[row] + 1
    return questions


@kernel
def _forest_votes(
    forests: Forests, pairs: np.ndarray, values: np.ndarray, rows: np.ndarray, mode: int
) -> np.ndarray:
    """What `stored_votes` gives for `pairs[i]` on the object `values[:, rows[i]]`."""
    constants, pair_ptr, batch_ptr, batch_trees, links, cuts = forests
    votes = np.empty(len(pairs), np.int64)
    for at, t in enumerate(pairs):
        total = lead = n_trees = 0
        for batch in range(pair_ptr[t], pair_ptr[t + 1]):
            start, end = batch_ptr[batch], batch_ptr[batch + 1]
            batch_links, batch_cuts = links[start:end], cuts[start:end]
            for tree in range(batch_trees[batch]):
                vote = walk(batch_links, batch_cuts, tree, values, rows[at])
                total, lead = total + vote, lead + int(vote > HALF) - int(vote < HALF)
            n_trees += batch_trees[batch]
        if n_trees == 0:
            total, lead, n_trees = constants[t], constants[t] - HALF, 1
        majority = ONE if lead > 0 else 0 if lead < 0 else HALF
        votes[at] = majority if mode == HARD else int(total / n_trees + 0.5)
    return votes
