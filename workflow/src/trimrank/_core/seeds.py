"""Seeds that depend on what is being computed, never on when or in which thread."""

import hashlib
import json
from typing import Any

import numpy as np

from trimrank._core.errors import InputError


def derive_seed(seed: int, *identity: Any) -> int:
    """A seed below 2**31 for the thing that `identity` (JSON values) names."""
    text = json.dumps([int(seed), *identity], sort_keys=True, default=lambda value: value.item())
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4]) >> 1


def resolve_seed(random_state: Any) -> int:
    """An integer seed from None, an integer, a RandomState or a Generator."""
    if random_state is None:
        random_state = np.random.default_rng()
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, int | np.integer) and 0 <= int(random_state) < 2**63:
        return int(random_state)
    raise InputError(
        f"random_state must be None, a whole number from 0 or a NumPy generator, not {random_state!r}."
    )
