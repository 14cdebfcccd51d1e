"""A row per object, with a list of labels in one cell, as Microsoft Forms writes a ranking."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._orders import parse_lists
from trimrank.io.cells._table import Table, matches
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._records import rankings_from_orders
from trimrank.io.layouts.orders import ORDER, have_reversals, strongest, without_blanks

_SEPARATORS = (";", "|", "\n", "\t", ",", "<")
_ALSO_IN_NAMES = ("/", " - ", "-", " ")


class Lists(Layout):
    """`tea;coffee;juice;`, best first."""

    name, shape = "lists", "orders"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        weighed = {k: _evidence(table, k, options) for k in free}
        found = {k: evidence for k, evidence in weighed.items() if evidence is not None}
        match = strongest(table, found)
        if match and not match.doubt:
            accepted = self.accept(table, match.columns, options)
            remark = "lists different labels in each row, and is read as orders, best first."
            remark = f"{table.listed(match.columns)} {remark}" * (match.evidence == Evidence.FAINT)
            return match._replace(doubt=accepted.doubt if accepted else "", remark=remark)
        return match

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        if len(columns) > 1 or table.columns[columns[0]].orders:
            return None
        if options.separator:
            return None if options.separator == ">" else Match(columns, Evidence.CLEAR)
        if (separator := _separator(table, columns[0], options)) is None:
            return None
        if separator == "<":
            doubt = "has <, but orders go best first. If these do, pass --separator '<'."
            return Match(columns, Evidence.CLEAR, f"{table.listed(columns)} {doubt}")
        if have_reversals(_sample(table, columns[0], separator)) or _are_ended(
            table, columns[0], separator
        ):
            return Match(columns, Evidence.CLEAR)
        doubt = (
            f"{table.listed(columns)} has no >. If it lists labels best first, pass --separator "
            f"{separator!r}; if each cell is one label, --separator '>'."
        )
        return Match(columns, Evidence.CLEAR, doubt)

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        return {"separator": _separator(table, columns[0], options) or ";"}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        orders = without_blanks(parse_lists(table, columns[0], str(options.separator)))
        Y = rankings_from_orders(table, orders, columns[0])
        where = quoted(table.names[columns[0]])
        meaning = f"orders in {where} (best first, with {quoted(options.separator)} between labels)"
        return Entries(Y, meaning, np.arange(len(table)))


def _evidence(table: Table, column: int, options: ReadOptions) -> Evidence | None:
    if (separator := _separator(table, column, options)) is None:
        return None
    lists, is_named = _sample(table, column, separator), table.called(f".*rank.*|{ORDER}", [column])
    if have_reversals(lists):
        if is_named:
            return Evidence.NAMED
        return Evidence.CLEAR if _are_whole(lists) else Evidence.FAINT
    if options.separator or _are_ended(table, column, separator):
        return Evidence.CLEAR if is_named else Evidence.NAME_ONLY
    return Evidence.NAME_ONLY if table.called(ORDER, [column]) else None


def _separator(table: Table, column: int, options: ReadOptions) -> str | None:
    """The first separator that a fair share of the cells have. Commas also stand inside labels."""
    if options.separator == ">" or table.columns[column].orders:
        return None
    if not options.separator and not scan_numbers(table, column).is_text.any():
        return None
    cells = [cell for cell in table.text(column)[:200].to_pylist() if cell]
    candidates = [options.separator] if options.separator else [*_SEPARATORS, *_ALSO_IN_NAMES]
    for separator in (x for x in candidates if sum(x in cell for cell in cells) > 0.3 * len(cells)):
        lists = _sample(table, column, separator)
        is_sure = options.separator or separator in _SEPARATORS
        if not is_sure and any(len(set(items)) < len(items) for items in lists):
            continue
        if is_sure or (
            have_reversals(lists) and (_are_whole(lists) or table.called(ORDER, [column]))
        ):
            return separator
    return None


def _are_whole(lists: list[list[str]]) -> bool:
    """Ticked boxes are listed like a ranking, but not everybody ticks them all."""
    items, count = Counter(map(frozenset, lists)).most_common(1)[0]
    return count >= 0.8 * len(lists) and len(items) > 1


def _sample(table: Table, column: int, separator: str) -> list[list[str]]:
    cells = filter(None, table.text(column)[:200].to_pylist())
    lists = ([item.strip(" []'\"") for item in cell.split(separator)] for cell in cells)
    return [list(filter(None, items)) for items in lists]


def _are_ended(table: Table, column: int, separator: str) -> bool:
    return separator == ";" and bool(matches(table.text(column)[:200], "(^|;)$").all())
