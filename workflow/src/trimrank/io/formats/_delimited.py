"""CSV and its kin: finding the delimiter, and cutting lines into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from trimrank.io._limits import LIMITS, DataError, quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._table import Table
from trimrank.io.formats._grid import table_from_rows
from trimrank.io.formats._header import Hints

# On equal evidence the earlier one wins, because commas also stand inside numbers.
_DELIMITERS = {"::": "double colons", "\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
# The csv module cuts at one character. No text has this one, so it also leaves lines whole.
_STAND_IN = "\x1f"
_END = "\0end"


def open_delimited(
    lines: Iterator[str], source: str, options: ReadOptions, hints: Hints, n_lines: int
) -> Table:
    """Read lines of cells."""
    csv.field_size_limit(max(csv.field_size_limit(), LIMITS["characters in one line"]))
    start, given = list(islice(lines, 200)), options.delimiter
    if start and (hint := re.fullmatch(r'"?sep=(.)"?\s*', start[0], re.IGNORECASE)):
        start[0], given = "\n", given or hint[1]
    given = {"tab": "\t", "\\t": "\t"}.get(given or "", given)
    if given and given != "::" and (len(given) != 1 or given in '"\r\n'):
        raise DataError(f"The delimiter must be one character, tab or ::, not {quoted(given)}.")
    delimiter = given or _find_delimiter(start, hints)
    if delimiter == "::":
        hints = hints._replace(may_lack_header=True)
    rows = _rows(chain(start, lines), delimiter, source)
    kind = f"text with {_DELIMITERS.get(delimiter, quoted(delimiter))}" if delimiter else "text"
    table = table_from_rows(rows, source, kind, options.header_row, hints, n_lines)
    table.dialect = replace(table.dialect, delimiter=delimiter)
    return table


def _cut(lines: Iterable[str], delimiter: str | None) -> Iterator[list[str]]:
    if delimiter == "::":
        return (line.rstrip("\n").split("::") if line.strip() else [] for line in lines)
    return csv.reader(lines, delimiter=delimiter or _STAND_IN, skipinitialspace=True)


def _find_delimiter(lines: list[str], hints: Hints) -> str | None:
    """The delimiter that cuts most lines to one width; None if the file has one column."""
    lines = [line[:20_000] for line in lines if line.strip()]
    candidates = list(filter(None, dict.fromkeys([*_DELIMITERS, hints.dialect.delimiter])))
    try:
        cuts = {delimiter: list(_cut(lines, delimiter)) for delimiter in [None, *candidates]}
    except csv.Error:
        return ","
    # The one that brings out the most columns of a model, even if a single one has decimal commas.
    known = {d: max(map(hints.count_known, rows[:50]), default=0) for d, rows in cuts.items()}
    if max(known.values()):
        return max(known, key=known.__getitem__)

    def agreement(delimiter: str) -> int:
        widths = Counter(len(row) for row in cuts[delimiter] if len(row) > 1)
        return max(widths.values(), default=0) + widths.total()

    best = max(candidates, key=agreement)
    return best if agreement(best) and not _is_one_column(cuts[best]) else None


def _is_one_column(rows: list[list[str]]) -> bool:
    """Whether there is a lone name above orders or lists, which the delimiter would tear."""
    first, *rest = (row for row in rows if len(row) > 1)
    if len(rows[0]) > 1:
        return False
    items = [cell.strip() for cell in first if cell.strip()]
    below = {cell.strip() for row in rest for cell in row}
    moved = {cell.strip() for row in rest for cell in row[1:]}
    is_list = len(items) > 1 and below.issuperset(items) and not moved.isdisjoint(items)
    # A header that is repeated further down is no list.
    is_header = first in rest and any(set(row) - set(first) for row in rest[:3]) and all(first)
    return (is_list and not is_header) or any(" > " in cell for cell in first)


def _rows(lines: Iterable[str], delimiter: str | None, source: str) -> Iterator[list[str]]:
    """Each row is held back once: an open quote shows only in swallowing the end mark."""
    number, previous = 0, None
    try:
        for row in _cut(chain(lines, [_END]), delimiter):
            if previous is not None:
                yield previous
            number, previous = number + 1, row
    except csv.Error:
        number, previous = number + 1, None
    if previous is None or (delimiter or "").join(previous) != _END:
        raise DataError(
            f'{source}, row {number}: a quotation mark (") is never closed. '
            "Close it, or check that the file is complete."
        )
