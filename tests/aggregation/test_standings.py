import tracemalloc

import choix
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit
from scipy.stats import kendalltau

from naive import aggregation as naive_orders
from naive import strengths as naive
from trimrank import Preferences, consensus, standings
from trimrank._core.errors import InputError
from trimrank.aggregation import CONSENSUS_METHODS
from trimrank.rankings import Rankings

NAN = np.nan
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def tables(*cells, rows=(1, 9), labels=(2, 7)):
    shapes = st.tuples(st.integers(*rows), st.integers(*labels))
    return arrays(np.float64, shapes, elements=st.sampled_from(cells), fill=st.nothing())


sparse_tables = tables(1, 2, 3, 4, *[NAN] * 5)
any_tables = sparse_tables | tables(1, 2, 3, 4, 5)


def duels(winners, losers, weights=None, n_labels=None):
    return Preferences.from_records([0] * len(winners), winners, losers, weights, 1, n_labels)


def league(seed, schedule, n_players=40, n_duels=1500):
    """True strengths, winners and losers."""
    generator = np.random.default_rng(seed)
    truth = np.sort(generator.normal(size=n_players))
    activity = {
        "even": np.ones(n_players),
        "some play far more": generator.permutation(np.arange(1, n_players + 1) ** -1.2),
        "the strong play more": np.exp(1.3 * truth),
        "neighbours": np.ones(n_players),
    }[schedule]
    a, b = generator.choice(n_players, (2, 3 * n_duels), p=activity / activity.sum())
    if schedule == "neighbours":
        b = (a + generator.integers(-4, 5, len(a))).clip(0, n_players - 1)
    a, b = a[a != b][:n_duels], b[a != b][:n_duels]
    a_won = generator.random(n_duels) < expit(truth[a] - truth[b])
    return truth, np.where(a_won, a, b), np.where(a_won, b, a)


@pytest.mark.parametrize("schedule", ["some play far more", "the strong play more", "neighbours"])
def test_uneven_duels_are_ranked_as_well_as_by_bradley_terry(schedule):
    gaps = []
    for seed in range(6):
        truth, winners, losers = league(seed, schedule)
        found = standings(duels(winners, losers, n_labels=40))
        peer = choix.ilsr_pairwise(40, list(zip(winners, losers, strict=True)), 1e-4, tol=1e-4)
        played = found.groups > 0
        ours, theirs = (kendalltau(truth[played], x[played])[0] for x in (-found.ranks, peer))
        gaps.append(theirs - ours)
    assert found.method == "bradley_terry"
    assert np.mean(gaps) < 0.01


def test_strengths_agree_with_choix():
    _, winners, losers = league(0, "even")
    peer = choix.ilsr_pairwise(40, list(zip(winners, losers, strict=True)))
    assert standings(duels(winners, losers)).strengths == pytest.approx(peer, abs=1e-6)
    generator = np.random.default_rng(0)
    races = [generator.permutation(12)[: generator.integers(2, 7)].tolist() for _ in range(80)]
    found = standings(Rankings.from_orders(races))
    assert found.method == "plackett_luce"
    assert found.strengths == pytest.approx(choix.ilsr_rankings(12, races), abs=1e-6)


@settings(max_examples=8)
@given(tables(1, 2, 3, NAN, rows=(2, 5), labels=(2, 4)))
def test_strengths_with_ties_maximise_the_plain_likelihood(Y):
    found = standings(Y, "strength")
    assume((found.groups == 1).all())
    expected = naive.strengths(Y, has_prior="prior" in found.reason)
    assert found.strengths == pytest.approx(expected, abs=2e-3)


def test_a_draw_is_half_a_win_and_a_shared_last_place_is_none():
    found = standings([[1, 2], [1, 1], [1, 1]])
    assert np.diff(found.strengths) == pytest.approx(-np.log(2))
    assert found.scores(0).iloc[0, 3:].to_dict() == {"count": 3, "wins": 1, "draws": 2, "losses": 0}
    halves = Preferences.from_records([0, 1, 1], [0, 0, 1], [1, 1, 0], [1, 0.5, 0.5])
    pd.testing.assert_frame_equal(
        standings(halves, sample_weight=[1, 2]).scores(9), found.scores(9)
    )
    assert "prior" in standings([[1, 2, 2], [2, 1, 3]], "strength").reason


@settings(max_examples=120)
@given(any_tables)
def test_preferences_without_a_cycle_are_never_contradicted(Y):
    found = standings(Y, unranked="unknown")
    winners, losers = np.nonzero(naive.binding_pairs(Y))
    assert (found.ranks[winners] < found.ranks[losers]).all()


@pytest.mark.parametrize("length", [3, 30, 3000])
def test_a_chain_is_followed_however_often_its_links_were_played(length):
    generator = np.random.default_rng(0)
    order = generator.permutation(length)
    for counts in (None, generator.integers(1, 60, length - 1)):
        ranks = standings(duels(order[:-1], order[1:], counts)).ranks
        assert ranks[order].tolist() == list(range(1, length + 1))


@given(any_tables, st.integers(0, 99))
def test_seed_row_order_and_weights_for_copies_change_nothing(Y, seed):
    generator = np.random.default_rng(seed)
    counts = generator.integers(0, 4, len(Y)) + (np.arange(len(Y)) == 0)
    copies = generator.permutation(np.repeat(Y, counts, axis=0))
    weighted, copied = standings(Y, sample_weight=counts), standings(copies, random_state=seed)
    pd.testing.assert_frame_equal(weighted.scores(2), copied.scores(2), check_exact=True)


