"""Naming labels and objects, and building `Rankings` within the limits."""

from collections.abc import Iterable, Sequence

import numpy as np

from trimrank.io._limits import DataError, check_limit, check_size, quoted
from trimrank.io.cells._names import identifier, in_natural_order
from trimrank.io.cells._table import Orders, Table
from trimrank.rankings._rankings import Rankings

# The plain names of columns that say whose ranking a row belongs to.
OBJECT = "id|(object|user|voter|respondent|person|customer|subject|query|judge)(id)?"
_RANKS_AT_A_TIME = 200_000


def label_index(names: Iterable[str], source: str) -> dict[str, int]:
    """Each distinct name's index, in an order that no row decides."""
    distinct = set(names)
    check_limit(source, "labels", len(distinct))
    return {name: k for k, name in enumerate(in_natural_order(distinct))}


def name_column(table: Table, column: int, noun: str) -> tuple[np.ndarray, list[str]]:
    """Each row's index among the column's distinct names, and those in order of appearance."""
    codes, texts = table.distinct(column)
    if noun == "label":
        check_limit(table.source, "labels", len(texts))
    index: dict[str, int] = {}
    codes = np.array([index.setdefault(identifier(text), len(index)) for text in texts])[codes]
    if "" in index:
        raise table.error(int(np.argmax(codes == index[""])), column, f"names no {noun}.")
    return codes, list(index)


def one_called(table: Table, pattern: str, among: Sequence[int] | None = None) -> int | None:
    """The only column of such a name. Beside "user", a plain "id" numbers the rows."""
    found = table.called(pattern, among)
    found = [k for k in found if table.plain_names[k] != "id"] or found
    return found[0] if len(found) == 1 else None


def first_rows(codes: np.ndarray) -> np.ndarray:
    """Where each code first appears, for codes that are numbered in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))


def repeats(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions, ascending, whose key was there before, and for each an earlier one."""
    order = np.argsort(keys, kind="stable")
    again = np.flatnonzero(np.diff(keys[order]) == 0)
    again = again[np.argsort(order[again + 1])]
    return order[again + 1], order[again]


def rankings_from_records(
    source: str,
    objects: np.ndarray,
    labels: np.ndarray,
    ranks: np.ndarray,
    n_objects: int,
    names: Sequence[str],
) -> Rankings:
    """NaN is not ranked, and infinity is last."""
    kept = ~np.isnan(ranks)
    objects, labels, ranks = objects[kept], labels[kept], np.nan_to_num(ranks[kept])
    check_limit(source, "labels", len(names))
    check_limit(source, "labels in one ranking", np.bincount(objects, minlength=1).max())
    check_size(source, len(ranks))
    return Rankings.from_records(objects, labels, ranks, n_objects, names=names)


def rankings_from_orders(table: Table, orders: Orders, column: int, advice: str = "") -> Rankings:
    """One ranking per row, built a block at a time, since sorting all at once takes much memory."""
    index = {name: k for k, name in enumerate(table.labels or ())}
    index = index or label_index(orders.names, table.source)
    indptr, lengths = orders.indptr.astype(np.int64), np.diff(orders.indptr)
    check_limit(table.source, "labels", len(index))
    check_limit(table.source, "labels in one ranking", lengths.max())
    check_size(table.source, indptr[-1])
    labels = np.array([index.get(name, -1) for name in orders.names], np.int32)[orders.labels]
    if (labels < 0).any():
        at = int(labels.argmin())
        name, row = (
            quoted(orders.names[orders.labels[at]]),
            int(np.searchsorted(indptr, at, "right")) - 1,
        )
        raise table.error(row, column, f"lists {name}, which the header does not declare.")

    ranks = np.empty(len(labels))
    step = max(_RANKS_AT_A_TIME // max(int(lengths.mean()), 1), 1)
    for start in range(0, len(lengths), step):
        sizes = lengths[start : start + step]
        entries = slice(indptr[start], indptr[start + len(sizes)])
        objects = np.repeat(np.arange(len(sizes)), sizes)
        keys = objects * len(index) + labels[entries]
        if (np.diff(np.sort(keys)) == 0).any():
            row, label = divmod(int(keys[repeats(keys)[0][0]]), len(index))
            raise DataError(
                f"{table.place(start + row, column)}: the order lists {quoted(list(index)[label])} "
                f"twice. Keep one of the two{advice}."
            )
        block = Rankings.from_records(
            objects, labels[entries], orders.places[entries], len(sizes), len(index)
        )
        labels[entries], ranks[entries] = block.labels, block.ranks
    return Rankings(indptr, labels, ranks, len(index), tuple(index))


def without_entries(orders: Orders, dropped: np.ndarray) -> Orders:
    """The orders less some entries, and less the names that only those used."""
    if not dropped.any():
        return orders
    kept_before = np.concatenate([[0], np.cumsum(~dropped)])
    used, labels = np.unique(orders.labels[~dropped], return_inverse=True)
    names = [orders.names[k] for k in used]
    return Orders(kept_before[orders.indptr], labels, orders.places[~dropped], names)
