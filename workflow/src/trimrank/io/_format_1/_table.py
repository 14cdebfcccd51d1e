"""Format 1: `TableRanker`."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "io._table_ranker.TableRanker": "TableRanker",
    "io._encoder.ColumnCode": "column code",
}

UPGRADES: dict[str, Callable[[Record], None]] = {}
