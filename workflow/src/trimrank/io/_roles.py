"""The columns that are neither rankings nor features: ids, counts and a survey's bookkeeping."""

import re

import numpy as np
import pyarrow.compute as pc

from trimrank.io._limits import quoted
from trimrank.io.cells._dates import date_readings
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._table import Table, matches
from trimrank.io.layouts._records import OBJECT

_RECORD_ID = (
    "(response|respondent|participant|submission|case|record|ballot|voter|entry|row|interview|session)"
    "(id|no|nr|num|number|#)|ballot|case|record|castvoterecord|cvr(id|number)?|uuid|index|rowid"
)
_TIMESTAMP = (
    "timestamp|zeitstempel|horodateur|horodatage|marcatemporal|tijdstempel|carimbodedata/hora"
    "|отметкавремени|タイムスタンプ|时间戳记"
)
_WHEN = (
    "timestamp|progress|(start|end|submit|submission)(date|time)"
    "|(started|submitted|completed|created)(at|on)"
)
_ANY_SURVEY = f"{_WHEN}|duration|ipaddress|email(address)?"
_ADDRESS = r"^(\S+@\S+\.\pL+|(\d{1,3}\.){3}\d{1,3}|(?i:an[oó]n[yiîí]m\pL*)|)$"
# For each tool: names that only it writes, and ordinary ones that are its own beside those.
_TOOLS = {
    "Qualtrics": (
        r"responseid|duration\(inseconds\)|recordeddate|distributionchannel",
        "status|responsetype|responseset|finished|recipient.*|external(data)?reference"
        r"|location(latitude|longitude|accuracy)|userlanguage|q\d+do\d*|qrecaptchascore"
        "|.*(firstclick|lastclick|pagesubmit|clickcount)|prolificpid",
    ),
    "SurveyMonkey": ("collectorid", r"firstname|lastname|customdata\d*"),
    "Microsoft Forms": (
        "lastmodifiedtime|quizfeedback",
        "completiontime|name|totalpoints|language",
    ),
    "LimeSurvey": (
        "lastpage|startlanguage|submitdate|datesubmitted",
        "seed|token|accesscode|datestamp|ipaddr|refurl|referrerurl|datestarted|datelastaction"
        r"|(interview|total|g\d+q\d+)time|(group|question)time.*",
    ),
    "SoSci": (
        "questnnr",
        r"serial|ref|mode|started|time(\d+|sum|rsi)|mailsent|lastdata|finished|qviewer|maxpage|missing|missrel",
    ),
    "Typeform": (r"networkid|(start|submit|stage)date\(utc\)", "responsetype|tags|ending"),
    "KoboToolbox": (
        "submissiontime",
        "start|end|today|deviceid|validationstatus|notes|status|submittedby|version|tags",
    ),
    "REDCap": ("redcap.*", ".*timestamp|.*complete"),
    "ballots": (
        "castvoterecord|cvrnumber|imprintedid|tabulator(id|num|number)",
        "recordid|ballot(style|type)|(tabulator|batch)(id|num|number)?",
    ),
    "any": ("respondentid", "respondentid"),
}
_COUNT = (
    "counts?|cnt|nobs|freq|frequency|frequencies|multiplicity|occurrences|anzahl|häufigkeit|effectif|frecuencia"
    "|(n|num|no|number|#|count)(of)?(votes|voters|ballots|respondents|responses|people)"
    "|(ballot|vote|voter|response)counts?"
)
_WEIGHT = "(sample|sampling|survey|case|row)(weight|wt)s?"
# These may as well be features.
_PERHAPS_COUNT = (
    "n|votes|voters|ballots|respondents|responses|people|number|num|total|times|howmany.*|tally|wins"
    "|weights?|wt"
)


def find_id(table: Table, free: list[int], like: str = "") -> int | None:
    """The column that names the objects: one called so, or a first one of distinct texts."""
    for name in (like or None, table.implied.get("id")):
        if name is not None and (column := table.find(name)) is not None and column in free:
            return column
    called = {*table.called(f"{OBJECT}|{_RECORD_ID}", free)}
    for k in free:
        name = table.names[k]
        is_first_id = k == 0 and re.search(r"([ _.-][iI]|[a-z]I)[dD]$", name)
        is_called_so = k in called or is_first_id or name.casefold() in ("", "unnamed: 0", "#")
        if table.plain_names[k] == "id" or (is_called_so and _all_differ(table, k)):
            return k
    if 0 in free and len(table) > 2 and _all_differ(table, 0) and not table.columns[0].orders:
        unlike = r"^[^\pL]+$|^[-+0-9.,]+[eE]|( .*){3}|\d:\d\d|[>;]"
        if not pc.any(pc.match_substring_regex(table.text(0), unlike)).as_py():
            return 0
    return None


def _all_differ(table: Table, column: int) -> bool:
    """Whether no name repeats, and only rows without values lack one."""
    filled = table.filled(column)
    is_whole = filled.all() or (filled.any() and (filled == table.filled_rows()).all())
    return bool(is_whole and table.n_distinct(column) - (not filled.all()) == filled.sum())


