"""One SMP-Rank model of given size and widths: how it starts, learns and predicts."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from trimrank._core.stored import (
    Array,
    Count,
    Number,
    Sizes,
    stored,
)
from trimrank.rankers._pair_targets import Targets
from trimrank.rankers.prototypes import _kernels as kernels

# The weight, in observations, with which every entry is drawn towards the model of all objects.
PRIOR_MASS = 0.1
FACTOR_MASS = 4.0
# The share of its past that an entry keeps from one epoch to the next, as the prototypes move.
MEMORY = 0.3
# In the low-rank form a step reads a sample of a long ranking's pairs.
PAIRS_PER_STEP = 1024


class Setting(NamedTuple):
    """What is chosen on training rows; the widths are relative, as in `SMPRanker`."""

    n_prototypes: int
    feature_width: float
    preference_width: float


def _n_pairs(sizes: Sizes) -> int:
    return sizes["labels"] * (sizes["labels"] - 1) // 2


@stored(
    "mixture",
    n_labels=Count("labels"),
    rank=Count("rank"),
    centers=Array(np.float32, "features", "prototypes"),
    table=Array(
        np.float32,
        lambda sizes: 2 * sizes["rank"] * sizes["labels"] or _n_pairs(sizes),
        "prototypes",
    ),
    mass=Array(
        np.float32,
        lambda sizes: sizes["labels"] if sizes["rank"] else _n_pairs(sizes),
        "prototypes",
        least=1e-30,
    ),
    feature_sigma=Number(least=1e-12, most=1e30),
    preference_sigma=Number(least=1e-12, most=1e30),
    rate=Number(least=0, most=1),
)
class Mixture(NamedTuple):
    """The prototypes, laid out as `_kernels` describes. Learning changes the arrays in place."""

    centers: np.ndarray
    table: np.ndarray
    mass: np.ndarray
    feature_sigma: float
    preference_sigma: float
    rate: float
    n_labels: int
    rank: int  # 0 for the full form

    def learn(
        self, X: np.ndarray, targets: Targets, rows: np.ndarray, pace: np.ndarray, seed: int
    ) -> None:
        """Take a step on each of `rows`, moving the centres at `pace` times the full rate."""
        train = kernels.train_low_rank if self.rank else kernels.train_full
        arrays = self.centers, self.table, self.mass
        widths = self.feature_sigma, self.preference_sigma
        train(X, targets, rows, self.rate * pace, arrays, widths, self.n_labels, self._room, seed)

    def forget(self, kept: float, overall: np.ndarray) -> None:
        """Keep a share of the weight seen so far, and renew the pull towards `overall`."""
        if self.rank:
            return
        remembered, renewed = self.mass * kept, PRIOR_MASS * (1 - kept)
        self.mass[:] = remembered + renewed
        self.table[:] = (remembered * self.table + renewed * overall[:, None]) / self.mass

    def gates(self, X: np.ndarray) -> np.ndarray:
        """P(k | x), of shape (n, K)."""
        return softmax(cdist(X, self.centers.T, "sqeuclidean") / (-2 * self.feature_sigma**2), 1)

    def squared_error(self, X: np.ndarray, targets: Targets, rows: np.ndarray) -> float:
        """The poster's soft rank loss, summed over the observed pairs of `rows`."""
        gates = self.gates(X[rows]).astype(np.float32, order="C")
        sizes = self.rank, self.n_labels, self._room
        return kernels.squared_error(gates, targets, rows, self.table, *sizes)

    def mix(self, gates: np.ndarray) -> np.ndarray:
        """The prototypes' matrices averaged with weights of shape (n, K), as shape (n, N, N)."""
        n_labels = self.n_labels
        if self.rank:
            left, right = self.table.reshape(n_labels, 2, -1).transpose(1, 0, 2).astype(np.float64)
            half = (left * np.tile(gates, self.rank)[:, None, :]) @ right.T
        else:
            half = np.zeros((len(gates), n_labels, n_labels))
            first, second = np.triu_indices(n_labels, 1)
            half[:, first, second] = gates @ self.table.T - 0.5
        # Rounded, so that a row's place in the batch cannot break a tie.
        matrices = np.clip(half - half.transpose(0, 2, 1), -0.5, 0.5).round(9) + 0.5
        matrices[:, np.arange(n_labels), np.arange(n_labels)] = 0.0
        return matrices

    @property
    def _room(self) -> int:
        return PAIRS_PER_STEP if self.rank else len(self.table)


class Problem(NamedTuple):
    """The training data, and what all candidate models share."""

    X: np.ndarray
    targets: Targets
    overall: np.ndarray  # of all objects: a preference per pair, or for factors a score per label
    n_labels: int
    rank: int
    n_epochs: int


def fit_mixture(problem: Problem, rows: np.ndarray, setting: Setting, seed: int) -> Mixture:
    """Train on `rows`, with the centres' rate falling linearly to zero."""
    rng = np.random.default_rng(seed)
    mixture = _start(problem, rng.permutation(rows), setting, rng)
    for epoch in range(problem.n_epochs):
        mixture.forget(MEMORY, problem.overall)
        pace = 1 - (epoch + np.arange(len(rows)) / len(rows)) / problem.n_epochs
        mixture.learn(problem.X, problem.targets, rng.permutation(rows), pace, seed + epoch)
    return mixture


def _start(
    problem: Problem, shuffled: np.ndarray, setting: Setting, rng: np.random.Generator
) -> Mixture:
    """Centres on distinct random rows, each with the preferences of all objects."""
    sample = problem.X[shuffled[: 4 * setting.n_prototypes + 200]]
    distinct = np.sort(np.unique(sample, axis=0, return_index=True)[1])
    centers = sample[distinct[: setting.n_prototypes]]
    size = len(centers)
    spacing = 1.0
    if size > 1:
        # To the second nearest, because the nearest may be the row itself.
        distances = np.partition(cdist(sample[:300], centers, "sqeuclidean"), 1, axis=1)[:, 1]
        spacing = max(float(np.sqrt(distances.mean())), 1e-3)

    if problem.rank:
        factors = rng.normal(0, 0.05, (problem.n_labels, 2, problem.rank, size))
        # With U = scores and V = 1, the first term is Q[k, l] = 1/2 + score[k] - score[l].
        factors[:, 0, 0], factors[:, 1, 0] = problem.overall[:, None], 1.0
        table, mass = factors.reshape(-1, size), np.full((problem.n_labels, size), FACTOR_MASS)
    else:
        table = np.repeat(problem.overall[:, None], size, axis=1)
        mass = np.full(table.shape, PRIOR_MASS)
    typical_pairs = max(float(problem.targets.pair_counts.mean()), 1.0)
    return Mixture(
        np.array(centers.T, order="C"),
        table.astype(np.float32),
        mass.astype(np.float32),
        setting.feature_width * spacing,
        setting.preference_width * typical_pairs**0.25,
        # So a step changes the gate's exponent about equally at every width.
        min(setting.feature_width**2, 1.0),
        problem.n_labels,
        problem.rank,
    )
