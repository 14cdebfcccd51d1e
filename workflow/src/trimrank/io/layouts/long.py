"""A row per object and label: ratings, the results of races, the run times of solvers."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trimrank.io._limits import DataError, quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._places import is_failure
from trimrank.io.cells._table import Table, matches
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._long_columns import (
    HIGH,
    LABEL,
    LOW,
    PLACE,
    VALUE,
    find_long_columns,
    race_times,
)
from trimrank.io.layouts._records import (
    OBJECT,
    first_rows,
    label_index,
    name_column,
    one_called,
    rankings_from_records,
    repeats,
)
from trimrank.io.layouts._values import Values, as_ranks, as_scores, read_values, settle_zero


class Long(Layout):
    """`user,item,rating`. Several columns may name an object together, as season and round do."""

    name = shape = "long"
    option, roles, rows = "columns", "OBJECT,LABEL,VALUE", "other"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        named = [one_called(table, pattern) for pattern in (OBJECT, LABEL, VALUE)]
        is_named = named[0] is not None and None not in named
        if is_named and table.n_distinct(named[0]) < len(table):  # type: ignore[arg-type]
            return Match(named, Evidence.UNMISTAKABLE)
        if match := find_long_columns(table, options):
            return match
        if is_named:
            return Match(named, Evidence.NAMED if len(table.names) == 3 else Evidence.LIKELY)
        if (
            options.shape
            and len(table.names) == 3
            and all(c in (None, k) for k, c in enumerate(named))
        ):
            return Match([0, 1, 2], Evidence.FAINT)
        return None

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        return Match(columns, Evidence.NAMED) if len(columns) > 2 else None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        value = columns[-1:]
        best = options.best or _conventional_best(table, value[0])
        cells = _values(table, value)
        is_time = value[0] in race_times(table)
        if is_time and (is_gap := matches(table.text(value[0]), r"^\+")).any():
            cause = "is a gap to the winner. Give every time in full, or add a column of positions."
            raise table.error(int(is_gap.argmax()), value[0], cause)
        if (is_time or table.called(LOW, value)) and not options.zero:
            return {"best": best, "zero": "best"}
        objects = _objects(table, columns[:-2])[0][cells.rows]
        options = replace(options, best=best) if best == "high" else options
        return {"best": best} | settle_zero(table, value, cells, objects, options)

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        *object_columns, label_column, value_column = columns
        labels, names = name_column(table, label_column, "label")
        index = label_index(names, table.source)
        labels = np.array([index[name] for name in names])[labels]
        objects, ids = _objects(table, object_columns)
        cells = _values(table, [value_column])
        ranks, meaning = as_ranks(table, [value_column], cells, options)
        rows, ranks = cells.rows[~np.isnan(ranks)], ranks[~np.isnan(ranks)]

        again, before = repeats(objects[rows] * len(index) + labels[rows])
        if (clash := ranks[again] != ranks[before]).any():
            row, earlier = (int(rows[at[clash][0]]) for at in (again, before))
            shown = table.text(value_column)
            raise DataError(
                f"{table.place(row)}: {quoted(ids[objects[row]])} gives "
                f"{quoted(list(index)[labels[row]])} the value {shown[row]}, but {shown[earlier]} "
                f"in row {table.rows[earlier]}. Keep one of the two."
            )
        table.note(rows[again], "a duplicate of an earlier row; it counts once.")
        rows, ranks = np.delete(rows, again), np.delete(ranks, again)
        Y = rankings_from_records(
            table.source, objects[rows], labels[rows], ranks, len(ids), list(index)
        )
        who, what, how = (
            table.listed(part) for part in (object_columns, [label_column], [value_column])
        )
        meaning = f"long, with objects in {who}, labels in {what} and values in {how} ({meaning})"
        scores = (
            None
            if table.called(PLACE, [value_column])
            else as_scores(Y, objects[rows], labels[rows], ranks, options)
        )
        return Entries(
            Y, meaning, first_rows(objects), ids, table.names[object_columns[0]], scores=scores
        )


def _objects(table: Table, columns: Sequence[int]) -> tuple[np.ndarray, list[str]]:
    codes, ids = name_column(table, columns[0], "object")
    for column in columns[1:]:
        more, names = name_column(table, column, "object")
        _, first, group = np.unique(
            codes * len(names) + more, return_index=True, return_inverse=True
        )
        ids = [f"{ids[codes[row]]} {names[more[row]]}" for row in np.sort(first)]
        codes = first.argsort().argsort()[group]
    return codes, ids


def _values(table: Table, value: Sequence[int]) -> Values:
    """The values. A run whose status is "timeout" or "DNF" has failed, whatever its value says."""
    cells = read_values(table, value, "a rank or a rating")
    if (status := one_called(table, "(run)?status")) is None:
        return cells
    codes, texts = table.distinct(status)
    failed = np.array([len(text) > 1 and is_failure(text) for text in texts])[codes]
    if table.plain_names[status] == "runstatus":  # ASlib's, in which only "ok" is a success
        failed = np.array([text.casefold() not in ("ok", "") for text in texts])[codes]
    values = np.full(len(table), np.nan)
    values[cells.rows] = cells.values
    # A driver who retires in the last lap keeps the place that the table gives.
    values[failed & (np.isnan(values) | (not table.called(PLACE, value)))] = np.inf
    rows = np.flatnonzero(~np.isnan(values))
    return Values(values[rows], rows, np.zeros(len(rows), int))


def _conventional_best(table: Table, column: int) -> str:
    if table.called(f"{PLACE}|{LOW}", [column]) or column in race_times(table):
        return "low"
    if table.called(HIGH, [column]):
        return "high"
    raise DataError(
        f"{table.source}, column {quoted(table.names[column])}: is a higher value better? "
        "Pass --best high (as with ratings) or --best low (as with ranks)."
    )
