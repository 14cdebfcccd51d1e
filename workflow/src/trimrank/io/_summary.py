"""Telling the user how a file was read."""

import numpy as np

from trimrank.io._apply import Objects
from trimrank.io._limits import counted, listed
from trimrank.io._reading import Reading
from trimrank.io._recognise import unpack
from trimrank.io._roles import find_bookkeeping
from trimrank.io.cells._names import plain_name
from trimrank.io.cells._table import Table
from trimrank.rankings._rankings import Rankings


def summarise(table: Table, side: Table | None, reading: Reading, objects: Objects) -> str:
    """A few lines, all but the first indented."""
    Y, features = objects.Y, [feature.name for feature in reading.features]
    lines = [f"{table.source}: {table.kind}", *objects.lines]
    parts = {*reading.roles, reading.id, reading.weight, *([] if side else features)}
    unused = [k for k, name in enumerate(table.names) if name not in parts]
    if side or objects.shape in ("long", "pairs"):
        lines += [f"not used: {table.listed(unused)} (features come from --features)"] * bool(
            unused
        )
    elif bookkeeping := sorted(set(unused) & set(find_bookkeeping(table))):
        lines.append(
            f"bookkeeping, and no features unless you pass --use: {table.listed(bookkeeping)}"
        )
    if side:
        lines.append(f"feature table: {side.source} ({side.kind})")
    lines.append(
        f"{counted(len(Y), 'object')}, {counted(Y.n_labels, 'label')}: {listed(Y.names or ())}"
    )
    if isinstance(Y, Rankings):
        lines += _gaps(Y, unpack(reading.settled).get("unranked") == "last")
    lines.append(describe_features(features))
    return "\n  ".join(lines)


def describe_features(names: list) -> str:
    return f"{counted(len(names), 'feature')}: {listed(names)}".removesuffix(": ")


def _gaps(Y: Rankings, last: bool) -> list[str]:
    lines = []
    if partial := int((Y.lengths < Y.n_labels).sum()):
        fate = (
            "tied last (else --unranked unknown)"
            if last
            else "unknown (for top-k lists, pass --unranked last)"
        )
        lines.append(f"labels left out, by {counted(partial, 'object')}: {fate}")
    if not last and (single := int((Y.lengths == 1).sum())):
        lines.append(
            f"only one label, and so nothing to learn or score: {counted(single, 'object')}"
        )
    never = np.flatnonzero(np.bincount(Y.labels, minlength=Y.n_labels) == 0)
    if len(never) and Y.names:
        lines.append(f"never ranked: {listed(Y.names[k] for k in never)}")
    return lines


def note_alike_labels(table: Table, names: tuple[str, ...]) -> None:
    """Two spellings of one label would split its evidence."""
    spellings: dict[str, str] = {}
    for name in names:
        earlier = spellings.setdefault(plain_name(name), name)
        if earlier != name:
            table.remark(f"{listed([earlier, name])} are spelled alike, but read as two labels.")
            return
