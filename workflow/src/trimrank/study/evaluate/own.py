"""Cross-validating one method on one of a user's data sets."""

import inspect
import json
import sys
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank.io._encoder import encode, learn_codes
from trimrank.metrics._scores import METRICS
from trimrank.rankings._pairs import PairIndex
from trimrank.rankings._preferences import Preferences
from trimrank.study.evaluate.estimators import find_class
from trimrank.study.evaluate.loop import Trial, trials
from trimrank.study.planning.experiments import Comparison
from trimrank.study.sources.user_file import load_own


def evaluate(
    data: Path,
    dataset: str,
    method: str,
    spec: Mapping[str, Any],
    *,
    pairs: list[int] | None,
    folds: int,
    repeats: int,
    seed: int,
    shard: tuple[int, int],
    folders: list[str],
    code: list[Path],
    n_jobs: int = 1,
) -> pd.DataFrame:
    """A row per fold of this shard and, for a curve, per count in `pairs`.

    `code` only tells Snakemake what to watch; the user's classes are imported from `folders`.
    """
    sys.path[:0] = [str(Path(folder).resolve()) for folder in folders]
    _, X, Y, _ = load_own(data)
    kind = find_class(spec["class"])
    if not (hasattr(kind, "fit") and hasattr(kind, "predict")):
        raise ValueError(f'Method "{method}": {spec["class"]} needs fit(X, Y) and predict(X).')
    comparison = Comparison({method: spec}, seed, folds=folds, repeats=repeats)

    def all_trials() -> Iterator[Trial]:
        # Row numbers stand in for the features, which each fold then encodes for itself.
        return trials(comparison, dataset, np.arange(len(X)), Y)

    variants: list[tuple[dict[str, int], Any]] = [({}, spec)]
    if pairs:
        most = min(len(PairIndex(trial.Y_train).candidates()[0]) for trial in all_trials())
        counts = sorted({max(min(count, most), 1) for count in pairs})
        variants = [({"n_pairs": count}, _with_pairs(spec, count, method)) for count in counts]
    rows = []
    for trial in islice(all_trials(), shard[0], None, shard[1]):
        trial = _prepared(trial, X, getattr(kind, "_takes_preferences", False))
        for columns, variant in variants:
            with trial.named_errors():
                predicted = trial._replace(spec=variant).fit(n_jobs).predict(trial.X_test)
                scores = {name: score(trial.Y_test, predicted) for name, score in METRICS.items()}
            rows.append(trial.row | columns | pd.DataFrame(scores).mean().to_dict())
        print(f"Repeat {trial.row['repeat'] + 1}, fold {trial.row['fold'] + 1}", file=sys.stderr)
    return pd.DataFrame(rows)


def _prepared(trial: Trial, X: pd.DataFrame, takes_preferences: bool) -> Trial:
    train, test, known = X.iloc[trial.X_train], X.iloc[trial.X_test], trial.Y_train
    if isinstance(known, Preferences) and not takes_preferences:
        known = known.to_rankings()
    codes = learn_codes(train)
    return trial._replace(X_train=encode(codes, train), X_test=encode(codes, test), Y_train=known)


def _with_pairs(spec: Mapping[str, Any], count: int, method: str) -> dict[str, Any]:
    """`spec` with `n_pairs` given to its class, or else to the first class among its params."""
    copy = json.loads(json.dumps(spec))
    for part in [copy, *copy.get("params", {}).values()]:
        is_built = isinstance(part, dict) and "class" in part
        if is_built and "n_pairs" in inspect.signature(find_class(part["class"])).parameters:
            part["params"] = {**(part.get("params") or {}), "n_pairs": count}
            return copy
    raise ValueError(f'Curve method "{method}": its class, or its selector, must take n_pairs.')
