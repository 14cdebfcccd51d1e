"""The kinds of stored fields. Each checks a value that comes from a file.

A *size* is a number, None for any, a function of the sizes known so far, or a name such as "labels"
or "rows+1". The first field that uses a name sets it; later fields, and their parts, must agree.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np

Sizes = dict[str, int]
Size = int | str | Callable[[Sizes], int] | None


class DamageError(ValueError):
    """A stored value is not what its class declares."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause, self.place = cause, ""

    def __str__(self) -> str:
        return f"{self.place} {self.cause}"


class Field(Protocol):
    def load(self, value: Any, sizes: Sizes) -> Any:
        """The value for the object, or a `DamageError`. New names are added to `sizes`."""


def require(condition: Any, cause: str) -> None:
    """Refuse the file unless `condition`, or all of an array, is true. `cause` is a predicate."""
    if not np.all(condition):
        raise DamageError(cause)


@contextmanager
def inside(place: str) -> Iterator[None]:
    """Add `place` to the path of any damage that the block finds."""
    try:
        yield
    except DamageError as error:
        error.place = place + error.place
        raise


def size_of(size: Size, sizes: Sizes) -> int:
    """The value of a size that is already known."""
    if isinstance(size, str):
        name, _, extra = size.partition("+")
        return sizes[name] + int(extra or 0)
    assert size is not None
    return size(sizes) if callable(size) else size


def _match(size: Size, found: int, sizes: Sizes, verb: str = "has a length of") -> None:
    if size is None:
        return
    if isinstance(size, str):
        name, _, extra = size.partition("+")
        sizes.setdefault(name, max(found - int(extra or 0), 0))
    wanted = size_of(size, sizes)
    require(found == wanted, f"{verb} {found}, not {wanted}")


class Array:
    """An array of `dtype` (or one of several) and `shape`, with `least <= value < below`.

    Floats must be finite unless `finite` is false.
    """

    def __init__(
        self,
        dtype: Any,
        *shape: Size,
        least: float | None = None,
        below: Size | float = None,
        finite: bool = True,
    ) -> None:
        self.dtypes = [np.dtype(each) for each in (dtype if isinstance(dtype, tuple) else [dtype])]
        self.shape, self.below, self.finite = shape, below, finite
        is_index = below is not None and self.dtypes[0].kind == "i"
        self.least = 0 if least is None and is_index else least

    def load(self, value: Any, sizes: Sizes) -> np.ndarray:
        require(isinstance(value, np.ndarray), "is not an array")
        dtype = value.dtype.newbyteorder("=")
        require(dtype in self.dtypes, f"has the type {dtype.name}, not {self.dtypes[0]}")
        _match(len(self.shape), value.ndim, sizes, "has a number of axes of")
        for size, found in zip(self.shape, value.shape, strict=True):
            _match(size, found, sizes)
        if value.size:
            self._check_range(value.min(), value.max(), sizes)
        # Kernels read rows. Doubles go to BLAS, whose rounding depends on their order in memory.
        return value.astype(dtype, order="K" if dtype == np.float64 else "C", copy=False)

    def _check_range(self, low: Any, high: Any, sizes: Sizes) -> None:
        if self.finite:
            require(np.isfinite([low, high]), "holds a number that is not finite")
        if self.least is not None:
            require(low >= self.least, f"holds {low}, which is below {self.least}")
        if self.below is not None:
            limit = self.below if isinstance(self.below, float) else size_of(self.below, sizes)
            require(high < limit, f"holds {high}, which is not below {limit}")


class Permutation(Array):
    """Each of the int64 indices below `length`, once."""

    def __init__(self, length: Size) -> None:
        super().__init__(np.int64, length, below=length)

    def load(self, value: Any, sizes: Sizes) -> np.ndarray:
        order = super().load(value, sizes)
        require(np.bincount(order) == 1, "repeats an index")
        return order


class Pointers(Array):
    """The int64 starts of `groups` (a name) consecutive groups of `entries`, and their end."""

    def __init__(self, groups: str, entries: str) -> None:
        super().__init__(np.int64, f"{groups}+1", least=0)
        self.entries = entries

    def load(self, value: Any, sizes: Sizes) -> np.ndarray:
        pointers = super().load(value, sizes)
        require(pointers[0] == 0 and (np.diff(pointers) >= 0).all(), "does not rise from 0")
        _match(self.entries, int(pointers[-1]), sizes, "ends at")
        return pointers


class Names:
    """An array of `length` names: texts, numbers, or tuples of them."""

    def __init__(self, length: Size) -> None:
        self.length = length

    def load(self, value: Any, sizes: Sizes) -> np.ndarray:
        require(isinstance(value, np.ndarray) and value.ndim == 1, "is not a list of names")
        require(value.dtype.kind in "OiU", f"has the type {value.dtype.name}")
        _match(self.length, len(value), sizes)
        try:
            distinct = set(value.tolist())
        except TypeError:
            raise DamageError("holds something that is not a name") from None
        require(len(distinct) == len(value), "repeats a name")
        return value


class Count:
    """A whole number from `least`, which is the `size` if one is given."""

    def __init__(self, size: Size = None, *, least: int = 0) -> None:
        self.size, self.least = size, least

    def load(self, value: Any, sizes: Sizes) -> int:
        whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
        require(whole and self.least <= value < 2**63, f"is not a whole number from {self.least}")
        _match(self.size, int(value), sizes, "is")
        return value


class Number:
    """A number with `least <= value <= most`; with `finite=False`, also NaN or infinity."""

    def __init__(
        self, *, least: float = -math.inf, most: float = math.inf, finite: bool = True
    ) -> None:
        self.least, self.most, self.finite = least, most, finite

    def load(self, value: Any, sizes: Sizes) -> float:
        require(isinstance(value, int | float | np.integer | np.floating), "is not a number")
        require(math.isfinite(value) or not self.finite, "is not finite")
        require(not (value < self.least or value > self.most), f"is {value}, which is out of range")
        return value


class Text:
    """A string."""

    def load(self, value: Any, sizes: Sizes) -> str:
        require(isinstance(value, str), "is not a text")
        return value


class Choice:
    """One of a few strings, flags or numbers, or None if that is listed."""

    def __init__(self, *choices: Any) -> None:
        self.choices = choices

    def load(self, value: Any, sizes: Sizes) -> Any:
        single = value is None or np.isscalar(value)
        require(single and value in self.choices, f"is not one of {self.choices}")
        return value


class Maybe:
    """None, or else `field`."""

    def __init__(self, field: Field) -> None:
        self.field = field

    def load(self, value: Any, sizes: Sizes) -> Any:
        return None if value is None else self.field.load(value, sizes)


class ListOf:
    """A list of `length` items, at least `least`. The sizes that an item sets are its own."""

    kind: type = list

    def __init__(self, item: Field, length: Size = None, *, least: int = 0) -> None:
        self.item, self.length, self.least = item, length, least

    def load(self, value: Any, sizes: Sizes) -> Any:
        require(isinstance(value, self.kind), f"is not a {self.kind.__name__}")
        require(len(value) >= self.least, f"has fewer than {self.least} items")
        _match(self.length, len(value), sizes)
        items = []
        for number, item in enumerate(value):
            with inside(f"[{number}]"):
                items.append(self.item.load(item, dict(sizes)))
        return self.kind(items)


class TupleOf(ListOf):
    """Like `ListOf`, for a tuple."""

    kind = tuple
