"""Comparing rankers by cross-validation, for any part of a study.

In a `plan`, describe the comparison once, then ask for a job per data set and for items::

    comparison = Comparison(
        methods={
            "Forest": {"class": "trimrank.ForestRanker"},
            "Logistic": {
                "class": "trimrank.PairwiseRanker",
                "params": {"comparator": {"class": "sklearn.linear_model.LogisticRegression"}},
            },
        },
        seed=context.seed,
        conditions=[Condition(), Condition(missing_labels=0.3)],
    )
    scores = [comparison.scores(f"mine-{name}", name, data[name]) for name in data]
    Item("table", "2", caption, MEAN_RANKS, {"metric": "kendall"}, {"scores": scores})

The data are a `convert` job, or a `Source` that the job reads itself.

Splits depend only on the seed, the data set's name, the number of folds and the repeat; deletions
also on the condition. So scores are paired across methods, jobs and studies. Test rows lose
nothing. Every constructor that takes `random_state` gets one, unless its params give it.

Scores have a row per condition, repeat, fold and method. Columns: dataset, condition, method,
repeat, fold, the settings (missing_labels, missing_preferences, estimator, params, folds, seed,
n_train, n_test), and spearman, kendall and rank_loss. Timings come from jobs of their own.

This module imports nothing heavy. The work is in `cross_validation`, `deletion`, `methods`,
`statistics` (tests and intervals) and `display` (tables and the critical-difference diagram).
"""

from trimrank.study.planning.experiments import Comparison, Condition, Source

# Functions for items. Each takes `scores`, `metric`, and optionally `methods` to keep.
MEANS = "trimrank.study.present.comparison:means_table"
MEAN_RANKS = "trimrank.study.present.comparison:ranks_table"
POST_HOC = "trimrank.study.present.comparison:post_hoc_table"
CRITICAL_DIFFERENCE = "trimrank.study.present.comparison:critical_difference_figure"

__all__ = [
    "CRITICAL_DIFFERENCE",
    "MEANS",
    "MEAN_RANKS",
    "POST_HOC",
    "Comparison",
    "Condition",
    "Source",
]
