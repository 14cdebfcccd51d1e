"""A user's file as a cached artifact. Features stay unencoded, for each fold to encode its own."""

import dataclasses
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trimrank.io._read import read
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.study.store import read_arrays


class OwnData(NamedTuple):
    """What `convert` stored."""

    name: str
    X: pd.DataFrame
    Y: Rankings | Preferences
    reading: list[str]


def convert(
    name: str, options: dict[str, Any], file: Path, features: Path | None = None
) -> dict[str, Any]:
    """Read the file, and say how on the terminal."""
    data = read(file, features=features, **options)
    notes = [f"note: {note}" for note in data.notes]
    print(f"Read {data.summary}", *notes, sep="\n")
    numbers = data.X.select_dtypes(float)
    about = {
        "name": name,
        "reading": [line.strip() for line in data.summary.split("\n")] + notes,
        "columns": list(data.X),
        "texts": {key: data.X[key].tolist() for key in data.X if key not in numbers},
        "codes": list(data.X.select_dtypes("category")),
        "names": data.Y.names,
    }
    Y = {key: value for key, value in vars(data.Y).items() if isinstance(value, np.ndarray)}
    return {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "X": numbers.to_numpy(),
        **Y,
    }


def load_own(path: Path) -> OwnData:
    """Read what `convert` returned."""
    with read_arrays(path) as arrays:
        about = json.loads(arrays["about"].tobytes())
        kind: Any = Rankings if "ranks" in arrays else Preferences
        parts = [arrays[field.name] for field in dataclasses.fields(kind) if field.name in arrays]
        numeric = [key for key in about["columns"] if key not in about["texts"]]
        X = pd.DataFrame(arrays["X"], columns=numeric)
    for key, cells in about["texts"].items():
        X[key] = pd.Series(cells, dtype="category" if key in about["codes"] else object)
    Y = kind(*parts, len(about["names"]), tuple(about["names"]))
    return OwnData(about["name"], X[about["columns"]], Y, about["reading"])
