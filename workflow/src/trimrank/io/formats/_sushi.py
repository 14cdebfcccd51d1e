"""The two formats of Kamishima's sushi data (2003), which have numbers only and no header."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from trimrank.io._limits import DataError, check_limit
from trimrank.io._options import ReadOptions
from trimrank.io.cells._table import Cells, Orders, Table
from trimrank.io.formats._parquet import typed_cells

_NUMBERS = re.compile(r"-?[0-9]{1,9}([\s,;]+-?[0-9]{1,9})*[,;]*")


def open_sushi(
    start: list[str], lines: Iterable[str], source: str, options: ReadOptions
) -> Table | None:
    """The table, if the first lines are those of an .order or a .score file."""
    start = [line for line in map(str.strip, start[:50]) if line]
    is_laid_out = options.header_row is not None or options.delimiter
    if is_laid_out or len(start) < 2 or not all(map(_NUMBERS.fullmatch, start)):
        return None
    first, *rest = rows = [row for _, row in _rows(start, source)]
    if first[1:] == [1] and all(row[:2] == [0, len(row) - 2] for row in rest):
        return _open_orders(lines, source)
    is_named_so = source.lower().removesuffix(".gz").endswith(".score")
    are_scores = all(
        len(row) == len(first) > 1 and min(row) >= -1 and max(row) <= 10 for row in rows
    )
    # Without the name, only a -1 shows that the first line is no header of numbered labels.
    is_header = first == list(range(first[0], first[0] + len(first)))
    if are_scores and (is_named_so or (any(-1 in row for row in rows) and not is_header)):
        return _open_scores(lines, source, len(first))
    return None


def _rows(lines: Iterable[str], source: str) -> Iterator[tuple[int, list[int]]]:
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not _NUMBERS.fullmatch(line):
            raise DataError(f"{source}, line {number}: a Sushi file holds only whole numbers.")
        if line:
            yield number, list(map(int, re.findall("-?[0-9]+", line)))


def _open_orders(lines: Iterable[str], source: str) -> Table:
    """A line with the number of items; then in each a 0, a length, and the items from the best."""
    (_, (n_labels, _)), *rows = _rows(lines, source)
    check_limit(source, "labels", n_labels)
    for number, row in rows:
        if row[:2] != [0, len(row) - 2] or not all(0 <= item < n_labels for item in row[2:]):
            raise DataError(
                f"{source}, line {number}: a Sushi order is a 0, its length, and that many "
                f"items from 0 to {n_labels - 1}. The file may be cut short."
            )
    names = list(map(str, range(n_labels)))
    labels = np.array([item for _, row in rows for item in row[2:]], np.int32)
    indptr = np.cumsum([0, *(row[1] for _, row in rows)])
    shown = pa.array([" > ".join(map(str, row[2:])) for _, row in rows])
    cells = Cells(shown, orders=Orders(indptr, labels, np.arange(len(labels)), names))
    numbers = np.array([number for number, _ in rows])
    table = Table(source, "Sushi orders", ["order"], [cells], numbers, labels=names)
    table.joins_by_position = True
    return table


def _open_scores(lines: Iterable[str], source: str, n_labels: int) -> Table:
    """A rating per item, with -1 for none."""
    check_limit(source, "labels", n_labels)
    rows = dict(_rows(lines, source))
    for number, row in rows.items():
        if len(row) != n_labels:
            raise DataError(
                f"{source}, line {number}: there are {len(row)} scores, not {n_labels}."
            )
    scores = np.array(list(rows.values()))
    columns = [typed_cells(pa.array(column, mask=column == -1)) for column in scores.T]
    names = list(map(str, range(n_labels)))
    table = Table(source, "Sushi scores, -1 for none", names, columns, np.array(list(rows)))
    table.implied, table.joins_by_position = {"shape": "ranks", "labels": "*", "best": "high"}, True
    return table
