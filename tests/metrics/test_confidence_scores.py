import numpy as np
import pytest
from sklearn.metrics import brier_score_loss

from trimrank.metrics._confidence import confidence_rows
from trimrank.rankings import as_rankings


class Forecaster:
    """A label with a lower index comes first with a chance of 0.8; the set is labels 0 and 1."""

    def __init__(self, n_labels):
        self.labels_ = np.arange(n_labels)

    def predict_pairwise(self, X, pairs=None):
        chances = 0.5 + 0.3 * np.sign(self.labels_ - self.labels_[:, None])
        return np.stack([chances if pairs is None else chances[*np.transpose(pairs)]] * len(X))

    def predict_set(self, X, coverage):
        return np.tile(self.labels_ < 2, (len(X), 1))


@pytest.mark.parametrize("n_labels", [3, 60])
def test_chances_and_sets_are_scored_on_what_the_truth_orders(n_labels):
    ranks = np.full((3, n_labels), np.nan)
    ranks[:, :3] = [[2, 1, 2], [np.nan, 2, 1], [1, 1, 1]]
    scores = confidence_rows(Forecaster(n_labels), ranks, as_rankings(ranks))
    brier = [brier_score_loss([0, 1], [0.8, 0.8]), 0.64, np.nan]
    np.testing.assert_allclose(scores["brier"], brier)
    np.testing.assert_array_equal(scores["coverage"], [1, 0, np.nan])
    np.testing.assert_array_equal(scores["set_size"], [2, 2, np.nan])
    assert confidence_rows(object(), ranks, as_rankings(ranks)) == {}
