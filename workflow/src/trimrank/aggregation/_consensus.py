"""One order from several rankings (Hiard 2012, section 3.3)."""

from typing import Any

import numpy as np

from trimrank._core.checks import check_choice, check_memory
from trimrank._core.errors import InputError
from trimrank._core.jit import kernel
from trimrank._core.seeds import resolve_seed
from trimrank.aggregation._aggregate import aggregate
from trimrank.aggregation._buckets import aggregate_with_ties
from trimrank.aggregation._construct import best_first
from trimrank.aggregation._mallows import concentration, mallows_centres
from trimrank.aggregation._margins import order_value, to_margins
from trimrank.aggregation._search import improve
from trimrank.rankings._borda import borda_scores
from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

CONSENSUS_METHODS = (
    "borda",
    "pick_a_perm",
    "fas_pivot",
    "single_vertex",
    "mallows",
    "local_search",
    "kemeny",
)


def consensus(
    Y: Any, method: str = "borda", *, random_state: Any = 0, time_limit: float | None = 60.0
) -> np.ndarray:
    """One order of all labels that is close to every ranking of `Y`.

    Parameters
    ----------
    Y : ranks of shape (n, N), or Preferences
        See `trimrank.rankings`. Rankings may be partial and hold ties.
    method : one of `CONSENSUS_METHODS`
        See docs/aggregation.md. "kemeny" is the order that reverses the fewest pairs.
    random_state : int, NumPy generator or None
        Used by "pick_a_perm", "fas_pivot", "single_vertex" and "local_search".
    time_limit : float or None
        For "kemeny", as in `aggregate`.

    Returns
    -------
    int64 array of shape (N,)
        Label indices (columns of `Y`), best first.

    Examples
    --------
    >>> Y = [[1, 2, 3]] * 3 + [[3, 1, 2]] * 2
    >>> consensus(Y, "borda"), consensus(Y, "kemeny")
    (array([1, 0, 2]), array([0, 1, 2]))
    """
    check_choice("method", method, CONSENSUS_METHODS)
    rankings, seed = _checked(Y), resolve_seed(random_state)
    if method == "borda":
        return best_first(borda_scores(rankings))
    if method == "mallows":
        return fit_mallows(rankings)[0]
    if method == "pick_a_perm":
        return _pick_a_perm(rankings, seed)
    wins = count_wins(Y if isinstance(Y, Preferences) else rankings)
    if method == "local_search":
        return aggregate(wins, method, random_state=seed)
    if method == "kemeny":
        return aggregate(wins, "exact", time_limit=time_limit)
    pivoted = aggregate(wins, "quicksort", random_state=seed)
    if method == "fas_pivot":
        return pivoted
    margins = to_margins(wins[None])
    start = max(pivoted, _pick_a_perm(rankings, seed), key=lambda o: order_value(margins[0], o))
    return improve(margins, start[None], effort=0, seed=seed)[0]


def consensus_with_ties(Y: Any, *, effort: float = 1.0, random_state: Any = 0) -> np.ndarray:
    """The ranks with ties, of shape (N,), that agree best with the rankings `Y` by tau_x.

    Examples
    --------
    >>> consensus_with_ties([[1, 1, 2], [1, 1, 2], [1, 2, 3]])
    array([1, 1, 3])
    """
    rankings = _checked(Y)
    wins = count_wins(rankings)
    is_ranked = rankings.to_sparse().sign()
    ties = (is_ranked.T @ is_ranked).toarray() - wins - wins.T
    return aggregate_with_ties(wins, ties, effort=effort, random_state=random_state)


def fit_mallows(Y: Any) -> tuple[np.ndarray, float]:
    """The centre (an order) and the concentration theta of a Mallows model of `Y`.

    Theta is 0 for rankings as spread as uniform ones, and infinite if all fit the centre. Partial
    rankings are completed towards the centre, which makes theta too high.

    Examples
    --------
    >>> centre, theta = fit_mallows([[2, 1], [2, 1], [2, 1], [1, 2]])
    >>> centre, round(theta, 4)
    (array([1, 0]), 1.0986)
    """
    rankings = _checked(Y)
    centres, distances = mallows_centres(rankings, np.arange(len(rankings))[None])
    return centres[0], float(concentration(distances, rankings.n_labels)[0])


def count_wins(Y: Rankings | Preferences) -> np.ndarray:
    """The weight for i before j, summed over the objects, of shape (N, N)."""
    check_memory(24.0 * Y.n_labels**2, "A matrix of all pairs of labels", 'Use method="borda".')
    wins = np.zeros((Y.n_labels, Y.n_labels))
    if isinstance(Y, Preferences):
        np.add.at(wins, (Y.winners, Y.losers), Y.weights)
    else:
        _add_wins(Y.indptr, Y.labels, Y.ranks, wins)
    return wins


def _checked(Y: Any) -> Rankings:
    rankings = as_rankings(Y)
    if 0 in rankings.shape:
        raise InputError(f"Y needs at least one ranking and one label, not shape {rankings.shape}.")
    return rankings


def _pick_a_perm(rankings: Rankings, seed: int) -> np.ndarray:
    """One ranking at random, and one of its linear extensions, uniformly."""
    generator = np.random.default_rng(seed)
    order = generator.permutation(rankings.n_labels)
    useful = np.flatnonzero(rankings.lengths > 1)
    if len(useful):
        ranks = rankings[generator.choice(useful, 1)].to_ranks()[0, order]
        places = np.flatnonzero(~np.isnan(ranks))
        order[places] = order[places[np.argsort(ranks[places], kind="stable")]]
    return order


@kernel
def _add_wins(indptr: np.ndarray, labels: np.ndarray, ranks: np.ndarray, wins: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        for a in range(indptr[row], indptr[row + 1]):
            for b in range(indptr[row], indptr[row + 1]):
                wins[labels[a], labels[b]] += ranks[a] < ranks[b]
