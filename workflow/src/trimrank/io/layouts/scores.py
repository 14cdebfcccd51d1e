"""A row per match, with two teams and a score for each."""

import re
from collections.abc import Sequence

import numpy as np

from trimrank.io._limits import counted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._names import words
from trimrank.io.cells._numbers import read_numbers, scan_numbers
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Duels, Entries, Evidence, Layout, Match
from trimrank.io.layouts._duels import (
    GOALS,
    MEASURE,
    NO_RESULT,
    NOT_FINAL,
    contestant_pairs,
    duel_entries,
    read_contestants,
    row_counts,
    sides,
)
from trimrank.io.layouts._records import OBJECT, one_called

_SCORE = f"{GOALS}|.*(point|pts|runs|sets|games|tore|buts|goles|win|votes).*"


class Scores(Layout):
    """`home,away,home_score,away_score`. The higher score wins, and equal ones are a draw."""

    name = shape = "scores"
    option, roles, rows = "columns", "[OBJECT,]FIRST,SECOND,FIRST_SCORE,SECOND_SCORE", "duels"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        numeric = [k for k in free if scan_numbers(table, k).are_numbers]
        named = [k for k in table.called(_SCORE, numeric) if not table.called(NOT_FINAL, [k])]
        # Beside goals, points are those of a league table.
        named.sort(key=lambda k: not table.called(GOALS, [k]))
        others = [k for k in numeric if not table.called(f"{MEASURE}|{NOT_FINAL}|.*id", [k])]
        for first, second in contestant_pairs(table, [k for k in free if k not in named]):
            are_names = first not in numeric
            scores = _score_columns(table, first, second, named)
            evidence = Evidence.CLEAR if are_names else Evidence.LIKELY
            if scores is None and are_names and len(others) == 2 and len(table.names) < 8:
                scores, evidence = _score_columns(table, first, second, others), Evidence.LIKELY
            if scores is not None:
                return Match([one_called(table, OBJECT), first, second, *scores], evidence)
        return None

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        return Match([None, *columns][-5:], Evidence.NAMED) if len(columns) in (4, 5) else None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        return {"best": "high"}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        object_column, teams, scores = columns[0], columns[1:3], columns[3:]
        first, second, names = read_contestants(table, teams)
        for column in scores:
            codes, texts = table.distinct(column)
            is_open = np.array([text.casefold() in NO_RESULT for text in texts])[codes]
            if (is_bad := scan_numbers(table, column).is_text & ~is_open).any():
                cause = "is no score. Use a number, or leave the cell empty."
                raise table.error(int(is_bad.argmax()), column, cause)
        ours, theirs = (read_numbers(table, column) for column in scores)
        outcome = (1 + np.sign(ours - theirs) * (1 if options.best == "high" else -1)) / 2
        duels, rows = Duels(first, second, outcome, row_counts(table, options)), None
        how = (
            f"the {'higher' if options.best == 'high' else 'lower'} of {table.listed(scores)} wins"
        )
        if (
            table.called(".*(win|votes).*", scores) == list(scores)
            and np.nanmax([ours, theirs], initial=0) > 1
        ):
            # Tallies of many meetings, as R's BradleyTerry2 takes them.
            count = np.nan_to_num(np.concatenate([ours, theirs])) * np.tile(duels.count, 2)
            duels = Duels(
                np.tile(first, 2), np.tile(second, 2), np.repeat([1.0, 0.0], len(table)), count
            )
            rows, how = (
                np.tile(np.arange(len(table)), 2),
                f"{table.listed(scores)} count their wins",
            )
        meaning = f"{counted(len(table), 'duel')} between {table.listed(teams)}; {how}"
        return duel_entries(table, duels, names, meaning, object_column, rows)


def _score_columns(table: Table, first: int, second: int, among: list[int]) -> list[int] | None:
    """The first score of each team: by the words for their sides, or else by the order of columns."""
    found = []
    for side in sides(table, first, second):
        initials = {word[0] for word in side if len(word) > 1}
        found.append([k for k in among if _is_of_side(table.names[k], side, initials)])
    ours, theirs = ([k for k in own if k not in other] for own, other in (found, found[::-1]))
    if ours and theirs:
        return [ours[0], theirs[0]]
    if len(among) == 2:
        is_reversed = (
            among[0] in theirs or among[1] in ours or (not ours + theirs and first > second)
        )
        return among[::-1] if is_reversed else among
    return None


def _is_of_side(name: str, side: set[str], initials: set[str]) -> bool:
    short = re.fullmatch("(?:ft)?([a-z])(?:g|goals?|score|pts)", name.casefold())
    if short and short[1] in initials:
        return True
    plain = "".join(words(name))
    return any(word in words(name) or (len(word) > 3 and word in plain) for word in side)
