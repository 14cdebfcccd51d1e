"""The settings of the default comparator."""

from sklearn.base import BaseEstimator

from trimrank._core.checks import check_count
from trimrank._core.stored import (
    stored,
)
from trimrank.trees._pair_forests import Growth, count_tries


@stored("ExtraTrees")
class ExtraTrees(BaseEstimator):
    """Extremely randomised trees, as the comparator of a pairwise ranker.

    Algorithm 17 in Hiard (2012), after Geurts, Ernst and Wehenkel (2006). This object holds the
    settings; the ranker grows the forests of all pairs in one compiled routine.

    Parameters
    ----------
    n_estimators : int
        Trees per pair (M), at most 30,000.
    max_features : "sqrt", "all", int or float
        Random splits tried per node (K): the square root of the number of features rounded to
        nearest, all of them, a count, or a share.
    min_samples_split : int
        Nodes with fewer rows (n_min) are leaves.

    Examples
    --------
    >>> from trimrank import PairwiseRanker
    >>> ranker = PairwiseRanker(comparator=ExtraTrees(n_estimators=10), random_state=0)
    >>> ranker.fit([[0], [1]], [[1, 2], [2, 1]]).predict([[1]])
    array([[2, 1]])
    """

    def __init__(
        self,
        n_estimators: int = 500,
        max_features: str | float = "sqrt",
        min_samples_split: int = 2,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.min_samples_split = min_samples_split

    def _growth(self, n_features: int) -> Growth:
        """The validated settings for data with `n_features`."""
        return Growth(
            check_count("n_estimators", self.n_estimators),
            count_tries(self.max_features, n_features),
            check_count("min_samples_split", self.min_samples_split, minimum=2),
        )
