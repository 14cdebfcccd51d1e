"""The feature columns of new rows, read as a model's training rows were."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from trimrank.io._features import (
    category_cells,
    date_cells,
    file_order,
    scan_dates,
    stray_words,
    with_words,
)
from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io._reading import Dialect, Feature
from trimrank.io._terms import (
    category_index,
    category_key,
    is_other_kind,
    truth,
    unreadable,
)
from trimrank.io.cells._dates import (
    evident_order,
    is_ambiguous,
)
from trimrank.io.cells._numbers import evident_mark, read_numbers, scan_numbers
from trimrank.io.cells._table import MISSING, Table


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
            cells[feature.name] = found = category_cells(table, column, False)
            _check_categories(table, column, feature, found)
            continue
        if feature.kind == "number":
            values = _in_learned_unit(
                table, column, feature, _new_numbers(table, column, feature, learned)
            )
        else:
            values = _new_moments(table, column, feature, options)
        words = stray_words(table, column, values)
        if feature.kind == "number":
            values, words = _with_truth_values(feature, values, words)
        strays = [row for row, word in words.items() if category_key(word) not in feature.terms]
        if 2 * len(strays) > len(words) + pd.notna(values).sum():
            raise table.error(strays[0], column, unreadable(feature))
        cells[feature.name] = with_words(table, column, feature, values, words, set(feature.terms))
    return pd.DataFrame(cells, index=pd.RangeIndex(len(table)))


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
    # With no range to go by, as in a model of format 1, text is taken as it is written.
    if feature.low == feature.high and not table.columns[column].unit:
        return values
    if unit:
        factor, is_likely = 0.01, abs(feature.fill) <= 1
    else:
        factor, is_likely = 100, np.abs(known).max() <= 1 < abs(feature.fill) and (known % 1).any()
    gain = _share_in_range(known * factor, feature) - _share_in_range(known, feature)
    if (
        (gain > 0 and np.abs(known).max() <= 1)
        or (gain >= -0.2 and is_likely)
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
    codes, readings = scan_dates(table, column)
    order = options.dates or evident_order(readings) or feature.dates or file_order(table, column)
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
    return date_cells(table, column, order)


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
