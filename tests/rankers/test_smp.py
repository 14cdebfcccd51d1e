import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime

from naive import smp as naive
from trimrank import Preferences, SMPRanker, aggregate
from trimrank._core.streams import new_stream
from trimrank.aggregation import METHODS
from trimrank.rankers._pair_targets import Targets, list_pairs
from trimrank.rankers.prototypes._kernels import FACTOR_RATE, mean_preferences
from trimrank.rankers.prototypes._mixture import Mixture
from trimrank.rankings import Rankings, as_rankings

FIXED = {"n_prototypes": 12, "feature_width": 0.7, "preference_width": 0.45, "random_state": 0}
WIDTHS = (1.3, 1.1)


def regions(n=400, n_labels=5, seed=0):
    """Each quadrant has its own ranking."""
    X = np.random.default_rng(seed).normal(size=(n, 2))
    rankings = np.random.default_rng(0).random((4, n_labels)).argsort(axis=1) + 1.0
    return X, rankings[2 * (X[:, 0] > 0) + (X[:, 1] > 0)]


def random_case(rng, soft, n=6, n_labels=4):
    """Features, targets for the kernels, and the same as whole matrices of shares and weights."""
    X = rng.normal(size=(n, 3)).astype(np.float32)
    if soft:
        given = (
            2 * rng.random((n, n_labels, n_labels)) * (rng.random((n, n_labels, n_labels)) < 0.6)
        )
        Y = Preferences.from_matrices(given)
        weights = Y.to_matrices() + Y.to_matrices().transpose(0, 2, 1)
        return X, Targets.of(Y), Y.to_matrices() / weights, weights
    ranks = np.where(rng.random((n, n_labels)) < 0.8, rng.integers(1, 5, (n, n_labels)), np.nan)
    shares = np.array([naive.matrix_of(row) for row in ranks])
    return X, Targets.of(as_rankings(ranks)), shares, np.ones_like(shares)


def mixture_of(centers, table, mass, rank):
    arrays = (np.array(array, np.float32, order="C") for array in (centers.T, table, mass))
    return Mixture(*arrays, *WIDTHS, 0.5, 4, rank)


def assert_same_model(mixture, centers, matrices, X, targets, shares, weights):
    np.testing.assert_allclose(mixture.centers.T, centers, atol=2e-3)
    gates = np.array([naive.gates(x, centers, WIDTHS[0]) for x in X])
    mixed = np.einsum("ik,kab->iab", gates, matrices)
    expected = np.clip(mixed, 0, 1) * (1 - np.eye(4))
    np.testing.assert_allclose(mixture.mix(mixture.gates(X)), expected, atol=2e-3)
    error = mixture.squared_error(X, targets, np.arange(len(X)))
    assert error == pytest.approx(np.nansum(weights * (shares - mixed) ** 2) / 2, rel=2e-3)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1, 3, 41]))
def test_full_form_takes_the_steps_of_its_twin(seed, soft, size):
    rng = np.random.default_rng(seed)
    X, targets, shares, weights = case = random_case(rng, soft)
    centers, upper = rng.normal(size=(size, 3)), np.triu(rng.random((size, 4, 4)) - 0.5, 1)
    matrices, mass = 0.5 + upper - upper.transpose(0, 2, 1), np.ones((size, 4, 4))
    first, second = np.triu_indices(4, 1)
    mixture = mixture_of(centers, matrices[:, first, second].T, np.ones((6, size)), rank=0)
    mixture.learn(X, targets, np.arange(len(X)), np.ones(len(X)), 0)
    for row, x in enumerate(X):
        naive.full_step(x, shares[row], weights[row], centers, matrices, mass, WIDTHS, 0.5)
    assert_same_model(mixture, centers, matrices, *case)
    won, seen = np.nansum(shares * weights, axis=0), np.nansum(weights + 0 * shares, axis=0)
    overall = ((won + 0.5) / (seen + 1))[first, second]
    np.testing.assert_allclose(mean_preferences(targets, 4), overall, atol=1e-6)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([1, 3, 17]))
