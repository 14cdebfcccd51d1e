"""The methods that a calibrated ranker gains."""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from trimrank._core.checks import check_choice, check_memory
from trimrank._core.errors import InputError
from trimrank._core.stored import Choice, Maybe, Part, stored
from trimrank.rankers._base import BaseRanker
from trimrank.rankers.confidence._calibration import (
    FOR_TIES,
    USUAL,
    Calibration,
    HeldOut,
    calibrate,
)
from trimrank.rankings._convert import scores_to_ranks
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings


@stored(None, ties=Choice(True, False), calibration_=Maybe(Part(Calibration)))
class ConfidentRanker(BaseRanker):
    """A subclass has the parameters `ties` and `n_jobs`, and ends `_fit` with `_calibrate`."""

    ties: bool
    n_jobs: int | None

    def predict_pairwise(self, X: Any, pairs: Any = None) -> np.ndarray:
        """Calibrated chances that one label comes before another, given that they do not tie.

        Parameters
        ----------
        X : table of shape (n, d)
        pairs : list of T (label, label), or None for all
            Labels as in `labels_`: names if `Y` had them, else indices.

        Returns
        -------
        array of shape (n, N, N), or (n, T) with `pairs`
            `[row, i, j]` is for i before j. With `[row, j, i]` it adds up to 1, so the diagonal
            holds 0.5.
        """
        X, calibration, n_labels = self._check_new(X), self._calibration(), self.n_labels_
        if pairs is not None:
            first, second = self._label_pairs(pairs)
            check_memory(8.0 * len(X) * (len(first) + n_labels), "The chances", "Pass fewer pairs.")
            return calibration.before(self._scores(X), first, second)
        check_memory(
            (16.0 * len(X) + 200) * n_labels**2,
            f"The chances of all pairs of {n_labels:,} labels for {len(X):,} objects",
            "Choose some with pairs=, or pass fewer objects.",
        )
        first, second = np.triu_indices(n_labels, 1)
        chances = calibration.before(self._scores(X), first, second)
        matrices = np.full((len(X), n_labels, n_labels), 0.5)
        matrices[:, first, second], matrices[:, second, first] = chances, 1 - chances
        return matrices

    def predict_set(self, X: Any, coverage: float = 0.9) -> np.ndarray:
        """Flags of shape (n, N): a set of labels that holds a best one with chance `coverage`.

        The chance is an average over new objects that come about as the training rows did. A set
        always holds the first label. It holds all labels if the training rows are too few for the
        promise: fewer than coverage / (1 - coverage).
        """
        if not (isinstance(coverage, Real) and 0 < float(coverage) <= 1):
            raise InputError(f"coverage must be a share above 0 and up to 1, not {coverage!r}.")
        X, calibration = self._check_new(X), self._calibration()
        scores = self._scores(X)
        sets = calibration.sets(scores, float(coverage))
        sets[np.arange(len(X)), self._order(X, scores)[:, 0]] = True
        return sets

    def predict_chance(self, X: Any) -> np.ndarray:
        """The chance, of shape (n,), that the first label of `predict_top` is a best one."""
        X, calibration = self._check_new(X), self._calibration()
        scores = self._scores(X)
        if self.n_labels_ == 1:
            return np.ones(len(X))
        return calibration.chance(scores, self._order(X, scores)[:, 0])

    @property
    def calibration_(self) -> Calibration | None:
        """What was learned from held-out rows. One that was put off is learned now."""
        if "calibration_" not in vars(self):
            raise AttributeError("calibration_")
        if isinstance(pending := vars(self)["calibration_"], partial):
            self.calibration_ = pending()
        return vars(self)["calibration_"]

    @calibration_.setter
    def calibration_(self, value: Any) -> None:
        self.__dict__["calibration_"] = value

    def _calibrate(
        self,
        Y: Rankings | Preferences,
        held_out: HeldOut,
        seed: int,
        weights: np.ndarray | None = None,
        put_off: bool = False,
    ) -> None:
        """With `put_off`, the work waits until it is needed, and `held_out` must pickle."""
        check_choice("ties", self.ties, [True, False])
        work = partial(calibrate, Y, held_out, seed, weights, FOR_TIES if self.ties else USUAL)
        self.calibration_ = work if put_off and not self.ties else work()

    def _calibration(self) -> Calibration:
        if self.calibration_ is None:
            raise InputError(
                "This model holds no calibration, which ties and confidence need. Model files of "
                "format 1 have none: fit the model again."
            )
        return self.calibration_

    def _strict_ranks(self, X: np.ndarray, scores: np.ndarray | None) -> np.ndarray:
        """The prediction without ties. `scores` are those of `X`, if they are at hand."""
        scores = self._scores(X) if scores is None else scores
        return scores_to_ranks(scores, getattr(self, "tie_order_", None))

    def _ranks(self, X: np.ndarray, scores: np.ndarray | None = None) -> np.ndarray:
        if not self.ties or self._calibration().pairs.tie is None:
            return self._strict_ranks(X, scores)
        what = f"Finding ties among {self.n_labels_:,} labels"
        check_memory(250.0 * self.n_labels_**2, what, "Use ties=False.")
        scores = self._scores(X) if scores is None else scores
        return self._calibration().buckets(scores, self.n_jobs)

    def _top(self, X: np.ndarray, k: int) -> np.ndarray:
        return self._order(X, self._scores(X) if self.ties else None)[:, :k]

    def _order(self, X: np.ndarray, scores: np.ndarray | None) -> np.ndarray:
        """Label indices, best first; tied labels stand as they would without ties."""
        strict = self._strict_ranks(X, scores)
        return np.lexsort((strict, self._ranks(X, scores))) if self.ties else strict.argsort(axis=1)

    def _label_pairs(self, pairs: Any) -> tuple[np.ndarray, np.ndarray]:
        column = {name: k for k, name in enumerate(self.labels_.tolist())}
        advice = "pairs must be a list of (label, label), with labels as in labels_."
        try:
            found = [(column[first], column[second]) for first, second in pairs]
        except KeyError as error:
            raise InputError(f"{error.args[0]!r} is not a label. {advice}") from None
        except (TypeError, ValueError):
            raise InputError(advice) from None
        first, second = np.array(found, np.int64).reshape(-1, 2).T.copy()
        return first, second
