"""Quick tests of whether the rankings depend on a feature.

A feature stands for a few cosine waves over its quantiles, so its scale and its tails do not
matter. The rankings stand for a few columns of centred ranks. If a wave is independent of them, the
sum of its squared covariances with those columns is about a scaled chi-square.
"""

import numpy as np
from scipy import sparse
from scipy.special import chdtri

from trimrank.rankings._rankings import Rankings

# With fewer rows, even a strong feature could go unnoticed.
MIN_ROWS = 30
# How often a test finds a dependence that is not there.
FALSE_ALARMS = 1e-3
N_WAVES = 3
_MOST_COLUMNS = 16


class Evidence:
    """Some training rows, as `waves` of shape (n, d, N_WAVES) and `targets` of shape (n, q)."""

    def __init__(self, X: np.ndarray, Y: Rankings) -> None:
        self.X, self.targets = X, rank_columns(Y)
        angles = np.pi * _quantiles(X).astype(np.float32)
        self.waves = _standardised(
            np.cos(angles[:, :, None] * np.arange(1, N_WAVES + 1, dtype="f"))
        )

    def matters(self) -> np.ndarray:
        """For each feature, whether the rankings depend on it alone."""
        return self.strengths(self.waves).max(axis=1) > self._threshold(N_WAVES)

    def interacts(self, column: int) -> bool:
        """Whether the effect of another feature changes along this one."""
        products = _standardised(self.waves[:, [column]] * self.waves[:, :, [0]])
        return bool(self.strengths(products).max() > self._threshold(products[0].size))

    def strengths(self, waves: np.ndarray) -> np.ndarray:
        """The targets' sum of squares that each of `waves`, of shape (n, ...), explains."""
        return np.square(np.tensordot(self.targets.astype(np.float32), waves, (0, 0))).sum(axis=0)

    def explained(self, columns: list[int]) -> float:
        """The share of variance that these features explain together, adjusted for their number."""
        design = self.waves[:, columns].reshape(len(self.X), -1).astype(np.float64)
        slopes, _, rank, _ = np.linalg.lstsq(design, self.targets, rcond=1e-4)
        left = np.square(self.targets - design @ slopes).sum() / np.square(self.targets).sum()
        return float(1 - left * (len(design) - 1) / (len(design) - 1 - rank))

    def _threshold(self, n_tests: int) -> float:
        covariance = self.targets.T @ self.targets / (len(self.targets) - 1)
        total, squares = covariance.trace(), np.square(covariance).sum()
        if squares == 0:
            return np.inf
        return float(squares / total * chdtri(total**2 / squares, FALSE_ALARMS / n_tests))


def rank_columns(Y: Rankings) -> np.ndarray:
    """Centred ranks with 0 for "not ranked", or for many labels a few random mixtures of them."""
    heights = 0.5 - Y.ranks / (Y.lengths[Y.objects] + 1)
    means = np.bincount(Y.labels, heights, Y.n_labels) / np.maximum(
        np.bincount(Y.labels, minlength=Y.n_labels), 1
    )
    table = sparse.csr_array((np.round(heights - means[Y.labels], 9), Y.labels, Y.indptr), Y.shape)
    if Y.n_labels <= _MOST_COLUMNS:
        return table.toarray()
    return table @ np.random.default_rng(0).standard_normal((Y.n_labels, _MOST_COLUMNS))


def _quantiles(X: np.ndarray) -> np.ndarray:
    """Each value's mean place in its column, from 0 to 1."""
    places = np.empty(X.shape[::-1])
    for column, values in enumerate(X.T):
        _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
        places[column] = (np.cumsum(counts) - counts / 2)[group]
    return places.T / len(X)


def _standardised(waves: np.ndarray) -> np.ndarray:
    """Mean 0 and length 1 along the rows, or zeros for a constant."""
    centred = waves - waves.mean(axis=0, dtype=np.float64).astype(waves.dtype)
    lengths = np.sqrt(np.square(centred).sum(axis=0))
    return centred / np.where(lengths > 1e-4, lengths, np.inf)
