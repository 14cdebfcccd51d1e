import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn_metrics

from naive import metrics as naive
from samples import random_ranks, seeds
from trimrank._core.errors import InputError
from trimrank.metrics import kendall_score, ndcg_score, regret, tau_x_score, top_k_score
from trimrank.rankings import Preferences, as_rankings


def known_parts(truth, prediction):
    rows = zip(truth, prediction, ~np.isnan(truth), strict=True)
    return [(t[known], p[known]) for t, p, known in rows if known.sum() > 1]


@given(seeds)
def test_tau_x_is_the_product_of_score_matrices(seed):
    truth, prediction = random_ranks(seed), random_ranks(seed + 1, missing=0)
    expected = [naive.tau_x(*row) for row in known_parts(truth, prediction)]
    assume(expected)
    assert tau_x_score(truth, prediction) == pytest.approx(np.mean(expected))
    pairs = Preferences.from_rankings(as_rankings(truth))
    assert tau_x_score(pairs, prediction) == pytest.approx(np.mean(expected))


def test_tau_x_gives_the_values_in_scikit_lrs_documentation():
    truth, prediction = [[1, 2, 2], [2, 2, 1], [2, 1, 2]], [[2, 1, 2], [2, 2, 1], [1, 2, 2]]
    assert tau_x_score(truth, prediction) == pytest.approx(1 / 9)
    assert tau_x_score([[1, 1, 2], [1, 2, 3]], [[1, 1, 2], [1, 1, 1]]) == 0.5


def test_tau_x_is_kendalls_tau_without_ties_and_rewards_a_complete_tie():
    rng = np.random.default_rng(0)
    true, predicted = rng.permutation(9), rng.permutation(9)
    expected = stats.kendalltau(true, predicted).statistic
    assert tau_x_score([true], [predicted]) == pytest.approx(expected)
    assert tau_x_score([[1, 1, 1]], [[2, 2, 2]]) == 1
    assert tau_x_score([[1, 1, 1]], [[1, 2, 3]]) == 0


@pytest.mark.parametrize("k", [1, 3])
def test_hit_rate_agrees_with_scikit_learn(k):
    truth, prediction = np.random.default_rng(k).random((2, 200, 6))
    expected = sklearn_metrics.top_k_accuracy_score(truth.argmin(axis=1), -prediction, k=k)
    assert top_k_score(truth, prediction, k) == pytest.approx(expected)


@given(seeds, st.sampled_from([None, 1, 3, 50]))
def test_ndcg_agrees_with_scikit_learn(seed, k):
    truth, prediction = random_ranks(seed), random_ranks(seed + 1, missing=0)
    rows = [(t, p) for t, p in known_parts(truth, prediction) if len(set(t)) > 1]
    assume(rows)
    ranked = [sklearn_metrics.ndcg_score([len(t) - stats.rankdata(t)], [-p], k=k) for t, p in rows]
    assert ndcg_score(truth, prediction, k) == pytest.approx(np.mean(ranked))
    graded = [sklearn_metrics.ndcg_score([t], [-p], k=k) for t, p in rows]
    assert ndcg_score(truth, prediction, k, graded=True) == pytest.approx(np.mean(graded))


@given(seeds, st.integers(1, 6))
def test_predicted_ties_count_as_the_mean_over_their_orders(seed, k):
    costs, prediction = random_ranks(seed)[:3, :5] - 2, random_ranks(seed + 1, missing=0)[:3, :5]
    rows = known_parts(costs, prediction)
    ordered = [(c, p) for c, p in rows if len(set(c)) > 1]
    assume(ordered)
    lost = [naive.over_tie_breaks(lambda o, c=c: c[o[:k]].min() - c.min(), p) for c, p in rows]
    assert regret(costs, prediction, k) == pytest.approx(np.mean(lost))
    assert regret(-costs, prediction, k, greater_is_better=True) == pytest.approx(np.mean(lost))
    hits = [naive.over_tie_breaks(lambda o, c=c: c[o[:k]].min() == c.min(), p) for c, p in ordered]
    assert top_k_score(costs + 2, prediction, k) == pytest.approx(np.mean(hits))


@pytest.mark.parametrize("metric", [kendall_score, tau_x_score, top_k_score, ndcg_score, regret])
def test_a_weight_acts_as_copies(metric):
    truth, prediction, copies = random_ranks(0, 20), random_ranks(1, 20), np.arange(20) % 4
    repeated = metric(truth.repeat(copies, axis=0), prediction.repeat(copies, axis=0))
    assert metric(truth, prediction, sample_weight=copies) == pytest.approx(repeated)
    with pytest.raises(InputError, match="sample_weight"):
        metric(truth, prediction, sample_weight=-copies)


def test_bad_scores_and_cuts_are_refused():
    with pytest.raises(InputError, match=r"row 0, column 1.*penalty"):
        regret([[1, np.inf]], [[1, 2]])
    with pytest.raises(InputError, match="k must be"):
        top_k_score([[1, 2]], [[1, 2]], k=0)
