"""Features that once spoiled predictions without a word."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from small_rankers import NAMES, small_ranker
from trimrank.rankers._guard import FeatureGuard, Guarding
from trimrank.rankings import as_rankings

N_TRAIN = 200
rng = np.random.default_rng(0)
X, NOISE = rng.normal(size=(400, 3)), rng.normal(size=(400, 1))
IDS = np.arange(400.0)[:, None]
SLOPES = rng.normal(size=(3, 5))


def ranked(utilities):
    return (-utilities).argsort(axis=1).argsort(axis=1) + 1.0


Y = ranked(X @ SLOPES)


def fit(name, features):
    # The thesis's trees keep a running id, and need their default number to average it out.
    n_trees = 500 if name == "ExtremelyRandomizedRanker" else 25
    return small_ranker(name, n_estimators=n_trees, comparator=None).fit(
        features[:N_TRAIN], Y[:N_TRAIN]
    )


def score(ranker, features):
    return ranker.score(features[N_TRAIN:], Y[N_TRAIN:])


@cache
def plain_score(name):
    return score(fit(name, X), X)


@pytest.mark.parametrize("name", NAMES)
class TestEveryRanker:
    def test_a_sentinel_in_an_irrelevant_feature_changes_little(self, name):
        ranker = fit(name, np.hstack([X, NOISE]))
        usual = score(ranker, np.hstack([X, NOISE]))
        assert score(ranker, np.hstack([X, 0 * NOISE - 999])) > usual - 0.015

    def test_a_running_id_changes_little(self, name):
        features = np.hstack([X, IDS])
        assert score(fit(name, features), features) > plain_score(name) - 0.025

    @pytest.mark.parametrize("features", [1.7e9 + 10 * X, 1e-60 * X], ids=["offset", "tiny"])
    def test_the_origin_and_the_unit_do_not_matter(self, name, features):
        assert score(fit(name, features), features) == pytest.approx(plain_score(name), abs=0.01)


def guard_of(features, ranks=Y, against=Guarding.ALL):
    return FeatureGuard.of(features, as_rankings(ranks), against)


def dropped(features, ranks=Y):
    return np.flatnonzero(np.ptp(guard_of(features, ranks).apply(features), axis=0) == 0).tolist()


@pytest.mark.parametrize(
    "column",
    [IDS, -IDS, rng.permutation(IDS), 1.7e9 + 37.5 * IDS, IDS // 7],
    ids=["rising", "falling", "shuffled", "clock", "days"],
)
def test_ids_and_clocks_are_dropped(column):
    assert dropped(np.hstack([X, column])) == [3]


def test_the_id_of_a_sorted_file_is_dropped_and_the_key_is_kept():
    order = X[:, 0].argsort()
    assert dropped(np.hstack([X[order], IDS]), Y[order]) == [3]


@pytest.mark.parametrize(
    "utilities",
    [
        X @ SLOPES + IDS / 200 * np.arange(5),
        X @ SLOPES * np.sign(IDS - 200),
        X @ SLOPES + 2 * np.sin(IDS / 3) * np.arange(5),
    ],
    ids=["trend", "interaction", "season"],
)
def test_a_counter_that_matters_is_kept(utilities):
    assert dropped(np.hstack([X, IDS]), ranked(utilities)) == []


def test_features_that_are_ranks_are_no_ids():
    assert dropped(np.hstack([X, rng.normal(size=(400, 5))]).argsort(0).argsort(0) + 0.0) == []


def test_a_wild_value_keeps_its_side_if_the_feature_matters():
    guard = guard_of(np.hstack([X, NOISE]))
    low, high = guard.apply(np.array([[-999.0] * 4, [999.0] * 4]))
    assert (low[:3] < X.min(axis=0)).all()
    assert (high[:3] > X.max(axis=0)).all()
    assert low[3] == high[3] == np.median(NOISE)


def test_a_long_tail_does_not_hide_a_sentinel_on_the_other_side():
    skewed = np.exp(3.5 * NOISE)
    assert skewed.max() > 2 * 999
    guard = guard_of(np.hstack([X, skewed]))
    assert guard.apply(np.array([[0, 0, 0, -999.0]]))[0, 3] == np.median(skewed)


def test_zeros_among_timestamps_do_not_hide_them():
    times = np.where(IDS % 9 == 0, 0, 1.7e9 + 10 * X[:, :1])
    assert len(np.unique(guard_of(times).apply(times).astype(np.float32))) == len(np.unique(times))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(8, 400), st.floats(1e-9, 1e9))
def test_the_thesiss_trees_see_ordinary_features_bit_for_bit(seed, n_rows, unit):
    random = np.random.default_rng(seed)
    columns = [random.normal(5, 1, (400, 2)), random.lognormal(0, 3, (400, 1)), IDS, IDS % 2]
    features = unit * np.hstack(columns)[:n_rows]
    guard = guard_of(features, Y[:n_rows], Guarding.EXTRA_TREES)
    np.testing.assert_array_equal(guard.apply(features), features)
