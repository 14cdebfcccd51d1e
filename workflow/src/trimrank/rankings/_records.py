"""What both containers do with records that are grouped by object."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from trimrank._core.errors import InputError


def row_pointers(objects: np.ndarray, n_objects: int) -> np.ndarray:
    """Where each object's records start, once the records are sorted by object."""
    return np.concatenate([[0], np.cumsum(np.bincount(objects, minlength=n_objects))])


def take_rows(indptr: np.ndarray, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The row pointers of the chosen rows, and the positions of their records."""
    # scikit-learn indexes with (rows, ...) or (rows, :).
    if isinstance(rows, tuple) and len(rows) == 2 and rows[1] in (Ellipsis, slice(None)):
        rows = rows[0]
    if isinstance(rows, tuple):
        raise IndexError("Rankings and preferences are sliced by rows only.")
    chosen = np.atleast_1d(np.arange(len(indptr) - 1)[rows])
    lengths = indptr[chosen + 1] - indptr[chosen]
    pointers = np.concatenate([[0], np.cumsum(lengths)])
    return pointers, np.repeat(indptr[chosen] - pointers[:-1], lengths) + np.arange(pointers[-1])


def check_indices(name: str, values: Any, limit: int | None) -> tuple[np.ndarray, int]:
    """Return `values` as indices below `limit`, and the limit, inferred if it is None."""
    given = np.asarray(values)
    if given.ndim != 1 or (given.size and given.dtype.kind not in "iuf"):
        raise InputError(f"The {name}s must be a flat list of whole numbers from 0.")
    given = given if given.size else given.astype(np.int64)
    bad = ~((given >= 0) & (given < (2**31 if limit is None else limit)) & (given == given.round()))
    if bad.any():
        record = int(bad.argmax())
        allowed = "from 0" if limit is None else f"from 0 to {limit - 1}"
        raise InputError(
            f"Record {record}: {name} {given[record]} is not a whole number {allowed}."
        )
    indices = given.astype(np.int64)
    return indices, int(indices.max(initial=-1)) + 1 if limit is None else int(limit)


def check_names(names: Sequence[Any] | None, n_labels: int) -> tuple[Any, ...] | None:
    """Return the label names as a tuple, if there is exactly one of its own for each label."""
    if names is None:
        return None
    plain = tuple(name.item() if isinstance(name, np.generic) else name for name in names)
    if len(plain) != n_labels:
        raise InputError(f"There are {len(plain)} label names for {n_labels} labels.")
    seen = set()
    for name in plain:
        if name in seen:
            raise InputError(f"The label {name!r} appears twice. Give each label its own name.")
        seen.add(name)
    return plain
