"""A row per object and a column per place, as on a ballot."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from trimrank.io._limits import check_limit, check_size, quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._names import identifier
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._places import LAST, PLACE_WORDS, is_grid_item, place_in_header, scan_places
from trimrank.io.cells._table import MISSING, Orders, Table
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._rank_runs import rank_like, ranking_among
from trimrank.io.layouts._records import rankings_from_orders, repeats, without_entries
from trimrank.io.layouts.ranks import Ranks

_BALLOT_MARK = re.compile(
    r"(?i)[(\[<]?((under|over)[ _-]?vote[ds]?|skip(ped)?|blank|no (selection|vote|choice|preference))[)\]>]?"
)
_BALLOT_HEADER = "(?i)choice|rank|vote|pref"


class Places(Layout):
    """`first,second` above `coffee,tea`."""

    name, shape = "places", "orders"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        found = [match for group in _numbered(table, free) if (match := _weigh(table, *group))]
        found = found or [_unnumbered(table, run) for run in _runs_of_names(table, free)]
        if options.shape and not found:
            return Ranks().find(table, free, options)
        found.sort(key=lambda match: -match.evidence)
        if len(found) > 1 and found[0].evidence == found[1].evidence:
            spans = (f"{table.names[m.columns[0]]}:{table.names[m.columns[-1]]}" for m in found[:2])
            doubt = f"{' and '.join(map(quoted, spans))} both hold orders. Choose with --labels."
            return found[0]._replace(doubt=doubt)
        return found[0] if found else None

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        if len(columns) < 2:
            return None
        for group, is_explicit in _numbered(table, columns):
            if len(group) == len(columns) and (
                is_explicit or options.shape or _hold_names(table, group)
            ):
                return Match(group, Evidence.NAMED)
        return (
            Match(columns, Evidence.CLEAR) if options.shape or _hold_names(table, columns) else None
        )

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        # A voter who leaves a candidate out prefers those that are marked.
        return {"unranked": "last"} if _has_ballot_marks(_cells(table, columns)[1]) else {}

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        check_limit(table.source, "labels in one ranking", len(columns))
        check_size(table.source, len(table) * len(columns))
        cells, names = _cells(table, columns)
        is_label = _are_labels(cells, names, options)[cells]
        rows, places = np.nonzero(is_label)
        indptr = np.concatenate([[0], np.cumsum(is_label.sum(axis=1))])
        used, labels = np.unique(cells[is_label], return_inverse=True)
        orders = Orders(
            indptr, labels, places, _kebi_names(table, columns, [names[k] for k in used])
        )

        is_over = np.array([bool(_BALLOT_MARK.fullmatch(x)) and "over" in x.lower() for x in names])
        table.note(
            np.flatnonzero(is_over[cells].any(axis=1)), "an overvote; that place is skipped."
        )
        is_ballot = re.search(_BALLOT_HEADER, table.names[columns[0]])
        if _has_ballot_marks(names) or (is_ballot and not all(map(str.isdecimal, orders.names))):
            again = repeats(rows * len(used) + labels)[0]
            table.note(np.unique(rows[again]), "a label is marked twice; its better place counts.")
            orders = without_entries(orders, np.isin(np.arange(len(rows)), again))
        Y = rankings_from_orders(
            table, orders, columns[0], ", or pass --shape ranks if these are ranks"
        )
        first = quoted(table.names[columns[0]])
        meaning = f"orders, one column per place ({first} names the best label)"
        return Entries(Y, meaning, np.arange(len(table)))


def _numbered(table: Table, free: list[int]) -> list[tuple[list[int], bool]]:
    """Columns whose names count from 1 under one question, and whether they clearly name places."""
    found: dict[tuple[int, ...], bool] = defaultdict(bool)
    for names in (table.names, [table.titles.get(name, "") for name in table.names]):
        groups = defaultdict(list)
        for k in free:
            if header := place_in_header(names[k]):
                groups[header.question, header.noun].append((header.place, header.is_explicit, k))
                # "Your first choice?" and "And your second choice?"
                if re.fullmatch(PLACE_WORDS, header.noun):
                    groups["any", header.noun].append((header.place, True, k))
        for group in map(sorted, groups.values()):
            places, explicit, columns = zip(*group, strict=True)
            counted = [place for place in places if place != LAST]
            is_run = counted in (list(range(len(counted))), list(range(1, len(counted) + 1)))
            if len(group) > 1 and is_run and len(group) - len(counted) < 2:
                found[columns] |= all(explicit)
    whole = [x for x in found if not any(set(x) < set(other) for other in found)]
    return [(list(columns), found[columns]) for columns in whole]


def _weigh(table: Table, columns: list[int], is_explicit: bool) -> Match | None:
    is_named = is_explicit or "rank" in table.plain_names[columns[0]]
    are_names = _hold_names(table, columns)
    if not (are_names or (is_named and _hold_ids(table, columns))):
        return None
    if not _are_orders(table, columns, needs_overlap=not is_named):
        return Match(columns, Evidence.NAME_ONLY) if is_named and are_names else None
    could_be_ranks = (
        not are_names and ranking_among(table, columns, rank_like(table, columns)) == columns
    )
    if could_be_ranks and not is_explicit:
        return None
    remark = (
        f"the numbers under {table.listed(columns, 3)} are read as the labels in those places. "
        "If they are ranks, pass --shape ranks."
    ) * could_be_ranks
    if len(columns) == 2 and not is_named:  # also how two players, or two features, are named
        doubt = (
            f"if {table.listed(columns)} list the best label first, name them with --labels. If they "
            "met in a duel, pass --shape battles or --shape scores with --columns."
        )
        return Match(columns, Evidence.FAINT, doubt)
    if len(columns) == 2:
        evidence = Evidence.LIKELY
    elif are_names:
        evidence = Evidence.UNMISTAKABLE if is_named else Evidence.NAMED
    else:
        evidence = Evidence.UNMISTAKABLE if could_be_ranks else Evidence.LIKELY
    return Match(columns, evidence, remark=remark)


def _unnumbered(table: Table, columns: list[int]) -> Match:
    """In a survey's grid, the cells may as well be places in words that we do not know."""
    doubt = (
        f"if {table.listed(columns, 3)} are places, best first, name them with --labels. If they "
        "are labels, write their places as numbers."
    ) * all(is_grid_item(table.names[k]) for k in columns)
    return Match(columns, Evidence.LIKELY, doubt)


