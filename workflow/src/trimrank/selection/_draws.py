"""Drawing distinct pairs, with or without full coverage (Hiard 2012, Algorithms 12 and 13).

The distribution is an urn: an array that holds each candidate as often as its whole-number weight
(Appendix A.1.1). Drawing again after a repeat is the same as drawing without replacement, and it
takes constant time.
"""

from typing import NamedTuple

import numpy as np

from trimrank._core.bits import prefetch
from trimrank._core.jit import hot_kernel, kernel
from trimrank._core.lanes import splat, store
from trimrank._core.streams import GOLDEN, new_stream, uniform_at

_AHEAD = 64  # draws are made in groups, so that their cache misses overlap
_SPARE = 8  # writing this many slots ahead spares most candidates a loop of unpredictable length
_U = np.uint64


class Urn(NamedTuple):
    """Candidates by weight."""

    slots: np.ndarray  # int32 positions in the candidates
    n_distinct: int
    n_to_cover: int  # labels: all of them, or 0 if coverage is not wanted or not possible


def new_urn(
    candidates: np.ndarray, n_labels: int, full_coverage: bool, weights: np.ndarray | None = None
) -> Urn:
    """An urn of `candidates`, each once or as often as `weights` says."""
    weights = np.ones(len(candidates), dtype=np.uint8) if weights is None else weights
    # NumPy asks for large pages, which makes a large urn quicker to draw from.
    slots = np.empty(weights.sum(dtype=np.int64) + _SPARE, np.int32)
    n_distinct = _fill(weights, slots)
    covers = full_coverage and _all_present(candidates, weights, np.zeros(n_labels, np.bool_))
    return Urn(slots[:-_SPARE], n_distinct, n_labels if covers else 0)


@kernel
def draw_pairs(urn: Urn, candidates: np.ndarray, n_pairs: int, seed: int, index: int) -> np.ndarray:
    """Positions of `n_pairs` distinct candidates, from stream `index` of `seed`.

    Until every label is covered, a pair that covers no new one is rejected. Rejected pairs come
    back only when no other is left.
    """
    return start_draws(urn, candidates, n_pairs, new_stream(seed, index)[0], np.bool_(False))[0]


@kernel
def start_draws(
    urn: Urn, candidates: np.ndarray, n_pairs: int, state: np.uint64, may_pause: bool
) -> tuple[np.ndarray, np.ndarray, np.uint64]:
    """The chosen pairs, a bit for each pair seen, and the stream's state.

    With `may_pause`, stop as soon as all that is left to do is to take unseen pairs as they come.
    """
    if n_pairs > urn.n_distinct:
        raise ValueError("More pairs were asked for than the urn holds.")
    chosen, seen = np.empty(n_pairs, np.int32), np.zeros(len(candidates) // 64 + 1, np.uint64)
    covered, upcoming = np.zeros(urn.n_to_cover, np.bool_), np.empty(_AHEAD, np.uint64)
    n_chosen, state = _draw(urn, candidates, state, may_pause, chosen, seen, covered, upcoming)
    return chosen[:n_chosen], seen, state


@hot_kernel
def _draw(
    urn: Urn,
    candidates: np.ndarray,
    state: np.uint64,
    may_pause: bool,
    chosen: np.ndarray,
    seen: np.ndarray,
    covered: np.ndarray,
    upcoming: np.ndarray,
) -> tuple[int, np.uint64]:
    slots, n_unseen, n_uncovered = urn
    n_chosen = 0
    while True:
        if may_pause and n_uncovered == 0 and n_unseen >= len(chosen) - n_chosen:
            return n_chosen, state
        for at in range(_AHEAD):
            state += GOLDEN
            upcoming[at] = slot = int(uniform_at(state) * len(slots))
            prefetch(slots, slot)
        for at in range(_AHEAD):
            if n_chosen == len(chosen):
                return n_chosen, state
            if n_unseen == 0:
                seen[:] = 0
                for earlier in range(n_chosen):
                    _see(seen, chosen[earlier])
                n_unseen = urn.n_distinct - n_chosen
            pair = slots[upcoming[at]]
            if not _see(seen, pair):
                continue
            n_unseen -= 1
            if n_uncovered > 0:
                first, second = candidates[pair, 0], candidates[pair, 1]
                if covered[first] and covered[second]:
                    continue
                n_uncovered -= int(not covered[first]) + int(not covered[second])
                covered[first] = covered[second] = True
            chosen[n_chosen] = pair
            n_chosen += 1


@hot_kernel
def _see(seen: np.ndarray, pair: int) -> int:
    """Set the pair's bit; 1 if it was not set."""
    word, bit = seen[_U(pair) >> _U(6)], _U(1) << (_U(pair) & _U(63))
    seen[_U(pair) >> _U(6)] = word | bit
    return int(word & bit == 0)


@hot_kernel
def _fill(weights: np.ndarray, slots: np.ndarray) -> int:
    filled = n_distinct = 0
    for pair in range(len(weights)):
        store(slots, filled, splat(np.int32(pair), _SPARE))
        for ahead in range(_SPARE, weights[pair], _SPARE):
            store(slots, filled + ahead, splat(np.int32(pair), _SPARE))
        filled += weights[pair]
        n_distinct += int(weights[pair] > 0)
    return n_distinct


@hot_kernel
def _all_present(candidates: np.ndarray, weights: np.ndarray, present: np.ndarray) -> bool:
    for pair in range(len(weights)):
        if weights[pair] > 0:
            present[_U(candidates[pair, 0])] = present[_U(candidates[pair, 1])] = True
    n_present = 0
    for is_present in present:
        n_present += int(is_present)
    return n_present == len(present)
