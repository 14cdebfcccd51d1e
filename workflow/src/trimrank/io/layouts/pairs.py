"""A row per preference, with the winner in one column and the loser in another."""

import re
from collections.abc import Sequence

import numpy as np

from trimrank.io._limits import counted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._numbers import read_counts, scan_numbers
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Duels, Entries, Evidence, Layout, Match
from trimrank.io.layouts._duels import duel_entries, read_contestants, row_counts
from trimrank.io.layouts._records import OBJECT, name_column, one_called, repeats

_WINNER = "winner|winning|win|better|preferred|chosen|w|gewinner|sieger"
_LOSER = "loser|losing|lose|worse|rejected|l|verlierer"
# What may stand beside those words. A rank, an age or a score is not who won.
_WHO = "((full|last|team|player)?name|team|player|model|item|label|school|)"
_ID = "((team|player|model|item)?(id|code))"


class Pairs(Layout):
    """`user,winner,loser,weight`; the first and the last may be absent."""

    name = shape = "pairs"
    option, roles, rows = "columns", "OBJECT,WINNER,LOSER[,WEIGHT]", "duels"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        for what in ("()", _WHO, _ID):
            winners, losers = (table.called(f"({x}){what}|{what}({x})") for x in (_WINNER, _LOSER))
            for winner in winners:
                kind = re.sub(_WINNER, "", table.plain_names[winner], count=1)
                loser = next((k for k in losers if kind in table.plain_names[k]), None)
                if loser is not None and _name_labels(table, winner, loser):
                    weight = None if options.weight else one_called(table, "weight|count")
                    columns = [one_called(table, OBJECT), winner, loser, weight]
                    return Match(columns, Evidence.UNMISTAKABLE)
        return None

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        if len(columns) not in (2, 3, 4):
            return None
        return Match([*[None] * (3 - len(columns)), *columns, None][:4], Evidence.NAMED)

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        object_column, winner, loser, weight = columns
        first, second, names = read_contestants(table, [winner, loser])
        if (first == second).any():
            row = int(np.argmax(first == second))
            raise table.error(row, loser, "is also the winner. Name two different labels.")
        count = row_counts(table, options) if weight is None else read_counts(table, weight)
        _note_repeats(table, object_column, first, second, len(names))
        better, worse = table.listed([winner]), table.listed([loser])
        meaning = f"{counted(len(table), 'pair')}, with {better} preferred to {worse}"
        if weight is not None:
            meaning += f" by the weight in {table.listed([weight])}"
        return duel_entries(
            table, Duels(first, second, _outcomes(table), count), names, meaning, object_column
        )


def _name_labels(table: Table, winner: int, loser: int) -> bool:
    """Under "W" and "L", or "win" and "lose", numbers are tallies."""
    is_short = table.plain_names[winner] in ("w", "win")
    return not is_short or all(scan_numbers(table, k).is_text.any() for k in (winner, loser))


def _outcomes(table: Table) -> np.ndarray:
    """1, or 0.5 where a column says that it was a draw."""
    if (draw := one_called(table, "(is)?(draw|drawn|tie|tied)")) is None:
        return np.ones(len(table))
    codes, texts = table.distinct(draw)
    is_draw = [
        text.casefold() in ("1", "1.0", "true", "t", "yes", "y", "x", "draw", "tie")
        for text in texts
    ]
    return np.where(np.array(is_draw)[codes], 0.5, 1.0)


def _note_repeats(
    table: Table, object_column: int | None, first: np.ndarray, second: np.ndarray, n_labels: int
) -> None:
    objects = 0 if object_column is None else name_column(table, object_column, "object")[0]

    def repeated(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        return repeats((objects * n_labels + one) * n_labels + other)[0]

    duplicates = repeated(first, second)
    table.note(duplicates, "a duplicate of an earlier pair; their weights add up.")
    table.note(
        np.setdiff1d(repeated(np.minimum(first, second), np.maximum(first, second)), duplicates),
        "the reverse of an earlier pair; both count, and equal weights mean indifference.",
    )
