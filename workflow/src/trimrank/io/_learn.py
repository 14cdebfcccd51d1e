"""Learning from the training rows how each column becomes numbers."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trimrank._core.errors import InputError
from trimrank.io._encoder import cell_value, distinct_cells
from trimrank.io._limits import quoted
from trimrank.io._reading import Feature
from trimrank.io._terms import TRUTHS, WORD, are_truths, category_key, holds_values
from trimrank.io.cells._dates import date_readings, evident_order, is_ambiguous
from trimrank.io.cells._numbers import LARGEST, number_readings, unit_of
from trimrank.io.cells._table import MISSING

MOST_WORDS = 64
MOST_CATEGORIES = 256


def learn_codes(
    X: pd.DataFrame, spelled: Iterable[Feature] = (), weights: np.ndarray | None = None
) -> list[Feature]:
    """A feature for each column, from these rows alone. `spelled` is what a file's reading found."""
    names = Counter(map(str, X.columns))
    if len(names) < X.shape[1]:
        raise InputError(f"X has two columns called {quoted(names.most_common(1)[0][0])}.")
    if weights is not None and not weights.all():
        X, weights = X[weights > 0], weights[weights > 0]
    weights = np.ones(len(X)) if weights is None else weights
    known = {feature.name: feature for feature in spelled}
    features, flagged = [], set()
    for name, cells in X.items():
        feature, missing = _learn(
            known.get(str(name), Feature(str(name), "category")), cells, weights
        )
        # Features that are computed together are missing together, and one flag says it for all.
        if (
            feature.flags_missing
            and (gaps := hashlib.blake2b(missing.tobytes()).digest()) in flagged
        ):
            feature = replace(feature, flags_missing=False)
        elif feature.flags_missing:
            flagged.add(gaps)
        features.append(feature)
    return features


def _learn(feature: Feature, cells: pd.Series, weights: np.ndarray) -> tuple[Feature, np.ndarray]:
    """The feature, and which rows lack a value."""
    feature = Feature(
        feature.name, feature.kind, feature.title, feature.decimal, feature.dates, feature.unit
    )
    if cells.dtype.kind in "iuf":
        return _with_values(
            replace(feature, kind="number"), cells.to_numpy(float, na_value=np.nan), weights
        )
    rows, distinct = distinct_cells(cells)
    keys = ["" if cell is None else category_key(cell) for cell in distinct]
    is_present = np.array([key not in MISSING for key in keys])
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        for candidate in [feature] if feature.has_values else _spellings(feature, distinct):
            values = np.array([cell_value(candidate, cell) for cell in distinct])
            is_word = is_present & np.isnan(values)
            if feature.has_values or holds_values(
                values[rows][~np.isnan(values[rows])], rows[is_word[rows]]
            ):
                words = [[key] * bool(word) for key, word in zip(keys, is_word, strict=True)]
                terms = _commonest(words, rows, weights)[:MOST_WORDS]
                return _with_values(
                    replace(candidate, terms=tuple(sorted(terms))), values[rows], weights
                )
        words = [WORD.findall(key) if key not in MISSING else [] for key in keys]
        if _is_free_text(words, rows[is_present[rows]], len(set(keys) - MISSING)):
            terms = _commonest(words, rows, weights)[:MOST_WORDS]
            return replace(feature, kind="text", terms=tuple(sorted(terms))), np.zeros(0)
    if are_truths(set(keys)):
        keys = [str(TRUTHS.get(key, key)).lower() for key in keys]
    terms = _commonest([[key] for key in keys], rows, weights)
    own, rare = (tuple(sorted(part)) for part in (terms[:MOST_CATEGORIES], terms[MOST_CATEGORIES:]))
    return replace(feature, kind="category", terms=own, rare_terms=rare), np.zeros(0)


def _spellings(feature: Feature, distinct: Sequence[Any]) -> Iterable[Feature]:
    """The feature as a number and as a date, spelled as its cells show."""
    if any(isinstance(cell, bool | np.bool_) for cell in distinct):
        return
    texts = [cell for cell in distinct[:2000] if isinstance(cell, str)]
    numbers = {text: found for text in texts if (found := number_readings(text))}
    are_typed = len(texts) < len(distinct[:2000]) - 1
    if numbers or are_typed:
        marks = {mark for found in numbers.values() if len(found) == 1 for mark in found}
        unit = next(filter(None, map(unit_of, numbers)), "")
        # A range beyond 0 and 1, so that "yes" is no number.
        yield replace(
            feature,
            kind="number",
            decimal=marks.pop() if len(marks) == 1 else None,
            unit=unit,
            high=2,
        )
    dates = list(filter(None, map(date_readings, texts)))
    order = evident_order(dates)
    if (dates or are_typed) and (order or not any(map(is_ambiguous, dates))):
        yield replace(feature, kind="date", dates=order)


def _is_free_text(words: list[list[str]], rows: np.ndarray, n_distinct: int) -> bool:
    """Whether cells have several words, and most rows' text is theirs alone."""
    n_words = np.array([len(set(found)) for found in words])[rows]
    n_alone = (np.bincount(rows) == 1).sum()
    is_varied = n_distinct > len(rows) / 2 or (n_distinct > MOST_WORDS and n_alone > len(rows) / 5)
    return bool(is_varied and n_words.sum() > 1.5 * len(rows))


def _with_values(
    feature: Feature, values: np.ndarray, weights: np.ndarray
) -> tuple[Feature, np.ndarray]:
    missing = ~(np.abs(values) <= LARGEST)
    if missing.all():
        return Feature(feature.name, "category", feature.title, terms=feature.terms), missing
    order = np.argsort(values[~missing])
    values, below = values[~missing][order], np.cumsum(weights[~missing][order])
    middle = [
        min(np.searchsorted(below, below[-1] / 2, side), len(below) - 1)
        for side in ("left", "right")
    ]
    low, high, median = float(values[0]), float(values[-1]), float(values[middle].mean())
    return replace(
        feature, low=low, high=high, fill=median, flags_missing=bool(missing.any())
    ), missing


def _commonest(terms: list[list[str]], rows: np.ndarray, weights: np.ndarray) -> list[str]:
    """The terms of the distinct cells, by weight. One that a single row has, or all, teaches nothing."""
    n_rows, weight = Counter[str](), Counter[str]()
    sizes, sums = (np.bincount(rows, each, len(terms)).tolist() for each in (None, weights))
    for found, size, total in zip(terms, sizes, sums, strict=True):
        for term in set(found):
            n_rows[term] += size
            weight[term] += total
    useful = [
        term for term, n in n_rows.items() if 0 < n < len(rows) and (n > 1 or weight[term] >= 2)
    ]
    return sorted(useful, key=lambda term: (-weight[term], term))
