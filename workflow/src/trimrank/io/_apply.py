"""From a table and its `Reading` to rankings, and the rows of features that belong to them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from trimrank.io._limits import DataError, check_limit, check_size, counted, listed, quoted
from trimrank.io._options import ReadOptions
from trimrank.io._reading import Reading
from trimrank.io._recognise import side_id_column, unpack
from trimrank.io.cells._names import identifier
from trimrank.io.cells._numbers import read_counts
from trimrank.io.cells._table import Table
from trimrank.io.layouts import Duels, layouts
from trimrank.io.layouts._records import first_rows, name_column, repeats
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._records import row_pointers


class Objects(NamedTuple):
    """The objects that rank something, with the labels that they leave out still unknown."""

    Y: Rankings | Preferences
    ids: pd.Index
    rows: np.ndarray  # each one's first row in the table
    weights: np.ndarray | None
    duels: Duels | None
    scores: np.ndarray | None
    shape: str
    lines: list[str]  # for the summary


def apply_reading(table: Table, reading: Reading) -> Objects:
    """The rankings of a table that has the reading's columns."""
    layout = layouts()[str(reading.layout)]
    columns = [None if name is None else table.find(name) for name in reading.roles]
    entries = layout.read(
        table, columns, ReadOptions(**unpack(reading.settled), weight=reading.weight)
    )
    Y, rows, lines = entries.Y, entries.first_rows, [f"shape: {entries.meaning}"]
    if entries.ids is None:
        column = None if reading.id is None else table.find(reading.id)
        ids = row_ids(table, column)
        if column is not None:
            lines.append(f"ids: {quoted(ids.name)}")
            table.note(
                repeats(table.text(column).dictionary_encode().indices.to_numpy())[0],
                "a duplicate of an earlier id; each row counts as an object.",
            )
    else:
        ids = pd.Index(entries.ids, dtype=object, name=entries.id_name)
    weights, scores, kept = None, entries.scores, np.diff(Y.indptr) > 0
    table.note(rows[~kept], "no label is ranked; the object is left out.")
    if reading.weight is not None:
        name = quoted(reading.weight)
        lines.append(
            f"each row counts as often as {name} says (if it is a feature, pass --use {name})"
        )
        if entries.duels is None:
            weights = read_counts(table, table.select([reading.weight], "--weight")[0])[rows]
            kept &= weights > 0
    if not kept.all():
        scores = None if scores is None else scores[kept[Y.objects]]
        Y, ids, rows, weights = (
            Y[kept],
            ids[kept],
            rows[kept],
            None if weights is None else weights[kept],
        )
    shape = table.shape or (
        "pairs" if entries.duels else "ranks" if layout.shape == "transposed" else layout.shape
    )
    return Objects(Y, ids, rows, weights, entries.duels, scores, shape, lines)


def row_ids(table: Table, column: int | None) -> pd.Index:
    """The objects' names, or else their numbers from 1."""
    if column is None:
        return pd.RangeIndex(1, len(table) + 1)
    names = table.text(column).to_numpy(zero_copy_only=False).copy()
    untidy = ~pc.ascii_is_alnum(table.text(column)).to_numpy(zero_copy_only=False)
    names[untidy] = [identifier(name) for name in names[untidy]]
    return pd.Index(names, dtype=object, name=table.names[column] or "id")


def join_rows(table: Table, side: Table, objects: Objects, options: ReadOptions) -> np.ndarray:
    """Each object's row in the separate table of features, or -1."""
    if objects.ids.name is None:
        if not table.joins_by_position:
            raise DataError(f"{table.source}: name the column to join --features by, with --id.")
        if len(side) != len(table):
            raise DataError(
                f"{side.source}: its {counted(len(side), 'row')} must be those of {table.source}, "
                f"in the same order, and that has {len(table):,}."
            )
        return objects.rows
    column = side_id_column(side, options, str(objects.ids.name), False)
    assert column is not None
    codes, names = name_column(side, column, "object")
    again, before = repeats(codes)
    for cells in side.columns if len(again) else []:
        differs = cells.text.take(again).to_numpy(False) != cells.text.take(before).to_numpy(False)
        if differs.any():
            cause = f"has other features in row {side.rows[before[differs.argmax()]]}. Keep one of the two."
            raise side.error(again[differs.argmax()], column, cause)
    side.note(again, "a duplicate of an earlier row; it counts once.")

    # A spreadsheet drops the zeros of 007.
    exact = {name: k for k, name in enumerate(names)}
    short = {name.lstrip("0"): k for name, k in exact.items() if name.isdecimal()}
    short = short if len(short) == len(names) else {}
    found = np.array(
        [exact.get(name, short.get(name.lstrip("0"), -1) if name else -1) for name in objects.ids],
        int,
    )
    if (found < 0).all():
        raise DataError(
            f"{side.source}, column {side.listed([column])}: none of {listed(names, 3)} is an object "
            f"of {table.source}, which has {listed(objects.ids, 3)}. Name the right column with --id."
        )
    table.note(
        objects.rows[found < 0],
        f"the object is not in {side.source}, so all its features are missing.",
    )
    return np.where(found < 0, -1, first_rows(codes)[found])


def with_unranked_last(objects: Objects, n_known: int, source: str) -> Objects:
    """Tie last those of the first `n_known` labels that a ranking leaves out.

    Labels past those are ones that a model never saw. They count only where a row names them, so
    that a row's score does not depend on the other rows of its file.
    """
    Y, scores = objects.Y, objects.scores
    if isinstance(Y, Preferences):
        raise DataError(f"{source}: --unranked last does not apply to pairs.")
    check_limit(f"{source} with --unranked last", "labels in one ranking", n_known)
    check_size(f"{source} with --unranked last", len(Y) * Y.n_labels)
    ranks = Y.to_ranks()
    left_out = np.isnan(ranks[:, :n_known])
    last = Y.lengths + (left_out.sum(axis=1) + 1) / 2
    np.copyto(ranks[:, :n_known], last[:, None], where=left_out)
    rows, labels = np.nonzero(~np.isnan(ranks))
    complete = replace(
        Y,
        indptr=row_pointers(rows, len(Y)),
        labels=labels.astype(np.int32),
        ranks=ranks[rows, labels],
    )
    if scores is not None:
        scores = replace(Y, ranks=scores).to_ranks()[rows, labels]
    return objects._replace(Y=complete, scores=scores)


def relabelled(objects: Objects, columns: np.ndarray, names: list) -> Objects:
    """The objects with label `k` moved to `columns[k]` among `names`."""
    Y, scores, duels = objects.Y, objects.scores, objects.duels
    if isinstance(Y, Preferences):
        pairs = columns[Y.winners], columns[Y.losers]
        duels = duels and duels._replace(first=columns[duels.first], second=columns[duels.second])
        return objects._replace(
            Y=Y.from_records(Y.objects, *pairs, Y.weights, len(Y), names=names), duels=duels
        )
    order = np.argsort(Y.objects * len(names) + columns[Y.labels])
    moved = Rankings(
        Y.indptr,
        columns[Y.labels][order].astype(np.int32),
        Y.ranks[order],
        len(names),
        tuple(names),
    )
    return objects._replace(Y=moved, scores=None if scores is None else scores[order])