@settings(max_examples=60)
@given(any_tables, st.integers(0, 99))
def test_the_order_of_the_labels_changes_nothing(Y, seed):
    columns = np.random.default_rng(seed).permutation(Y.shape[1])
    np.testing.assert_array_equal(standings(Y[:, columns]).ranks, standings(Y).ranks[columns])


@pytest.mark.parametrize("method", sorted(set(CONSENSUS_METHODS) - {"pick_a_perm"}))
def test_every_method_counts_weights(method):
    assert consensus([[1, 2, 3], [3, 2, 1]], method, sample_weight=[2, 5]).tolist() == [2, 1, 0]


@given(st.integers(1, 6), st.integers(3, 6), st.integers(0, 999))
def test_complete_ballots_get_a_kemeny_order(n_ballots, n_labels, seed):
    Y = np.random.default_rng(seed).random((n_ballots, n_labels))
    found, wins = standings(Y), naive_orders.wins(Y)
    assert found.method == "kemeny"
    assert naive_orders.agreement(wins, found.order) == naive_orders.best_agreement(wins)


def test_a_few_gaps_keep_kemeny_and_many_labels_are_searched():
    Y = np.random.default_rng(0).random((21, 60))
    Y[0, :5] = NAN
    found, wins = standings(Y), naive_orders.wins(Y)
    assert "most ballots. The search found" in found.reason
    rival = consensus(Y, "single_vertex")
    assert naive_orders.agreement(wins, found.order) > naive_orders.agreement(wins, rival)


@pytest.mark.parametrize(
    ("Y", "ranks"),
    [
        ([[1, 2, 3], [3, 2, 1]], [1, 1, 1]),
        ([[1, 2, 3, 4], [2, 3, 1, 4], [3, 1, 2, 4]], [1, 1, 1, 4]),
        ([[1, 2, 2, 3]], [1, 2, 2, 4]),
        (duels([0, 0, 1, 2], [1, 2, 3, 3]), [1, 2, 2, 4]),
        (duels([0, 1, 2], [1, 2, 0]), [1, 1, 1]),
        (duels([0, 0, 1, 1, 2, 3], [1, 2, 2, 3, 3, 0]), [1, 1, 3, 3]),
        ([[1, NAN, NAN], [NAN, 1, NAN], [NAN, NAN, 1], [NAN, 1, NAN]], [2, 1, 2]),
    ],
    ids=["opposed", "paradox", "tied", "diamond", "cycle", "round robin", "single choices"],
)
def test_labels_that_cannot_be_told_apart_share_a_rank(Y, ranks):
    assert standings(Y).ranks.tolist() == ranks


def test_a_newcomer_earns_only_what_its_wins_show():
    _, winners, losers = league(0, "even")
    before = standings(duels(winners, losers))
    best, middling = before.order[[0, 25]]
    lucky = standings(duels([*winners, 40, 40], [*losers, middling, middling]))
    assert 10 < lucky.ranks[40] < lucky.ranks[middling]
    upset = standings(duels([*winners, 40], [*losers, best]))
    assert upset.ranks[40] < upset.ranks[best] <= 5
    assert "overrule" in upset.reason
    loser = standings(duels([*winners, best], [*losers, 40]))
    assert loser.ranks[40] > 15
    widths = lucky.scores(60).set_index("label").eval("high - low")
    assert widths.idxmax() == 40
    assert widths[40] < 8
    spreads = [found.scores(60).eval("high - low").median() for found in (before, loser)]
    assert spreads[1] == pytest.approx(spreads[0], rel=0.1)


def test_groups_that_never_meet_are_reported():
    Y = Preferences.from_records([0] * 3, [0, 2, 3], [1, 3, 4], names=list("abcdef"))
    found = standings(Y)
    assert found.groups.tolist() == [2, 2, 1, 1, 1, 0]
    assert "2 groups that never meet" in found.notes[0]
    assert "'c', 'd', 'e'; 'a', 'b'" in found.notes[0]
    assert found.notes[1].endswith("without a rank: 'f'.")
    assert found.scores(5).iloc[-1][["rank", "strength", "low", "high"]].isna().all()
    with pytest.warns(UserWarning, match="never meet"):
        assert consensus(Y)[-1] == 5


def test_intervals_cover_the_true_strengths():
    covered = []
    for seed in range(5):
        truth, winners, losers = league(seed, "some play far more")
        scores = standings(duels(winners, losers)).scores(100, level=0.9).sort_values("label")
        covered += list(scores.assign(true=truth - truth.mean()).eval("low <= true <= high"))
    assert 0.83 < np.mean(covered) < 0.97


def test_intervals_do_not_depend_on_threads():
    found = standings(duels(*league(0, "even")[1:]))
    pd.testing.assert_frame_equal(found.scores(8), found.scores(8, n_jobs=2), check_exact=True)


def test_many_sparse_labels_need_no_matrix_of_pairs():
    truth, winners, losers = league(0, "even", 10_000, 100_000)
    standings(duels(winners[:99], losers[:99]))
    tracemalloc.start()
    found = standings(duels(winners, losers))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 80e6
    assert kendalltau(truth, -found.ranks)[0] > 0.6


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, NAN], ["a", "b"]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="sample_weight"):
        standings([[1, 2], [2, 1]], sample_weight=weights)
