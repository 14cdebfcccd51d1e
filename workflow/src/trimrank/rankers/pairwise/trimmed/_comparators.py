"""The comparators of `TrimmedRanker`: their size, their cross-fitted votes and their forests.

The decoder averages over comparators as a forest does over trees, so the more pairs there are,
the fewer trees each needs. The leading pairs get most of the work; any after them get one tree on
the observed outcomes.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from trimrank._core.threads import slices, thread_map
from trimrank.rankers.pairwise.trimmed._lessons import Lessons, keep_rows, pair_of_rows
from trimrank.rankings._pairs import PairRows
from trimrank.trees._pair_forests import (
    Forests,
    Growth,
    as_training,
    grow,
    pair_keys,
    stored_votes,
    vote,
    vote_grid,
)
from trimrank.trees._splits import ONE
from trimrank.trees._tally import SOFT, as_queries

LEADING_PAIRS = 1000
WORK = 6e6  # rows times trees, over all leading pairs
MAX_SPLITS = 4e6  # roughly what is stored for the leading pairs, and again for the others
MAX_TREES = 100
MIN_ROWS = 5000
NODE_SIZES = (2, 6, 18, 54, 162)


class Plan(NamedTuple):
    """How some consecutive pairs are trained."""

    pairs: slice
    growth: Growth
    max_rows: int
    leading: bool


class Trainer:
    """Trains the comparators of `pairs`, which are in order of usefulness."""

    def __init__(
        self,
        X: np.ndarray,
        lessons: Lessons,
        pairs: np.ndarray,
        n_trees: int | None,
        seed: int,
        n_jobs: int | None,
    ) -> None:
        self.X, self.lessons, self.pairs = as_training(X), lessons, pairs
        self.seed, self.n_jobs = seed, n_jobs
        self.n_tries = min(X.shape[1], max(8, round(X.shape[1] ** 0.5)))
        self.plans = list(self._plan(n_trees, self._node_size()))

    def cross_fitted_votes(self, objects: np.ndarray, thinning: int) -> np.ndarray:
        """Votes of shape (objects, pairs), each from trees that saw nothing of the object.

        A fold's forests have one tree for every `thinning` of the final ones.
        """
        n_folds = 5 if self.plans[0].growth.n_trees >= 10 else 3
        fold = np.random.default_rng([self.seed, 2]).permutation(len(self.X)) % n_folds
        members = [np.flatnonzero(fold[objects] == f) for f in range(n_folds)]
        queries = [as_queries(self.X[objects[own]]) for own in members]
        votes = np.zeros((len(objects), len(self.pairs)), np.float32)

        def work(plan: Plan) -> None:
            rows = self._rows(plan)
            growth = replace(plan.growth, n_trees=-(-plan.growth.n_trees // thinning))
            total = 0
            for f, own in enumerate(members):
                if len(own):
                    others = keep_rows(rows, fold[rows.objects] != f)
                    keys = pair_keys(self.seed ^ (f + 1), self.pairs[plan.pairs])
                    cast = vote(self.X, others, keys, growth, queries[f])[:, SOFT].T / ONE
                    # A fold's mean vote falls when its own outcomes rise: a false signal.
                    votes[own, plan.pairs] = cast - cast.mean(axis=0)
                    total = total + cast.sum(axis=0)
            votes[:, plan.pairs] += total / len(objects)

        list(thread_map(work, self.plans, self.n_jobs))
        return votes

    def forests(self, n_pairs: int) -> list[Forests]:
        """The stored forests of the first `n_pairs`."""

        def work(plan: Plan) -> Forests:
            keys = pair_keys(self.seed, self.pairs[plan.pairs])
            return grow(self.X, self._rows(plan), keys, plan.growth)

        plans = [
            plan._replace(pairs=slice(plan.pairs.start, min(plan.pairs.stop, n_pairs)))
            for plan in self.plans
            if plan.pairs.start < n_pairs
        ]
        return list(thread_map(work, plans, self.n_jobs))

    def _rows(self, plan: Plan) -> PairRows:
        random = np.random.default_rng([self.seed, 3, plan.pairs.start])
        source = self.lessons.completed if plan.leading else self.lessons.observed
        return source(self.pairs[plan.pairs], plan.max_rows, random)

    def _plan(self, n_trees: int | None, node_size: int) -> Iterator[Plan]:
        support = self.lessons.index.support(self.pairs)
        for leading, part in (True, slice(LEADING_PAIRS)), (False, slice(LEADING_PAIRS, None)):
            sizes = support[part]
            if not len(sizes):
                continue
            n_rows = len(self.X) if leading and self.lessons.factors else max(sizes.mean(), 1)
            share = WORK / len(sizes)
            automatic = int(np.clip(share / n_rows, np.clip(500 // len(sizes), 2, 50), MAX_TREES))
            trees = n_trees or (automatic if leading else 1)
            max_rows = max(int(share / automatic), MIN_ROWS)
            work = min(n_rows, max_rows) * trees
            growth = Growth(
                trees, self.n_tries, max(node_size, int(work * len(sizes) / MAX_SPLITS))
            )
            start = 0 if leading else LEADING_PAIRS
            for chunk in slices(len(sizes), int(np.clip(2**20 / max(work, n_rows), 1, 2048))):
                yield Plan(
                    slice(start + chunk.start, start + chunk.stop), growth, max_rows, leading
                )

    def _node_size(self) -> int:
        """The n_min with the least held-out squared error on the first few pairs."""
        pairs, random = self.pairs[:6], np.random.default_rng([self.seed, 4])
        rows = self.lessons.completed(pairs, 20_000, random)
        fold = random.permutation(len(self.X)) % 4
        errors = np.zeros(len(NODE_SIZES))
        for f in range(int(np.clip(12_000 // max(len(rows.objects), 1), 1, 4))):
            inside = fold[rows.objects] == f
            held_out = keep_rows(rows, inside)
            objects, column = np.unique(held_out.objects, return_inverse=True)
            queries, keys = as_queries(self.X[objects]), pair_keys(self.seed, pairs)
            others = keep_rows(rows, ~inside)
            grid = vote_grid(self.X, others, keys, self.n_tries, NODE_SIZES, [16], queries)
            votes = grid[:, :, 0, SOFT][pair_of_rows(held_out), :, column] / ONE
            errors += held_out.weights @ (votes - held_out.targets[:, None]) ** 2
        return NODE_SIZES[int(errors.argmin())]


def cast_votes(forests: list[Forests], X: np.ndarray, n_jobs: int | None) -> np.ndarray:
    """The votes of stored forests, from 0 to 1, of shape (n, pairs)."""
    queries = as_queries(X)
    parts = thread_map(lambda part: stored_votes(part, queries)[:, SOFT], forests, n_jobs)
    return np.concatenate([np.empty((0, len(X)), np.uint16), *parts]).T / ONE
