"""WEKA's ARFF, and the RANKING attribute that WEKA-LR adds in its XARFF."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from trimrank.io._limits import DataError, check_limit, quoted
from trimrank.io.cells._names import identifier
from trimrank.io.cells._table import Table
from trimrank.io.formats._damage import blaming_the_file
from trimrank.io.formats._parquet import typed_cells

_ATTRIBUTE = re.compile(r"""(?i)\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*?)\s*""")
_NUMERIC = ("numeric", "real", "integer")


def is_arff(start: list[str]) -> bool:
    first = next((line for line in map(str.strip, start) if line and line[0] != "%"), "%")
    is_all_comment = first == "%" and len(start) >= 200
    return is_all_comment or bool(re.match(r"(?i)@(relation|attribute)\s", first))


def open_arff(lines: Iterable[str], source: str) -> Table:
    """Rows are numbered from the first under @data."""
    import arff

    declared: list[tuple[str, str]] = []
    with blaming_the_file(source, "ARFF file"):
        try:
            rows = arff.loads("\n".join(_plain_arff(lines, declared)))["data"]
        except arff.ArffException as error:
            raise DataError(f"{source}: this is not valid ARFF: {quoted(error)}.") from None
        check_limit(source, "columns", len(declared))
        check_limit(source, "cells", len(rows) * len(declared))
        names = [name.strip("'\"") for name, _ in declared]
        table = Table(source, "ARFF", names, [], np.arange(1, len(rows) + 1), decimal="point")
        for k, (_, kind) in enumerate(declared):
            stored = pa.float64() if kind.lower().startswith(_NUMERIC) else pa.string()
            cells = typed_cells(pa.array([row[k] for row in rows], stored))
            table.columns.append(replace(cells, is_category=kind.startswith("{")))
    rankings = [k for k, (_, kind) in enumerate(declared) if kind.lower().startswith("ranking")]
    if len(rankings) == 1:
        listing = declared[rankings[0]][1].partition("{")[2].rpartition("}")[0]
        labels = (identifier(label.strip().strip("'\"")) for label in listing.split(","))
        table.labels = list(dict.fromkeys(filter(None, labels))) or None
        table.implied = {"shape": "orders", "labels": [names[rankings[0]]]}
    return table


def _plain_arff(lines: Iterable[str], declared: list[tuple[str, str]]) -> Iterator[str]:
    """The lines with only types that the library knows; `declared` gets the names and true types."""
    for line in map(str.strip, lines):
        if found := _ATTRIBUTE.fullmatch(line):
            declared.append((found[1], found[2]))
            kind = "NUMERIC" if found[2].lower().startswith(_NUMERIC) else "STRING"
            # Nominal values stay, since a sparse row leaves out the first of them.
            yield f"@attribute a{len(declared)} {found[2] if found[2][:1] == '{' else kind}"
        else:
            yield "@relation data" if line.lower().startswith("@relation") else line
