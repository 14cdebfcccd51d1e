"""Features that only count the rows. New rows continue the count, where nothing was learned."""

import numpy as np
from scipy.special import ndtri

from trimrank.rankers._guard._relevance import FALSE_ALARMS, N_WAVES, Evidence, rank_columns
from trimrank.rankings._rankings import Rankings

# More columns than this that look like counters are data, such as features turned into ranks.
MOST_IDS = 4
# A counter tells nothing new if the other features explain all but this share of its effect.
OWN_SHARE = 0.1
# Measured whole numbers would repeat this often, by the birthday problem; ids never do.
_EXPECTED_REPEATS = 7
_FEWEST_STEPS = 10


def running_ids(
    X: np.ndarray, Y: Rankings, rows: np.ndarray, evidence: Evidence
) -> tuple[list[int], list[int]]:
    """The columns that look like an id or a clock in the distinct `rows`, and those of no use."""
    sample = evidence.X
    steps = np.diff(sample, axis=0)
    rises, falls = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    clocks = (np.minimum(rises, falls) == 0) & (rises + falls >= _FEWEST_STEPS)
    could_count = (sample == sample.round()).all(axis=0) & (rises + falls == len(steps))
    counters = [int(c) for c in np.flatnonzero(could_count) if _counts(X[rows, c])]
    suspects = sorted({*counters, *np.flatnonzero(clocks).tolist()})
    if not 0 < len(suspects) <= MOST_IDS or len(suspects) == np.count_nonzero(rises + falls):
        return suspects, []
    matters, targets = evidence.matters(), rank_columns(Y[rows])

    def is_useless(column: int) -> bool:
        if matters[column]:
            # In a sorted file the id follows the rankings, and the other features tell the same.
            return column in counters and _is_redundant(column, counters, evidence)
        in_order = targets[np.argsort(X[rows, column], kind="stable")]
        return not evidence.interacts(column) and not _neighbours_agree(in_order)

    return suspects, list(filter(is_useless, suspects))


def _counts(values: np.ndarray) -> bool:
    """Whether whole numbers lie too densely to be all different by chance."""
    is_dense = len(values) ** 2 / 2 > _EXPECTED_REPEATS * np.ptp(values)
    return bool(is_dense) and len(np.unique(values)) == len(values)


def _is_redundant(column: int, counters: list[int], evidence: Evidence) -> bool:
    strongest = np.argsort(-evidence.strengths(evidence.waves).sum(axis=1), kind="stable").tolist()
    room = min(len(evidence.X) // (4 * N_WAVES), 40)
    others = [other for other in strongest if other not in counters][:room]
    gain = evidence.explained([*others, column]) - evidence.explained(others)
    return gain < OWN_SHARE * evidence.explained([column])


def _neighbours_agree(targets: np.ndarray) -> bool:
    """Whether consecutive rows rank alike, as with a season that is too short for the waves."""
    spread = np.sqrt(np.square(targets.T @ targets).sum() / len(targets))
    return bool((targets[1:] * targets[:-1]).sum() > -ndtri(FALSE_ALARMS) * spread)
