"""Reading the publishers' plain tables."""

from pathlib import Path
from typing import Any

import pandas as pd

from trimrank._core.errors import InputError


def read_raw_table(
    folder: str | Path,
    name: str,
    n_columns: int,
    text_columns: tuple[int, ...] = (),
    **options: Any,
) -> pd.DataFrame:
    """The headerless table `name` under `folder`, all whole numbers but for `text_columns`."""
    path = Path(folder) / name
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Put the publisher's file there, unchanged.")
    types = {column: str if column in text_columns else "int64" for column in range(n_columns)}
    try:
        table = pd.read_csv(path, header=None, dtype=types, keep_default_na=False, **options)
        if table.shape[1] != n_columns:
            raise InputError(f"{table.shape[1]} columns instead of {n_columns}")
    except ValueError as error:
        raise InputError(
            f"{path} is not as its publisher wrote it ({str(error).strip()}). Get a fresh copy."
        ) from None
    return table
