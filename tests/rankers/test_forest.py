import numpy as np
import pytest
from scipy.optimize import minimize

from trimrank import ForestRanker, HodgeRanker, Preferences
from trimrank._core import checks
from trimrank.datasets import make_sparse
from trimrank.metrics import kendall_score
from trimrank.rankers.forests._utility import Outcomes, _Problem
from trimrank.rankings._convert import scores_to_ranks

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (700, 3))


def tau(Y, **params):
    ranker = ForestRanker(30, random_state=0, **params).fit(X[:350], Y[:350])
    return kendall_score(Y[350:], ranker.predict(X[350:]))


def test_the_linear_part_recovers_a_linear_rule_that_trees_cannot():
    Y = scores_to_ranks(X @ np.random.default_rng(1).normal(size=(3, 5)))
    assert tau(Y) > 0.98 > 0.95 > tau(Y, linear=False)


def test_the_trees_find_what_no_linear_rule_can():
    assert tau(np.where(X[:, :1] * X[:, 1:2] > 0, [1, 2, 3, 4], [4, 3, 1, 2])) > 0.9


def test_pairwise_majorities_win_over_mean_ranks():
    # Label 0 beats each rival 3 times in 5, yet label 1 has the better mean rank.
    Y = np.array([[1, 2, 3, 4]] * 60 + [[4, 1, 2, 3]] * 40)
    ranker = ForestRanker(20, random_state=0).fit(np.zeros((100, 1)), Y)
    assert ranker.predict([[0]]).tolist() == [[1, 2, 3, 4]]


def test_one_preference_per_object_is_enough():
    rng = np.random.default_rng(2)
    utilities = X @ rng.normal(size=(3, 4))
    pairs = np.argsort(rng.random((700, 4)), axis=1)[:, :2]
    ordered = np.take_along_axis(pairs, np.argsort(-np.take_along_axis(utilities, pairs, 1)), 1)
    ranker = ForestRanker(20, random_state=0).fit(
        X, Preferences.from_records(range(700), *ordered.T)
    )
    assert ranker.score(X, scores_to_ranks(utilities)) > 0.9


@pytest.mark.parametrize("linear", [True, False])
def test_many_sparse_labels_beat_the_prior(linear):
    data = make_sparse(900, n_labels=80, n_ranked=12)
    train, test = data[:700], data[700:]
    ours, prior = (
        ranker.fit(train.X, train.Y).score(test.X, test.Y)
        for ranker in (ForestRanker(40, linear=linear, random_state=0), HodgeRanker())
    )
    assert ours > prior + 0.15


def test_the_linear_part_minimises_its_loss_with_ties_and_weights():
    rng = np.random.default_rng(3)
    terms, penalty = rng.normal(size=(30, 2)), 0.01
    margins, weights = rng.choice([-1, 0, 0.5, 1], (30, 3)), rng.integers(3, size=(30, 3))

    def huber(lead):
        return np.where(lead < -1, -2 * lead, np.maximum(1 - lead, 0) ** 2 / 2)

    def loss(flat):
        utilities = terms @ flat.reshape(2, 3)
        lead = utilities[:, [0, 0, 1]] - utilities[:, [1, 2, 2]]
        each = (1 + margins) / 2 * huber(lead) + (1 - margins) / 2 * huber(-lead)
        return (weights * each).mean() + penalty * flat @ flat / 2

    problem = _Problem(terms, Outcomes(margins.astype("f4"), weights.astype("f4"), 3))
    found = problem.solve(penalty, np.zeros((2, 3)), 100)
    np.testing.assert_allclose(found.ravel(), minimize(loss, np.zeros(6)).x, atol=2e-3)


def test_more_features_than_the_linear_part_takes():
    rng = np.random.default_rng(4)
    wide = rng.normal(size=(60, 1)) + rng.normal(size=(60, 300)) / 10
    Y = np.where(wide[:, :1] > 0, [1, 2], [2, 1])
    assert ForestRanker(5, random_state=0).fit(wide[:40], Y[:40]).score(wide[40:], Y[40:]) >= 0.8


def test_too_little_memory_is_refused_before_the_work(monkeypatch):
    monkeypatch.setattr(checks, "available_memory", lambda: 1000)
    with pytest.raises(MemoryError, match="150 trees on 700 objects and 3 labels"):
        ForestRanker().fit(X, scores_to_ranks(X))
