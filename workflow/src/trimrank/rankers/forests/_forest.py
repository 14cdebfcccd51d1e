"""One forest for all labels, blended with a linear model."""

from typing import Any, NamedTuple

import numpy as np

from trimrank._core.checks import check_choice, check_count, check_memory
from trimrank._core.seeds import resolve_seed
from trimrank._core.stored import (
    Array,
    Count,
    ListOf,
    Maybe,
    Part,
    stored,
)
from trimrank.rankers._base import BaseRanker
from trimrank.rankers._decoder import Decoder, fit_decoder
from trimrank.rankers._factors import fit_factors
from trimrank.rankers._guard import Guarding
from trimrank.rankers._least_squares import residual_ranks
from trimrank.rankers.baselines._hodge import hodge_scores
from trimrank.rankers.forests._blend import NODE_SIZES, Blend, Grow, fit_blend
from trimrank.rankers.forests._utility import Scaling
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.trees._label_forest import LabelTree, grow_forest, leaf_means, out_of_bag_means

# Up to here the leaves vote on every pair, which costs at most 12 pairs a label.
FEW_LABELS = 25
BAG_SHARE = 0.8
MAX_BAG = 50_000
SPECIALISTS = 0.5


@stored(
    "low-rank forest",
    values=Array(np.float32, "rows", "signals"),
    forest=ListOf(Part(LabelTree), least=1),
    node_size=Count(),
    scaling=Part(Scaling, sets=("width",)),
    slopes=Array(np.float64, "width", "signals"),
    decoder=Part(Decoder),
)
class LowRank(NamedTuple):
    """For many labels: the forest and a ridge predict an object's factors, which are decoded."""

    forest: list[LabelTree]
    node_size: int
    values: np.ndarray  # float32 (n, r): what the ridge leaves of the factors
    scaling: Scaling
    slopes: np.ndarray  # (d, r)
    decoder: Decoder

    def scores(self, X: np.ndarray, n_jobs: int | None) -> np.ndarray:
        """Scores of shape (n, N)."""
        means = leaf_means(self.forest, X, self.values, self.node_size, n_jobs)
        return self.decoder.scores(means + self.scaling.apply(X) @ self.slopes)


@stored("ForestRanker", model_=Maybe(Part(Blend, LowRank)))
class ForestRanker(BaseRanker):
    """The accurate default: one forest of randomised trees for all labels, and a linear model.

    Its cost is linear in the labels. It takes missing ranks, ties and `Preferences`, and tunes its
    leaf size, its penalty and the blend on training rows that each part did not see.

    Up to 25 labels, the leaves and the linear model vote on pairs. With more, they predict at most
    16 factors of the ranking, and a ridge per label adds those to the order of `HodgeRanker`.

    Parameters
    ----------
    n_estimators : int
        Trees.
    linear : bool
        Whether to blend in the linear model.
    random_state : None, int or NumPy generator
    n_jobs : int or None
        Threads for the trees; the result does not depend on it.

    Examples
    --------
    >>> X = np.linspace(0, 1, 40)[:, None]
    >>> Y = np.where(X < 0.5, [1, 2, 3], [3, 1, 2])
    >>> ForestRanker(random_state=0).fit(X, Y).predict([[0.1], [0.9]])
    array([[1, 2, 3],
           [3, 1, 2]])
    """

    _takes_preferences = True
    _guarding = Guarding.ALL

    def __init__(
        self,
        n_estimators: int = 150,
        *,
        linear: bool = True,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.linear = linear
        self.random_state = random_state
        self.n_jobs = n_jobs

    def _fit(self, X: np.ndarray, Y: Rankings | Preferences) -> None:
        n_trees = check_count("n_estimators", self.n_estimators)
        check_choice("linear", self.linear, [True, False])
        seed = resolve_seed(self.random_state)
        compares = np.diff(Y.indptr) >= (2 if isinstance(Y, Rankings) else 1)
        X, Y = X[compares], Y[compares]
        n_pairs = Y.n_labels * (Y.n_labels - 1) // 2
        few = Y.n_labels <= FEW_LABELS
        check_memory(
            30.0 * n_trees * min(len(X), MAX_BAG)
            + (80.0 * len(X) * n_pairs if few else 20e3 * Y.n_labels + 100.0 * Y.indptr[-1]),
            f"A forest of {n_trees} trees on {len(X):,} objects and {Y.n_labels:,} labels",
            "Use fewer trees, objects or labels.",
        )

        def grow(X: np.ndarray, targets: np.ndarray, pilot: bool = False) -> list[LabelTree]:
            return grow_forest(
                X,
                targets,
                n_trees=-(-n_trees // 5) if pilot else n_trees,
                bag_size=int(np.clip(BAG_SHARE * len(X), 1, MAX_BAG)),
                n_candidates=max(20, round(X.shape[1] ** 0.5)),
                min_split=NODE_SIZES[1] if pilot or not few else NODE_SIZES[0],
                seed=seed + pilot,
                specialists=0 if few else SPECIALISTS,
                n_jobs=self.n_jobs,
            )

        self.model_: Blend | LowRank | None = None
        if len(X) and few:
            self.model_ = fit_blend(X, Y, grow, self.linear, np.random.default_rng(seed))
        elif len(X):
            self.model_ = _fit_low_rank(X, Y, grow, self.linear, seed)

    def _scores(self, X: np.ndarray) -> np.ndarray:
        if self.model_ is None or not len(X):
            return np.zeros((len(X), self.n_labels_))
        return self.model_.scores(X, self.n_jobs)


def _fit_low_rank(
    X: np.ndarray, Y: Rankings | Preferences, grow: Grow, linear: bool, seed: int
) -> LowRank:
    prior, rankings = hodge_scores(Y), as_rankings(Y)
    factors = fit_factors(rankings, residual_ranks(rankings, prior), seed).embedding
    factors -= factors.mean(axis=0)
    scaling = Scaling.of(X)
    standard = scaling.apply(X) * linear
    slopes, held_out = _leave_one_out_ridge(standard, factors)
    values = (factors - standard @ slopes).astype(np.float32)
    forest = grow(X, values)

    def error(rows: np.ndarray, size: int) -> float:
        means = out_of_bag_means(forest, X, values, rows, size)
        return float(((held_out[rows] + means - factors[rows]) ** 2).sum())

    everyone = np.arange(len(X))
    tuning = everyone[:: -(-len(X) // 3000)]
    size = min([*NODE_SIZES[1:], len(X) + 1], key=lambda size: error(tuning, size))
    signals = held_out + out_of_bag_means(forest, X, values, everyone, size)
    decoder = fit_decoder(signals, rankings, prior, seed)
    return LowRank(forest, size, values, scaling, slopes, decoder)


def _leave_one_out_ridge(X: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes for the best penalty, and what each row gets from the other rows."""
    variances, axes = np.linalg.eigh(X.T @ X)
    rotated = X @ axes
    moments = rotated.T @ targets
    trials = []
    for penalty in np.logspace(0, 6, 13):
        inverse = 1 / (np.maximum(variances, 0) + penalty)
        slopes = inverse[:, None] * moments
        errors = (targets - rotated @ slopes) / (1 - rotated**2 @ inverse)[:, None]
        trials.append((float((errors**2).sum()), axes @ slopes, targets - errors))
    return min(trials, key=lambda trial: trial[0])[1:]
