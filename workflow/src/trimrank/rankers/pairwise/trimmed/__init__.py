"""`TrimmedRanker`: a prior, a few comparators chosen for a decoder, and that decoder."""

from trimrank.rankers.pairwise.trimmed._ranker import TrimmedRanker

__all__ = ["TrimmedRanker"]
