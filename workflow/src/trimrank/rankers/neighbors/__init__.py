"""Rankers that combine the rankings of an object's nearest training rows."""

from trimrank.rankers.neighbors._rankers import (
    MallowsNeighborsRanker,
    NearestNeighborRanker,
    PlackettLuceNeighborsRanker,
)

__all__ = ["MallowsNeighborsRanker", "NearestNeighborRanker", "PlackettLuceNeighborsRanker"]
