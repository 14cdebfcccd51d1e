"""A row per object, which names only its favourite."""

from collections.abc import Sequence
from dataclasses import replace

from trimrank.io._limits import quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._duels import contestant_pairs
from trimrank.io.layouts._records import OBJECT
from trimrank.io.layouts.orders import ORDER, SignedOrders

_CHOICE = (
    f"{ORDER}|.*(choice|chosen|favou?rite|prefer|vote|pick|selected|like(the)?(best|most)).*"
    "|winner|best|answer|label"
)


class Choices(Layout):
    """`favourite` above `tea`. The chosen label beats all others, so each is as good as its count."""

    name, shape = "choices", "orders"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        texts = [
            k for k in free if scan_numbers(table, k).is_text.any() and table.n_distinct(k) > 1
        ]
        texts = [k for k in texts if not scan_numbers(table, k).are_numbers]
        others = set(free) - set(table.called(f"{OBJECT}|n|votes|voters"))
        alone = [k for k in texts if others == {k}]
        found = table.called(ORDER, texts) or table.called(_CHOICE, texts) or alone
        # Beside other columns that draw on the same names, it is the result of something else.
        if len(found) != 1 or any(_share_names(table, found[0], k) for k in texts if k != found[0]):
            return None
        is_duel = table.called("winner", found) and any(contestant_pairs(table, texts))
        return None if is_duel else Match(found, Evidence.NAME_ONLY)

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        return Match(columns, Evidence.FAINT) if len(columns) == 1 else None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        return {"unranked": "last"}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        meaning = f"single choices in {quoted(table.names[columns[0]])}"
        return replace(SignedOrders().read(table, columns, options), meaning=meaning)


def _share_names(table: Table, column: int, other: int) -> bool:
    names, others = (set(table.text(k)[:1000].to_pylist()) - {""} for k in (column, other))
    return len(names & others) > len(names) / 2
