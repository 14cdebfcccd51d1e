"""Appendix C: LRANN against full RPC, cross-validated on the same folds."""

from pathlib import Path
from typing import Any

import pandas as pd

from trimrank._core.seeds import derive_seed
from trimrank.rankers.baselines._mean_order import MeanOrderRanker
from trimrank.rankers.utility._lrann import LRANNRanker
from trimrank.study.votes.resample import split_folds
from trimrank.study.votes.score import priorities
from trimrank.study.votes.scorer import Examiner
from trimrank.study.votes.train import collect_ballots
from trimrank.trees._tally import SOFT


def evaluate_network(
    dataset: str, data: Path, folds: int, seed: int, options: dict[str, Any], n_jobs: int
) -> pd.DataFrame:
    """The job: LRANN, which chooses its architecture inside each fold, and the mean order."""
    rows = []
    for fold, training, test in split_folds(data, folds, seed):
        own_seed = derive_seed(seed, "lrann", dataset, fold)
        network = LRANNRanker(**options, random_state=own_seed, n_jobs=n_jobs)
        for method, ranker in [("LRANN", network), ("Mean order", MeanOrderRanker())]:
            score = ranker.fit(training.X, training.Y).score(test.X, test.Y)
            chosen = str(getattr(ranker, "architecture_", ""))
            rows.append({"method": method, "fold": fold, "architecture": chosen, "score": score})
    return pd.DataFrame(rows).assign(dataset=dataset, seed=seed)


def evaluate_rpc(
    dataset: str, data: Path, folds: int, seed: int, n_trees: int, n_jobs: int
) -> pd.DataFrame:
    """The job: full RPC with soft votes."""
    rows = []
    trees: dict[str, Any] = {"max_features": "sqrt", "min_splits": [2], "forest_sizes": [n_trees]}
    for fold, training, test in split_folds(data, folds, seed):
        (ballots,) = collect_ballots(training, test, seed=seed, kept=[], n_jobs=n_jobs, **trees)
        score = Examiner(test.Y).score(ballots.totals[SOFT], priorities(training.Y, "mean"))
        rows.append({"method": "Full RPC", "fold": fold, "n_trees": n_trees, "score": score})
    return pd.DataFrame(rows).assign(dataset=dataset, seed=seed)
