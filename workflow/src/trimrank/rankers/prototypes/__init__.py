"""SMP-Rank: `_kernels` takes the steps, `_mixture` holds a model, `_search` chooses its sizes."""

from trimrank.rankers.prototypes._ranker import SMPRanker

__all__ = ["SMPRanker"]
