"""Turning columns of numbers, dates, categories and free text into finite numbers."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from trimrank._core.checks import check_memory
from trimrank._core.stored import (
    Choice,
    Number,
    Text,
    TupleOf,
    stored,
)
from trimrank.io._numbers import MISSING, PLAIN_NUMBER

MOST_CATEGORIES = 64
_DATE = re.compile(r"\d{4}-\d\d-\d\d([ t]\d\d:\d\d.*)?")
# Chinese and Japanese put no spaces between words, so there each character stands for one.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_LARGEST = float(np.finfo(np.float32).max)


@stored(
    "column code",
    name=Text(),
    kind=Choice("number", "date", "category", "text"),
    fill=Number(least=-_LARGEST, most=_LARGEST),
    flags_missing=Choice(True, False),
    terms=TupleOf(Text()),
)
@dataclass(frozen=True)
class ColumnCode:
    """How one column becomes numbers.

    A "number" or a "date" is its value, or `fill` if it has none, and then perhaps a flag for
    that. A "category" or a "text" is one 0/1 column for each of `terms`, its categories or words.
    """

    name: str
    kind: str
    fill: float = 0.0
    flags_missing: bool = False
    terms: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        """How many columns of numbers it gives."""
        return 1 + self.flags_missing if self.kind in ("number", "date") else len(self.terms)


def learn_codes(X: pd.DataFrame) -> list[ColumnCode]:
    """A code for each column, from these rows alone."""
    return [_learn(str(name), column) for name, column in X.items()]


def encode(codes: list[ColumnCode], X: pd.DataFrame) -> np.ndarray:
    """Finite numbers for `X`, whose columns match `codes`. With no feature, one column of zeros."""
    width = max(sum(code.width for code in codes), 1)
    check_memory(8.0 * len(X) * width, "Encoding the features", "Leave some columns out.")
    numbers, start = np.zeros((len(X), width)), 0
    for code, (_, column) in zip(codes, X.items(), strict=True):
        numbers[:, start : start + code.width] = _apply(code, column)
        start += code.width
    return numbers


def _learn(name: str, column: pd.Series) -> ColumnCode:
    if _is_numeric(column):
        return _learn_values(name, "number", _values("number", column))
    rows, keys = _keys(column)
    counts = np.bincount(rows, minlength=len(keys))
    present = Counter({key: n for key, n in zip(keys, counts, strict=True) if key not in MISSING})
    if not isinstance(column.dtype, pd.CategoricalDtype):
        for kind, pattern in [("number", re.compile(PLAIN_NUMBER)), ("date", _DATE)]:
            if 2 * sum(n for key, n in present.items() if pattern.fullmatch(key)) > present.total():
                return _learn_values(name, kind, _values(kind, column))
        words = Counter[str]()
        for key, count in present.items():
            words.update(dict.fromkeys(_WORD.findall(key), count))
        varied = len(present) > min(MOST_CATEGORIES, present.total() / 2)
        if varied and words.total() > 1.5 * present.total():
            return ColumnCode(name, "text", terms=_commonest(words, len(column)))
    terms = _commonest(Counter(dict(zip(keys, counts, strict=True))), len(column))
    return ColumnCode(name, "category", terms=terms)


def _learn_values(name: str, kind: str, values: np.ndarray) -> ColumnCode:
    missing = np.isnan(values)
    if missing.all():
        return ColumnCode(name, "category")
    return ColumnCode(name, kind, float(np.median(values[~missing])), bool(missing.any()))


def _commonest(counts: Counter[str], n_rows: int) -> tuple[str, ...]:
    """A term that one row has, or every row, teaches nothing about other rows."""
    useful = sorted((-count, term) for term, count in counts.items() if 1 < count < n_rows)
    return tuple(sorted(term for _, term in useful[:MOST_CATEGORIES]))


def _apply(code: ColumnCode, column: pd.Series) -> np.ndarray:
    if code.kind in ("number", "date"):
        values = _values(code.kind, column)
        missing = np.isnan(values)
        return np.column_stack([np.where(missing, code.fill, values), missing])[:, : code.width]
    rows, keys = _keys(column)
    index = {term: k for k, term in enumerate(code.terms)}
    flags = np.zeros((len(keys), code.width), bool)
    for k, key in enumerate(keys):
        terms = _WORD.findall(key) if code.kind == "text" else [key]
        flags[k, [index[term] for term in terms if term in index]] = True
    return flags[rows]


def _is_numeric(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def _values(kind: str, column: pd.Series) -> np.ndarray:
    """Numbers, or days since 1970; NaN for anything else."""
    if kind == "number" and _is_numeric(column):
        values = column.to_numpy(float, na_value=np.nan)
    else:
        rows, keys = _keys(column)
        if kind == "number":
            values = np.array([float(k) if re.match(PLAIN_NUMBER, k) else np.nan for k in keys])[
                rows
            ]
        else:
            texts = [key.upper() if _DATE.fullmatch(key) else None for key in keys]
            dates = pd.to_datetime(pd.Series(texts), errors="coerce", format="ISO8601", utc=True)
            seconds = dates.dt.tz_localize(None).to_numpy().astype("datetime64[s]")
            values = (seconds - np.datetime64(0, "s"))[rows] / np.timedelta64(1, "D")
    return np.where(np.abs(values) <= _LARGEST, values, np.nan)


def _keys(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's index among the distinct values, and those as text; "" is missing."""
    rows, distinct = pd.factorize(column)
    index: dict[str, int] = {}
    codes = [index.setdefault(key, len(index)) for key in [*map(_key, distinct), ""]]
    return np.array(codes)[rows], list(index)


def _key(value: Any) -> str:
    """One spelling for "Red" and "red ", and for 7, 7.0 and "7"."""
    text = " ".join(unicodedata.normalize("NFKC", str(value)).casefold().split())
    text = text.removesuffix(".") or text
    return repr(float(text)) if re.match(PLAIN_NUMBER, text) else text