def _hold_names(table: Table, columns: Sequence[int]) -> bool:
    """Whether most cells are neither numbers nor places in words."""
    scans = [scan_places(table, k) for k in columns[:20]]
    return sum(x.is_text.sum() for x in scans) > sum((~np.isnan(x.values)).sum() for x in scans)


def _hold_ids(table: Table, columns: Sequence[int]) -> bool:
    """Whether the cells are whole numbers, or words such as "Choice 3", that could name labels."""
    are_whole = not any((scan_numbers(table, k).values % 1 > 0).any() for k in columns)
    return are_whole and bool(table.filled(columns[0]).any())


def _are_orders(
    table: Table, columns: Sequence[int], needs_overlap: bool, share: float = 0.7
) -> bool:
    """Whether rows seldom repeat a name, and names move between the columns."""
    cells, names = _cells(table, columns, 1000)
    is_name = np.array(
        [x.casefold() not in MISSING and x != "0" and not _BALLOT_MARK.fullmatch(x) for x in names]
    )
    ordered = np.sort(np.where(is_name[cells], cells, -1), axis=1)
    repeat = ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1)
    per_column = sum(is_name[np.unique(column)].sum() for column in cells.T)
    return bool(
        1 - repeat.mean() >= share and (not needs_overlap or per_column >= 1.3 * is_name.sum() > 0)
    )


def _runs_of_names(table: Table, free: list[int]) -> list[list[int]]:
    """Three or more adjacent columns that draw on one set of names, such as gold, silver, bronze."""
    pools = {
        k: set(table.text(k)[:1000].unique().to_pylist()) - {""}
        for k in free
        if table.columns[k].orders is None and _hold_names(table, [k])
    }

    def joins(k: int) -> bool:
        near = (pools[j] for j in range(k - 3, k) if j in pools)
        return k - 1 in pools and any(
            len(pools[k] & other) > 0.3 * min(len(pools[k]), len(other)) for other in near
        )

    starts = np.cumsum([not joins(k) for k in pools]).tolist()
    runs = [
        [k for _, k in run] for _, run in groupby(zip(starts, pools, strict=True), lambda x: x[0])
    ]
    return [run for run in runs if len(run) > 2 and _are_orders(table, run, True, 0.95)]


def _cells(
    table: Table, columns: Sequence[int], most: int | None = None
) -> tuple[np.ndarray, list[str]]:
    """Each cell's index among the distinct names of all the columns, and those."""
    index: dict[str, int] = {}
    cells = []
    for column in columns:
        encoded = table.text(column)[:most].dictionary_encode()
        check_limit(table.source, "labels", len(encoded.dictionary) - 1)
        codes = [
            index.setdefault(identifier(x), len(index)) for x in encoded.dictionary.to_pylist()
        ]
        cells.append(np.array(codes, np.int32)[encoded.indices.to_numpy()])
    return np.column_stack(cells), list(index)


def _has_ballot_marks(names: list[str]) -> bool:
    return any(_BALLOT_MARK.fullmatch(name) and "vote" in name.lower() for name in names)


def _are_labels(cells: np.ndarray, names: list[str], options: ReadOptions) -> np.ndarray:
    """Which names are labels. "NA" is one only if it behaves like one: once a row, in any place."""
    unsure = np.array(
        [x.casefold() in MISSING or bool(_BALLOT_MARK.fullmatch(x)) or x == "0" for x in names]
    )
    is_label = ~unsure
    are_numbers = all(name.isdecimal() for name in np.array(names, object)[is_label])
    n_labels, width = is_label.sum(), cells.shape[1]
    for k in np.flatnonzero(unsure):
        found = cells == k
        is_single = found.sum(axis=1).max() == 1
        if names[k] == "0":
            is_label[k] = options.zero == "best" or (options.zero is None and is_single)
        elif names[k].casefold() in ("na", "none", "blank") and not are_numbers and is_single:
            fills_a_place = n_labels < width and found.any(axis=1).all() and found[:, :-1].any()
            is_label[k] = fills_a_place or (
                found.any(axis=0).all()
                and n_labels >= width
                and found[:, 0].mean() > 0.5 / n_labels
            )
    return is_label


def _kebi_names(table: Table, columns: Sequence[int], names: list[str]) -> list[str]:
    """Under L1, L2, ..., a 3 stands for L3."""
    headers = {str(at + 1): table.names[k] for at, k in enumerate(columns)}
    is_kebi = all(header.upper() == f"L{number}" for number, header in headers.items())
    return [headers[name] for name in names] if is_kebi and set(names) == set(headers) else names
