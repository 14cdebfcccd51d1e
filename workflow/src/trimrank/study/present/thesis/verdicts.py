"""The scorecard's cells: each printed number beside ours, with a verdict."""

from pathlib import Path
from typing import Any

import pandas as pd

from trimrank.study.planning.printed import PAPER
from trimrank.study.planning.thesis import TITLES
from trimrank.study.present.names import SETTINGS
from trimrank.study.present.scorecard import NOT_JUDGED, scorecard_row
from trimrank.study.present.thesis.cells import cell_identity, our_cells, place_name, read_printed
from trimrank.study.present.thesis.grid import best_settings, soft_wins

_TOLERANCES = {
    "movielens": {"score": 0.01, "percent": 2, "count": 0},
    "omib": {"score": 0.03, "percent": 5, "count": 0},
}
_CALIBRATED = {"omib": ("insecure", "label", "reverse_label", "mean"), "sushi_3": ("mean",)}
_UNITS = {"score": "Spearman correlation", "percent": "percent", "count": "count"}
_ROUNDING = 1e-9


def judge_cells(
    printed: Path,
    places: list[str],
    sets: dict[str, Any],
    stand_ins: bool,
    scores: pd.DataFrame,
    statistics: pd.DataFrame,
    sample_scores: pd.DataFrame,
    sample_statistics: pd.DataFrame,
) -> pd.DataFrame:
    """The job: the result cells of `places`."""
    theirs = read_printed(printed, places)
    cells = our_cells(
        theirs,
        sets,
        scores=scores,
        statistics=statistics.groupby("dataset", as_index=False).first(),
    )
    redrawn = theirs[theirs["dataset"].isin(sample_scores["dataset"])]
    samples = pd.concat(
        our_cells(
            redrawn,
            sets,
            scores=own,
            statistics=sample_statistics[sample_statistics["sample"] == number],
        )["ours"]
        for number, own in sample_scores.groupby("sample")
    ).groupby(level=0)
    cells = cells.assign(low=samples.min(), high=samples.max(), n_samples=samples.size())
    cells["spread"] = samples.std().combine_first(cells["spread"])

    rows = []
    for cell in cells.itertuples():
        rule, verdict = ("Stand-in data", NOT_JUDGED) if stand_ins else judge(cell)
        numbers = {
            "printed": cell.value,
            "ours": cell.ours,
            "spread": cell.spread,
            "interval": (cell.low, cell.high),
        }
        rows.append(
            scorecard_row(
                PAPER,
                *cell_identity(cell),
                unit=_UNITS[cell.kind],
                is_size=cell.kind == "count",
                rule=rule,
                verdict=verdict,
                **numbers,
            )
        )
    return pd.DataFrame(rows)


def judge(cell: Any) -> tuple[str, str]:
    """The rule that applies to a cell, and its verdict."""
    if cell.what in _CALIBRATED.get(cell.dataset, ()):
        return "Fitted to", "calibrated"
    if cell.dataset not in _TOLERANCES:
        inside = cell.low - _ROUNDING <= cell.value <= cell.high + _ROUNDING
        return (
            f"Range of {cell.n_samples:.0f} redrawn samples",
            "consistent" if inside else "differs",
        )
    tolerance = _TOLERANCES[cell.dataset][cell.kind]
    rule = f"Within {tolerance:g}" if tolerance else "Exactly"
    success = "reproduced" if cell.dataset == "movielens" else "consistent"
    return rule, success if abs(cell.ours - cell.value) <= tolerance + _ROUNDING else "differs"


def list_unjudged(
    printed: Path, scores: pd.DataFrame, statistics: pd.DataFrame, timings: pd.DataFrame
) -> pd.DataFrame:
    """The job: printed numbers for which no tolerance makes sense, beside ours."""
    best = best_settings(scores, statistics).set_index(["dataset", "voting"])
    rows = []
    for cell in read_printed(printed, ["5.2.2", "5.3"]).itertuples():
        if cell.place == "5.3":
            voting, column = cell.what.split()
            what, ours = (
                f"{SETTINGS[column]}, {voting} votes",
                best.loc[(cell.dataset, voting), column],
            )
        else:
            what, ours = "Settings at which soft votes win, %", soft_wins(scores)[cell.dataset]
        rule = (
            "No tolerance: a best setting among near ties"
            if cell.place == "5.3"
            else "No tolerance: one sample only"
        )
        rows.append((cell.place, TITLES[cell.dataset], what, cell.value, ours, rule))
    theirs = read_printed(printed, ["A.1"]).set_index(["dataset", "what"])["value"]
    for run in timings.itertuples():
        sizes = f"{run.n_ranked} of {run.n_labels}"
        ratio = theirs[sizes, f"{run.truth} naive"] / theirs[sizes, f"{run.truth} optimised"]
        what = f"Naive over optimised time, {sizes} labels, {run.truth} order"
        rows.append(
            (
                "A.1",
                "Timings",
                what,
                ratio,
                run.naive / run.optimised,
                "No tolerance: other code and hardware",
            )
        )
    return pd.DataFrame(
        scorecard_row(
            PAPER,
            place_name(place),
            dataset,
            what,
            printed=value,
            ours=ours,
            unit={"5.3": "count", "5.2.2": "percent", "A.1": "ratio"}[place],
            rule=rule,
            verdict=NOT_JUDGED,
        )
        for place, dataset, what, value, ours, rule in rows
    )
