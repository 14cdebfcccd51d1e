"""A square table of how often the row beat the column."""

from collections.abc import Sequence

import numpy as np

from trimrank.io._limits import check_limit
from trimrank.io._options import ReadOptions
from trimrank.io.cells._names import identifier, match_names
from trimrank.io.cells._numbers import read_numbers, scan_numbers
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Duels, Entries, Evidence, Layout, Match
from trimrank.io.layouts._duels import duel_entries


class Matrix(Layout):
    """The labels name both the rows and the columns. The diagonal is passed over."""

    name = shape = "matrix"
    rows = "other"

    def find(self, table: Table, free: list[int], options: ReadOptions) -> Match | None:
        if not 1 < len(table) < len(table.names):
            return None
        for names in (0, len(table.names) - 1):
            others = [k for k in range(len(table.names)) if k != names]
            rows = map(identifier, table.text(names).to_pylist())
            found = match_names(rows, (identifier(table.names[k]) for k in others))
            if -1 in found or len(set(found)) < len(found):
                continue
            columns = [others[at] for at in found]
            cells = np.column_stack([scan_numbers(table, k).values for k in columns])
            off_diagonal = np.sort(cells[~np.eye(len(table), dtype=bool)].reshape(len(table), -1))
            if options.shape or not (
                (off_diagonal == np.arange(1, len(table))).all() and len(table) > 2
            ):
                is_played = (
                    options.shape
                    or not np.nan_to_num(cells.diagonal() % 0.5 + (cells.diagonal() > 0.5)).any()
                )
                return Match(
                    [names, *columns], Evidence.UNMISTAKABLE if is_played else Evidence.FAINT
                )
            table.remark(
                "each row ranks all the others. If the cells count wins, pass --shape matrix."
            )
        return None

    def read(self, table: Table, columns: Sequence, options: ReadOptions) -> Entries:
        check_limit(table.source, "labels", len(table))
        names = [identifier(table.names[k]) for k in columns[1:]]
        wins = np.column_stack([read_numbers(table, k) for k in columns[1:]])
        bad = np.column_stack([scan_numbers(table, k).is_text for k in columns[1:]]) | (wins < 0)
        np.fill_diagonal(wins, 0)
        np.fill_diagonal(bad, False)
        if bad.any():
            row, at = np.argwhere(bad)[0]
            raise table.error(row, columns[at + 1], "is not a count of wins. Use a number from 0.")
        winners, losers = np.nonzero(wins > 0)
        duels = Duels(winners, losers, np.ones(len(winners)), wins[winners, losers])
        return duel_entries(
            table, duels, names, "a matrix of how often the row beat the column", rows=winners
        )
