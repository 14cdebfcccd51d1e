"""The feature columns of a training table: how each is written, and their cells as a DataFrame."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io._reading import Feature
from trimrank.io._terms import (
    category_key,
    holds_values,
)
from trimrank.io.cells._dates import (
    MAY_BE_A_DATE,
    date_readings,
    evident_order,
    is_ambiguous,
    pick_date,
)
from trimrank.io.cells._numbers import column_mark, read_numbers, scan_numbers
from trimrank.io.cells._table import MISSING, Table, matches, once_per_column


def infer_feature(table: Table, column: int, options: ReadOptions, is_category: bool) -> Feature:
    """A column's kind and spelling. Words are a "category" here; the encoder may find it a "text"."""
    name, scan = table.names[column], scan_numbers(table, column)
    feature = Feature(name, "category", table.titles.get(name, ""))
    if is_category or table.columns[column].is_category:
        return feature
    is_number = ~np.isnan(scan.values)
    if not scan.is_text.any() or holds_values(
        scan.values[is_number], _texts(table, column, scan.is_text)
    ):
        return replace(feature, kind="number", decimal=column_mark(table, column), unit=scan.unit)
    codes, readings = scan_dates(table, column)
    is_date = np.array(list(map(bool, readings)))[codes]
    if not holds_values(
        codes[is_date], _texts(table, column, (scan.is_text | is_number) & ~is_date)
    ):
        return feature
    order = options.dates or evident_order(readings) or file_order(table, column)
    unclear = np.flatnonzero(np.array(list(map(is_ambiguous, readings)))[codes])
    if order is None and len(unclear):
        table.notes.append(
            f"{table.source}, column {quoted(name)}: {quoted(table.text(column)[unclear[0]])} may have "
            "the day or the month first, so it is not read as a date. Pass --dates day-first or "
            "--dates month-first."
        )
        return feature
    return replace(feature, kind="date", dates=order)


def _texts(table: Table, column: int, rows: np.ndarray) -> np.ndarray:
    """Codes that are equal for equal cells."""
    return table.text(column).filter(rows).dictionary_encode().indices.to_numpy()


@once_per_column
def scan_dates(table: Table, column: int) -> tuple[np.ndarray, list[dict]]:
    """Each cell's index into a list of readings."""
    encoded = table.text(column).dictionary_encode()
    likely = np.flatnonzero(matches(encoded.dictionary, MAY_BE_A_DATE))
    texts = encoded.dictionary.take(likely).to_pylist()
    if not any(map(date_readings, texts[:100])):
        return np.zeros(len(table), int), [{}]
    index = np.zeros(len(encoded.dictionary), int)
    index[likely] = np.arange(1, len(likely) + 1)
    return index[encoded.indices.to_numpy()], [{}, *map(date_readings, texts)]


def file_order(table: Table, column: int) -> str | None:
    """The order that the other columns show. With points, the day always comes first."""
    if matches(table.text(column), r"^\d\d?\. ?\d\d?\. ?\d").any():
        return "day-first"
    texts = (k for k in range(len(table.names)) if scan_numbers(table, k).is_text.any())
    return evident_order(found for k in texts for found in scan_dates(table, k)[1])


def training_frame(
    table: Table, columns: Sequence[int], features: Sequence[Feature], codes: Collection[int]
) -> pd.DataFrame:
    """Floats, ISO dates or text. A word that recurs among numbers or dates stays, as it may tell."""
    cells = {}
    for column, feature in zip(columns, features, strict=True):
        if not feature.has_values:
            cells[feature.name] = category_cells(
                table, column, column in codes or table.columns[column].is_category
            )
            continue
        values = (
            read_numbers(table, column)
            if feature.kind == "number"
            else date_cells(table, column, feature.dates)
        )
        words = stray_words(table, column, values)
        counts = Counter(map(category_key, words.values()))
        cells[feature.name] = with_words(
            table, column, feature, values, words, {x for x in counts if counts[x] > 1}
        )
    return pd.DataFrame(cells, index=pd.RangeIndex(len(table)))


def category_cells(table: Table, column: int, is_code: bool) -> Any:
    """Text, or numbers if it is all numbers: 7, 7.0 and 7,0 are one category."""
    scan = scan_numbers(table, column)
    if not scan.is_text.any() and not np.isnan(scan.values).all():
        return pd.Series(scan.values, dtype="category" if is_code else float)
    cells = table.text(column).to_numpy(zero_copy_only=False).copy()
    cells[~table.filled(column)] = None
    return pd.Series(cells, dtype=object).astype("category" if is_code else object)


def date_cells(table: Table, column: int, order: str | None) -> np.ndarray:
    codes, readings = scan_dates(table, column)
    moments = (pick_date(found, order) for found in readings)
    return np.array([moment and moment.isoformat(" ") for moment in moments], object)[codes]


def stray_words(table: Table, column: int, values: np.ndarray) -> dict[int, str]:
    """The cells, by row, that hold something other than a value."""
    rows = np.flatnonzero(pd.isna(values) & table.filled(column))
    cells = zip(
        rows.tolist(), table.text(column).take(rows).to_pylist() if len(rows) else [], strict=True
    )
    return {row: cell for row, cell in cells if cell.casefold() not in MISSING}


def with_words(
    table: Table,
    column: int,
    feature: Feature,
    values: np.ndarray,
    words: dict[int, str],
    known: set[str],
) -> Any:
    kept = {row: word for row, word in words.items() if category_key(word) in known}
    for rows, fate in [
        (kept, "its own kind of gap"),
        (words.keys() - kept, f"a missing {feature.kind}"),
    ]:
        if rows := sorted(rows):
            word, name = quoted(words[rows[0]]), quoted(table.names[column])
            text = f"{word} stands among the {feature.kind}s of {name}, and is read as {fate}."
            table.note(np.array(rows), text)
    if kept:
        values = values.astype(object)
        values[list(kept)] = list(kept.values())
    return pd.Series(values, dtype=values.dtype) if values.dtype == object else values
