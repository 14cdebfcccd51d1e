"""A table's feature columns: how each is written, and their cells as a DataFrame."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io._reading import Dialect, Feature
from trimrank.io._terms import (
    category_index,
    category_key,
    holds_values,
    is_other_kind,
    truth,
    unreadable,
)
from trimrank.io.cells._dates import (
    MAY_BE_A_DATE,
    date_readings,
    evident_order,
    is_ambiguous,
    pick_date,
)
from trimrank.io.cells._numbers import column_mark, evident_mark, read_numbers, scan_numbers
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
    codes, readings = _dates(table, column)
    is_date = np.array(list(map(bool, readings)))[codes]
    if not holds_values(
        codes[is_date], _texts(table, column, (scan.is_text | is_number) & ~is_date)
    ):
        return feature
    order = options.dates or evident_order(readings) or _file_order(table, column)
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
def _dates(table: Table, column: int) -> tuple[np.ndarray, list[dict]]:
    """Each cell's index into a list of readings."""
    encoded = table.text(column).dictionary_encode()
    likely = np.flatnonzero(matches(encoded.dictionary, MAY_BE_A_DATE))
    texts = encoded.dictionary.take(likely).to_pylist()
    if not any(map(date_readings, texts[:100])):
        return np.zeros(len(table), int), [{}]
    index = np.zeros(len(encoded.dictionary), int)
    index[likely] = np.arange(1, len(likely) + 1)
    return index[encoded.indices.to_numpy()], [{}, *map(date_readings, texts)]


def _file_order(table: Table, column: int) -> str | None:
    """The order that the other columns show. With points, the day always comes first."""
    if matches(table.text(column), r"^\d\d?\. ?\d\d?\. ?\d").any():
        return "day-first"
    texts = (k for k in range(len(table.names)) if scan_numbers(table, k).is_text.any())
    return evident_order(found for k in texts for found in _dates(table, k)[1])


def training_frame(
    table: Table, columns: Sequence[int], features: Sequence[Feature], codes: Collection[int]
) -> pd.DataFrame:
    """Floats, ISO dates or text. A word that recurs among numbers or dates stays, as it may tell."""
    cells = {}
    for column, feature in zip(columns, features, strict=True):
        if not feature.has_values:
            cells[feature.name] = _categories(
                table, column, column in codes or table.columns[column].is_category
            )
            continue
        values = (
            read_numbers(table, column)
            if feature.kind == "number"
            else _moments(table, column, feature.dates)
        )
        words = _words(table, column, values)
        counts = Counter(map(category_key, words.values()))
        cells[feature.name] = _with_words(
            table, column, feature, values, words, {x for x in counts if counts[x] > 1}
        )
    return pd.DataFrame(cells, index=pd.RangeIndex(len(table)))


def new_frame(
    table: Table,
    columns: Sequence[int],
    features: Sequence[Feature],
    learned: Dialect,
    options: ReadOptions,
) -> pd.DataFrame:
    """The cells of new rows, read as the training rows were, or an error if they cannot be."""
    cells = {}
    for column, feature in zip(columns, features, strict=True):
        if not feature.width:
            cells[feature.name] = np.full(len(table), np.nan)
            continue
        if not feature.has_values:
            cells[feature.name] = found = _categories(table, column, False)
            _check_categories(table, column, feature, found)
            continue
        if feature.kind == "number":
            values = _in_learned_unit(
                table, column, feature, _new_numbers(table, column, feature, learned)
            )
        else:
            values = _new_moments(table, column, feature, options)
        words = _words(table, column, values)
        if feature.kind == "number":
            values, words = _with_truth_values(feature, values, words)
        strays = [row for row, word in words.items() if category_key(word) not in feature.terms]
        if 2 * len(strays) > len(words) + pd.notna(values).sum():
            raise table.error(strays[0], column, unreadable(feature))
        cells[feature.name] = _with_words(table, column, feature, values, words, set(feature.terms))
    return pd.DataFrame(cells, index=pd.RangeIndex(len(table)))


def _categories(table: Table, column: int, is_code: bool) -> Any:
    """Text, or numbers if it is all numbers: 7, 7.0 and 7,0 are one category."""
    scan = scan_numbers(table, column)
    if not scan.is_text.any() and not np.isnan(scan.values).all():
        return pd.Series(scan.values, dtype="category" if is_code else float)
    cells = table.text(column).to_numpy(zero_copy_only=False).copy()
    cells[~table.filled(column)] = None
    return pd.Series(cells, dtype=object).astype("category" if is_code else object)


