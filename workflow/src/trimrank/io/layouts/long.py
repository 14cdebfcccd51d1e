"""A row per object and label: ratings, the results of races, the run times of solvers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from trimrank.io._limits import DataError, quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._places import is_failure, scan_places
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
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

_LABEL = "(label|item|movie|film|product|alternative|option|candidate)(id|name)?"
_VALUE = "(rank|ranking|position|place|rating|stars|score|value|grade)s?"
_PLACE = (
    "(final|finish|finishing|overall)?(rank|ranking|position|pos|place|placing|finish|platz"
    "|rang)(s|text|order)?"
)
_HIGH = "ratings?|stars|points|pts|votes|accuracy"
_LOW = "(run|cpu|finish)time|par10|error|loss"
_EVENT = (
    f"{OBJECT}|(race|event|heat|round|contest|game|match|stage|season|year|date|ballot|instance"
    "|dataset|task|problem|session|rater|participant|reviewer|grandprix|tournament|district"
    "|municipality)(id|name|no)?"
)
_CONTESTANT = (
    f"{_LABEL}|(driver|rider|athlete|runner|player|horse|team|competitor|contestant|entrant|entry"
    "|country|party|algorithm|solver|model|method|system)(id|name|ref)?|name"
)
_SAMPLE, _MOST_CANDIDATES = 5000, 25


class Long(Layout):
    """`user,item,rating`. Several columns may name an object together, as season and round do."""

    name = shape = "long"
    option, roles, rows = "columns", "OBJECT,LABEL,VALUE", "other"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        named = [one_called(table, pattern) for pattern in (OBJECT, _LABEL, _VALUE)]
        is_named = named[0] is not None and None not in named
        if is_named and table.n_distinct(named[0]) < len(table):  # type: ignore[arg-type]
            return Match(named, Evidence.UNMISTAKABLE)
        if match := _by_structure(table):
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
        if table.called(_LOW, value) and not options.zero:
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
            if table.called(_PLACE, [value_column])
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
    values[failed & (np.isnan(values) | (not table.called(_PLACE, value)))] = np.inf
    rows = np.flatnonzero(~np.isnan(values))
    return Values(values[rows], rows, np.zeros(len(rows), int))


def _conventional_best(table: Table, column: int) -> str:
    if table.called(f"{_PLACE}|{_LOW}", [column]):
        return "low"
    if table.called(_HIGH, [column]):
        return "high"
    raise DataError(
        f"{table.source}, column {quoted(table.names[column])}: is a higher value better? "
        "Pass --best high (as with ratings) or --best low (as with ranks)."
    )


def _by_structure(table: Table) -> Match | None:
    """A value with a telling name, and two columns whose pairs never repeat."""
    values = table.called(_PLACE) or table.called(f"{_HIGH}|{_LOW}") or table.called(_VALUE)
    values = [k for k in values if scan_places(table, k).is_text.mean() < 0.5]
    if not values:
        return None
    # Of Ergast's position and positionText, only the second tells who retired.
    value = min(values, key=lambda k: np.isnan(scan_places(table, k).values).sum())
    is_place = bool(table.called(_PLACE, [value]))
    others = [k for k in range(len(table.names)) if k not in values]
    events, contestants = table.called(_EVENT, others), table.called(_CONTESTANT, others)
    candidates = list(dict.fromkeys([*events, *contestants, *others]))[:_MOST_CANDIDATES]
    codes = {k: table.text(k)[:_SAMPLE].dictionary_encode().indices.to_numpy() for k in candidates}
    places = scan_places(table, value).values[:_SAMPLE]
    has_place = np.isfinite(places)

    def share_distinct(
        columns: list[int], *more: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> float:
        keys = np.column_stack([*(codes[k] for k in columns), *more])[rows]
        return len(np.unique(keys, axis=0)) / max(len(keys), 1)

    def is_event(columns: list[int]) -> bool:
        if share_distinct(columns) > 0.67:
            return False
        if not is_place:
            return True
        winners = share_distinct(columns, rows=places <= 1) * (places <= 1).sum()
        has_winners = winners >= 0.7 * share_distinct(columns) * len(places)
        return bool(has_winners and share_distinct(columns, places, rows=has_place) >= 0.7)

    repeating = [k for k in candidates if 0 < codes[k].max() < 0.9 * len(places) - 1 or k in events]
    named = [k for k in repeating if k in events and codes[k].max() < len(places) - 1]
    groupings = [[k] for k in named] + [named] * (len(named) > 1)
    unnamed = [[k] for k in repeating if k not in events and k not in contestants]
    if is_place or contestants:
        groupings += unnamed
    # Names before ids, and a driver before a team.
    labels = sorted(
        contestants, key=lambda k: bool(re.search("id$|team|country", table.plain_names[k]))
    )
    labels = [k for k in labels if k in codes]
    for objects in filter(is_event, groupings):
        unnamed_labels = [
            k for k in repeating if k not in events and (is_place or objects[0] in events)
        ]
        for label in labels + sorted(
            unnamed_labels, key=lambda k: not scan_places(table, k).is_text.any()
        ):
            if (
                label not in objects
                and share_distinct([*objects, label]) >= 0.98
                and share_distinct([label]) < 1
            ):
                n_named = (objects[0] in events) + (label in contestants)
                is_clear = n_named == 2 or (is_place and (n_named or len(table.names) < 6))
                return Match(
                    [*objects, label, value], Evidence.CLEAR if is_clear else Evidence.FAINT
                )
    return None
