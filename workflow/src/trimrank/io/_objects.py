"""New objects for a fitted model: finding its features and its labels in another file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank.io._features import feature_frame, row_ids
from trimrank.io._layout import find_id, find_layout
from trimrank.io._limits import DataError, counted, listed, quoted
from trimrank.io._options import ReadOptions
from trimrank.io._preflib import is_preflib
from trimrank.io._read import RankingData, read
from trimrank.io._table import plain_name, read_table
from trimrank.io._text import read_bytes
from trimrank.rankings._rankings import Rankings


def read_objects(
    path: str, model: Any, options: ReadOptions
) -> tuple[pd.DataFrame, str, list[str]]:
    """The features that `model` needs, with a summary and notes. Other columns are passed over."""
    content = read_bytes(Path(path))
    if is_preflib(path, content):
        data = read(path, encoding=options.encoding)
        return model_features(data.X, model, path), data.summary, []
    table = read_table(content, path, options)
    wanted = getattr(model, "feature_names_in_", None)
    if wanted is None:
        try:
            taken = set(find_layout(table, options).columns)
        except DataError:
            taken = set()
        column = find_id(table, options.id, taken)
        columns = [k for k in range(len(table.names)) if k not in taken and k != column]
    else:
        columns = sorted(set(match_names(wanted, table.names)) - {-1})
        like = getattr(model, "read_options_", {}).get("id", "")
        column = find_id(table, options.id, set(columns), like)
    X = model_features(feature_frame(table, columns).set_axis(row_ids(table, column)), model, path)
    for code in getattr(model, "codes_", []):
        if code.kind == "number" and all(isinstance(x, str) for x in X[code.name].dropna()):
            words = np.flatnonzero(X[code.name].notna())
            table.note(words, f"{quoted(code.name)} holds text, which is read as a missing number.")
    ids = "numbered from 1" if column is None else f"named in {quoted(X.index.name)}"
    lines = [f"{path}: {table.kind}", f"{counted(len(X), 'object')}, {ids}"]
    lines.append(f"{counted(X.shape[1], 'feature')}: {listed(X.columns)}".removesuffix(": "))
    return X, "\n  ".join(lines), table.notes


def read_test(path: str, model: Any, **options: Any) -> RankingData:
    """Known rankings, read as the model's were: its features, and its labels before any others."""
    if not options.keys() & {"shape", "labels", "columns"}:
        options = getattr(model, "read_options_", {}) | options
    data = read(path, **options)
    names, known = list(data.Y.names or ()), model.labels_.tolist()
    columns = np.array(match_names(names, known))
    if model.labels_.dtype.kind in "iu" and len(names) == len(known):
        columns = np.arange(len(names))
    if (columns < 0).all():
        raise DataError(f"{path} ranks {listed(names, 4)}, but the model knows {listed(known, 4)}.")
    unknown = [name for name, column in zip(names, columns, strict=True) if column < 0]
    columns[columns < 0] = len(known) + np.arange(len(unknown))
    Y: Any = data.Y
    if isinstance(Y, Rankings):
        Y = Y.from_records(Y.objects, columns[Y.labels], Y.ranks, len(Y), names=known + unknown)
    else:
        pairs = columns[Y.winners], columns[Y.losers]
        Y = Y.from_records(Y.objects, *pairs, Y.weights, len(Y), names=known + unknown)
    return replace(data, X=model_features(data.X, model, path), Y=Y)


def model_features(X: pd.DataFrame, model: Any, source: str) -> pd.DataFrame:
    """The columns of `X` that `model` was fitted on, under its names and in its order."""
    wanted = getattr(model, "feature_names_in_", None)
    if wanted is None:
        if X.shape[1] != model.n_features_in_:
            raise DataError(
                f"{source}: the model was fitted on {model.n_features_in_} unnamed features, and "
                f"the file has {X.shape[1]}: {listed(X.columns)}."
            )
        return X.set_axis(range(X.shape[1]), axis=1)
    found = match_names(wanted, list(X.columns))
    if -1 in found:
        raise DataError(
            f"{source}: the model needs the feature columns "
            f"{listed(name for name, k in zip(wanted, found, strict=True) if k < 0)}. Add them, empty "
            "if they are unknown. With a separate table of features, pass that to predict, and as "
            "--features to evaluate."
        )
    return X.iloc[:, found].set_axis(list(wanted), axis=1)


def match_names(wanted: Any, present: list[Any]) -> list[int]:
    """Each wanted name's position, if need be in another case or spacing; -1 if it is absent."""
    wanted, present = list(map(str, wanted)), list(map(str, present))
    exact = {name: k for k, name in enumerate(present)}
    claimed = set(wanted)
    loose = {plain_name(name): k for name, k in exact.items() if name not in claimed}
    loose.pop("", None)
    return [exact[name] if name in exact else loose.pop(plain_name(name), -1) for name in wanted]
