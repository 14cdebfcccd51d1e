"""From a table to its `Reading`: the layout, each column's part, and what the cells mean."""

from collections.abc import Collection, Sequence
from dataclasses import fields, replace
from typing import Any

from trimrank.io._features import infer_feature
from trimrank.io._limits import DataError, listed
from trimrank.io._options import LAYOUT_OPTIONS, MEANING_OPTIONS, ReadOptions
from trimrank.io._reading import Dialect, Feature, Reading
from trimrank.io._roles import find_bookkeeping, find_count, find_id, find_unclear_count
from trimrank.io.cells._numbers import evident_mark
from trimrank.io.cells._table import Table
from trimrank.io.layouts import Layout, choose_layout

_REMEMBERED = (*LAYOUT_OPTIONS, *MEANING_OPTIONS, "id")


def recognise(
    table: Table, side: Table | None, options: ReadOptions, kept: Sequence[str] = ()
) -> Reading:
    """`side` is the separate table of features. The columns `kept` play no part."""
    used = set(_named(options.use, "--use", table, side))
    aside = {*_named(options.ignore, "--ignore", table, side), *table.select_present(kept)}
    bookkeeping = set(find_bookkeeping(table)) - used
    layout, columns, reading = recognise_rankings(
        table, options, aside | used | bookkeeping, aside | used
    )
    rest = set(range(len(table.names))) - aside - set(columns)
    if reading.weight is not None:
        rest.discard(table.names.index(reading.weight))
    if layout.rows == "objects":
        column = id_column(table, options, sorted(rest - used))
        if column is not None:
            reading, rest = replace(reading, id=table.names[column]), rest - {column}
    rest -= bookkeeping
    roles = [k for k in columns if k is not None]
    is_weighed = reading.weight is not None or table.called("weight|count", roles)
    if layout.rows != "other" and not is_weighed:
        count = find_unclear_count(table, sorted(rest - used), roles)
        if count is not None:
            reading, rest = replace(reading, weight=table.names[count]), rest - {count}

    if side is None:
        own = sorted(rest) if layout.rows == "objects" else []
        return replace(reading, features=_features(table, own, options))
    like = reading.id or table.names[columns[0] or 0]
    key = side_id_column(side, options, like, table.joins_by_position)
    left_out = {key, *side.select_present(options.ignore), *side.select_present(kept)}
    others = [k for k in range(len(side.names)) if k not in left_out]
    features = _features(side, others, options)
    return replace(reading, features=features, features_dialect=_dialect(side))


def recognise_rankings(
    table: Table, options: ReadOptions, no_rankings: Collection[int], no_counts: Collection[int]
) -> tuple[Layout, list, Reading]:
    """The layout, its columns, and the reading of everything but the ids and the features."""
    given = pack(options, _REMEMBERED)
    options = with_implied(options, table)
    others = [k for k in range(len(table.names)) if k not in no_counts]
    weight = (
        table.select(options.weight, "--weight")[0] if options.weight else find_count(table, others)
    )
    taken = {*no_rankings, weight, *table.select_present(options.id or table.implied.get("id"))}
    taken |= {k for k in table.called("id|") if len(table.names) > 1}
    free = [k for k in range(len(table.names)) if k not in taken]
    layout, columns = choose_layout(table, free, options)
    roles = tuple(None if k is None else table.names[k] for k in columns)
    # Each team may have its "PTS", but two labels cannot have one name.
    if layout.rows != "duels" and (twins := [name for name in table.twins if name in roles]):
        raise DataError(table.twins[twins[0]])
    if weight in columns or (layout.rows == "other" and not options.weight):
        weight = None
    reading = Reading(
        dialect=_dialect(table),
        layout=layout.name,
        roles=roles,
        weight=None if weight is None else table.names[weight],
        given=given,
        settled=settle(table, layout, columns, options),
    )
    return layout, columns, reading


def settle(
    table: Table, layout: Layout, columns: Sequence, options: ReadOptions
) -> tuple[tuple[str, ...], ...]:
    """What the cells mean: as the options say, and else as the layout finds."""
    meaning: dict[str, Any] = layout.settle(table, columns, options)
    meaning.update(unpack(pack(options, MEANING_OPTIONS)))
    return pack(ReadOptions(**meaning), MEANING_OPTIONS)


def with_implied(options: ReadOptions, table: Table) -> ReadOptions:
    """The options, with those that the format lays down unless the user lays the table out."""
    if options.labels or options.columns or options.shape not in (None, table.implied.get("shape")):
        return options
    return replace(
        options, **{k: getattr(options, k) or v for k, v in table.implied.items() if k != "id"}
    )


def pack(options: ReadOptions, names: Sequence[str]) -> tuple[tuple[str, ...], ...]:
    """Some options as a `Reading` keeps them."""
    values = ((name, getattr(options, name)) for name in names)
    return tuple(
        (name, *map(str, value if isinstance(value, list | tuple) else [value]))
        for name, value in values
        if value not in (None, [], ())
    )


def unpack(packed: Sequence[Sequence[str]]) -> dict[str, Any]:
    known = {option.name for option in fields(ReadOptions)}
    return {
        name: values if len(values) > 1 else values[0] for name, *values in packed if name in known
    }


def id_column(table: Table, options: ReadOptions, free: list[int], like: str = "") -> int | None:
    """The column that names the objects."""
    return find_id(table, free, like) if options.id is None else table.select(options.id, "--id")[0]


def side_id_column(side: Table, options: ReadOptions, like: str, by_position: bool) -> int | None:
    """The column by which a table of features is joined."""
    column = id_column(side, options, list(range(len(side.names))), like)
    if column is None and not side.dialect.header_rows and side.n_distinct(0) == len(side):
        return 0
    if column is None and not by_position:
        raise DataError(
            f"{side.source}: cannot tell which column names the objects. Pass --id with one of "
            f"{listed(side.names, 20)}."
        )
    return column


def _named(names: Any, option: str, table: Table, side: Table | None) -> list[int]:
    """The table's columns that an option names. It may also name those of the features."""
    for name in [names] if isinstance(names, str) else names or []:
        if side is None or not table.select_present(name):
            (side or table).select(name, option)
    return table.select_present(names)


def _features(table: Table, columns: list[int], options: ReadOptions) -> tuple[Feature, ...]:
    codes = table.select(options.categorical, "--categorical") if columns else []
    return tuple(infer_feature(table, k, options, k in codes) for k in columns)


def _dialect(table: Table) -> Dialect:
    return replace(
        table.dialect,
        decimal=evident_mark(table) if table.dialect.delimiter or table.decimal else None,
    )
