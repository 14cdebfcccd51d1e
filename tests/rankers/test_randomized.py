import numpy as np

from trimrank import ExtremelyRandomizedRanker
from trimrank.datasets import make_omib
from trimrank.rankers.forests._randomized import majority_ranks


def test_members_with_pairs_of_their_own_beat_one_model_with_all_the_trees():
    data = make_omib(300)
    one, many = (
        ExtremelyRandomizedRanker(5, n_rankers=members, n_estimators=20, random_state=0).fit(
            data.X[:200], data.Y[:200]
        )
        for members in (1, 10)
    )
    assert len({member.pairs_.tobytes() for member in many.rankers_}) == 10
    assert {member.comparator.n_estimators for member in many.rankers_} == {2}
    assert many.score(data.X[200:], data.Y[200:]) > one.score(data.X[200:], data.Y[200:]) + 0.1


def test_the_majority_order_needs_more_than_twice_its_chance():
    up, down, other = [1, 2, 3], [3, 2, 1], [2, 1, 3]
    ranks = np.array([[down, up, up, up, down], [down, up, up, other, down]])
    np.testing.assert_allclose(majority_ranks(ranks), [up, [2, 1.8, 2.2]])
