"""A row per label and a column per judge."""

from collections.abc import Sequence

import numpy as np

from trimrank.io._options import ReadOptions
from trimrank.io.cells._dates import date_readings
from trimrank.io.cells._numbers import scan_numbers
from trimrank.io.cells._places import scan_places
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Entries, Evidence, Layout, Match
from trimrank.io.layouts._rank_runs import are_rankings
from trimrank.io.layouts._records import name_column, rankings_from_records, repeats
from trimrank.io.layouts._values import as_ranks, as_scores, read_values, settle_zero

_PLACE = "(rank|ranking|position|pos|place)s?"
_SUMMARY = "total|sum|mean|average|avg|median|overall|final.*|place|result|no|#|number"


class Transposed(Layout):
    """`entry,Judge 1,Judge 2` above `tea,2,1`: each column ranks the rows."""

    name = shape = "transposed"
    rows = "other"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        if len(table) > 20_000:
            return None
        numeric = [
            k for k in free if not scan_places(table, k).is_text.any() and table.filled(k).any()
        ]
        names = _name_column(table, numeric, options)
        judges = [k for k in numeric if k != names]
        judges = [k for k in judges if not table.called(_SUMMARY, [k])] or judges
        if (
            len(placed := table.called(_PLACE, numeric)) == 1
            and len(numeric) < 4
            and not options.shape
        ):
            judges = placed if table.called("points|pts|score|time|votes|no|#", numeric) else judges
        if names is None or not judges:
            return None
        if options.shape:
            return Match([names, *judges], Evidence.CLEAR)
        cells = np.vstack([scan_places(table, k).values for k in judges])
        cells[np.isinf(cells)] = np.nan
        ranking = [
            at for at in range(len(judges)) if are_rankings(cells[[at]], dense=len(table) > 3)
        ]
        # Rows that are numbered, or dated, are not ranked by that.
        are_counters = len(judges) == 1 or (len(table) > 9 and (np.diff(cells[ranking]) >= 0).all())
        if (
            len(ranking) < 0.7 * len(judges)
            or (are_counters and not table.called(_PLACE, judges))
            or np.median(np.nanmax(cells[ranking], axis=1)) < 0.6 * len(table)
            or date_readings(table.text(names)[0].as_py())
        ):
            return None
        if len(judges) > 1 and are_rankings(cells[ranking].T):
            if cells.shape[0] == cells.shape[1]:
                table.remark(
                    "each row is read as a ranking. If each column is, pass --shape transposed."
                )
            return None
        is_plain = len(ranking) > (1 if len(table) > 2 else 4)
        evidence = Evidence.NAMED if is_plain else Evidence.LIKELY
        slips = [at for at in range(len(judges)) if np.nanmax(cells[at], initial=0) <= len(table)]
        return Match([names, *(judges[at] for at in slips)], evidence)

    def accept(self, table: Table, columns: list[int], options: ReadOptions) -> Match | None:
        names = _name_column(table, columns, options) if options.shape else None
        if names is None:
            return None
        return Match([names, *(k for k in columns if k != names)], Evidence.NAMED)

    def settle(self, table: Table, columns: Sequence, options: ReadOptions) -> dict[str, str]:
        cells = read_values(table, columns[1:])
        return {"best": "low"} | settle_zero(table, columns[1:], cells, cells.columns, options)

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        name, *judges = columns
        labels, names = name_column(table, name, "label")
        if len(names) < len(table):
            raise table.error(
                repeats(labels)[0][0], name, "names an earlier row too. Keep one of the two."
            )
        cells = read_values(table, judges)
        ranks, meaning = as_ranks(table, judges, cells, options)
        Y = rankings_from_records(
            table.source, cells.columns, cells.rows, ranks, len(judges), names
        )
        meaning = (
            f"transposed, with labels in {table.listed([name])} and a column per object ({meaning})"
        )
        ids = [table.names[k] for k in judges]
        scores = as_scores(Y, cells.columns, cells.rows, ranks, options)
        return Entries(Y, meaning, np.zeros(len(judges), int), ids, scores=scores)


def _name_column(table: Table, judges: list[int], options: ReadOptions) -> int | None:
    """The first column of different names; if the user says so, numbers will do."""
    others = sorted(set(range(len(table.names))) - set(judges))
    texts = [k for k in others if scan_numbers(table, k).is_text.any()]
    if options.shape:
        return next(iter([*texts, *others]), 0)
    return next((k for k in [*texts, *others] if table.n_distinct(k) == len(table)), None)
