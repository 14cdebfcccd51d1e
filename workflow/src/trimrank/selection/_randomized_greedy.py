"""Randomised greedy search."""

from typing import Any

import numpy as np

from trimrank._core.checks import check_count
from trimrank._core.jit import hot_kernel
from trimrank._core.seeds import resolve_seed
from trimrank._core.stored import (
    stored,
)
from trimrank._core.streams import below, new_stream, uniform
from trimrank.selection._base import BaseSelector, Problem
from trimrank.selection._proxy import IMPROVEMENT, Proxy, Votes, cast, copy_label, start_votes
from trimrank.selection._random import draw_uniformly
from trimrank.selection._sum_tree import draw_item, new_tree, set_weight

_LEAST_WEIGHT = 1e-100  # a pair that always loses must stay drawable


@stored("RandomizedGreedySelector")
class RandomizedGreedySelector(BaseSelector):
    """Swap one random pair at a time, keeping swaps that raise the proxy score.

    RGS in Hiard (2012), Algorithm 16. The loser of each swap becomes less likely to be drawn.

    Parameters
    ----------
    n_pairs : int
        Pairs to keep (T).
    min_iter, patience, max_iter : int
        Stop after `max_iter` swaps (j3), or once `min_iter` (j1) are done and the last
        `patience` (j2) brought nothing.
    tie_order : "reverse_label", "label" or "mean"
        Breaks ties in the proxy score.
    random_state : int, generator or None

    Examples
    --------
    >>> RandomizedGreedySelector(1, random_state=0).select([[1, 3, 2]])[0, 0].item()
    0
    """

    def __init__(
        self,
        n_pairs: int,
        *,
        min_iter: int = 2000,
        patience: int = 100,
        max_iter: int = 3000,
        tie_order: str = "reverse_label",
        random_state: Any = None,
    ) -> None:
        self.n_pairs = n_pairs
        self.min_iter = min_iter
        self.patience = patience
        self.max_iter = max_iter
        self.tie_order = tie_order
        self.random_state = random_state

    def _choose(self, problem: Problem) -> np.ndarray:
        limits = [check_count(n, getattr(self, n), 0) for n in ("min_iter", "patience", "max_iter")]
        seed, proxy = resolve_seed(self.random_state), problem.proxy(self.tie_order)
        chosen = draw_uniformly(problem, self.n_pairs, seed)
        votes, score = start_votes(proxy, problem.candidates[chosen])
        weights = np.ones(len(problem.candidates))
        weights[chosen] = 0
        tree = new_tree(weights)
        kept = votes.halves.copy(), np.ones(len(chosen))
        stream = new_stream(seed, 1)
        _search(proxy, votes, score, problem.candidates, chosen, *kept, tree, stream, *limits)
        return chosen


@hot_kernel
def _search(
    proxy: Proxy,
    votes: Votes,
    score: float,
    candidates: np.ndarray,
    chosen: np.ndarray,
    kept_halves: np.ndarray,
    held_weights: np.ndarray,
    tree: np.ndarray,
    stream: np.ndarray,
    min_iter: int,
    patience: int,
    max_iter: int,
) -> None:
    # A chosen pair has no weight in the tree; it gets its own back when it leaves.
    add, remove, yes = np.int64(1), np.int64(-1), np.bool_(True)
    last_gain = 0
    for done in range(max_iter):
        if done >= min_iter and done - last_gain >= patience:
            break
        slot = below(stream, len(chosen))
        old, new = chosen[slot], draw_item(tree, uniform(stream))
        new_weight = tree[len(candidates) + new]
        change = cast(proxy, votes, candidates[old, 0], candidates[old, 1], remove, yes)
        change += cast(proxy, votes, candidates[new, 0], candidates[new, 1], add, yes)
        worse, better = 1 + score + min(change, 0), 1 + score + max(change, 0)
        ratio = worse / better if better > IMPROVEMENT else 1.0
        if change > IMPROVEMENT:
            set_weight(tree, np.int64(old), max(held_weights[slot] * ratio, _LEAST_WEIGHT))
            set_weight(tree, new, 0.0)
            chosen[slot], held_weights[slot] = new, new_weight
            score, last_gain = score + change, done + 1
            source, target = votes.halves, kept_halves
        else:
            set_weight(tree, new, max(new_weight * ratio, _LEAST_WEIGHT))
            source, target = kept_halves, votes.halves
        for side in range(2):
            copy_label(proxy, candidates[old, side], source, target)
            copy_label(proxy, candidates[new, side], source, target)
