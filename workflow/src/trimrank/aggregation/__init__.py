"""One order, or ranks with ties, from a matrix of pairwise weights or from several rankings."""

from trimrank.aggregation._aggregate import METHODS, aggregate
from trimrank.aggregation._buckets import aggregate_with_ties
from trimrank.aggregation._consensus import (
    CONSENSUS_METHODS,
    consensus,
    consensus_with_ties,
    fit_mallows,
    standings,
)
from trimrank.aggregation._exact import TimeLimitWarning
from trimrank.aggregation._standings import Standings

__all__ = [
    "CONSENSUS_METHODS",
    "METHODS",
    "Standings",
    "TimeLimitWarning",
    "aggregate",
    "aggregate_with_ties",
    "consensus",
    "consensus_with_ties",
    "fit_mallows",
    "standings",
]
