"""LRANN, the RankNet-style network, constraint classification and trees."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from naive import classic as naive
from trimrank import ConstraintRanker, LRANNRanker, Preferences, RankNetRanker, TreeRanker
from trimrank.rankers.forests._tree import best_split
from trimrank.rankers.utility._examples import Examples
from trimrank.rankers.utility._network import random_layers, train_network
from trimrank.rankings import as_rankings

seeds = st.integers(0, 10_000)


def messy(seed, n_rows=12, n_labels=5):
    """Standardised features, and ranks with ties and gaps."""
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(n_rows, 3))
    Y = generator.choice([1, 2, 3, 4, np.nan], (n_rows, n_labels))
    Y[0] = np.arange(n_labels)
    return (X - X.mean(axis=0)) / X.std(axis=0), Y


def exclusive_or(n_rows, seed):
    X = np.random.default_rng(seed).uniform(-1, 1, (n_rows, 2))
    return X, np.where((X.prod(axis=1) > 0)[:, None], [1, 2, 3, 4], [4, 3, 1, 2])


@settings(max_examples=12)
@given(seeds, st.sampled_from([(), (3,), (8, 17), (35, 2, 7)]), st.booleans())
def test_training_follows_the_gradient_of_the_loss(seed, hidden, pairwise_loss):
    X, Y = messy(seed, n_rows=6)
    start = random_layers([3, *hidden, 5], seed)
    loss = naive.pair_loss if pairwise_loss else naive.squared_loss
    options = {"pairwise_loss": pairwise_loss, "n_epochs": 2, "learning_rate": 0.3, "seed": seed}
    network = train_network(X, Examples.of(as_rankings(Y)), start, **options)
    expected = naive.train_network(X, Y, start, loss, 2, 0.3, seed)
    for layer, plain in zip(network.layers, expected, strict=True):
        np.testing.assert_allclose(layer, plain, atol=1e-4)


@given(seeds)
def test_ranknet_learns_the_same_from_rankings_as_from_their_pairs(seed):
    X, Y = messy(seed)
    ranker = RankNetRanker(n_epochs=5, random_state=seed)
    from_pairs = ranker.fit(X, Preferences.from_rankings(as_rankings(Y))).predict_scores(X)
    np.testing.assert_allclose(from_pairs, ranker.fit(X, Y).predict_scores(X), atol=1e-4)


@given(seeds)
def test_constraint_classification_equals_algorithm_5(seed):
    X, Y = messy(seed, n_rows=25)
    last, mean, by_rounding = naive.perceptron(np.column_stack([X, np.ones(25)]), Y, 3, seed)
    assume(not by_rounding)
    for average, expected in [(False, last), (True, mean)]:
        ranker = ConstraintRanker(3, average, random_state=seed).fit(X, Y)
        np.testing.assert_allclose(ranker.weights_, expected, atol=1e-9)
        assert not ranker.converged_


@pytest.mark.parametrize("as_pairs", [False, True])
def test_the_perceptron_stops_once_it_meets_every_constraint(as_pairs):
    generator = np.random.default_rng(0)
    X = generator.normal(size=(20, 3))
    Y = (X @ generator.normal(size=(3, 4))).argsort(axis=1).argsort(axis=1) + 1
    given = Preferences.from_rankings(as_rankings(Y)) if as_pairs else Y
    ranker = ConstraintRanker(max_epochs=5000, random_state=0).fit(X, given)
    assert ranker.converged_
    assert ranker.n_epochs_ < 5000
    assert (ranker.predict(X) == Y).all()


def test_lrann_refits_the_architecture_that_validates_best():
    X, Y = exclusive_or(300, seed=0)
    ranker = LRANNRanker((1, 2), (1, 10), learning_rate=0.3, random_state=0).fit(X, Y)
    depth, size = np.unravel_index(ranker.validation_scores_.argmax(), (2, 2))
    assert ranker.architecture_ == ((1, 2)[depth], (1, 10)[size])
    assert ranker.architecture_[1] == 10
    alone = LRANNRanker(*ranker.architecture_, learning_rate=0.3, random_state=0).fit(X, Y)
    assert (alone.predict_scores(X) == ranker.predict_scores(X)).all()


@pytest.mark.parametrize(
    "ranker",
    [
        LRANNRanker(1, 10, learning_rate=0.3, random_state=0),
        RankNetRanker(learning_rate=0.2, random_state=0),
        TreeRanker(),
    ],
)
def test_what_no_linear_model_can_learn(ranker):
    assert ranker.fit(*exclusive_or(400, seed=0)).score(*exclusive_or(200, seed=1)) > 0.85


@settings(max_examples=15)
@given(seeds)
def test_a_tree_takes_the_split_that_equation_3_4_prefers(seed):
    X, Y = messy(seed)
    X = X.round(1)
    feature, threshold = best_split(X, as_rankings(Y), np.arange(12), 1, 64)
    purity = naive.purity(Y, X[:, feature] <= threshold)
    assert purity == pytest.approx(naive.best_purity(X, Y), abs=1e-3)


def test_a_tree_keeps_to_its_limits():
    X, _ = messy(0, n_rows=60)
    Y = np.random.default_rng(0).random((60, 9)).argsort(axis=1) + 1
    assert (TreeRanker(min_samples_split=2).fit(X, Y).predict(X) == Y).all()
    assert len(TreeRanker(max_depth=1).fit(X, Y).tree_.leaf_ranks) == 2
    assert len(TreeRanker(min_samples_split=61).fit(X, Y).tree_.leaf_ranks) == 1
    predicted = TreeRanker(min_samples_leaf=7).fit(X, Y).predict(X)
    assert 7 <= np.unique(predicted, axis=0, return_counts=True)[1].min() < 30


def test_a_tree_separates_adjacent_floats():
    X, Y = [[np.nextafter(1, 0)], [1.0]], [[1, 2], [2, 1]]
    assert TreeRanker(min_samples_split=2).fit(X, Y).predict(X).tolist() == Y


@pytest.mark.parametrize(
    ("ranker", "message"),
    [
        (LRANNRanker(hidden_layers=()), "hidden_layers is empty"),
        (LRANNRanker(layer_sizes=(5, 0)), "layer_sizes"),
        (LRANNRanker(learning_rate=0), "learning_rate"),
        (RankNetRanker(n_epochs=0.5), "n_epochs"),
        (RankNetRanker(learning_rate=3e38, random_state=0), "diverged"),
        (ConstraintRanker(max_epochs=0), "max_epochs"),
        (TreeRanker(min_samples_split=1), "min_samples_split"),
    ],
)
def test_bad_parameters_are_named(ranker, message):
    with pytest.raises(ValueError, match=message):
        ranker.fit(*messy(0))
