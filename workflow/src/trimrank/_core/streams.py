"""Random numbers inside kernels: SplitMix64, whose whole state is one integer."""

import numpy as np

from trimrank._core.jit import kernel

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@kernel
def mix(key: np.uint64) -> np.uint64:
    """Scramble a uint64."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@kernel
def subkey(key: np.uint64, index: int) -> np.uint64:
    """The `index`-th draw of the stream `key`; it also serves as the key of a new stream."""
    return mix(np.uint64(key) + GOLDEN * np.uint64(index + 1))


@kernel
def new_stream(seed: int, index: int) -> np.ndarray:
    """The state of stream `index` of `seed`, for `uniform` and `below` to advance."""
    return np.full(1, subkey(mix(np.uint64(seed)), index), np.uint64)


@kernel
def uniform(stream: np.ndarray) -> float:
    """The next number in [0, 1)."""
    stream[0] += GOLDEN
    return uniform_at(stream[0])


@kernel
def uniform_at(state: np.uint64) -> float:
    """The number that a stream gives on reaching `state`, which moves by `GOLDEN`."""
    return np.int64(mix(state) >> np.uint64(11)) * 2.0**-53


@kernel
def below(stream: np.ndarray, limit: int) -> int:
    """The next whole number in [0, limit)."""
    return int(uniform(stream) * limit)
