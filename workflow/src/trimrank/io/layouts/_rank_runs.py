"""Telling columns of ranks from the small whole-number features that stand beside them."""

from itertools import groupby

import numpy as np

from trimrank.io.cells._places import count_worded, scan_places
from trimrank.io.cells._table import Table

_SAMPLE_CELLS = 100_000
_MOST_NEIGHBOURS = 12


def rank_like(table: Table, columns: list[int]) -> dict[int, np.ndarray]:
    """A sample of each column that could hold ranks, with infinity for a cell that is none."""
    n_rows = min(max(_SAMPLE_CELLS // len(table.names), 40), 400)
    rows = np.unique(np.linspace(0, len(table) - 1, n_rows).astype(int))
    found = {}
    is_slip = len(table) > 1 and count_worded(table, columns) == 1
    for k in columns:
        if table.columns[k].orders is None:
            scan = scan_places(table, k)
            values, failed = scan.values[rows], np.isinf(scan.values[rows])
            values = np.where(failed, np.nan, values)
            unlike = (
                scan.is_text[rows]
                | (values < 0)
                | (values > len(table.names))
                | (values * 2 % 1 > 0)
            )
            if is_slip:
                unlike |= scan.is_worded[rows] & ~failed
            # A few bad cells are let through, so that reading can point at them.
            if unlike.sum() <= max(1, len(rows) // 20) and not (unlike | failed).all():
                found[k] = np.where(unlike, np.inf, values)
    return found


def are_rankings(cells: np.ndarray, share: float = 1.0, dense: bool = False) -> bool:
    """Whether at least `share` of the rows read as rankings, such as 2, 1, 3 or 1, 1, 3.

    With `dense`, a tie takes only one place: 1, 1, 2.
    """
    cells = cells[~np.isinf(cells).any(axis=1) & ~np.isnan(cells).all(axis=1)]
    if not len(cells) or np.nanmax(cells) < 2:
        return False
    from_zero, zero_is_missing = cells + 1, np.where(cells == 0, np.nan, cells)
    for reading in [from_zero, zero_is_missing] if (cells == 0).any() else [cells]:
        ranks = np.sort(reading, axis=1)
        valid = _count_up(ranks) | (dense & _are_dense(ranks))
        if valid.mean() >= share or _have_holes(ranks):
            return True
    return False


def ranking_runs(table: Table, values: dict[int, np.ndarray]) -> list[list[int]]:
    """The longest stretch of each run of adjacent columns whose rows are rankings."""
    runs = groupby(range(len(table.names)), values.__contains__)
    stretches = [_stretch(table, list(run), values) for fits, run in runs if fits]
    return [columns for found in stretches for columns in found]


def ranking_among(table: Table, columns: list[int], values: dict[int, np.ndarray]) -> list[int]:
    """Those of some like-named columns that form a ranking; people slip in a row or two."""
    kept = [k for k in columns if k in values]
    if len(kept) < 2:
        return []
    if are_rankings(np.column_stack([values[k] for k in kept]), 0.7, dense=True):
        return kept
    found = _stretch(table, kept, values)
    return found[0] if len(found) == 1 else []


def _stretch(table: Table, run: list[int], values: dict[int, np.ndarray]) -> list[list[int]]:
    """`run` less its neighbours: one list, or several if they fit equally."""
    run = _without_idle_ends(table, run)
    if len(run) < 2:
        return []
    cells = np.column_stack([values[k] for k in run])
    found = _longest_spans(cells)
    # A looser test needs more columns and rows to be believed.
    if len(cells) > 3 and not (found and _width(found[0]) > 2):
        if within := _within_scales(run, cells):
            return within
        dense = [_without_hangers_on(cells, span) for span in _longest_spans(cells, dense=True)]
        # Thirty answers on a scale from 1 to 5 also use each of 1 to 5, but are no ranking.
        dense = [
            span
            for span in dense
            if 2 * np.nan_to_num(cells[:, span], posinf=0).max() > _width(span)
        ]
        looser = (spans for spans in (dense, _longest_spans(cells, share=0.9)) if spans)
        found = next((spans for spans in looser if _width(spans[0]) > 2), found)
    return [_without_idle_ends(table, run[span]) for span in found]


def _width(span: slice) -> int:
    return span.stop - span.start


def _longest_spans(cells: np.ndarray, share: float = 1.0, dense: bool = False) -> list[slice]:
    width = cells.shape[1]
    for dropped in range(min(width - 1, _MOST_NEIGHBOURS)):
        spans = [slice(left, width - dropped + left) for left in range(dropped + 1)]
        if fitting := [span for span in spans if are_rankings(cells[:, span], share, dense)]:
            return fitting
    return []


def _within_scales(run: list[int], cells: np.ndarray) -> list[list[int]]:
    """Complete rankings within a long run of other small numbers, such as a survey's scales."""
    found = []
    complete = cells[np.isfinite(cells).all(axis=1)][:30]
    for left in range(len(run) - 2 if len(complete) > 5 else 0):
        # The ranks 1..k are the only k different numbers from 1 whose largest is k.
        largest = np.maximum.accumulate(complete[:, left : left + 200], axis=1)
        for width in np.flatnonzero((largest == np.arange(1, largest.shape[1] + 1)).all(0)) + 1:
            if width > 2 and are_rankings(cells[:, left : left + width], 0.9):
                found.append(run[left : left + width])
    return found


def _without_idle_ends(table: Table, run: list[int]) -> list[int]:
    """An empty or all-zero column at either end is no label."""

    def is_used(column: int) -> bool:
        return bool(np.nan_to_num(scan_places(table, column).values).any())

    first = next((at for at, k in enumerate(run) if is_used(k)), len(run))
    last = next((at for at in reversed(range(len(run))) if is_used(run[at])), -1)
    return run[first : last + 1]


def _without_hangers_on(cells: np.ndarray, span: slice) -> slice:
    """A feature that is 1 or 2 passes for a dense rank, but it never has a place to itself."""
    left, right = span.start, span.stop

    def always_ties(column: int) -> bool:
        equal = (cells[:, left:right] == cells[:, [column]]).sum(axis=1)
        is_small = np.nanmax(cells[:, column], initial=0) <= 3
        return bool(is_small and (equal[np.isfinite(cells[:, column])] > 1).all())

    while right - left > 2 and always_ties(left):
        left += 1
    while right - left > 2 and always_ties(right - 1):
        right -= 1
    return slice(left, right)


def _have_holes(ranks: np.ndarray) -> bool:
    """Whether sorted rows could be complete rankings from which some cells were deleted."""
    is_whole = not (ranks % 1 > 0).any()
    return bool(is_whole and np.nanmax(ranks) == ranks.shape[1] and not (np.diff(ranks) == 0).any())


def _are_dense(ranks: np.ndarray) -> np.ndarray:
    steps = np.diff(ranks, prepend=0)
    return (np.isnan(ranks) | (steps == 0) | (steps == 1)).all(axis=1)


def _count_up(ranks: np.ndarray) -> np.ndarray:
    """Per sorted row, whether ties take their first place (1, 1, 3) or their mean (1.5, 1.5, 3)."""
    places = np.arange(1, ranks.shape[1] + 1)
    first = np.maximum.accumulate(np.where(np.diff(ranks, prepend=-1) != 0, places, 0), axis=1)
    ends = np.where(np.diff(ranks, append=-1) != 0, places, len(places))
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    blank = np.isnan(ranks)
    is_first, is_mean = blank | (ranks == first), blank | (2 * ranks == first + last)
    return is_first.all(axis=1) | is_mean.all(axis=1)
