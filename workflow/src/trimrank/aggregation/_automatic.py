"""The default consensus: Kemeny ranks for complete ballots, and strengths for everything else."""

from typing import NamedTuple

import numpy as np

from trimrank.aggregation._contests import Contests
from trimrank.aggregation._kemeny import kemeny_ranks
from trimrank.aggregation._precedence import binding_preferences, ranks_within, shared_ranks
from trimrank.aggregation._strengths import StrengthModel
from trimrank.aggregation._votes import Votes

# The search holds a few matrices of all pairs.
MAX_KEMENY_LABELS = 2_000


class Outcome(NamedTuple):
    """Ranks of all labels, how and why they were found, and an order for those that tie."""

    ranks: np.ndarray
    method: str
    reason: str
    tie_order: np.ndarray | None = None
    model: StrengthModel | None = None


def automatic(votes: Votes) -> Outcome:
    """Counts of wins can be added up only if all pairs meet about equally often."""
    contests = votes.contests
    compared = np.flatnonzero(contests.is_compared)
    if (objection := _against_kemeny(contests, len(compared))) is not None:
        return by_strength(contests, objection, is_bound=True)
    found, order, is_proven = kemeny_ranks(contests.count_pairs()[0])
    ranks, tie_order = np.zeros((2, contests.n_labels), dtype=np.int64)
    ranks[compared], tie_order[compared[order]] = found, np.arange(len(order))
    is_complete = (contests.lengths == len(compared)).all()
    why = "the ballots are complete" if is_complete else "every pair is on most ballots"
    claim = (
        "No order reverses fewer" if is_proven else "The search found no order that reverses fewer"
    )
    return Outcome(ranks, "kemeny", f"Kemeny, because {why}. {claim} preferences.", tie_order)


def by_strength(contests: Contests, why: str, is_bound: bool) -> Outcome:
    """Ranks by strength; if `is_bound`, within the preferences that are free of cycles."""
    model = StrengthModel(contests)
    method, name = (
        ("bradley_terry", "Bradley-Terry")
        if contests.are_duels
        else ("plackett_luce", "Plackett-Luce")
    )
    reason = f"{name} strengths, because {why}."
    if model.has_prior:
        reason += (
            " Some labels never lost to the others or never beat them, so a weak prior keeps the "
            "strengths finite."
        )
    ranks = shared_ranks(model.strengths)
    if is_bound:
        binding = binding_preferences(contests)
        winners, losers = binding.nonzero()
        if (ranks[winners] >= ranks[losers]).any():
            ranks = ranks_within(binding, model.strengths, model.information)
            reason += " Results that are free of cycles overrule the strengths in places."
    return Outcome(ranks, method, reason, model=model)


def _against_kemeny(contests: Contests, n_compared: int) -> str | None:
    if contests.are_duels:
        return "the data are duels, in which a result counts by the opponent's strength"
    partial = "the rankings are partial, so labels do not all meet the same rivals"
    half = contests.weights.sum() / 2 * (1 + 1e-12)
    if contests.per_label()[contests.is_compared].min() <= half:
        return partial
    if n_compared > MAX_KEMENY_LABELS:
        return f"the Kemeny search is limited to {MAX_KEMENY_LABELS:,} labels"
    if (contests.lengths == n_compared).all():
        return None
    wins, ties = contests.count_pairs()
    return partial if (wins + wins.T + ties).min() <= half else None
