"""Selected sets of pairs, and their file."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from trimrank.study.store import read_arrays, write_arrays


class Selection(NamedTuple):
    """The repeats of one search."""

    setting: dict[str, Any]  # columns of the scores
    seeds: list[int]
    train_scores: list[float]  # the proxy score of each set
    codes: np.ndarray  # (repeats, T), or fewer columns if there were fewer candidates


def save_selections(path: str | Path, selections: Iterable[Selection]) -> None:
    listed = list(selections)
    arrays = {f"codes-{at}": selection.codes for at, selection in enumerate(listed)}
    write_arrays(path, {**arrays, "searches": json.dumps([selection[:3] for selection in listed])})


def load_selections(path: str | Path) -> list[Selection]:
    with read_arrays(path) as arrays:
        searches = enumerate(json.loads(arrays["searches"].item()))
        return [Selection._make([*search, arrays[f"codes-{at}"]]) for at, search in searches]
