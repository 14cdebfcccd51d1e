"""Repeated cross-validation of several methods on one data set."""

import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from trimrank._core.checks import check_count
from trimrank._core.seeds import derive_seed
from trimrank.metrics._scores import METRICS
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.study.evaluate.corrupt import delete
from trimrank.study.evaluate.estimators import build
from trimrank.study.planning.experiments import Comparison, Condition

WARM_UP_ROWS = 100


class Trial(NamedTuple):
    """One method on one fold."""

    row: dict[str, Any]
    spec: Mapping[str, Any]
    seed: int
    X_train: np.ndarray
    Y_train: Rankings | Preferences
    X_test: np.ndarray
    Y_test: Rankings | Preferences

    def fit(self, n_jobs: int, rows: slice | None = None) -> Any:
        """A new ranker, fitted on the training rows or on a slice of them."""
        ranker = build(self.spec, random_state=self.seed, n_jobs=n_jobs)
        X, Y = self.X_train, self.Y_train
        X, Y = (X, Y) if rows is None else (X[rows], Y[rows])
        # Other people's estimators know only the documented table of ranks.
        foreign = not type(ranker).__module__.startswith("trimrank.")
        ranker.fit(X, Y.to_ranks() if isinstance(Y, Rankings) and foreign else Y)
        return ranker

    @contextmanager
    def named_errors(self) -> Iterator[None]:
        """Say which method failed, and where."""
        try:
            yield
        except (ValueError, TypeError, AttributeError) as error:
            place = 'Method "{method}" on {dataset} ({condition})'.format(**self.row)
            raise ValueError(f"{place}: {error}") from error


def run_job(
    dataset: str,
    reader: str,
    reader_settings: Mapping[str, Any],
    columns: Mapping[str, Any],
    methods: Mapping[str, Mapping[str, Any]],
    conditions: Sequence[Sequence[float]],
    seed: int,
    folds: int,
    repeats: int,
    timed: bool,
    watch: Any,
    n_jobs: int = 1,
    **reader_inputs: Any,
) -> pd.DataFrame:
    """What the jobs of a `Comparison` call."""
    data = resolve_name(reader)(**reader_settings, **reader_inputs)
    comparison = Comparison(methods, seed, [Condition(*c) for c in conditions], folds, repeats)
    run = time_first_fold if timed else cross_validate
    return run(comparison, dataset, data.X, data.Y, n_jobs).assign(**columns)


def cross_validate(
    comparison: Comparison, dataset: str, X: np.ndarray, Y: Rankings | Preferences, n_jobs: int = 1
) -> pd.DataFrame:
    """The tidy scores. A score is NaN if the fold's test rows order no labels."""
    rows = []
    for trial in trials(comparison, dataset, X, Y):
        with trial.named_errors():
            predicted = trial.fit(n_jobs).predict(trial.X_test)
            means = {
                name: pd.Series(per_object(trial.Y_test, predicted)).mean()
                for name, per_object in METRICS.items()
            }
        rows.append(trial.row | means)
    return pd.DataFrame(rows)


def time_first_fold(
    comparison: Comparison, dataset: str, X: np.ndarray, Y: Rankings | Preferences, n_jobs: int = 1
) -> pd.DataFrame:
    """CPU seconds to fit and to predict, after a small run that pays for compilation."""
    rows = []
    for trial in trials(comparison, dataset, X, Y):
        if trial.row["repeat"] or trial.row["fold"]:
            continue
        with trial.named_errors():
            # A method may need more rows than the small run has; then the full one compiles.
            with suppress(ValueError):
                trial.fit(n_jobs, slice(WARM_UP_ROWS)).predict(trial.X_test[:2])
            start = time.process_time()
            ranker = trial.fit(n_jobs)
            fitted = time.process_time()
            ranker.predict(trial.X_test)
        seconds = {"fit_seconds": fitted - start, "predict_seconds": time.process_time() - fitted}
        rows.append(trial.row | seconds)
    return pd.DataFrame(rows)


def splits(
    n_rows: int, dataset: str, folds: int, repeat: int, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training and test rows of each fold."""
    if check_count("folds", folds, minimum=2) > n_rows:
        raise ValueError(
            f"{dataset} has {n_rows} rows, too few for {folds} folds. Use fewer folds."
        )
    rng = np.random.default_rng(derive_seed(seed, "split", dataset, repeat))
    fold_of = rng.permutation(n_rows) % folds
    for fold in range(folds):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def trials(
    comparison: Comparison, dataset: str, X: np.ndarray, Y: Rankings | Preferences
) -> Iterator[Trial]:
    """Every method on every fold, under every condition."""
    seed, folds = comparison.seed, comparison.folds
    for given, repeat in product(comparison.conditions, range(comparison.repeats)):
        condition = Condition(*map(float, given))
        known = delete(Y, condition, derive_seed(seed, "delete", dataset, condition, repeat))
        for fold, (train, test) in enumerate(splits(len(X), dataset, folds, repeat, seed)):
            data = X[train], known[train], X[test], Y[test]
            # One seed for all methods, so that renaming a method cannot change its scores.
            fit_seed = derive_seed(seed, "fit", dataset, condition, repeat, fold)
            for name, spec in comparison.methods.items():
                if condition.name not in spec.get("conditions", [condition.name]):
                    continue
                row = {
                    **{"dataset": dataset, "condition": condition.name, "method": name},
                    **{"repeat": repeat, "fold": fold, **condition._asdict()},
                    "estimator": spec["class"],
                    "params": json.dumps(spec.get("params") or {}, sort_keys=True),
                    **{"folds": folds, "seed": seed, "n_train": len(train), "n_test": len(test)},
                }
                yield Trial(row, spec, fit_seed, *data)
