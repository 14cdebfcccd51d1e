"""From rows of cells, as text files and workbooks have them, to columns under a header."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Self

import numpy as np
import pyarrow as pa

from trimrank._core.checks import check_memory
from trimrank.io._limits import DataError, check_limit
from trimrank.io._reading import Dialect
from trimrank.io.cells._table import Cells, Table, trimmed
from trimrank.io.formats._header import Hints, find_header, is_comment, is_ratings_row

_CELLS_AT_A_TIME = 100_000


class Number(str):
    """A typed number among cells of text. It shows as text, and keeps its value."""

    value: float
    is_percent: bool

    def __new__(cls, value: float, is_percent: bool = False) -> Self:
        # Rounded, since 0.07 * 100 is not 7.
        value = float(f"{value * 100:.15g}") if is_percent else value
        is_whole = abs(value) < 1e15 and value == int(value)
        cell = super().__new__(cls, int(value) if is_whole else value)
        cell.value, cell.is_percent = value, is_percent
        return cell


def table_from_rows(
    rows: Iterator[list[str]],
    source: str,
    kind: str,
    header_row: int | None,
    hints: Hints,
    n_lines: int | None = None,
) -> Table:
    """`n_lines` is given for a text file, in which a row may end early and no cell is typed."""
    start = list(islice(rows, 100 + (header_row or 0)))
    if (header_row or 0) > len(start) or not any("".join(row).strip() for row in start):
        raise DataError(f"{source}: the file holds no table.")
    check_limit(source, "columns", max(map(len, start)))
    header = find_header(start, source, header_row, hints)
    width = max((k + 1 for k, name in enumerate(header.names) if name), default=1)
    check_limit(source, "cells", ((n_lines or 0) - header.last) * width)
    body = chain(start[header.last :], rows)
    columns, numbers, short = _gather(body, width, header.last, source, n_lines is None)
    if header.last > 1:
        several = f"rows {header.first} to" if header.first < header.last else "row"
        kind += f", header in {several} {header.last}"
    table = Table(source, kind, [*header.names, ""][:width], columns, numbers, header.titles)
    table.dialect = Dialect(header_rows=header.last and header.last - header.first + 1)
    if not header.last:
        table.kind += ", no header"
        if all(is_ratings_row(row) for row in start if row):
            table.implied = {"shape": "long", "columns": "1,2,3", "best": "high"}
    if n_lines is not None:
        table.note(
            np.searchsorted(numbers, short),
            "fewer cells than the header; the last ones are read as empty.",
        )
    return table


def _gather(
    rows: Iterator[list[str]], width: int, skipped: int, source: str, is_typed: bool
) -> tuple[list[Cells], np.ndarray, list[int]]:
    """The columns, a block at a time; the rows' numbers; and the numbers of those that end early."""
    texts, values, percents = [pa.array([], pa.string())], [np.empty(0)], np.zeros(width, bool)
    short, blank, comments, count = list[int](), list[int](), list[int](), 0
    while block := list(islice(rows, max(_CELLS_AT_A_TIME // width, 1))):
        for k in [k for k, row in enumerate(block) if len(row) != width or row[0][:1] == "#"]:
            row, number = block[k], skipped + count + k + 1
            if is_comment(row) and width > 2:
                comments.append(number)
                row = []
            elif "".join(row[width:]).strip():
                raise DataError(
                    f"{source}, row {number}: there are more cells than the "
                    f"header's {width}. Quote text that holds the delimiter, name every column, "
                    "or say how the file is laid out with --delimiter and --header-row."
                )
            elif len(row) < width:
                (short if "".join(row).strip() else blank).append(number)
            block[k] = row[:width] + [""] * (width - len(row))
        count += len(block)
        check_limit(source, "rows", count)
        check_limit(source, "cells", count * width)
        cells = list(chain.from_iterable(block))
        texts.append(trimmed(pa.array(cells, pa.string())))
        if is_typed:
            values.append(np.array([getattr(cell, "value", np.nan) for cell in cells], float))
            percents |= np.reshape(
                [getattr(x, "is_percent", False) for x in cells], (-1, width)
            ).any(0)
        if len(texts) % 100 == 0:
            check_memory(2 * sum(t.nbytes for t in texts), f"Reading {source}", "Use a part of it.")

    numbers = np.arange(count) + skipped + 1
    is_row = ~np.isin(numbers, blank + comments)
    # In a sheet or a single column, an empty line between others is a row without values.
    if is_typed or width == 1:
        is_row = ~np.isin(numbers, comments) & (numbers <= numbers[is_row].max(initial=0))
    text, typed, starts = (
        pa.concat_arrays(texts),
        np.concatenate(values),
        np.flatnonzero(is_row) * width,
    )
    del texts
    columns = [
        Cells(
            text.take(starts + k),
            typed[starts + k] if is_typed else None,
            unit="%" * percents[k].item(),
        )
        for k in range(width)
    ]
    return columns, numbers[is_row], short
