"""Training rows as the online learners read them: what each row compares."""

from typing import NamedTuple

import numpy as np

from trimrank._core.jit import kernel
from trimrank._core.streams import below
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings


class Examples(NamedTuple):
    """Row `i` mentions the labels `labels[indptr[i]:indptr[i + 1]]`.

    With `has_records`, it compares the winners and losers of `record_ptr[i]:record_ptr[i + 1]`,
    which count within its own labels. Otherwise it compares every pair, by `merits`.
    """

    indptr: np.ndarray
    labels: np.ndarray
    merits: np.ndarray  # float32: 1 for a row's best label, down to 0 for its worst
    has_records: bool
    record_ptr: np.ndarray
    winners: np.ndarray
    losers: np.ndarray
    weights: np.ndarray  # float32, scaled so that a compared pair has 1 on average

    @classmethod
    def of(cls, Y: Rankings | Preferences) -> "Examples":
        rankings = as_rankings(Y)
        objects = rankings.objects
        merits = 1 - (rankings.ranks - 1) / np.maximum(rankings.lengths[objects] - 1, 1)
        entries = rankings.indptr.copy(), rankings.labels.copy(), merits.astype(np.float32)
        if isinstance(Y, Rankings):
            nothing = np.empty(0, dtype=np.int64)
            return cls(*entries, False, nothing, nothing, nothing, np.empty(0, dtype=np.float32))
        codes, owners = objects * Y.n_labels + rankings.labels, Y.objects
        winners, losers = (
            np.searchsorted(codes, owners * Y.n_labels + side) for side in (Y.winners, Y.losers)
        )
        pairs = np.minimum(winners, losers) * len(codes) + np.maximum(winners, losers)
        weights = Y.weights / (Y.weights.sum() or 1) * len(np.unique(pairs))
        first = rankings.indptr[owners]
        records = Y.indptr.copy(), winners - first, losers - first, weights.astype(np.float32)
        return cls(*entries, True, *records)

    @property
    def useful_rows(self) -> np.ndarray:
        """The rows that mention at least two labels."""
        return np.flatnonzero(np.diff(self.indptr) > 1)


@kernel
def shuffle(rows: np.ndarray, stream: np.ndarray) -> None:
    """Put `rows` in random order, in place."""
    for place in range(1, len(rows)):
        other = below(stream, place + 1)
        rows[place], rows[other] = rows[other], rows[place]
