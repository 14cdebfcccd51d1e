"""The consensus methods of Hiard (2012), section 3.3, and those of `aggregate` on counts of wins."""

import numpy as np

from trimrank.aggregation._aggregate import aggregate
from trimrank.aggregation._construct import best_first
from trimrank.aggregation._kemeny import searched_order
from trimrank.aggregation._mallows import mallows_centres
from trimrank.aggregation._margins import order_value, to_margins
from trimrank.aggregation._search import improve
from trimrank.aggregation._votes import Votes

ON_RANKINGS = ("borda", "mallows", "pick_a_perm")
_AGGREGATORS = {"kemeny": "exact", "fas_pivot": "quicksort", "single_vertex": "quicksort"}


def named_order(votes: Votes, method: str, seed: int, time_limit: float | None) -> np.ndarray:
    """The order that `method` gives."""
    if method == "borda":
        return best_first(borda_leads(votes))
    if method == "mallows":
        return mallows(votes)[0]
    if method == "pick_a_perm":
        return _pick_a_perm(votes, seed)
    wins, aggregator = votes.count_wins(), _AGGREGATORS.get(method, method)
    if method == "local_search":
        return searched_order(wins, seed)
    order = aggregate(wins, aggregator, random_state=seed, time_limit=time_limit)
    if method != "single_vertex":
        return order
    margins = to_margins(wins[None])
    start = max(order, _pick_a_perm(votes, seed), key=lambda o: order_value(margins[0], o))
    return improve(margins, start[None], effort=0, seed=seed)[0]


def borda_leads(votes: Votes) -> np.ndarray:
    """Each label's generalised Borda count, less that of a label that nobody ranks."""
    rankings, weights = votes.rankings, votes.weights / min(votes.weights.max(), 1)
    rows = rankings.objects
    leads = weights[rows] * (0.5 - rankings.ranks / (rankings.lengths[rows] + 1))
    # Rounded, so that the order of the rows cannot break a tie.
    return np.round(np.bincount(rankings.labels, leads, rankings.n_labels), 9)


def mallows(votes: Votes) -> tuple[np.ndarray, float]:
    """The centre of a Mallows model, and the rankings' mean distance from it."""
    rows = np.arange(len(votes.weights))
    centres, distances = mallows_centres(votes.rankings, rows[None], votes.weights[None])
    return centres[0], distances[0]


def _pick_a_perm(votes: Votes, seed: int) -> np.ndarray:
    """One ranking at random, and one of its linear extensions, uniformly."""
    generator, rankings = np.random.default_rng(seed), votes.rankings
    order = generator.permutation(rankings.n_labels)
    useful = np.flatnonzero(rankings.lengths > 1)
    if len(useful):
        weights = votes.weights[useful]
        chances = weights / weights.sum() if np.ptp(weights) else None
        ranks = rankings[generator.choice(useful, 1, p=chances)].to_ranks()[0, order]
        places = np.flatnonzero(~np.isnan(ranks))
        order[places] = order[places[np.argsort(ranks[places], kind="stable")]]
    return order
