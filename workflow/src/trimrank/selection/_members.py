"""Many sets of pairs at once, held as one bit per set beside each candidate.

`members` has shape (candidates, 2): two uint64 for up to `WIDTH` sets. Each set is the one that
`draw_pairs` gives for its stream.
"""

import numpy as np

from trimrank._core.bits import count_bits
from trimrank._core.jit import hot_kernel, kernel
from trimrank._core.lanes import load, store
from trimrank.selection._draws import Urn, draw_bits, draw_pairs

WIDTH = 128
_TILE = 32  # words of each set that are transposed together
_U = np.uint64


@kernel
def draw_sets(
    urn: Urn,
    candidates: np.ndarray,
    n_pairs: int,
    seed: int,
    streams: tuple[int, int],
    members: np.ndarray,
) -> None:
    """Draw one set for each stream in a range into `members`, which starts empty."""
    n_sets = streams[1] - streams[0]
    if 100 * n_pairs < len(urn.entries):
        for s in range(n_sets):
            for pair in draw_pairs(urn, candidates, n_pairs, seed, streams[0] + s):
                members[_U(pair), s // 64] |= _U(1) << _U(s % 64)
        return
    # A large set is first a row of bits of its own, which stays in the cache.
    rows = np.empty((64, (len(urn.entries) // (64 * _TILE) + 1) * _TILE), np.uint64)
    tile = np.empty(64 * _TILE, np.uint64)
    for first in range(0, n_sets, 64):
        for s in range(64):
            if first + s < n_sets:
                draw_bits(urn, candidates, n_pairs, seed, streams[0] + first + s, rows[s])
            else:
                rows[s].fill(0)
        _transpose(rows, tile, urn.entries, members, first // 64)


@hot_kernel
def _transpose(
    rows: np.ndarray, tile: np.ndarray, entries: np.ndarray, members: np.ndarray, half: int
) -> None:
    """From 64 rows with a bit per entry to a word per entry, by swapping ever smaller squares."""
    for start in range(0, rows.shape[1], _TILE):
        for s in range(64):
            store(tile, s * _TILE, load(rows[s], start, _TILE))
        size, mask = 32, _U(0xFFFFFFFF)
        while size:
            for s in range(64):
                if not s & size:
                    upper, lower = (
                        load(tile, s * _TILE, _TILE),
                        load(tile, (s + size) * _TILE, _TILE),
                    )
                    swapped = ((upper >> size) ^ lower) & mask
                    store(tile, s * _TILE, upper ^ (swapped * (1 << size)))
                    store(tile, (s + size) * _TILE, lower ^ swapped)
            size //= 2
            mask ^= mask << _U(size)
        for at in range(_U(min(64 * _TILE, len(entries) - 64 * start))):
            word = tile[(at & _U(63)) * _U(_TILE) + (at >> _U(6))]
            members[_U(entries[_U(64 * start) + at]), half] = word


@hot_kernel
def count_members(
    members: np.ndarray, low: np.uint64, high: np.uint64, counts: np.ndarray, drawn: np.ndarray
) -> None:
    """Count each candidate's sets among those in (`low`, `high`), and flag it if it is in any."""
    for pair in range(len(counts)):
        one, two = members[pair, 0], members[pair, 1]
        counts[pair] += count_bits(one & low) + count_bits(two & high)
        drawn[pair] |= (one | two) != 0
