"""LOLIB, the linear-ordering instances of Martí, Reinelt and Duarte."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from trimrank._core.errors import InputError


def read_lolib(path: str | os.PathLike[str]) -> np.ndarray:
    """The (N, N) weights of a file that holds N, and then the matrix row by row."""
    try:
        numbers = np.array(Path(path).read_bytes().split(), dtype=np.int64)
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} must hold whole numbers only: {error}.") from None
    if len(numbers) == 0 or numbers[0] < 1 or len(numbers) != 1 + int(numbers[0]) ** 2:
        raise InputError(
            f"{path} must hold a size N and then N × N numbers, not {len(numbers):,} numbers in all. "
            "Get a fresh copy."
        )
    return numbers[1:].reshape(numbers[0], -1)


def read_best_values(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Each instance's best known value, from a CSV with the three columns named below."""
    types = {"file": str, "best_order_value": "int64", "proven_optimal": "int64"}
    try:
        table = pd.read_csv(path, usecols=list(types), dtype=types)
    except ValueError as error:
        raise InputError(f"{path} needs the filled columns {', '.join(types)}: {error}") from None
    return table.rename(columns={"file": "instance", "best_order_value": "best_known"})
