"""Reading a user's file of rankings, whatever its format and shape."""

import os
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank.io._entries import Entries, check_size, repeats
from trimrank.io._features import joined_features, own_features, row_ids
from trimrank.io._layout import Layout, find_id, find_layout
from trimrank.io._limits import DataError, check_limit, counted, listed, quoted
from trimrank.io._options import ReadOptions
from trimrank.io._orders import read_orders
from trimrank.io._preflib import is_preflib, read_preflib
from trimrank.io._table import Table, plain_name, read_table
from trimrank.io._text import find_encoding, read_bytes, text_lines
from trimrank.io._values import read_long, read_pairs, read_ranks
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._top_k import unranked_last

_READERS = {"ranks": read_ranks, "orders": read_orders, "long": read_long, "pairs": read_pairs}


@dataclass(frozen=True, eq=False)
class RankingData:
    """The content of a file.

    Attributes
    ----------
    X : DataFrame of shape (n, d)
        The features, not yet encoded (see `TableRanker`). The index names the objects.
    Y : Rankings or Preferences of shape (n, N)
        With the labels in `Y.names`.
    shape : str
        "ranks", "orders", "long", "pairs" or "preflib".
    summary : str
        How the file was read, in a few lines.
    notes : tuple of str
        What was odd but usable, such as duplicates, each with its rows.
    """

    X: pd.DataFrame
    Y: Rankings | Preferences
    shape: str
    summary: str
    notes: tuple[str, ...]
    weights: np.ndarray | None = None
    duels: Any = None


def read(path: str | os.PathLike[str], **options: Any) -> RankingData:
    """Read rankings from CSV, TSV, Excel, Parquet or PrefLib, or raise `DataError`.

    The options are those of the command line (`header_row=3` for `--header-row 3`); they and the
    shapes are described in docs/own-data.md.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "drinks.csv"
    >>> _ = path.write_text("age;order\\n31,5;tea > coffee = juice\\n47;juice > tea\\n")
    >>> data = read(path)
    >>> data.X["age"].tolist(), data.Y.names
    ([31.5, 47.0], ('coffee', 'juice', 'tea'))
    """
    settings, source = ReadOptions(**options), str(path)
    content = read_bytes(Path(path))
    if is_preflib(source, content):
        return _read_preflib(content, source, settings)
    table = read_table(content, source, settings)
    del content
    return from_table(table, settings)


def from_table(table: Table, options: ReadOptions) -> RankingData:
    """`read`, once the cells are in memory."""
    # With a table of features, --ignore names that table's columns.
    separate = options.features or options.features_sheet
    layout = find_layout(table, replace(options, ignore=None) if separate else options)
    entries = _READERS[layout.shape](table, layout, options)
    X, lines = _features(table, layout, entries, options)
    Y, ranks_something = entries.Y, np.diff(entries.Y.indptr) > 0
    if not ranks_something.all():
        table.note(
            entries.first_rows[~ranks_something], "no label is ranked; the object is left out."
        )
        X, Y = X[ranks_something], Y[ranks_something]
    lines = [f"{table.source}: {table.kind}", f"shape: {entries.meaning}", *lines]
    return _finish(table.source, X, Y, layout.shape, lines, table.notes, options)


def _read_preflib(content: bytes, source: str, options: ReadOptions) -> RankingData:
    if options.features:
        raise DataError(f"{source}: PrefLib's voters have no ids to join --features by.")
    lines = text_lines(content, find_encoding(content, source, options.encoding), source)
    Y, kind = read_preflib(lines, source)
    summary = [f"{source}: PrefLib {kind}".strip(), "shape: orders, one per voter (best first)"]
    X = pd.DataFrame(index=pd.RangeIndex(1, len(Y) + 1))
    return _finish(source, X, Y, "preflib", summary, [], options)


def _features(
    table: Table, layout: Layout, entries: Entries, options: ReadOptions
) -> tuple[pd.DataFrame, list[str]]:
    """The features, and lines for the summary."""
    taken, lines = set(layout.columns), []
    separate = options.features or options.features_sheet
    if entries.ids is None:
        column = find_id(table, options.id, taken)
        ids = row_ids(table, column)
        if column is not None:
            taken.add(column)
            lines.append(f"ids: {quoted(ids.name)}")
            again = repeats(table.distinct(column)[0])[0]
            table.note(again, "a duplicate of an earlier id; each row counts as an object.")
        if not separate:
            return own_features(table, taken, options).set_axis(ids), lines
        if column is None:
            raise DataError(f"{table.source}: name the column to join --features by, with --id.")
    else:
        name = "id" if layout.columns[0] is None else table.names[layout.columns[0]]
        ids = pd.Index(entries.ids, dtype=object, name=name)
    if unused := [name for k, name in enumerate(table.names) if k not in taken]:
        lines.append(f"not used: {listed(unused)} (features come from --features)")
    if not separate:
        return pd.DataFrame(index=ids), lines
    X, features = joined_features(table, ids, entries.first_rows, options)
    table.notes += features.notes
    return X, [*lines, f"feature table: {features.source} ({features.kind})"]


def _finish(
    source: str,
    X: pd.DataFrame,
    Y: Rankings | Preferences,
    shape: str,
    lines: list[str],
    notes: list[str],
    options: ReadOptions,
) -> RankingData:
    names = Y.names or ()
    if Y.n_labels < 2 or not len(Y):
        raise DataError(
            f"{source}: there is nothing to rank in {counted(len(Y), 'object')} and "
            f"{counted(Y.n_labels, 'label')}. Check --labels and --shape."
        )
    lines.append(f"{counted(len(Y), 'object')}, {counted(Y.n_labels, 'label')}: {listed(names)}")
    if isinstance(Y, Rankings):
        lines += _describe_gaps(Y, options.unranked == "last")
        Y = _unranked_last(Y, source) if options.unranked == "last" else Y
    elif options.unranked == "last":
        raise DataError(f"{source}: --unranked last does not apply to pairs.")
    lines.append(f"{counted(X.shape[1], 'feature')}: {listed(X.columns)}".removesuffix(": "))
    spellings: dict[str, str] = {}
    if alike := [(a, b) for b in names if (a := spellings.setdefault(_letters(b), b)) != b]:
        notes.append(f"{source}: {listed(alike[0])} are spelled alike, but read as two labels.")
    return RankingData(X, Y, shape, "\n  ".join(lines), tuple(notes))


def _letters(name: str) -> str:
    return plain_name(unicodedata.normalize("NFKC", name))


def _describe_gaps(Y: Rankings, last: bool) -> list[str]:
    lines = []
    if partial := int((Y.lengths < Y.n_labels).sum()):
        fate = "tied last" if last else "unknown (for top-k lists, pass --unranked last)"
        lines.append(f"labels left out, by {counted(partial, 'object')}: {fate}")
    if not last and (single := int((Y.lengths == 1).sum())):
        lines.append(
            f"only one label, and so nothing to learn or score: {counted(single, 'object')}"
        )
    never = np.flatnonzero(np.bincount(Y.labels, minlength=Y.n_labels) == 0)
    if len(never) and Y.names:
        lines.append(f"never ranked: {listed(Y.names[k] for k in never)}")
    return lines


def _unranked_last(Y: Rankings, source: str) -> Rankings:
    check_limit(f"{source} with --unranked last", "labels in one ranking", Y.n_labels)
    check_size(f"{source} with --unranked last", len(Y) * Y.n_labels)
    return unranked_last(Y)
