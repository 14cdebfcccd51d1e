"""Many sets of pairs at once, held as one bit per set beside each candidate.

`members` has shape (candidates, 2): two uint64 for up to `WIDTH` sets. Each set is the one that
`draw_pairs` gives for its stream.
"""

import numpy as np

from trimrank._core.bits import count_bits, lowest_bit, prefetch
from trimrank._core.jit import hot_kernel, kernel
from trimrank._core.streams import GOLDEN, new_stream, uniform_at
from trimrank.selection._draws import Urn, start_draws

WIDTH = 128
_REGION_BITS = 15  # so many slots of an urn, and their candidates' bits, stay in the cache
_QUEUE = 2**15 + 16  # draws that wait for a region; not a power of two, for the cache's sake
_U = np.uint64


def new_queues(n_slots: int) -> np.ndarray:
    """Room for `draw_sets` on an urn of up to `n_slots`."""
    return np.empty(((n_slots >> _REGION_BITS) + 1, _QUEUE), np.uint32)


@kernel
def draw_sets(
    urn: Urn,
    candidates: np.ndarray,
    n_pairs: int,
    seed: int,
    streams: tuple[int, int],
    members: np.ndarray,
    queues: np.ndarray,
) -> None:
    """Draw one set for each stream in a range into `members`, which starts empty."""
    words, n_sets = members.ravel(), streams[1] - streams[0]
    states, missing = np.empty(n_sets, np.uint64), np.empty(n_sets, np.int64)
    rejected = [(0, _U(0)) for _ in range(0)]
    for s in range(n_sets):
        state = new_stream(seed, streams[0] + s)[0]
        chosen, seen, states[s] = start_draws(urn, candidates, n_pairs, state, np.bool_(True))
        missing[s], bit = n_pairs - len(chosen), _U(1) << _U(s % 64)
        for pair in chosen:
            words[2 * pair + s // 64] |= bit
            seen[pair // 64] &= ~(_U(1) << _U(pair % 64))
        # A pair that was rejected for coverage stands in the set for now, so it is not taken.
        for at in range(len(seen) if missing[s] and len(chosen) else 0):
            while seen[at]:
                rejected.append((2 * (64 * at + lowest_bit(seen[at])) + s // 64, bit))
                words[rejected[-1][0]] |= bit
                seen[at] &= seen[at] - _U(1)
    _complete(urn.slots, states, missing, words, queues, np.zeros(len(queues), np.uint32))
    for word, bit in rejected:
        words[word] ^= bit


@hot_kernel
def _complete(
    slots: np.ndarray,
    states: np.ndarray,
    missing: np.ndarray,
    words: np.ndarray,
    queues: np.ndarray,
    lengths: np.ndarray,
) -> None:
    """Draw as many slots as each set lacks pairs, until none does.

    A round cannot overfill a set, so its draws may count in any order. They are queued by region of
    the urn, which spares each two trips to main memory.
    """
    n_drawn = 1
    while n_drawn:
        n_drawn = 0
        for s in range(len(states)):
            state, n_drawn = states[s], n_drawn + missing[s]
            for _ in range(missing[s]):
                state += GOLDEN
                slot = _U(int(uniform_at(state) * len(slots)))
                region = slot >> _U(_REGION_BITS)
                length = lengths[region]
                prefetch(queues, np.int64(region) * _QUEUE + length + 24)
                queues[region, length] = (slot << _U(7) | _U(s)) & _U((WIDTH << _REGION_BITS) - 1)
                lengths[region] = length + 1
                if length + 1 == _QUEUE:
                    _take(slots, np.int64(region), queues, lengths, words, missing)
            states[s] = state
        for each in range(len(queues)):
            _take(slots, each, queues, lengths, words, missing)


@hot_kernel
def _take(
    slots: np.ndarray,
    region: int,
    queues: np.ndarray,
    lengths: np.ndarray,
    words: np.ndarray,
    missing: np.ndarray,
) -> None:
    own, queue = slots[region << _REGION_BITS :], queues[region]
    length, set_mask = np.int64(lengths[region]), _U(WIDTH - 1)
    if length > 2**_REGION_BITS // 16:  # most lines will be needed, and they load fastest in order
        last = min(len(own), 2**_REGION_BITS) - 1
        for at in range(0, last, 16):
            prefetch(own, at)
        for at in range(2 * own[0], 2 * own[last], 8):
            prefetch(words, at)
    at = 0
    while at < length:
        s, n_new = queue[_U(at)] & set_mask, 0
        half, bit = s >> _U(6), _U(1) << (s & _U(63))
        while at < length and queue[_U(at)] & set_mask == s:
            word = _U(2) * _U(own[queue[_U(at)] >> _U(7)]) + half
            n_new, at = n_new + int(words[word] & bit == 0), at + 1
            words[word] |= bit
        missing[s] -= n_new
    lengths[region] = 0


@hot_kernel
def count_members(
    members: np.ndarray, low: np.uint64, high: np.uint64, counts: np.ndarray, drawn: np.ndarray
) -> None:
    """Count each candidate's sets among those in (`low`, `high`), and flag it if it is in any."""
    for pair in range(len(counts)):
        one, two = members[pair, 0], members[pair, 1]
        counts[pair] += count_bits(one & low) + count_bits(two & high)
        drawn[pair] |= (one | two) != 0
