"""A data set of an own study, with the rows that its folds must keep together."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy

from trimrank._core.errors import InputError
from trimrank.io._read import read
from trimrank.study.planning.experiments import OwnTable
from trimrank.study.sources.named import load
from trimrank.study.sources.stored import OwnData


def read_table(table: OwnTable, files: list[str], raw: Path) -> OwnData:
    """`files` are the table and, if there is one, that of the features."""
    if table.named:
        named = load(table.named, raw)
        X = pd.DataFrame(named.X, columns=list(named.feature_names), dtype=float)
        data = OwnData(table.name, X, named.Y, [f"the named set {table.named.source}"])
        ids, (groups, folds) = X.index, (getattr(named, key, None) for key in ("groups", "folds"))
    else:
        columns = [column for column in (table.groups, table.folds) if isinstance(column, str)]
        given: dict[str, Any] = dict(zip(("path", "features"), files, strict=False))
        given |= {"keep": columns} if columns else {}
        found = read(**given, **table.options)
        reading = [*map(str.strip, found.summary.split("\n")), *(f"note: {n}" for n in found.notes)]
        data, ids = OwnData(table.name, found.X, found.Y, reading, found.weights), found.X.index
        groups, folds = (
            _column(found, column, table.name) for column in (table.groups, table.folds)
        )

    if table.groups:
        data = _grouped(data, [ids, *([] if groups is None else [groups])])
    if table.folds and folds is not None:
        data = _folded(data, pd.factorize(np.asarray(folds), sort=True)[0])
    return data


def _column(found: Any, column: str | bool, name: str) -> pd.Series | None:
    if not isinstance(column, str):
        return None
    cells = found.kept[column]
    if (is_empty := cells.isna() | (cells == "")).any():
        row = found.X.index[is_empty.to_numpy().argmax()]
        raise InputError(f'"{name}": the column "{column}" is empty for object {row}. Fill it in.')
    return cells


def _grouped(data: OwnData, keys: list[Any]) -> OwnData:
    """Rows that share any of `keys`, directly or through other rows, are one group."""
    n_rows = len(data.X)
    codes = [pd.factorize(np.asarray(key), use_na_sentinel=False)[0] for key in keys]
    firsts = np.concatenate([np.unique(code, return_index=True)[1][code] for code in codes])
    rows = np.tile(np.arange(n_rows), len(keys))
    links = scipy.sparse.coo_array((np.ones(len(rows)), (rows, firsts)), (n_rows, n_rows))
    n_groups, groups = scipy.sparse.csgraph.connected_components(links, directed=False)
    if n_groups == n_rows:
        return data
    told = (
        f"folds keep rows of the same {'id' if len(keys) == 1 else 'group'} together ({n_groups:,})"
    )
    return data._replace(groups=groups, reading=[*data.reading, told])


def _folded(data: OwnData, folds: np.ndarray) -> OwnData:
    if not folds.any():
        raise InputError(f'"{data.name}": the given folds are all the same. Give at least two.')
    if data.groups is not None and pd.Series(folds).groupby(data.groups).nunique().max() > 1:
        raise InputError(
            f'"{data.name}": the given folds part rows of the same id or group, so a method would be '
            "tested on what it has seen. Mend the folds, or set groups: false if that is meant."
        )
    return data._replace(folds=folds, reading=[*data.reading, f"{folds.max() + 1} given folds"])
