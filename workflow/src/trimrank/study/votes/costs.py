"""The CPU time of selecting and of training (section 5.6), on one thread and without caches.

Every search is timed once. Training is timed on a few pairs from each band of support (1, 2-3,
4-7...), and a set costs the sum of its pairs' band means.
"""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from trimrank.datasets._dataset import Dataset
from trimrank.rankings._pairs import PairIndex
from trimrank.selection._base import Problem
from trimrank.study.evaluate.clock import timed
from trimrank.study.planning.experiments import tries_of
from trimrank.study.sources.stored import load_dataset
from trimrank.study.votes.search import new_selector
from trimrank.trees._pair_forests import Growth, pair_keys, vote
from trimrank.trees._tally import as_queries

_PAIRS_PER_BAND, _ROWS_PER_BAND, _FEWEST_PAIRS = 100, 3000, 6


def measure_costs(
    dataset: str,
    data: Path,
    test_from: int,
    settings: list[dict[str, Any]],
    selectors: dict[str, dict[str, Any]],
    n_pairs: list[int],
    seed: int,
) -> pd.DataFrame:
    """The job: seconds for each selector and T, and for full RPC, under each of `settings`."""
    everything, rows = load_dataset(data), []
    searches: dict[int, list[tuple[dict[str, Any], np.ndarray]]] = {}
    for setting in tqdm(settings):
        training = everything[: setting["train_size"]]
        if len(training) not in searches:
            searches[len(training)] = _time_searches(training, selectors, n_pairs, seed)
        per_pair = _time_training(training, everything[test_from:], setting, seed)
        for search, bands in searches[len(training)]:
            rows.append({**setting, **search, "train_seconds": per_pair[bands].sum()})
    return pd.DataFrame(rows).assign(dataset=dataset, n_labels=everything.Y.n_labels)


def _band(support: np.ndarray) -> np.ndarray:
    return np.log2(support).astype(int)


def _time_searches(
    training: Dataset, selectors: dict[str, dict[str, Any]], n_pairs: list[int], seed: int
) -> list[tuple[dict[str, Any], np.ndarray]]:
    """Each search's columns, and the bands of the pairs that it found."""
    index = PairIndex(training.Y)
    listing, (candidates, support) = timed(index.candidates)
    full = {"selector": "full", "n_pairs": len(candidates), "select_seconds": listing}
    found = [(full, _band(support))]
    for name, options in selectors.items():
        # Loads the compiled code, which is no part of a search.
        new_selector(name, 1, "label", seed, options).select([[1, 2, 3]])
        for size in n_pairs:
            selector = new_selector(name, size, "reverse_label", seed, options)
            seconds, pairs = timed(partial(selector._solve, Problem(training.Y, candidates)))
            search = {"selector": name, "n_pairs": size, "select_seconds": listing + seconds}
            found.append((search | {"search_seconds": seconds}, _band(index.support(pairs))))
    return found


def _time_training(
    training: Dataset, test: Dataset, setting: dict[str, Any], seed: int
) -> np.ndarray:
    """Seconds per pair to train and to vote on the test objects, by band."""
    index, queries, rng = PairIndex(training.Y), as_queries(test.X), np.random.default_rng(seed)
    candidates, support = index.candidates()
    growth = Growth(
        setting["n_trees"],
        tries_of(setting["max_features"], training.X.shape[1]),
        setting["min_split"],
    )

    def run(pairs: np.ndarray) -> None:
        vote(training.X, index.rows(pairs), pair_keys(seed, pairs), growth, queries)

    run(candidates[:0])
    bands = _band(support)
    seconds = np.zeros(bands.max() + 1)
    for band in np.unique(bands):
        size = min(max(_ROWS_PER_BAND >> band, _FEWEST_PAIRS), _PAIRS_PER_BAND)
        sample = np.sort(rng.permutation(np.flatnonzero(bands == band))[:size])
        seconds[band] = timed(partial(run, candidates[sample]))[0] / len(sample)
    return seconds
