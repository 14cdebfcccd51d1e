"""Hiding part of what the training rows know."""

import numpy as np

from trimrank.rankings._convert import as_rankings
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._records import row_pointers
from trimrank.study.planning.experiments import Condition


def delete(Y: Rankings | Preferences, condition: Condition, seed: int) -> Rankings | Preferences:
    """`Y` under `condition`. Rankings that lose single pairs become `Preferences`."""
    for field, share in condition._asdict().items():
        if not 0 <= share < 1:
            raise ValueError(f"{field} must be a share from 0 to below 1, not {share!r}.")
    rng = np.random.default_rng(seed)
    if condition.missing_labels:
        Y = _delete_labels(Y, condition.missing_labels, rng)
    if condition.missing_preferences:
        Y = Y if isinstance(Y, Preferences) else Preferences.from_rankings(Y)
        low, high = np.minimum(Y.winners, Y.losers), np.maximum(Y.winners, Y.losers)
        # Both directions of a pair go together.
        codes = (Y.objects * Y.n_labels + low) * Y.n_labels + high
        distinct, pair = np.unique(codes, return_inverse=True)
        Y = _keep_records(Y, (rng.random(len(distinct)) >= condition.missing_preferences)[pair])
    return Y


def _delete_labels(
    Y: Rankings | Preferences, share: float, rng: np.random.Generator
) -> Rankings | Preferences:
    mentioned = as_rankings(Y)
    kept = rng.random(len(mentioned.labels)) >= share
    objects, labels = mentioned.objects[kept], mentioned.labels[kept]
    if isinstance(Y, Rankings):
        return Rankings.from_records(objects, labels, Y.ranks[kept], *Y.shape, Y.names)
    winner_stays, loser_stays = (
        np.isin(Y.objects * Y.n_labels + side, objects * Y.n_labels + labels)
        for side in (Y.winners, Y.losers)
    )
    return _keep_records(Y, winner_stays & loser_stays)


def _keep_records(Y: Preferences, kept: np.ndarray) -> Preferences:
    columns = Y.winners[kept], Y.losers[kept], Y.weights[kept]
    return Preferences(row_pointers(Y.objects[kept], len(Y)), *columns, Y.n_labels, Y.names)
