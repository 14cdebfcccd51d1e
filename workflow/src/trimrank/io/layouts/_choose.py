"""Asking every layout about a table, and choosing among those that fit."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

from trimrank.io._limits import DataError, listed
from trimrank.io._options import ReadOptions
from trimrank.io.cells._table import Table
from trimrank.io.layouts._base import Evidence, Layout, Match


@cache
def layouts() -> dict[str, Layout]:
    """Every layout of this package, by name."""
    found = {}
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if not module.name.startswith("_"):
            for kind in vars(import_module(f"{__package__}.{module.name}")).values():
                if isinstance(kind, type) and issubclass(kind, Layout) and kind is not Layout:
                    found[kind.name] = kind()
    return dict(sorted(found.items()))


def choose_layout(table: Table, free: list[int], options: ReadOptions) -> tuple[Layout, list]:
    """The layout and its columns: by the options, and else by the strongest evidence."""
    candidates = [x for x in layouts().values() if options.shape in (None, x.shape)]
    if options.columns and {layout.option for layout in candidates} != {"columns"}:
        shapes = dict.fromkeys(x.shape for x in layouts().values() if x.option == "columns")
        raise DataError(f"--columns needs {' or '.join(f'--shape {x}' for x in shapes)}.")
    option = "columns" if all(layout.option == "columns" for layout in candidates) else "labels"
    if named := _named_columns(table, option, options):
        answers = [(x, x.accept(table, named, options)) for x in candidates if x.option == option]
    else:
        answers = [(layout, layout.find(table, free, options)) for layout in candidates]
    fitting = [(layout, match) for layout, match in answers if match is not None]
    fitting.sort(key=lambda entry: _precedence(*entry))
    if not fitting:
        raise DataError(
            f"{table.source}: {_advice(option, options)} The columns are {listed(table.names, 20)}."
        )
    (layout, match), *others = fitting
    if match.doubt:
        raise DataError(f"{table.source}: {match.doubt}")
    if match.remark:
        table.remark(match.remark)
    for other, rival in others:
        if rival.evidence >= Evidence.CLEAR and not _used(rival) & _used(match):
            table.remark(
                f"{table.listed(sorted(_used(rival)), 4)} could also be the rankings. To read them "
                f"so, pass --shape {other.shape} with --{other.option}."
            )
    return layout, match.columns


def _precedence(layout: Layout, match: Match) -> tuple[int, int]:
    """With equal evidence, the widest ranking of a row's own; two teams may be its features."""
    return -match.evidence, -len(match.columns) if layout.rows == "objects" else 0


def _used(match: Match) -> set[int]:
    return set(match.columns) - {None}


def _named_columns(table: Table, option: str, options: ReadOptions) -> list[int]:
    named = table.select(getattr(options, option), f"--{option}")
    if option == "labels" and len(named) > 2:
        # A pattern or a range may sweep up columns that have another part.
        others = [options.id, options.weight, *([] if options.features else [options.ignore])]
        taken = {k for names in others for k in table.select_present(names)}
        named = [k for k in named if k not in taken and table.names[k]]
    return named


def _advice(option: str, options: ReadOptions) -> str:
    if option == "columns":
        roles = next(x.roles for x in layouts().values() if x.shape == options.shape)
        return f"name the columns with --columns {roles}."
    if options.shape not in (None, "ranks", "orders"):
        return f"this is not a table of the shape {options.shape}; docs/own-data.md shows one."
    return (
        "cannot tell which columns hold the rankings. Name them with --labels (a rank column per "
        "label, or a column of orders such as tea > coffee), pass --shape long or --shape pairs "
        "with --columns, or pass --shape transposed if each row is a label."
    )
