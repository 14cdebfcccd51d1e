import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

from naive import classic as naive
from trimrank import PairwiseRanker
from trimrank.selection import RandomSelector
from trimrank.trees import ExtraTrees
from trimrank.trees._splits import ONE

seeds, votings = st.integers(0, 10_000), st.sampled_from(["soft", "hard"])


def planted(seed, n_labels=7):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(60, 3))
    utilities = X @ generator.normal(size=(3, n_labels))
    return X[:40], utilities[:40].argsort(axis=1).argsort(axis=1) + 1.0, X[40:]


@given(seeds, votings, st.integers(1, 7))
def test_it_asks_what_algorithm_11_asks(seed, voting, k):
    X, Y, new = planted(seed)
    ranker = PairwiseRanker(None, ExtraTrees(6), voting=voting, tie_order="label", random_state=0)
    top, n_asked = ranker.fit(X, Y).query_top(new, k)
    expected = [
        naive.qweighted(np.rint(ONE * votes), k) for votes in ranker.predict_preferences(new)
    ]
    assert list(zip(top.tolist(), n_asked, strict=True)) == expected


@given(seeds, votings, st.integers(1, 21), st.sampled_from(["mean", "reverse_label"]))
def test_it_equals_the_full_count_with_ties_and_few_pairs(seed, voting, n_pairs, tie_order):
    X, Y, new = planted(seed)
    Y[np.random.default_rng(seed).random(Y.shape) < 0.7] = np.nan
    options = {"voting": voting, "tie_order": tie_order, "min_support": 0, "random_state": seed}
    ranker = PairwiseRanker(RandomSelector(n_pairs), ExtraTrees(4), **options).fit(X, Y // 2)
    for k in [1, 3, 9]:
        np.testing.assert_array_equal(ranker.query_top(new, k)[0], ranker.predict_top(new, k))


def test_chunks_of_pairs_and_of_objects_change_nothing(monkeypatch):
    X, Y, new = planted(0, n_labels=70)
    ranker = PairwiseRanker(comparator=ExtraTrees(3), random_state=0, n_jobs=2).fit(X, Y)
    assert len(ranker._comparators.chunks) > 1
    monkeypatch.setattr("trimrank.rankers.pairwise._qweighted._MAX_OBJECTS", 7)
    top, n_asked = ranker.query_top(new)
    np.testing.assert_array_equal(top, ranker.predict_top(new))
    assert n_asked.mean() < len(ranker.pairs_) / 3
    assert ranker.query_top(new[:0], 2)[0].shape == (0, 2)


def test_other_comparators_are_not_called(monkeypatch):
    X, Y, new = planted(0)
    ranker = PairwiseRanker(comparator=LinearRegression()).fit(X, Y)
    expected, calls, predict = ranker.predict_top(new), [], LinearRegression.predict
    monkeypatch.setattr(LinearRegression, "predict", lambda m, X: calls.extend(X) or predict(m, X))
    top, n_asked = ranker.query_top(new)
    np.testing.assert_array_equal(top, expected)
    assert 0 < len(calls) <= n_asked.sum() < 0.7 * 21 * len(new)


def test_the_calibration_label_splits_relevant_from_irrelevant():
    X = np.random.default_rng(0).normal(size=(400, 3))
    Y = pd.DataFrame(np.where(X > 0, 1, 3), columns=list("abc")).assign(cut=2)
    ranker = PairwiseRanker(comparator=ExtraTrees(30), random_state=0).fit(X, Y)
    new = [[1, -1, 1], [-1, -1, -1], [1, 1, 1]]
    relevant, _ = ranker.query_relevant(new, "cut")
    assert [sorted(labels) for labels in relevant] == [["a", "c"], [], ["a", "b", "c"]]
    for labels, order in zip(relevant, ranker.predict_top(new, 4).tolist(), strict=True):
        assert labels == order[: order.index("cut")]
    with pytest.raises(ValueError, match="calibration must be one of the labels"):
        ranker.query_relevant(new, 3)
    with pytest.raises(ValueError, match="aggregation=None"):
        ranker.set_params(aggregation="tough").query_top(new)


def test_one_label():
    top, n_asked = PairwiseRanker().fit([[0]], [[1]]).query_top([[0]])
    assert (top.tolist(), n_asked.tolist()) == ([[0]], [0])
