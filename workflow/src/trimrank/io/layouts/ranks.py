"""A row per object and a column per label."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from trimrank.io._limits import check_limit, quoted
from trimrank.io._options import ReadOptions
from trimrank.io.cells._names import without_question
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._places import count_worded, place_in_cell, scan_places
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._rank_runs import are_rankings, rank_like, ranking_among, ranking_runs
from trimrank.io.layouts._records import rankings_from_records
from trimrank.io.layouts._values import as_ranks, as_scores, read_values, settle_zero

_KEBI_LABEL = re.compile(r"L\d+", re.IGNORECASE)
_RANK_OF = (re.compile(r"(?i)rank[ _.:-]+(.+)"), re.compile(r"(?i)(.+?)[ _.:-]+rank"))
# "1 (worst)" in a cell, or "1 = least important" in the question
_ONE_IS_WORST = re.compile(
    r"(?i)(?<![\w.])1 ?(?:[-–(=:]|being|is|as|for|means) ?(?:the |your )?(?:worst|least|lowest)"
)
_CODE = re.compile(r"(.*[^_.])[_.]\d+")
_QUESTION = re.compile(r"(.*)\[.+\]|(.+?) [-–] .+", re.DOTALL)


class Ranks(Layout):
    """`tea,coffee` above `2,1`; the cells may also be ratings, or words such as "2nd choice"."""

    name = shape = "ranks"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        if len(kebi := [k for k in free if _KEBI_LABEL.fullmatch(table.names[k])]) > 2:
            return Match(kebi, Evidence.NAMED)
        values = rank_like(table, free)
        runs = [run for run in ranking_runs(table, values) if len(run) > 1]
        # L1 and L2 alone may also be two features, such as penalties.
        if len(kebi) == 2 and not any(len(run) > 2 and kebi[0] not in run for run in runs):
            return Match(kebi, Evidence.NAMED)
        questions = _questions(table, free)
        called = [[k for k in free if style.fullmatch(table.names[k])] for style in _RANK_OF]
        called = [columns for columns in called if len(columns) > 1]
        groups = [_ranks_among(table, group, values) for group in [*called, *questions]]
        grouped = list({tuple(group): group for group in groups if group}.values())
        # A run that holds no whole question, or is longer than a pair, is another candidate.
        runs = [
            run
            for run in runs
            if not any(set(run) & set(group) for group in grouped if len(group) > 2)
        ]
        found = [
            group for group in grouped if not any(set(group) <= set(run) for run in runs)
        ] + runs
        found = [columns for columns in found if len(columns) > 2] or found
        if len(found) > 1:
            found = [columns for columns in found if columns in groups[: len(called)]] or found
        if not found or (
            len(found[0]) == 2 and any(len(x) > 2 and found[0][0] not in x for x in called)
        ):
            return _by_name_only(table, free, called, options)
        columns = _with_namesakes(table, found[0], called, questions, values)
        evidence = Evidence.FAINT if len(columns) < 3 else Evidence.CLEAR
        zeros = sum(values[k] == 0 for k in found[0])
        if len(columns) > 2 and np.ptp(zeros) > 0:  # goals and other counts, as often as not
            evidence = Evidence.LIKELY
        if len(columns) > 2 and found[0] in grouped:
            evidence = Evidence.NAMED
        if len(found) > 1:
            spans = " and ".join(
                quoted(f"{table.names[r[0]]}:{table.names[r[-1]]}") for r in found[:2]
            )
            return Match(columns, evidence, f"{spans} both look like ranks. Choose with --labels.")
        return Match(
            columns,
            evidence,
            remark=_may_be_places(table, columns) or _idle_neighbours(table, columns, free),
        )

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        return Match(columns, Evidence.LIKELY) if len(columns) > 1 or options.shape else None

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        check_limit(table.source, "labels", len(columns))
        cells = read_values(table, columns)
        if options.best is None and (said := _says_one_is_worst(table, columns)):
            table.remark(f"by {quoted(said)}, a higher number is better. Else pass --best low.")
            return {"best": "high"}
        return {"best": "low"} | settle_zero(table, columns, cells, cells.rows, options)

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        cells = read_values(table, columns)
        ranks, meaning = as_ranks(table, columns, cells, options)
        names = label_names(table, columns)
        Y = rankings_from_records(table.source, cells.rows, cells.columns, ranks, len(table), names)
        scores = as_scores(Y, cells.rows, cells.columns, ranks, options)
        noun = "ranks" if scores is None else "ratings" if options.best == "high" else "scores"
        meaning = f"{noun}, one column per label ({meaning})"
        return Entries(Y, meaning, np.arange(len(table)), scores=scores)


def label_names(table: Table, columns: Sequence[int]) -> list[str]:
    """The columns' names without what they share: the question, or the word "rank"."""
    names = [table.names[k] for k in columns]
    titles = [table.titles.get(name, "") for name in names]
    is_coded = all(re.search(r"\d\]?$|\d_rank$", name, re.IGNORECASE) for name in names)
    if (
        all(titles)
        and len(set(titles)) == len(titles)
        and (is_coded or without_question(titles) != titles)
    ):
        names = titles
    items = without_question(names)
    found = [_RANK_OF[0].fullmatch(item) or _RANK_OF[1].fullmatch(item) for item in items]
    bare = [match[1] for match in found if match]
    if len(set(bare)) == len(items) and not re.match(r"(?i)rank\W+these", items[0]):
        items = bare
    return names if all(item.isdigit() for item in items) and names != titles else items


