"""Finding the object, the label and the value of a long table by how its rows repeat."""

import re
from itertools import product

import numpy as np

from trimrank.io._options import ReadOptions
from trimrank.io.cells._places import TIME, scan_places
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Evidence, Match
from trimrank.io.layouts._records import OBJECT

LABEL = "(label|item|movie|film|product|alternative|option|candidate)(id|name)?"
VALUE = "(rank|ranking|position|place|rating|stars|score|value|grade)s?"
PLACE = (
    "(final|finish|finishing|overall|classified|race)?(rank|ranking|position|pos|place|placing"
    "|finish|result|classification|platz|platzierung|rang|classement|posición|posição|posizione"
    "|puesto|plaats)(s|text|order)?"
)
HIGH = "ratings?|stars|points|pts|votes|accuracy"
LOW = "(run|cpu|finish)time|par10|error|loss"
_RACER = "(driver|rider|athlete|runner|swimmer|skier|cyclist|horse|boat)(id|name|ref)?"
_EVENT = (
    f"{OBJECT}|(race|event|heat|round|contest|game|match|stage|season|year|date|ballot|instance"
    "|dataset|task|problem|session|rater|participant|reviewer|grandprix|tournament|district"
    "|municipality)(id|name|no)?"
)
_CONTESTANT = (
    f"{LABEL}|{_RACER}|(player|team|competitor|contestant|entrant|entry|country|party|algorithm"
    "|solver|model|method|system)(id|name|ref)?|name"
)
_SAMPLE, _MOST_CANDIDATES = 5000, 25


def race_times(table: Table) -> list[int]:
    """A plain "time" says who was best only in a race."""
    return table.called(TIME) if table.called(f"{_RACER}|(race|heat)(id|name|no)?") else []


def find_long_columns(table: Table, options: ReadOptions) -> Match | None:
    """A value with a telling name, an object that repeats, and a label that does not within it."""
    values = table.called(PLACE) or table.called(f"{HIGH}|{LOW}") or table.called(VALUE)
    values = values or race_times(table)
    values = [k for k in values if scan_places(table, k).is_text.mean() < 0.5]
    if not values:
        return None
    # Of Ergast's position and positionText, only the second tells who retired. Its rank is a lap's.
    value = min(
        values,
        key=lambda k: (
            table.plain_names[k] == "rank",
            np.isnan(scan_places(table, k).values).sum(),
        ),
    )
    is_place = bool(table.called(PLACE, [value]))
    others = [k for k in range(len(table.names)) if k not in values]
    given = table.select_present(options.id or table.implied.get("id"))
    events = list(dict.fromkeys(given + table.called(_EVENT, others)))
    # Names before ids, and a driver before a team.
    contestants = table.called(_CONTESTANT, others)
    contestants.sort(key=lambda k: bool(re.search("id$|team|country", table.plain_names[k])))
    likeliest = list(dict.fromkeys([value, *events, *contestants, *others]))
    sample = _Sample(table, likeliest, value if is_place else None)

    events, contestants = sample.repeating(events), sample.repeating(contestants)
    unnamed = sample.repeating([k for k in others if k not in events + contestants])
    unnamed.sort(key=lambda k: not scan_places(table, k).is_text.any())
    named_objects = [[k] for k in events] + [events] * (len(events) > 1)
    for groupings, labels, is_clear in [
        (named_objects, contestants, True),
        ([[k] for k in unnamed], contestants, is_place),
        ([[*events, k] for k in unnamed if events and is_place], contestants, True),
        (named_objects, unnamed, is_place),
        ([[k] for k in unnamed] * is_place, unnamed, len(table.names) < 6),
    ]:
        for objects, label in product(filter(sample.is_object, groupings), labels):
            # The time at which a race starts is the same for all.
            is_start = value in race_times(table) and sample.share_distinct([*objects, value]) < 0.5
            if label in objects or is_start or sample.share_distinct([*objects, label]) < 0.98:
                continue
            return Match([*objects, label, value], Evidence.CLEAR if is_clear else Evidence.FAINT)
    return None


class _Sample:
    """The first rows of the likeliest columns, as codes."""

    def __init__(self, table: Table, columns: list[int], place: int | None) -> None:
        texts = {k: table.text(k)[:_SAMPLE] for k in columns[:_MOST_CANDIDATES]}
        self.codes = {k: text.dictionary_encode().indices.to_numpy() for k, text in texts.items()}
        self.places = None if place is None else scan_places(table, place).values[:_SAMPLE]

    def repeating(self, columns: list[int]) -> list[int]:
        return [k for k in columns if k in self.codes and self.share_distinct([k]) < 1]

    def share_distinct(self, columns: list[int]) -> float:
        keys = self._keys(columns)
        return (keys.max() + 1) / len(keys)

    def is_object(self, columns: list[int]) -> bool:
        """Whether they group the rows, and if the values are places, each group has its own."""
        keys, places = self._keys(columns), self.places
        if places is None or self.share_distinct(columns) > 0.67:
            return self.share_distinct(columns) <= 0.67
        placed = np.column_stack([keys, places])[np.isfinite(places)]
        has_winners = len(np.unique(keys[places <= 1])) >= 0.7 * (keys.max() + 1)
        return bool(has_winners and len(np.unique(placed, axis=0)) >= 0.7 * len(placed))

    def _keys(self, columns: list[int]) -> np.ndarray:
        keys = self.codes[columns[0]]
        for k in columns[1:]:
            joint = keys.astype(np.int64) * _SAMPLE + self.codes[k]
            keys = np.unique(joint, return_inverse=True)[1]
        return keys
