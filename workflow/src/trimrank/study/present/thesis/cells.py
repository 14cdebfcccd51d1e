"""Our value for each printed cell of the thesis's tables."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from trimrank.study.planning.printed import EXPERIMENTS, RELATIVE_TO_PR
from trimrank.study.present.trimming.tables import HEADINGS
from trimrank.study.statistics.slices import pick


def read_printed(path: Path, places: list[str]) -> pd.DataFrame:
    """The printed numbers of some tables or sections."""
    printed = pd.read_csv(path, dtype={"place": str})
    return printed[printed["place"].isin(places)]


def our_cells(printed: pd.DataFrame, sets: dict[str, Any], **results: Any) -> pd.DataFrame:
    """`printed` with the columns name, n_pairs, ours and spread, from `scores` and `statistics`.

    `sets` gives each data set's `title`, values of T (`n_pairs`) and standard slice (`where`).
    """
    cells = [_cell(row, sets[row.dataset], **results) for row in printed.itertuples()]
    columns = ["name", "n_pairs", "ours", "spread"]
    return printed.join(pd.DataFrame(cells, printed.index, columns))


def _cell(
    row: Any, about: dict[str, Any], scores: Any = None, statistics: Any = None
) -> tuple[Any, ...]:
    if row.what not in EXPERIMENTS:
        value = pick(statistics, {"dataset": row.dataset})[row.what].iloc[0]
        return HEADINGS.get(row.what, "Insecure states, %"), 0, float(value), math.nan
    size = about["n_pairs"][int(row.step)]

    def runs(what: str) -> pd.Series:
        return pick(scores, about["where"] | EXPERIMENTS[what][1], n_pairs=size)["score"]

    name, ours = EXPERIMENTS[row.what][0], runs(row.what)
    if row.place in RELATIVE_TO_PR:
        name, ours = f"{name} vs PR, %", 100 * (ours + 1) / (runs("pr").mean() + 1)
    return name, size, ours.mean(), ours.std()
