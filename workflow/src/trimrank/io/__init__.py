"""Users' files: tables of rankings in, models and predictions out. See docs/own-data.md."""

from trimrank._core.lazy import lazy_names

_HOMES = {
    "DataError": "_limits",
    "RankingData": "_read",
    "Reading": "_reading",
    "TableRanker": "_table_ranker",
    "load": "_models",
    "read": "_read",
    "read_new": "_new_rows",
    "read_test": "_new_rows",
    "save": "_models",
}
__all__ = sorted(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