def _moments(table: Table, column: int, order: str | None) -> np.ndarray:
    codes, readings = _dates(table, column)
    moments = (pick_date(found, order) for found in readings)
    return np.array([moment and moment.isoformat(" ") for moment in moments], object)[codes]


def _words(table: Table, column: int, values: np.ndarray) -> dict[int, str]:
    """The cells, by row, that hold something other than a value."""
    rows = np.flatnonzero(pd.isna(values) & table.filled(column))
    cells = zip(
        rows.tolist(), table.text(column).take(rows).to_pylist() if len(rows) else [], strict=True
    )
    return {row: cell for row, cell in cells if cell.casefold() not in MISSING}


def _with_words(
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


def _new_numbers(table: Table, column: int, feature: Feature, learned: Dialect) -> np.ndarray:
    """The learned decimal mark holds, unless this file is evidently written in another way."""
    scan = scan_numbers(table, column)
    if scan.unclear is None or table.decimal or scan.mark:
        return read_numbers(table, column)
    mark = feature.decimal or learned.decimal
    if mark and table.dialect.delimiter in (learned.delimiter, None) and learned.delimiter:
        return scan.under(mark)
    if evident_mark(table) is None:
        inside = {
            x: _share_in_range(scan.under(x)[scan.unclear], feature) for x in ("point", "comma")
        }
        if len(set(inside.values())) > 1:
            return scan.under(max(inside, key=inside.__getitem__))
        if mark and not learned.delimiter:
            return scan.under(mark)
    return read_numbers(table, column)


def _share_in_range(values: np.ndarray, feature: Feature) -> float:
    return float(((values >= feature.low) & (values <= feature.high)).mean())


def _in_learned_unit(table: Table, column: int, feature: Feature, values: np.ndarray) -> np.ndarray:
    """5% is 5. Where only one of the two files has the sign, the other may have 0.05."""
    unit, known = scan_numbers(table, column).unit, values[~np.isnan(values)]
    if unit == feature.unit or not len(known):
        return values
    if unit and feature.unit:
        row = int(np.argmax(~np.isnan(values)))
        raise table.error(
            row, column, f"is in {unit}, but the model learned this column in {feature.unit}."
        )
    if "%" not in (unit, feature.unit):
        return values
    if unit:
        factor, is_likely = 0.01, abs(feature.fill) <= 1
    else:
        factor, is_likely = 100, np.abs(known).max() <= 1 < abs(feature.fill) and (known % 1).any()
    gain = _share_in_range(known * factor, feature) - _share_in_range(known, feature)
    if (
        (gain > 0 and np.abs(known).max() <= 1)
        or (gain >= 0 and is_likely)
        or (unit and gain > 0.5)
    ):
        example = "5% is read as 0.05" if unit else "0.05 is read as 5%"
        table.remark(f"in {quoted(table.names[column])}, {example}, as the training rows had it.")
        return np.round(values * factor, 12)
    return values


def _with_truth_values(
    feature: Feature, values: np.ndarray, words: dict[int, str]
) -> tuple[np.ndarray, dict[int, str]]:
    """A column that was 1 or 0 may now be True or False."""
    truths = {row: truth(feature, word) for row, word in words.items()}
    truths = {row: value for row, value in truths.items() if value is not None}
    if truths:
        values = values.copy()
        values[list(truths)] = list(truths.values())
    return values, {row: word for row, word in words.items() if row not in truths}


def _new_moments(table: Table, column: int, feature: Feature, options: ReadOptions) -> np.ndarray:
    codes, readings = _dates(table, column)
    order = options.dates or evident_order(readings) or feature.dates or _file_order(table, column)
    is_unclear = np.array(list(map(is_ambiguous, readings)))[codes]
    if is_unclear.any() and order is None:
        cause = (
            "may have the day or the month first. Pass --dates day-first or --dates month-first."
        )
        raise table.error(int(is_unclear.argmax()), column, cause)
    if is_unclear.any() and not options.dates and feature.dates not in (None, order):
        table.remark(
            f"{quoted(table.names[column])} is evidently {order}, unlike in the training rows."
        )
    return _moments(table, column, order)


def _check_categories(table: Table, column: int, feature: Feature, cells: pd.Series) -> None:
    keys = [category_key(cell) for cell in cells.dropna().unique()]
    if feature.kind == "category" and (present := [key for key in keys if key not in MISSING]):
        if is_other_kind(feature, present):
            raise table.error(int(cells.notna().argmax()), column, unreadable(feature))
        if category_index(feature).keys().isdisjoint(present):
            table.remark(
                f"the model knows none of the values of {table.listed([column])}, "
                f"such as {quoted(cells.dropna().iloc[0])}."
            )
