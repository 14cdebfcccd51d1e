from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from naive import aggregation as naive
from trimrank import Preferences
from trimrank.aggregation import CONSENSUS_METHODS, aggregate, consensus, fit_mallows
from trimrank.aggregation._mallows import mallows_centres
from trimrank.aggregation._votes import count_wins
from trimrank.rankings import as_rankings

tables = arrays(
    np.float64,
    st.tuples(st.integers(1, 6), st.integers(1, 5)),
    elements=st.sampled_from([1, 2, 3, 4, np.nan]),
    fill=st.nothing(),
)


@given(tables)
def test_kemeny_reverses_the_fewest_pairs(Y):
    wins = naive.wins(Y)
    assert (count_wins(as_rankings(Y)) == wins).all()
    assert naive.agreement(wins, consensus(Y, "kemeny")) == naive.best_agreement(wins)


@given(tables, st.integers(0, 99))
def test_single_vertex_moves_improve_on_both_starts_until_none_gains(Y, seed):
    wins, order = naive.wins(Y), consensus(Y, "single_vertex", random_state=seed).tolist()
    starts = [consensus(Y, method, random_state=seed) for method in ["fas_pivot", "pick_a_perm"]]
    rivals = starts + naive.single_moves(order)
    assert naive.agreement(wins, order) == max(naive.agreement(wins, rival) for rival in rivals)


@given(tables, st.integers(0, 99))
def test_mallows_equals_em_by_enumeration(Y, seed):
    weights = np.random.default_rng(seed).integers(1, 4, len(Y))
    centres, distances = mallows_centres(as_rankings(Y), np.arange(len(Y))[None], weights[None])
    centre, distance = naive.mallows(Y, weights)
    assert centres[0].tolist() == centre
    assert distances[0] == pytest.approx(distance)


def test_pick_a_perm_draws_every_linear_extension_and_no_other():
    Y = [[1, 1, 2, np.nan], [np.nan] * 4]
    drawn = Counter(tuple(consensus(Y, "pick_a_perm", random_state=s)) for s in range(240))
    assert set(drawn) == {
        o for o in permutations(range(4)) if o.index(2) > max(map(o.index, [0, 1]))
    }
    assert min(drawn.values()) >= 15


def mallows_sample(centre, theta, n_rankings):
    orders = list(permutations(centre))
    odds = np.exp([-theta * naive.distance(order, centre) for order in orders])
    drawn = np.random.default_rng(0).choice(orders, n_rankings, p=odds / odds.sum())
    return np.argsort(drawn, axis=1) + 1.0


def test_a_planted_mallows_model_is_recovered():
    centre, theta = fit_mallows(mallows_sample([3, 0, 4, 1, 2], 0.7, 3000))
    assert centre.tolist() == [3, 0, 4, 1, 2]
    assert theta == pytest.approx(0.7, abs=0.03)
    assert fit_mallows([[1, 2, 3]])[1] == np.inf
    assert fit_mallows([[1, 2, 3], [3, 2, 1]])[1] == 0


@pytest.mark.parametrize("method", sorted(set(CONSENSUS_METHODS) - {"pick_a_perm"}))
def test_the_centre_is_found_through_missing_labels(method):
    Y = mallows_sample([3, 0, 4, 1, 2], 0.7, 1000)
    Y[np.random.default_rng(1).random(Y.shape) < 0.4] = np.nan
    assert consensus(Y, method).tolist() == [3, 0, 4, 1, 2]


@pytest.mark.parametrize("method", CONSENSUS_METHODS)
def test_edge_cases(method):
    assert consensus([[1]], method).tolist() == [0]
    assert consensus([np.arange(40, 0, -1)], method).tolist() == list(range(39, -1, -1))
    assert sorted(consensus([[1, 1, 1], [np.nan] * 3], method)) == [0, 1, 2]
    assert consensus(Preferences.from_records([0], [1], [0]), method).tolist() == [1, 0]
    with pytest.raises(ValueError, match="at least one ranking"):
        consensus(np.empty((0, 3)), method)


def test_with_many_labels_the_consensus_beats_the_search_of_one_matrix():
    Y = np.random.default_rng(0).random((21, 200))
    wins, order = count_wins(as_rankings(Y)), consensus(Y, "local_search")
    assert sorted(order) == list(range(200))
    assert naive.agreement(wins, order) > naive.agreement(wins, aggregate(wins))
