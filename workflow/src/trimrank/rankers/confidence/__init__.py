"""Ties and confidence for any ranker that can score its training rows without having seen them.

Such held-out rows are kept, with their true ranks. A new object's evidence is its own scores, and
what was true of the held-out rows whose scores were most like them. Small logistic models, fitted
on the held-out rows, turn that into chances: of a pair's order, of a tie, and of being the best
label. The last also ranks the labels for conformal sets. See docs/confidence.md.
"""

from trimrank.rankers.confidence._calibration import HeldOut
from trimrank.rankers.confidence._ranker import ConfidentRanker

__all__ = ["ConfidentRanker", "HeldOut"]
