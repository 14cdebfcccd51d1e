"""The study's jobs: trials on the splits of one data set, and cross-validation on KEBI sets."""

import json
import time
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank._core.seeds import derive_seed
from trimrank.metrics._scores import METRICS, spearman_rows
from trimrank.rankers.baselines._hodge import HodgeRanker
from trimrank.rankers.pairwise._pairwise import PairwiseRanker
from trimrank.rankers.pairwise.trimmed import TrimmedRanker
from trimrank.rankings._convert import scores_to_ranks
from trimrank.study.evaluate import loop as cross_validation
from trimrank.study.evaluate.estimators import build
from trimrank.study.evaluate.splits import Split, make_split, spoil
from trimrank.study.planning.experiments import Comparison, Condition
from trimrank.study.sources.kebi import load

LARGE_ROWS = 5000
WARM_UP_ROWS = 100


class CountedVotes:
    """The ablation without a decoder: plain RPC on the pairs that `TrimmedRanker` chooses."""

    def __init__(self, n_pairs: int, comparator: Any, random_state: Any = None) -> None:
        self.n_pairs, self.comparator, self.random_state = n_pairs, comparator, random_state

    def fit(self, X: np.ndarray, Y: Any) -> PairwiseRanker:
        """The fitted RPC."""
        chooser = TrimmedRanker(self.n_pairs, n_estimators=1, random_state=self.random_state)
        self.pairs = chooser.fit(X, Y).pairs_
        return PairwiseRanker(self, self.comparator, random_state=self.random_state).fit(X, Y)

    def select(self, Y: Any, candidates: np.ndarray) -> np.ndarray:
        """The chosen pairs, as a selector gives them."""
        return self.pairs


def run_trials(
    dataset: str,
    data: Mapping[str, Any],
    splits: Sequence[int],
    trials: Sequence[Mapping[str, Any]],
    seed: int,
    timed: bool = False,
    raw: Path = Path(),
) -> pd.DataFrame:
    """A row per split and trial. `prior_error` is the standard error of the lead over the prior."""
    rows = []
    for number in splits:
        split = make_split(**data, split=number, seed=seed, raw=raw)
        train, test = split.train, split.test
        prior = spearman_rows(test.Y, HodgeRanker().fit(train.X, train.Y).predict(test.X))
        sizes = {"n_train": len(train), "n_test": len(test), "n_labels": train.Y.n_labels}
        about = {
            "dataset": dataset,
            "source": data["source"],
            "split": number,
            "seed": seed,
            **sizes,
        }
        about["options"] = json.dumps(data["options"], sort_keys=True)
        for trial in trials:
            ranks, facts = _run(
                trial, split, derive_seed(seed, "fit", data["source"], number), timed
            )
            scores = pd.Series(spearman_rows(test.Y, ranks))
            settings = {
                key: value if isinstance(value, str | int | float) else json.dumps(value)
                for key, value in trial.items()
            }
            results = {"spearman": scores.mean(), "prior_error": (scores - prior).sem()}
            rows.append(about | settings | facts | results)
    return pd.DataFrame(rows)


def _run(
    trial: Mapping[str, Any], split: Split, seed: int, timed: bool
) -> tuple[np.ndarray, dict[str, float]]:
    if trial["estimator"] is None:
        assert split.utilities is not None
        return scores_to_ranks(split.utilities), {"n_active": np.nan}
    train, X_test = split.train, split.test.X
    for kind, level in trial["changes"]:
        train = spoil(train, kind, level, derive_seed(seed, kind, level))
    ranker = build(trial["estimator"], random_state=seed)
    if timed:
        with warnings.catch_warnings(action="ignore"):
            ranker.fit(train.X[:WARM_UP_ROWS], train.Y[:WARM_UP_ROWS]).predict(X_test[:2])
    start = time.process_time()
    ranker = ranker.fit(train.X, train.Y)
    fitted = time.process_time()
    ranks = ranker.predict(X_test)
    seconds = {"fit_seconds": fitted - start, "predict_seconds": time.process_time() - fitted}
    return ranks, {
        "n_active": float(getattr(ranker, "n_active_", np.nan)),
        **(seconds if timed else {}),
    }


def cross_validate(
    names: Sequence[str],
    reading: str,
    methods: Mapping[str, Mapping[str, Any]],
    missing: Sequence[float],
    folds: int,
    large_folds: int,
    seed: int,
    raw: Sequence[Path],
) -> pd.DataFrame:
    """Tidy scores as `study.comparison` writes them, but a large set runs only its first folds.

    A method whose `n_pairs` is "labels" gets as many comparators as the set has labels.
    """
    rows, conditions = [], [Condition(share) for share in missing]
    for name in names:
        data = load(name, reading, raw[0])
        sized = {
            method: {**spec, "params": {"n_pairs": data.Y.n_labels}}
            if spec["params"] == {"n_pairs": "labels"}
            else spec
            for method, spec in methods.items()
        }
        comparison = Comparison(sized, seed, conditions, folds)
        for trial in cross_validation.trials(comparison, name, data.X, data.Y):
            if len(data) < LARGE_ROWS or trial.row["fold"] < large_folds:
                predicted = trial.fit(1).predict(trial.X_test)
                means = {
                    metric: np.nanmean(per_object(trial.Y_test, predicted))
                    for metric, per_object in METRICS.items()
                }
                rows.append({"reading": reading} | trial.row | means)
    return pd.DataFrame(rows)