def _says_one_is_worst(table: Table, columns: Sequence[int]) -> str | None:
    name = table.names[columns[0]]
    cells = (cell for k in columns[:20] for cell in table.text(k)[:5].to_pylist())
    found = map(_ONE_IS_WORST.search, [name, table.titles.get(name, ""), *cells])
    return next((match[0] for match in found if match), None)


def _questions(table: Table, free: list[int]) -> list[list[int]]:
    """Columns that share a question: "Rank these [Tea]", "Rank these - Tea" or "Q2_1"."""
    groups = defaultdict(list)
    for k in free:
        name = table.names[k]
        found = _CODE.fullmatch(name) or _QUESTION.fullmatch(table.titles.get(name) or name)
        if found:
            groups[found[found.lastindex or 0].casefold()].append(k)
    return [group for group in groups.values() if len(group) > 1]


def _ranks_among(table: Table, group: list[int], values: dict[int, np.ndarray]) -> list[int]:
    """Cells such as "2nd choice" are ranks, even where a form let people give one twice."""
    kept = [k for k in group if k in values]
    n_filled = sum(np.isfinite(scan_places(table, k).values).sum() for k in kept)
    is_worded = len(kept) > 1 and count_worded(table, kept) > 0.9 * n_filled
    cells = (x for k in kept for x in table.text(k)[:5].to_pylist() if re.search(r"\d|第", x))
    are_scales = any(
        re.match(r"\d+ ?[-–(=:]|.*\(\d+\)$", x) or np.isnan(place_in_cell(x)) for x in cells
    )
    return kept if is_worded and not are_scales else ranking_among(table, group, values)


def _with_namesakes(
    table: Table,
    columns: list[int],
    called: list[list[int]],
    questions: list[list[int]],
    values: dict[int, np.ndarray],
) -> list[int]:
    """Ranks may have gaps, so rank_home is a feature only if the others are rankings without it."""
    group = next((x for x in [*called, *questions] if set(columns) <= set(x)), columns)
    cells = np.column_stack([values[k] for k in columns])
    if group in called and (len(table) < 5 or not are_rankings(cells, 0.9)):
        return group
    # One with many a bad cell is still a label, so that reading points at the cell.
    return [k for k in group if k in columns or _has_words_among_ranks(table, k, len(group))]


def _has_words_among_ranks(table: Table, column: int, n_labels: int) -> bool:
    scan = scan_places(table, column)
    largest = scan.values[np.isfinite(scan.values)].max(initial=0)
    return bool(scan.is_text.any() and 0 < largest <= n_labels)


def _by_name_only(
    table: Table, free: list[int], called: list[list[int]], options: ReadOptions
) -> Match | None:
    if called:
        columns = sorted({k for group in called for k in group})
        columns = called[0] if len(called[0]) > 2 else columns
        remark = (
            f"{table.listed(columns, 4)} are read as ranks by their names alone. If they are "
            "features, name the ranks with --labels."
        )
        evidence = Evidence.LIKELY if len(columns) > 2 else Evidence.NAME_ONLY
        return Match(columns, evidence, remark=remark)
    # With the features elsewhere, a table of numbers can only be scores.
    numeric = [k for k in free if not scan_numbers(table, k).is_text.any()]
    if (
        (options.features or options.features_sheet)
        and len(numeric) > 2
        and len(numeric) == len(free)
    ):
        doubt = "is a higher value better? Pass --best high or --best low."
        return Match(numeric, Evidence.NAME_ONLY, "" if options.best else doubt)
    return None


def _may_be_places(table: Table, columns: list[int]) -> str:
    if table.called(r"rank\d+", columns) != columns:
        return ""
    return (
        f"{table.listed(columns, 3)} are read as the ranks of numbered labels. If they name "
        "the label in each place, pass --shape orders."
    )


def _idle_neighbours(table: Table, columns: list[int], free: list[int]) -> str:
    beside = [k for k in (columns[0] - 1, columns[-1] + 1) if k in free]
    scans = {k: scan_numbers(table, k) for k in beside}
    idle = [
        k for k, x in scans.items() if not x.is_text.any() and not np.nan_to_num(x.values).any()
    ]
    advice = "is empty or all 0, and is not read as a label. To make it one, pass --labels."
    return f"{table.listed(idle)} {advice}" if idle else ""
