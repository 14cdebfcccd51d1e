"""Scores of predicted ranks against true ones, averaged over the objects.

Each object is scored on the labels that its truth ranks. Tied labels share their mean rank. An
object whose truth orders nothing (fewer than two labels, or all tied) is left out, except that
`tau_x_score` and `regret` count one whose labels all tie. A label that the prediction does not
rank counts as tied last.

Where both sides name their labels, they are paired by name, and the rows of two DataFrames by
index. What cannot be paired is refused. `sample_weight` goes by position in `Y_true`.
"""

from trimrank.metrics._named import get_scorer
from trimrank.metrics._scores import kendall_score, rank_loss, spearman_score, tau_x_score
from trimrank.metrics._top import ndcg_score, regret, top_k_score

__all__ = [
    "get_scorer",
    "kendall_score",
    "ndcg_score",
    "rank_loss",
    "regret",
    "spearman_score",
    "tau_x_score",
    "top_k_score",
]
