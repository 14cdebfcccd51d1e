"""What a model file holds of each class, declared beside the class. See docs/model-files.md.

>>> from typing import NamedTuple
>>> import numpy as np
>>> @stored("example", values=Array(np.float64, "rows"), best=Array(np.int64, 1, below="rows"))
... class Example(NamedTuple):
...     values: np.ndarray
...     best: np.ndarray
>>> from_record(to_record(Example(np.zeros(3), np.array([3]))))
Traceback (most recent call last):
trimrank._core.stored._fields.DamageError: example.best holds 3, which is not below 3
"""

from trimrank._core.stored._fields import (
    Array,
    Choice,
    Count,
    DamageError,
    Field,
    ListOf,
    Maybe,
    Names,
    Number,
    Permutation,
    Pointers,
    Sizes,
    Text,
    TupleOf,
    require,
)
from trimrank._core.stored._registry import (
    IfSet,
    Part,
    Plain,
    Record,
    from_record,
    stored,
    to_record,
)

__all__ = [
    "Array",
    "Choice",
    "Count",
    "DamageError",
    "Field",
    "IfSet",
    "ListOf",
    "Maybe",
    "Names",
    "Number",
    "Part",
    "Permutation",
    "Plain",
    "Pointers",
    "Record",
    "Sizes",
    "Text",
    "TupleOf",
    "from_record",
    "require",
    "stored",
    "to_record",
]
