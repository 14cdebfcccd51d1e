"""A row per duel, with two contestants and a column that says how it ended."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from trimrank.io._limits import DataError, counted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._names import identifier, plain_name, words
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Duels, Entries, Evidence, Layout, Match
from trimrank.io.layouts._duels import (
    GOALS,
    NO_RESULT,
    NOT_FINAL,
    contestant_pairs,
    duel_entries,
    read_contestants,
    row_counts,
    sides,
)
from trimrank.io.layouts._records import OBJECT, one_called

_WINNER = (
    ".*(winner|winning|preferred|preference|choice|chosen|selected|better|vote|sieger|pick).*|label"
)
_LOSER = ".*((?<!c)loser|(?<!c)losing|rejected|worse|verlierer).*"
_RESULT = (
    ".*(result|outcome|verdict|judge?ment|ergebnis).*|ftr?|res|wdl?|won"
    "|(home|away|first|second|left|right|[ab]|white|black|(team|player|p)[12ab])(win|wins|won)"
)
_DRAW = re.compile(
    r"(tie|draw|both|neither|equal|same|remis|unentschieden|nopreference|nowinner).*|[dxt=]"
)
_POINTS = r"(1/2|½|\d+(?:\.\d)?)"
_SCORE = re.compile(rf"(?<!\S){_POINTS} ?[-–:] ?{_POINTS}(?![^\s,;])")
_USUAL_SIDES = [("a", "b"), ("first", "second"), ("left", "right"), ("h", "a"), ("home", "away")]
# These speak of one contestant: the first, unless the column's name says otherwise.
_FATES = [
    *({won: 1.0, lost: 0.0} for won, lost in [("w", "l"), ("true", "false"), ("yes", "no")]),
    {"win": 1.0, "won": 1.0, "loss": 0.0, "lose": 0.0, "lost": 0.0},
    {"1": 1.0, "0": 0.0, "0.5": 0.5, "0,5": 0.5, ".5": 0.5},
    {"1": 1.0, "+1": 1.0, "-1": 0.0, "0": 0.5},
]


class Battles(Layout):
    """`model_a,model_b,winner`, where the last names a side, a contestant or a tie, or is `2-1`."""

    name = shape = "battles"
    option, roles, rows = "columns", "[OBJECT,]FIRST,SECOND,RESULT", "duels"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        final = [k for k in free if not table.called(NOT_FINAL, [k])]
        # A score, as in tennis, may be written from the winner's side, so it comes last.
        tiers = (_WINNER, _LOSER, _RESULT, "(ft|final)?score")
        named = [k for tier in tiers for k in _shortest_first(table, table.called(tier, final))]
        numeric = [k for k in final if scan_numbers(table, k).are_numbers]
        coded = [k for k in named if k in numeric]
        # Codes differ from file to file, and a column of wins for each side is a pair of scores.
        if len(table.called(GOALS, numeric)) > 1 or len(table.called(".*win.*", coded)) > 1:
            named = [k for k in named if k not in coded]
        texts = [k for k in final if k not in named and scan_numbers(table, k).is_text.any()]
        start = table.take(np.arange(len(table)) < 1000)
        others = [k for k in free if not table.called(".*(winner|loser|result)", [k])]
        for first, second in contestant_pairs(table, others):
            for result in [k for k in [*named, *texts[:20]] if k not in (first, second)]:
                outcome, is_unread = _outcomes(
                    start, first, second, result, by_words=result in named
                )
                if is_unread.mean() <= 0.1 and (np.abs(outcome - 0.5) > 0).mean() > 0.2:
                    columns = [one_called(table, OBJECT), first, second, result]
                    # A column of another name may as well be the host.
                    return Match(columns, Evidence.CLEAR if result in named else Evidence.LIKELY)
        return None

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        return Match([None, *columns][-4:], Evidence.NAMED) if len(columns) in (3, 4) else None

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        object_column, *contestants, result = columns
        first, second, names = read_contestants(table, contestants)
        outcome, is_unread = _outcomes(table, contestants[0], contestants[1], result, by_words=True)
        if is_unread.any():
            cause = f"names neither of {table.listed(contestants)}, nor a tie."
            raise table.error(int(is_unread.argmax()), result, cause)
        codes = {identifier(text) for text in table.distinct(result)[1]} - {""}
        if (
            codes == {"0", "1"}
            and table.called(_WINNER, [result])
            and not set(names) >= codes
            and sides(table, *contestants) != ({"0"}, {"1"})
        ):
            raise DataError(
                f"{table.source}, column {table.listed([result])}: 1 may mean that the first won, or "
                "the second of 0 and 1. Write the winner's name, or call the column first_wins."
            )
        if codes == {"0", "1", "2"} and not set(names) >= codes:
            table.remark(
                f"in {table.listed([result])}, 1 is read as a win for {table.listed(contestants[:1])}, "
                f"2 for {table.listed(contestants[1:])} and 0 as a draw. Else write the winners' names."
            )
        meaning = (
            f"{counted(len(table), 'duel')} between {table.listed(contestants)}, "
            f"decided in {table.listed([result])}"
        )
        duels = Duels(first, second, outcome, row_counts(table, options))
        return duel_entries(table, duels, names, meaning, object_column)


def _shortest_first(table: Table, columns: list[int]) -> list[int]:
    return sorted(columns, key=lambda k: len(table.names[k]))


def _outcomes(
    table: Table, first: int, second: int, result: int, by_words: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The first's share of each win, by the scheme that reads most rows; and the rows it cannot."""
    codes, texts = table.distinct(result)
    keys = [identifier(text).casefold() for text in texts]
    is_draw = np.array([bool(_DRAW.fullmatch(plain_name(key))) for key in keys])[codes]
    is_open = np.array([key.replace(" ", "") in NO_RESULT for key in keys])[codes]
    schemes = [_by_name(table, first, second, keys, codes)]
    for meanings in _vocabularies(table, first, second, result, keys, by_words):
        schemes.append(np.array([meanings.get(key, np.nan) for key in keys])[codes])
    schemes = [np.where(np.isnan(outcome) & is_draw, 0.5, outcome) for outcome in schemes]
    best = min(schemes, key=lambda outcome: np.isnan(outcome).sum())
    best = 1 - best if table.called(_LOSER, [result]) else best
    return best, np.isnan(best) & ~is_open