def test_low_rank_form_takes_the_steps_of_its_twin(seed, soft, size):
    rng = np.random.default_rng(seed)
    X, targets, shares, weights = case = random_case(rng, soft)
    centers, (U, V) = rng.normal(size=(size, 3)), rng.normal(0, 0.3, (2, size, 4, 2))
    mass = np.ones((size, 4))
    table = np.concatenate([U, V], axis=2).reshape(size, -1).T
    mixture = mixture_of(centers, table, mass.T, rank=2)
    mixture.learn(X, targets, np.arange(len(X)), np.ones(len(X)), 0)
    for row, x in enumerate(X):
        state = centers, U, V, mass
        naive.low_rank_step(x, shares[row], weights[row], *state, WIDTHS, 0.5, FACTOR_RATE)
    matrices = [naive.from_factors(u, v) for u, v in zip(U, V, strict=True)]
    assert_same_model(mixture, centers, matrices, *case)


def test_the_twins_step_is_the_gradient_of_the_likelihood():
    rng = np.random.default_rng(0)
    x, centers, matrices = rng.normal(size=2), rng.normal(size=(3, 2)), rng.random((3, 4, 4))
    shares = naive.matrix_of(np.array([2, np.nan, 1, 3]))
    by_centers = approx_fprime(
        centers.ravel(),
        lambda flat: naive.log_likelihood(x, shares, flat.reshape(3, 2), matrices, WIDTHS),
    )
    by_matrices = approx_fprime(
        matrices.ravel(),
        lambda flat: naive.log_likelihood(x, shares, centers, flat.reshape(3, 4, 4), WIDTHS),
    )
    moved, changed, mass = centers.copy(), matrices.copy(), np.ones((3, 4, 4))
    naive.full_step(x, shares, np.ones((4, 4)), moved, changed, mass, WIDTHS, 1.0)
    np.testing.assert_allclose((moved - centers).ravel(), by_centers * WIDTHS[0] ** 2, atol=1e-5)
    step = (changed - matrices) * mass
    np.testing.assert_allclose(step.ravel(), by_matrices * WIDTHS[1] ** 2, atol=1e-5)


@pytest.mark.parametrize("as_preferences", [False, True])
def test_a_long_ranking_gives_a_fair_sample_of_its_pairs(as_preferences):
    ranks = np.random.default_rng(0).permutation(60) + 1
    Y = as_rankings([ranks])
    targets = Targets.of(Preferences.from_rankings(Y) if as_preferences else Y)
    labels, numbers = np.empty((1200, 2), np.int32), np.empty((1200, 2), np.float32)
    assert list_pairs(targets, 0, new_stream(0, 0), labels, numbers) == (1200, 1770 / 1200)
    assert (labels[:, 0] < labels[:, 1]).all()
    assert (numbers[:, 0] == (ranks[labels[:, 0]] < ranks[labels[:, 1]])).all()
    assert 15 < np.bincount(labels.ravel()).min() < np.bincount(labels.ravel()).max() < 70


def test_soft_indifferent_weighted_and_missing_entries():
    matrices = np.full((200, 5, 5), np.nan)
    matrices[:, 0, 1], matrices[:, 1, 0] = 0.8, 0.2
    matrices[:, 1, 2] = matrices[:, 2, 1] = 0.5
    matrices[::2, 2, 3], matrices[1::2, 3, 2] = 3.0, 1.0
    X = np.zeros((200, 1))
    ranker = SMPRanker(**FIXED).fit(X, Preferences.from_matrices(matrices))
    P = ranker.predict_preferences(X[:1])[0]
    np.testing.assert_allclose(
        [P[0, 1], P[1, 2], P[2, 3], P[0, 4]], [0.8, 0.5, 0.75, 0.5], atol=0.01
    )
    np.testing.assert_allclose(P + P.T, 1 - np.eye(5))
    rescaled = SMPRanker(**FIXED).fit(X, Preferences.from_matrices(matrices * 1e60))
    np.testing.assert_allclose(rescaled.predict_preferences(X[:1])[0], P, atol=1e-5)


