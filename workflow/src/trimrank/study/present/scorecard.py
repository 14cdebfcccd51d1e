"""The rows that `check` jobs return, and the scorecard that lists them."""

import math
from typing import Any

import pandas as pd

CELL_VERDICTS = ("reproduced", "consistent", "calibrated", "differs")
CLAIM_VERDICTS = ("holds", "undecided", "fails")
NOT_JUDGED = "not judged"
_HEADINGS = {
    **{"paper": "Paper", "place": "Place", "dataset": "Data", "what": "What"},
    **{"printed": "Paper's value", "ours": "Ours", "spread": "Our SD", "low": "From", "high": "To"},
    **{"rule": "Tolerance or test", "verdict": "Verdict"},
}


def scorecard_row(
    paper: str,
    place: str,
    dataset: str,
    what: str,
    *,
    ours: float,
    rule: str,
    verdict: str,
    printed: float = math.nan,
    spread: float = math.nan,
    interval: tuple[float, float] = (math.nan, math.nan),
) -> dict[str, Any]:
    """One row. With `printed` it is a cell of the paper; without, a claim and `ours` its effect."""
    if verdict not in (*CELL_VERDICTS, *CLAIM_VERDICTS, NOT_JUDGED):
        raise ValueError(f"{verdict!r} is not a verdict.")
    numbers = map(float, (printed, ours, spread, *interval))
    return dict(zip(_HEADINGS, (paper, place, dataset, what, *numbers, rule, verdict), strict=True))


def scorecard(checks: pd.DataFrame) -> pd.DataFrame:
    """All rows, under readable headings."""
    table = checks[list(_HEADINGS)].copy()
    whole = (table["printed"] % 1 == 0) & (table["ours"] % 1 == 0)
    for column in ("printed", "ours"):
        values = [
            int(v) if is_count else v for v, is_count in zip(table[column], whole, strict=True)
        ]
        table[column] = pd.Series(values, index=table.index, dtype=object)
    return table.rename(columns=_HEADINGS)


def verdict_counts(cells: pd.DataFrame) -> pd.DataFrame:
    """How many cells got each verdict, by place for a paper with many data sets, else by data set."""
    few_sets = cells.groupby("paper")["dataset"].transform("nunique") <= 6
    group = cells["dataset"].where(few_sets, cells["place"]).rename("Cells of")
    counts = pd.crosstab([cells["paper"].rename("Paper"), group], cells["verdict"])
    shown = [verdict for verdict in (*CELL_VERDICTS, NOT_JUDGED) if verdict in counts]
    return counts[shown].rename(columns=str.capitalize).reset_index()