def _by_name(
    table: Table, first: int, second: int, keys: list[str], codes: np.ndarray
) -> np.ndarray:
    index = {key: k for k, key in enumerate(keys)}
    winners = np.array([index[key] for key in keys])[codes]
    outcome = np.full(len(table), np.nan)
    for column, share in [(second, 0.0), (first, 1.0)]:
        rows, texts = table.distinct(column)
        named = np.array([index.get(identifier(text).casefold(), -1) for text in texts])[rows]
        outcome[named == winners] = share
    return outcome


def _vocabularies(
    table: Table, first: int, second: int, result: int, keys: list[str], by_words: bool
) -> Iterator[dict[str, float]]:
    """Ways to read the distinct results, each as the first's share of the win."""
    one, other = sides(table, first, second)

    def by_side(ours: set[str], theirs: set[str]) -> dict[str, float]:
        said = {key: {*words(key), plain_name(key).removesuffix("vote")} for key in keys}
        return {
            key: float(bool(x & ours))
            for key, x in said.items()
            if bool(x & ours) != bool(x & theirs) and not _DRAW.fullmatch(plain_name(key)[:3])
        }

    names = [table.plain_names[k] for k in (first, second)]
    yield {key: float(plain_name(key) == names[0]) for key in keys if plain_name(key) in names}
    # Under another name, 15:00 is a time, and 2023-24 a season.
    if by_words or all(re.fullmatch(r"\d ?[-–] ?\d\d?|\d\d ?[-–] ?\d|", key) for key in keys):
        yield {key: _share_by_score(key) for key in keys}
    yield by_side(one, other) if by_words or all("vote" in key for key in keys) else {}
    if not by_words:
        return
    initials = {
        key: key[:1]
        for key in keys
        if key[:1] in one | other and key.isalpha() and not _DRAW.fullmatch(key)
    }
    yield {key: float(letter in one) for key, letter in initials.items()}
    yield from (by_side({ours}, {theirs}) for ours, theirs in _USUAL_SIDES)
    is_of_second = bool(other & set(words(table.names[result])))
    for fates in _FATES:
        said = {key: key.partition(" ")[0] for key in keys}  # "W 3-1"
        yield {key: abs(is_of_second - fates[x]) for key, x in said.items() if x in fates}
    yield {"1": 1.0, "2": 0.0, "0": 0.5, "3": 0.5, "1.5": 0.5}
    yield {">": 1.0, "<": 0.0}


def _share_by_score(text: str) -> float:
    """By `2-1`, or by who took most of the sets in `4-6 6-3 7-6(5)`. Brackets hold details."""
    text = re.sub(r"\(.*?\)", "", text).strip()
    if not _SCORE.match(text):
        return np.nan
    points = [[0.5 if x in ("1/2", "½") else float(x) for x in y] for y in _SCORE.findall(text)]
    return (1 + np.sign(sum(np.sign(ours - theirs) for ours, theirs in points))) / 2
