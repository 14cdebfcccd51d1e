"""Chances and sets on the twelve real sets with many labels, in 5-fold cross-validation.

python benchmarks/confidence.py DATA_FOLDER [--ranker NAME] [--sets NAME ...] [--plot FILE]
"""

import argparse
import time
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold

import trimrank
from trimrank.datasets import MANY_LABEL_SETS, load_many_labels
from trimrank.rankings import as_rankings
from trimrank.study.present.theme import PALETTE, colour, new_figure, shared_legend, write_figure

COVERAGE = 0.9
# A comparator depends only on its pair, so these vote exactly as they would in full RPC.
RPC_PAIRS = 50

Forecasts = tuple[np.ndarray, np.ndarray]  # chances, and whether each came true


class SomePairs:
    """A selector of the same random pairs in every fold."""

    def __init__(self, n_labels: int) -> None:
        every = np.stack(np.triu_indices(n_labels, 1), axis=1)
        self.pairs = np.random.default_rng(0).permutation(every)[:RPC_PAIRS]

    def select(self, Y: Any, candidates: np.ndarray) -> np.ndarray:
        return self.pairs


def timed_ranker(name: str) -> Any:
    """A ranker that adds up the processor time of its calibration."""

    class Timed(getattr(trimrank, name)):  # type: ignore[misc]
        seconds = 0.0

        def _calibrate(self, *arguments: Any, **options: Any) -> None:
            start = time.process_time()
            super()._calibrate(*arguments, **options)
            _ = self.calibration_  # also one that was put off
            self.seconds += time.process_time() - start

    return Timed(random_state=0)


def pair_forecasts(chances: np.ndarray, ranks: np.ndarray, pairs: np.ndarray) -> Forecasts:
    """From matrices of chances, the `pairs` that the truth orders."""
    first, second = pairs.T
    lead = ranks[:, second] - ranks[:, first]
    return chances[:, first, second][abs(lead) > 0], lead[abs(lead) > 0] > 0


def measure(folder: str, name: str, ranker_name: str) -> tuple[dict[str, float], dict[str, Any]]:
    """A row of the table, and the forecasts behind it."""
    data = load_many_labels(folder, name)
    ranks, selector = as_rankings(data.Y).to_ranks(), SomePairs(data.Y.shape[1])
    best = ranks == np.nanmin(ranks, axis=1, keepdims=True)
    every = np.stack(np.triu_indices(ranks.shape[1], 1), axis=1)
    ranker, seconds = timed_ranker(ranker_name), 0.0
    rpc = trimrank.PairwiseRanker(selector, min_support=0, random_state=0)
    sets, prior_places = np.empty(ranks.shape, bool), np.empty((2, len(ranks)))
    parts = defaultdict(list)
    groups = data.groups if name == "oboe" else np.arange(len(ranks))
    for train, test in GroupKFold(5, shuffle=True, random_state=0).split(ranks, groups=groups):
        X = SimpleImputer(strategy="median").fit(data.X[train]).transform(data.X)
        start = time.process_time()
        ranker.fit(X[train], ranks[train])
        seconds += time.process_time() - start
        chances, sets[test] = (
            ranker.predict_pairwise(X[test]),
            ranker.predict_set(X[test], COVERAGE),
        )
        votes = rpc.fit(X[train], ranks[train]).predict_preferences(X[test])
        parts["all"].append(pair_forecasts(chances, ranks[test], every))
        parts["some"].append(pair_forecasts(chances, ranks[test], selector.pairs))
        parts["rpc"].append(pair_forecasts(votes, ranks[test], selector.pairs))
        top = ranker.predict_top(X[test])[:, 0]
        known = ~np.isnan(ranks[test, top])
        parts["first"].append((ranker.predict_chance(X[test])[known], best[test, top][known]))
        mean_order = (
            trimrank.MeanOrderRanker().fit(X[train], ranks[train]).predict_top(X[:1], 10**6)
        )
        for prior, order in enumerate([mean_order[0], np.argsort(-best[train].sum(axis=0))]):
            prior_places[prior, test] = best[test][:, order].argmax(axis=1) + 1
    forecasts = {key: tuple(map(np.concatenate, zip(*x, strict=True))) for key, x in parts.items()}
    covered = (sets & best).any(axis=1)
    by_mean, by_wins = np.sort(prior_places)[:, covered.sum() - 1]
    row = {
        "labels": ranks.shape[1],
        "ECE": calibration_error(*forecasts["all"]),
        "Brier": np.mean(np.subtract(*forecasts["some"]) ** 2),
        "Brier of RPC": np.mean(np.subtract(*forecasts["rpc"]) ** 2),
        "coverage": covered.mean(),
        "set size": sets.sum(axis=1).mean(),
        "k by mean order": by_mean,
        "k by wins": by_wins,
        "chance": forecasts["first"][0].mean(),
        "first is best": forecasts["first"][1].mean(),
        "added to fit": ranker.seconds / (seconds - ranker.seconds),
    }
    return row, {key: reliability(*forecasts[key]) for key in ("all", "rpc", "first")}


def bins(chances: np.ndarray) -> np.ndarray:
    return np.minimum((10 * chances).astype(int), 9)


def calibration_error(chances: np.ndarray, happened: np.ndarray) -> float:
    """The gap between chance and frequency in ten equal bins, weighted by their sizes."""
    return float(abs(np.bincount(bins(chances), chances - happened)).sum() / len(chances))


def reliability(chances: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """The mean chance and the frequency in each bin that has at least 30 forecasts."""
    sizes = np.bincount(bins(chances))
    sums = np.stack([np.bincount(bins(chances), values) for values in (chances, happened)])
    return sums[:, sizes >= 30] / sizes[sizes >= 30]


def draw(curves: dict[str, dict[str, Any]], ranker_name: str) -> Figure:
    figure, panels = new_figure(len(curves), 4, (2.3, 2.2))
    looks = {
        "rpc": ("Order of a pair: full RPC's soft votes", colour("Full RPC"), "s-"),
        "all": (f"Order of a pair: {ranker_name}", colour(ranker_name), "o-"),
        "first": (f"First label is best: {ranker_name}", PALETTE[1], "^"),
    }
    for axes, (name, own) in zip(panels, curves.items(), strict=True):
        axes.plot([0, 1], [0, 1], ":", color="black", linewidth=1, label="Perfect")
        for key, (label, shade, style) in looks.items():
            axes.plot(*own[key], style, color=shade, label=label, markersize=3.5)
        axes.set(title=name, xlabel="Stated chance", ylabel="How often true")
        axes.label_outer()
    shared_legend(figure, 2)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--ranker", default="ForestRanker")
    parser.add_argument("--sets", nargs="+", default=MANY_LABEL_SETS, choices=MANY_LABEL_SETS)
    parser.add_argument("--plot", help="a file for the reliability diagrams")
    arguments = parser.parse_args()
    # Loading the kernels is not part of what is timed.
    warm = np.random.default_rng(0).random((300, 30))
    for n_labels in 5, 30:
        timed_ranker(arguments.ranker).fit(warm[:, :9], warm[:, :n_labels])
    results = {name: measure(arguments.folder, name, arguments.ranker) for name in arguments.sets}
    table = pd.DataFrame({name: row for name, (row, _) in results.items()}).T
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())
    if arguments.plot:
        figure = partial(draw, {name: own for name, (_, own) in results.items()}, arguments.ranker)
        write_figure(figure, [arguments.plot], "Reliability diagrams", "Held-out forecasts", "")


if __name__ == "__main__":
    main()
