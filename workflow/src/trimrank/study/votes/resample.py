"""Experiments that repeat all stages on other objects: redrawn samples, and cross-validation."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold
from tqdm import tqdm

from trimrank._core.seeds import derive_seed
from trimrank.datasets._dataset import Dataset
from trimrank.rankings._rankings import Rankings
from trimrank.study.sources.describe import statistics
from trimrank.study.sources.named import build_dataset
from trimrank.study.sources.stored import load_dataset, pack_dataset
from trimrank.study.votes.score import score_sets
from trimrank.study.votes.scorer import Examiner
from trimrank.study.votes.search import select_sets
from trimrank.study.votes.train import collect_ballots


def draw_samples(
    source: str, seed: int, options: dict[str, Any], n_samples: int, raw: Any = None
) -> dict[str, Any]:
    """The job: samples 1 to `n_samples`, one after the other. The study's own is sample 0."""
    samples = [build_dataset(source, seed, options, raw, at + 1) for at in range(n_samples)]
    lengths = np.concatenate([sample.Y.lengths for sample in samples])
    labels = np.concatenate([sample.Y.labels for sample in samples])
    ranks = np.concatenate([sample.Y.ranks for sample in samples])
    Y = Rankings(np.r_[0, np.cumsum(lengths)], labels, ranks, samples[0].Y.n_labels)
    return pack_dataset(Dataset(np.vstack([s.X for s in samples]), Y, samples[0].feature_names))


def describe_samples(dataset: str, data: Path, n_samples: int, test_from: int) -> pd.DataFrame:
    """The job: each sample's statistics."""
    return pd.DataFrame(
        {"dataset": dataset, "sample": number, **statistics(sample, test_from)}
        for number, sample in _samples(data, n_samples)
    )


def evaluate_samples(
    dataset: str, data: Path, n_samples: int, test_from: int, **experiment: Any
) -> pd.DataFrame:
    """The job: `searches` on each sample, with trees and with perfect models."""
    return pd.concat(
        _run(
            f"{dataset} sample {number}", sample[:test_from], sample[test_from:], True, **experiment
        ).assign(dataset=dataset, sample=number)
        for number, sample in tqdm(_samples(data, n_samples), total=n_samples)
    )


def evaluate_folds(dataset: str, data: Path, folds: int, **experiment: Any) -> pd.DataFrame:
    """The job: `searches` on each fold, without the object id (section 5.5.5.1)."""
    return pd.concat(
        _run(f"{dataset} fold {fold}", training, test, False, **experiment).assign(
            dataset=dataset, fold=fold
        )
        for fold, training, test in split_folds(data, folds, experiment["seed"])
    )


def split_folds(data: Path, folds: int, seed: int) -> Iterator[tuple[int, Dataset, Dataset]]:
    """Each fold's number, training objects and test objects."""
    dataset = load_dataset(data)
    splits = KFold(folds, shuffle=True, random_state=derive_seed(seed, "folds")).split(dataset.X)
    for fold, (training, test) in enumerate(tqdm(splits, "folds", folds)):
        yield fold, dataset[training], dataset[test]


def _samples(data: Path, n_samples: int) -> Iterator[tuple[int, Dataset]]:
    stacked = load_dataset(data)
    for at, rows in enumerate(np.split(np.arange(len(stacked)), n_samples)):
        yield at + 1, stacked[rows]


def _run(
    name: str,
    training: Dataset,
    test: Dataset,
    with_id: bool,
    *,
    searches: list[dict[str, Any]],
    n_trees: int,
    seed: int,
) -> pd.DataFrame:
    trees: dict[str, Any] = {"min_splits": [2], "forest_sizes": [n_trees], "kept": [[2, n_trees]]}
    ballots = collect_ballots(
        training, test, seed=seed, max_features="sqrt", with_id=with_id, **trees
    )
    examiner = Examiner(test.Y)
    ballots += [examiner.perfect_ballots(training.Y)] * with_id
    selections = [
        found for search in searches for found in select_sets(training.Y, dataset=name, **search)
    ]
    return score_sets(examiner, training.Y, ballots, selections, ["reverse_label", "mean"])
