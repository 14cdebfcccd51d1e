"""A row per object, with its order in one cell."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._orders import parse_signs
from trimrank.io.cells._table import MISSING, Orders, Table, matches
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._records import rankings_from_orders, without_entries

ORDER = "(order|ordering|ranking|preference|ballot)s?"
_SIGN = r"\S\s*[>≻→]\s*\S"


class SignedOrders(Layout):
    """`tea > coffee = juice`, or a list that arrives typed."""

    name = shape = "orders"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        if options.separator not in (None, ">"):
            return None
        named = table.called(ORDER, free)
        found = {}
        for k in free:
            start = table.text(k)[:1000]
            n_orders, n_filled = matches(start, _SIGN).sum(), table.filled(k)[:1000].sum()
            is_named = k in named and (
                n_orders or matches(table.text(k), rf"{_SIGN}|\S = \S").any()
            )
            is_typed = table.columns[k].orders and len(table.names) == 1
            if not (is_named or is_typed or n_orders > 0.3 * n_filled):
                continue
            # "Home > Kitchen > Pots" is a category: no two of its words ever change places.
            lists = [re.split(r"\s*[>≻→=]\s*", cell) for cell in start[:200].to_pylist()]
            if have_reversals(lists):
                found[k] = Evidence.UNMISTAKABLE if is_named else Evidence.NAMED
            else:
                is_sure = is_named and table.plain_names[k] != "preference"
                found[k] = Evidence.UNMISTAKABLE if is_sure else Evidence.LIKELY
        return strongest(table, found)

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        is_typed = table.columns[columns[0]].orders is not None
        has_signs = len(columns) == 1 and (
            is_typed or matches(table.text(columns[0]), "[>≻→]|. = .").any()
        )
        if has_signs and (is_typed or options.separator in (None, ">")):
            return Match(columns, Evidence.NAMED)
        return None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        typed = table.columns[columns[0]].orders
        return {"unranked": "last"} if typed and np.diff(typed.indptr).max() < 2 else {}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        orders = table.columns[columns[0]].orders or without_blanks(parse_signs(table, columns[0]))
        Y = rankings_from_orders(table, orders, columns[0])
        meaning = f"orders in {quoted(table.names[columns[0]])} (best first)"
        return Entries(Y, meaning, np.arange(len(table)))


def strongest(table: Table, found: dict[int, Evidence]) -> Match | None:
    """The column with the strongest evidence, or a doubt if several have it."""
    best = [k for k, evidence in found.items() if evidence == max(found.values())]
    doubt = f"{table.listed(best)} all hold orders. Name one with --labels." * (len(best) > 1)
    return Match(best[:1], found[best[0]], doubt) if best else None


def have_reversals(lists: list[list[str]]) -> bool:
    """Whether some two items come in either order."""
    pairs = {pair for items in lists for pair in combinations(items[:20], 2)}
    return any(first != second and (second, first) in pairs for first, second in pairs)


def without_blanks(orders: Orders) -> Orders:
    """ "NA" is a label if some order ranks it against another, and otherwise an empty cell."""
    is_blank = np.array([name.casefold() in MISSING for name in orders.names], bool)
    if not is_blank.any():
        return orders
    lengths = np.diff(orders.indptr)
    is_blank[orders.labels[np.repeat(lengths > 1, lengths)]] = False
    return without_entries(orders, is_blank[orders.labels])
