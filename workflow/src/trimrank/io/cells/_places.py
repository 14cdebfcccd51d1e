"""Places in words: "2nd choice", "T3" and "DNF" in a cell, and "Rank 2" in a header."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._table import Table, once_per_column

_ORDINALS = [
    "first|erste[rs]?|premi[eè]re?|primer[ao]?",
    "second[eo]?|zweite[rs]?|deuxième|segund[ao]",
    "third|dritte[rs]?|troisième|tercer[ao]?",
    "fourth|vierte[rs]?|quatrième|cuart[ao]",
    "fifth|fünfte[rs]?|cinquième|quint[ao]",
    *"sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth".split(),  # noqa: SIM905
    *"fifteenth sixteenth seventeenth eighteenth nineteenth twentieth".split(),  # noqa: SIM905
]
_ORDINAL_WORD = re.compile(rf"(?<![^\W\d_])(?:{'|'.join(f'({w})' for w in _ORDINALS)})(?![^\W\d_])")
_ORDINAL_NUMBER = re.compile(
    r"(?<![^\W\d_])(\d{1,5})(?:(?:st|nd|rd|th|er|re|e|ème|º|ª)(?![^\W\d_])|位)|第(\d{1,5})"
)
PLACE_WORDS = (
    "choice|place|pos|position|pref|preference|priority|pick|top|favou?rite"
    "|wahl|platz|wunsch|choix|opción|keuze|scelta|выбор|место"
)
_RANK_WORDS = f"{PLACE_WORDS}|rank|ranked|ranking|rang"
_NUMBER_WITH_WORD = re.compile(
    rf"(?<![^\W\d_])(?:{_RANK_WORDS})[\s_.#:\[(-]*(\d{{1,5}})|(\d{{1,5}})[\s_.-]*(?:{_RANK_WORDS})"
)
# "#3", "T3" and "3=" (tied), "P3", "1 (best)", "4 - least liked", "Best (1)"
_DECORATED = re.compile(
    r"[#tp=]-? ?(\d{1,5})|(\d{1,5}) ?(?:[=t*]|[-–(=:] ?[^\W\d_]\D*)|[^\W\d_]\D*\((\d\d?)\)"
)
_FAILED = re.compile(
    r"dn[fsq]|dnpq|ds?q|disq(ualified)?|nc|ret(ired|\.)?|wd|withdr(awn|ew)|ex|excluded|otl|dnc"
    r"|mc|cut|lapped|not classified|did not (finish|start|qualify)|[rdwfne]"
    r"|time ?out|mem ?out|crash(ed)?|failed|\+?inf(inity)?"
)
# More different texts than this are no places, and would take long to try.
_MOST_WORDS = 2000


class Places(NamedTuple):
    """A column read as places."""

    values: np.ndarray  # NaN where a cell is missing or text; infinity for a failure to finish
    is_worded: np.ndarray
    is_text: np.ndarray


class PlaceName(NamedTuple):
    """A header that names a place."""

    question: str
    noun: str  # what follows an ordinal: "First name" is not of a kind with "Second choice"
    place: int
    is_explicit: bool  # "2nd", "choice 2" or "Q1[2]"; whereas "rank 2" may be label 2's rank


def is_failure(text: str) -> bool:
    """Whether a cell says that a contestant did not finish."""
    return bool(_FAILED.fullmatch(text.casefold()))


def _find_place(text: str) -> tuple[re.Match[str], int] | None:
    """The last ordinal: a question before it may have its own."""
    found = [(m, m.lastindex or 0) for m in _ORDINAL_WORD.finditer(text)]
    for pattern in (_ORDINAL_NUMBER, _NUMBER_WITH_WORD):
        found += [(m, int(m[m.lastindex or 0])) for m in pattern.finditer(text)]
    return max(found, key=lambda entry: entry[0].end(entry[0].lastindex or 0), default=None)


def place_in_cell(text: str) -> float:
    """The place that a cell gives in words, or NaN.

    Examples
    --------
    >>> [place_in_cell(text) for text in ("2nd choice", "Third", "1 (best)", "DNF", "Ward 3")]
    [2, 3, 1, inf, nan]
    """
    text = text.casefold()
    if is_failure(text):
        return np.inf
    if len(text) > 60:
        return np.nan
    if found := _DECORATED.fullmatch(text):
        return int(found[found.lastindex or 0])
    place = _find_place(text)
    # "First Coast Coffee" and "5th Avenue" are names.
    rest = re.sub(r"\(.*\)", "", text.replace(place[0][0], "")) if place else ""
    is_place = not re.search(r"\w", rest) or re.search(f"{_RANK_WORDS}|best|most|希望|志愿", rest)
    return place[1] if place and is_place else np.nan


def place_in_header(name: str) -> PlaceName | None:
    """The place that a column's name may stand for."""
    name = name.casefold()
    numbers = list(re.finditer(r"(?<!\d)\d{1,5}(?=[\])]?$)", name))
    place = _find_place(name)
    # In "Rank 4 drinks [2]" the place is the last number, in "1st Choice (100123)" it is not.
    if numbers and (place is None or (name.endswith("]") and place[0].end() < numbers[0].start())):
        return PlaceName(
            name[: numbers[0].start()],
            "",
            int(numbers[0][0]),
            bool(re.fullmatch(r"\w+\[\d+\]", name)),
        )
    if place is None:
        return None
    found, number = place
    is_explicit = found.re is not _NUMBER_WITH_WORD or bool(re.search(PLACE_WORDS, found[0]))
    following = (
        re.findall(r"[^\W\d_]+", name[found.end() :]) if found.re is not _NUMBER_WITH_WORD else []
    )
    return PlaceName(
        name[: found.start(found.lastindex or 0)], "".join(following[:1]), number, is_explicit
    )


@once_per_column
def scan_places(table: Table, column: int) -> Places:
    """Numbers, and the places that are given in words."""
    scan = scan_numbers(table, column)
    rows = np.flatnonzero(scan.is_text)
    if len(rows) and len(table.text(column).take(rows[:5000]).unique()) <= _MOST_WORDS:
        words = table.text(column).take(rows).dictionary_encode()
        if len(words.dictionary) <= _MOST_WORDS:
            values = scan.values.copy()
            places = np.array([place_in_cell(text) for text in words.dictionary.to_pylist()], float)
            values[rows] = places[words.indices.to_numpy()]
            is_text = scan.is_text & np.isnan(values)
            return Places(values, scan.is_text & ~is_text, is_text)
    return Places(scan.values, np.zeros(len(table), bool), scan.is_text)


def count_worded(table: Table, columns: Sequence[int]) -> int:
    """How many cells give a place in words, failures aside."""
    scans = (scan_places(table, column) for column in columns)
    return sum(int((scan.is_worded & np.isfinite(scan.values)).sum()) for scan in scans)