def test_rankings_and_their_preferences_give_one_model():
    X, Y = regions()
    Y[::3, 1] = np.nan
    as_pairs = Preferences.from_rankings(as_rankings(Y))
    first, second = (SMPRanker(**FIXED).fit(X, y).predict_preferences(X) for y in (Y, as_pairs))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("method", METHODS)
def test_predictions_aggregate_the_preferences(method):
    X, Y = regions(60)
    ranker = SMPRanker(**FIXED, aggregation=method).fit(X, Y)
    orders = aggregate(ranker.predict_preferences(X), method, random_state=0)
    np.testing.assert_array_equal(ranker.predict(X).argsort(axis=1), orders)


def test_the_search_follows_the_data():
    X, Y = regions()
    noise = np.random.default_rng(1).random(Y.shape)
    sharp, smooth = (SMPRanker((1, 8), random_state=0).fit(X, y) for y in (Y, noise))
    assert (sharp.n_prototypes_, smooth.n_prototypes_) == (8, 1)
    assert sharp.score(*regions(seed=1)) > 0.9


def test_prototypes_are_in_the_units_of_the_features():
    X = np.repeat([[1000.0, 5.0], [3000.0, 5.0]], 20, axis=0)
    # With nothing ranked, no prototype has a reason to leave its row.
    ranker = SMPRanker(**FIXED).fit(X, np.full((40, 2), np.nan))
    np.testing.assert_allclose(np.sort(ranker.prototypes_, axis=0), X[[0, -1]])


@pytest.mark.parametrize("rank", [None, 2])
def test_partial_fit_keeps_learning(rank):
    X, Y = regions(2030)
    test = regions(seed=1)
    ranker = SMPRanker(**FIXED, rank=rank, n_epochs=1).partial_fit(X[:30], Y[:30])
    before = ranker.score(*test)
    for start in range(30, len(X), 100):
        ranker.partial_fit(X[start : start + 100], Y[start : start + 100])
    assert ranker.score(*test) > max(0.9, before + 0.05)
    assert ranker.partial_fit(X[:1], Y[:1]).n_rows_seen_ == 2031


def test_partial_fit_refuses_batches_that_do_not_match():
    X, Y = regions(40, 3)
    named = pd.DataFrame(Y, columns=list("abc"))
    with pytest.raises(ValueError, match="at least 12 rows"):
        SMPRanker(**FIXED).partial_fit(X[:3], Y[:3])
    ranker = SMPRanker(**FIXED).partial_fit(X, named)
    with pytest.raises(ValueError, match="had 3 labels"):
        ranker.partial_fit(X, Y[:, :2])
    with pytest.raises(ValueError, match="labels of the first batch"):
        ranker.partial_fit(X, named[list("cab")])


def test_many_labels_get_factors_that_learn_from_the_features():
    rng = np.random.default_rng(0)
    X, utility = rng.choice([-1.0, 1.0], (600, 1)), rng.normal(size=100)
    objects = np.repeat(np.arange(600), 20)
    labels = rng.random((600, 100)).argsort(axis=1)[:, :20].ravel()
    Y = Rankings.from_records(objects, labels, X[objects, 0] * utility[labels])
    ranker = SMPRanker(**FIXED).fit(X[:500], Y[:500])
    assert ranker.mixture_.table.shape == (100 * 8, 2)
    assert ranker.score(X[500:], Y[500:]) > 0.9


@pytest.mark.parametrize(
    "params",
    [
        {"n_prototypes": 0},
        {"n_prototypes": []},
        {"feature_width": -1},
        {"preference_width": [1, np.nan]},
        {"rank": "full"},
        {"n_epochs": 0},
        {"aggregation": "best"},
    ],
)
def test_a_bad_parameter_is_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        SMPRanker(**params).fit(*regions(10))
