import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import rankdata

from naive import buckets as naive
from trimrank._core.errors import InputError
from trimrank.aggregation import aggregate_with_ties, consensus_with_ties

weights = st.integers(2, 6).flatmap(
    lambda n: arrays(np.int64, (2, n, n), elements=st.integers(0, 4), fill=st.nothing())
)


def random_chances(n_matrices, n_labels):
    drawn = np.random.default_rng(0).dirichlet([1, 0.6, 1], (n_matrices, n_labels, n_labels))
    return np.triu(drawn[..., 0], 1) + np.triu(drawn[..., 2], 1).transpose(0, 2, 1)


@given(weights)
def test_the_search_finds_the_best_bucket_order(both):
    before, tied = both[0], (both[1] + both[1].T) // 3
    ranks = aggregate_with_ties(before, tied, effort=4)
    assert naive.expected_tau_x(ranks, before, tied) == pytest.approx(
        naive.best_tau_x(before, tied)
    )
    assert ranks.tolist() == rankdata(ranks, "min").tolist()


def test_the_default_effort_is_nearly_always_optimal_on_noise():
    batch = random_chances(100, 5)
    gaps = [
        naive.best_tau_x(P, 1 - P - P.T) - naive.expected_tau_x(ranks, P, 1 - P - P.T)
        for P, ranks in zip(batch, aggregate_with_ties(batch), strict=True)
    ]
    assert np.mean(np.array(gaps) < 1e-9) >= 0.97


def test_a_matrix_of_a_batch_gets_what_it_would_alone():
    batch = random_chances(80, 30)
    together = aggregate_with_ties(batch, n_jobs=2)
    assert together.tolist() == [aggregate_with_ties(P).tolist() for P in batch]


@given(arrays(np.int64, st.integers(1, 40), elements=st.integers(1, 9)))
def test_one_ranking_is_its_own_consensus(ranks):
    assert consensus_with_ties([ranks]).tolist() == rankdata(ranks, "min").tolist()


def test_labels_that_are_level_tie():
    assert aggregate_with_ties([[0, 0.5], [0.5, 0]]).tolist() == [1, 1]


def test_bad_chances_are_refused():
    with pytest.raises(InputError, match="above 1"):
        aggregate_with_ties([[0, 3], [1, 0]])
    with pytest.raises(InputError, match=r"ties\[0, 1\] is NaN"):
        aggregate_with_ties(np.eye(2), [[0, np.nan], [0, 0]])
    with pytest.raises(InputError, match="shape of P"):
        aggregate_with_ties(np.eye(2), np.eye(3))