def find_bookkeeping(table: Table) -> list[int]:
    """What a survey tool or a voting machine adds of its own."""
    found = [
        k
        for k in table.called(_RECORD_ID)
        if not scan_numbers(table, k).is_text.any() or table.plain_names[k] != "ballot"
    ]
    found = [k for k in found if _all_differ(table, k)]
    for telltale, ordinary in _TOOLS.values():
        if table.called(telltale):
            found += table.called(f"{telltale}|{ordinary}|{_ANY_SURVEY}")
    # A completion time may also be a measurement.
    if any(
        _holds_times(table, k) or table.called("starttime") for k in table.called("completiontime")
    ):
        found += table.called("|".join([*_TOOLS["Microsoft Forms"], _ANY_SURVEY]))
    # Google Forms begins with a time.
    if stamps := [k for k in table.called(_TIMESTAMP) if k < 2 or found or _holds_times(table, k)]:
        found += stamps + table.called("email(address)?|emailadresse|username|progress")
    if table.called("respondent|(response|submission|case|interview)(id|no|number)"):
        found += table.called(_WHEN)
    found += _opening_columns(table)
    if found:
        found += [k for k in range(min(len(table.names), 12)) if _holds_addresses(table, k)]
        # A quiz in Microsoft Forms has these two after each question.
        quiz = {f"{part} - {name}" for part in ("Points", "Feedback") for name in table.names}
        found += [k for k, name in enumerate(table.names) if name in quiz]
    return sorted(set(found))


def _opening_columns(table: Table) -> list[int]:
    """What Microsoft Forms and LimeSurvey put after the id, told by the cells, so in any language."""
    if len(table.names) < 6 or not _holds_times(table, 1) or not scan_numbers(table, 0).are_numbers:
        return []
    if _holds_times(table, 2) and _holds_addresses(table, 3):
        # Start, end, mail and name; and perhaps the last change.
        is_name = not scan_numbers(table, 4).are_numbers
        is_change = _holds_times(table, 5) or not table.filled(5).any()
        return [1, 2, 3, *[4] * is_name, *[5] * (is_name and is_change)]
    if _all_match(table, 2, r"^-?\d?\d?$") and _all_match(table, 3, r"^[a-z]{2}(-\w+)?$"):
        # Submission, last page and language; and perhaps the seed and further times.
        times = [k for k in range(4, min(len(table.names), 8)) if _holds_times(table, k)]
        has_seed = _all_differ(table, 4) and matches(table.text(4), r"^\d{8,10}$").mean() > 0.8
        return [1, 2, 3, *[4] * bool(has_seed), *times]
    return []


def _all_match(table: Table, column: int, pattern: str) -> bool:
    return bool(matches(table.text(column)[:200], pattern).all())


def _holds_addresses(table: Table, column: int) -> bool:
    """Of mail or of computers."""
    return bool(table.filled(column)[:200].any()) and _all_match(table, column, _ADDRESS)


def find_shared_id(table: Table, side: Table) -> str | None:
    """A column of both tables that has a different name in each row of the features."""
    for k, name in enumerate(side.names[:20]):
        if (
            side.dialect.header_rows
            and (own := table.find(name)) is not None
            and _all_differ(side, k)
        ):
            return table.names[own]
    return None


def _holds_times(table: Table, column: int) -> bool:
    cells = [cell for cell in table.text(column)[:20].to_pylist() if cell]
    return bool(cells) and all(":" in cell and date_readings(cell) for cell in cells)


def find_count(table: Table, among: list[int]) -> int | None:
    """The column whose name says that it counts rows, if its cells could."""
    for k in table.called(f"{_WEIGHT}|{_COUNT}", among):
        scan = scan_numbers(table, k)
        values = scan.values[~np.isnan(scan.values)]
        are_counts = (
            scan.unclear is not None
            or not (values % 1).any()
            or np.isclose(values.sum(), [1, 100], rtol=0.02).any()
        )
        if scan.are_numbers and (values >= 0).all() and (are_counts or table.called(_WEIGHT, [k])):
            return k
    return None


def find_unclear_count(table: Table, rest: list[int], rankings: list[int]) -> int | None:
    """Among the columns that are left, a count with a name such as "n", if the table looks like a tally."""
    numeric = [k for k in rest if scan_numbers(table, k).are_numbers]
    named = table.called(f"{_PERHAPS_COUNT}|{_COUNT}|.*count", numeric)
    candidates = named or (numeric if len(rest) == 1 else [])
    if (
        len(candidates) != 1
        or not ((values := scan_numbers(table, candidates[0]).values) >= 0).all()
    ):
        return None
    name, is_whole = quoted(table.names[candidates[0]]), not (values % 1).any()
    if table.called("weights?|wt|.*.count", named):  # a body's weight, a count of words
        is_count = len(rest) == 1 and _rows_differ(table, rankings)
    else:
        has_measurements = any((scan_numbers(table, k).values % 1 > 0).any() for k in numeric)
        is_count = is_whole and not has_measurements and (len(numeric) == 1 or named == rest[-1:])
    if named and is_count:
        return candidates[0]
    if table.called(f"{_PERHAPS_COUNT}|{_COUNT}", named) or (
        len(rest) == 1
        and is_whole
        and values.max() > 5 * values.min() > 0
        and _rows_differ(table, rankings)
    ):
        table.remark(
            f"{name} is not read as a count. If it says how often each row counts, pass --weight {name}."
        )
    return None


def _rows_differ(table: Table, columns: list[int]) -> bool:
    keys = np.zeros(len(table), np.int64)
    for k in columns[:200]:
        codes = table.text(k).dictionary_encode().indices.to_numpy()
        keys = np.unique(keys * (int(codes.max()) + 1) + codes, return_inverse=True)[1]
    return bool(keys.max() == len(table) - 1)
