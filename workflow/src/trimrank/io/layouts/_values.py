"""Cells that hold ranks or scores: which end is best, and what a 0 or a word means."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from trimrank.io._limits import DataError, check_limit, check_size
from trimrank.io._options import ReadOptions
from trimrank.io.cells._numbers import read_numbers
from trimrank.io.cells._places import count_worded, scan_places
from trimrank.io.cells._table import Table
from trimrank.rankings._rankings import Rankings

_ADVICE = 'Use a number, or leave the cell empty for "not ranked".'


class Values(NamedTuple):
    """The filled cells of some columns. Infinity stands for a failure to finish."""

    values: np.ndarray
    rows: np.ndarray
    columns: np.ndarray  # positions among the columns that were asked for

    def error(
        self, table: Table, columns: Sequence[int], where: np.ndarray, cause: str
    ) -> DataError:
        """An error about the first of the cells that `where` marks."""
        at = where.argmax()
        return table.error(self.rows[at], columns[self.columns[at]], cause)


def read_values(table: Table, columns: Sequence[int], noun: str = "a rank") -> Values:
    """Numbers, and places in words."""
    scans = [scan_places(table, column) for column in columns]
    # A single "3rd" among plain numbers is more likely a slip, and maybe not the only one.
    is_slip = count_worded(table, columns) == 1 and len(columns) > 1 and len(table) > 1
    rows, values, n_ranks = [], [], 0
    for column, scan in zip(columns, scans, strict=True):
        bad = scan.is_text | (is_slip & scan.is_worded & np.isfinite(scan.values))
        if bad.any():
            raise table.error(int(bad.argmax()), column, f"is not {noun}. {_ADVICE}")
        numbers = np.where(scan.is_worded, scan.values, read_numbers(table, column))
        rows.append(np.flatnonzero(~np.isnan(numbers)))
        values.append(numbers[rows[-1]])
        check_limit(table.source, "ranks", n_ranks := n_ranks + len(rows[-1]))
    check_size(table.source, n_ranks)
    positions = np.repeat(np.arange(len(rows)), [len(found) for found in rows])
    return Values(np.concatenate(values), np.concatenate(rows), positions)


def settle_zero(
    table: Table, columns: Sequence[int], cells: Values, objects: np.ndarray, options: ReadOptions
) -> dict[str, str]:
    """What 0 means where lower is better, if the user has not said."""
    values = cells.values
    if options.best == "high" or options.zero:
        return {}
    # Errors and run times are no ranks, and 0 is one of their values.
    are_scores = (values[np.isfinite(values)] * 2 % 1 > 0).any()
    if are_scores and (options.best or not (values < 0).any()):
        if not options.best:
            table.remark(
                "the cells are no ranks, and the lowest is read as best. Else pass --best high."
            )
        return {"zero": "best"}
    if (values < 0).any():
        raise cells.error(
            table,
            columns,
            values < 0,
            f"is negative. {_ADVICE} If these are scores, pass --best high, or --zero best to "
            "take the lowest as best.",
        )
    if not (values == 0).any():
        return {}
    # Counting from 0 puts exactly one 0 in every ranking; anything else could as well mean "missing".
    if (np.bincount(objects, values == 0)[np.bincount(objects) > 0] != 1).any():
        cause = 'may be the best rank or "not ranked". Pass --zero best or --zero missing.'
        raise cells.error(table, columns, values == 0, cause)
    table.remark(
        "every ranking has one 0, which is read as its best rank; else pass --zero missing."
    )
    return {"zero": "best"}


def as_ranks(
    table: Table, columns: Sequence[int], cells: Values, options: ReadOptions
) -> tuple[np.ndarray, str]:
    """Values of which the lowest is best and NaN is missing, and that reading in words."""
    values, failed = cells.values, np.isinf(cells.values)
    meaning = "higher is better" if options.best == "high" else "lower is better"
    if options.zero == "missing":
        if options.best != "high" and (values < 0).any():
            raise cells.error(table, columns, values < 0, f"is negative. {_ADVICE}")
        values, meaning = np.where(values == 0, np.nan, values), f"{meaning}, 0 is not ranked"
    if failed.any():
        at = failed.argmax()
        word = table.text(columns[cells.columns[at]])[int(cells.rows[at])]
        is_word = scan_places(table, columns[cells.columns[at]]).is_worded[cells.rows[at]]
        meaning += f", {word} and the like come last" if is_word else ", failures come last"
    return np.where(failed, np.inf, -values) if options.best == "high" else values, meaning


def as_scores(
    Y: Rankings, objects: np.ndarray, labels: np.ndarray, ranks: np.ndarray, options: ReadOptions
) -> np.ndarray | None:
    """The cells' numbers in the order of `Y`'s entries, unless they are mere ranks."""
    finite = ranks[np.isfinite(ranks)]
    if (
        options.best != "high"
        and ((finite >= 0) & (finite <= Y.n_labels) & (finite * 2 % 1 == 0)).all()
    ):
        return None
    kept = ~np.isnan(ranks)
    values = ranks[kept][np.argsort(objects[kept] * Y.n_labels + labels[kept])]
    return np.where(np.isinf(values), np.nan, -values if options.best == "high" else values)
