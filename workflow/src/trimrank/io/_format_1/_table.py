"""Format 1: `TableRanker`, which kept a code per column and some of `fit`'s options."""

from collections.abc import Callable

from trimrank._core.stored import Record

NAMES = {
    "io._table_ranker.TableRanker": "TableRanker",
    "io._encoder.ColumnCode": "feature",
}


def _feature(record: Record) -> None:
    # The median is all that is known of the training values' range.
    fill = record.fields["fill"]
    unknown = {"title": "", "decimal": None, "dates": None, "unit": "", "rare_terms": ()}
    record.fields.update(unknown, low=fill, high=fill)


def _table_ranker(record: Record) -> None:
    if "codes_" not in record.fields:
        return
    options = dict(record.fields.pop("read_options_", {}))
    dialect = {"encoding": None, "delimiter": None, "decimal": None, "header_rows": 1}
    reading = {
        "features": tuple(record.fields.pop("codes_")),
        "dialect": Record("dialect", dialect),
        "features_dialect": None,
        "layout": None,
        "roles": (),
        "id": options.get("id"),
        "weight": None,
        "given": tuple((k, v) if isinstance(v, str) else (k, *v) for k, v in options.items()),
        "settled": (),
    }
    record.fields["reading_"] = Record("reading", reading)
    del record.fields["feature_names_in_"]


UPGRADES: dict[str, Callable[[Record], None]] = {"feature": _feature, "TableRanker": _table_ranker}
