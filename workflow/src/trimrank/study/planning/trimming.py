"""The jobs of the trimming experiments on one data set.

An experiment is named by the columns of the scores that it fills. `Design.slice` gives those of
the standard experiment with some changed, and `Design.scores` the jobs that produce such a slice.
"""

from collections.abc import Iterable
from typing import Any

from trimrank.study.planning.experiments import MAX_FEATURES
from trimrank.study.planning.jobs import ALL_CORES, Context, Job, raw_data

_RAW_SOURCES = {"movielens": "ml-100k", "sushi_0": "sushi3", "sushi_3": "sushi3"}
_SLOW_SELECTORS = ("eda", "rgs_long")


class Design:
    """`section` holds the settings of trees and selectors; `about` describes the data set."""

    def __init__(
        self, name: str, about: dict[str, Any], section: dict[str, Any], context: Context
    ) -> None:
        self.name, self.about, self.section, self.context = name, about, section, context
        self.title: str = about["title"]
        self.train_size: int = about["train_sizes"][-1]
        source = about["source"]
        self.raw = {"raw": raw_data(_RAW_SOURCES[source])} if source in _RAW_SOURCES else {}
        self.origin = {"source": source, "seed": context.seed, "options": about["options"]}
        self.data = Job(
            "convert", name, "trimrank.study.sources.named:convert", self.origin, self.raw
        )
        self._threads = ALL_CORES if about["large"] else 1

    @property
    def cut_repeats(self) -> int | None:
        """The repeats of EDA on fewer training objects, if they are fewer than the study's."""
        most = self.section.get("smaller_eda_repeats")
        return most if most and self.about["large"] and most < self.context.repeats else None

    def slice(self, **changes: Any) -> dict[str, Any]:
        """The columns that pick out one experiment's tests."""
        return {
            **{"dataset": self.name, "selector": "rgs", "min_support": 1},
            **{"selection_ties": "reverse_label", "tie_order": "reverse_label", "voting": "soft"},
            **{"comparator": "trees", "with_id": True, "train_size": self.train_size},
            **{"max_features": "sqrt", "min_split": 2, "n_trees": self.section["n_trees"]},
            **changes,
        }

    def scores(self, where: dict[str, Any], varied: str | None = None) -> list[Job]:
        """The jobs with the tests of `where`, and of all values of the column `varied`."""
        if where["comparator"] == "perfect":
            return [self._evaluate(where, "perfect", [])]
        if not where["with_id"]:
            return [self._evaluate(where, "no-id", [self.votes("no-id", with_id=False)])]
        jobs = [self._evaluate(where, "standard", [self.votes("standard")])]
        if varied == "train_size":
            votes = [self.grid_votes("sqrt", smaller=True)]
            jobs.append(self._evaluate(where, "sizes", votes, smaller=True))
        elif varied == "max_features":
            votes = [self.grid_votes(k, smaller=False) for k in MAX_FEATURES if k != "sqrt"]
            jobs.append(self._evaluate(where, "features", votes))
        elif varied is not None:
            jobs.append(self._evaluate(where, "trees", [self.grid_votes("sqrt", smaller=False)]))
        return jobs

    def statistics(self) -> Job:
        """Sizes, and the scores of the constant orders."""
        function = "trimrank.study.sources.describe:describe"
        return self.job("describe", "", function, {"test_from": self.train_size})

    def votes(self, label: str, **changes: Any) -> Job:
        """Ballots under the standard trees, or with `changes`."""
        settings = {
            **{"seed": self.context.seed, "test_from": self.train_size, "with_id": True},
            **{"train_sizes": [self.train_size], "max_features": "sqrt", "min_splits": [2]},
            **{"forest_sizes": [self.section["n_trees"]], "kept": [[2, self.section["n_trees"]]]},
            **changes,
        }
        name, function = f"{self.name}-{label}", "trimrank.study.votes.train:train"
        return Job("train", name, function, settings, {"data": self.data}, self._threads, 3000, 90)

    def grid_votes(self, max_features: str, smaller: bool) -> Job:
        """Totals for every n_min and M, and ballots where one setting departs from the standard."""
        min_splits = sorted({2, *self.section["min_splits"]})
        n_trees = self.section["n_trees"]
        forest_sizes = sorted({n_trees, *self.section["forest_sizes"]})
        departures = (max_features != "sqrt") + smaller
        kept = [
            [min_split, size]
            for min_split in min_splits
            for size in forest_sizes
            if departures + (min_split != 2) + (size != n_trees) == 1
        ]
        return self.votes(
            f"grid-{max_features}{'-smaller' if smaller else ''}",
            train_sizes=self._sizes(smaller),
            max_features=max_features,
            min_splits=min_splits,
            forest_sizes=forest_sizes,
            kept=kept,
        )

    def grid_scores(self) -> Job:
        """Full RPC at every point of the grid."""
        votes = [self.grid_votes(k, smaller) for k in MAX_FEATURES for smaller in (False, True)]
        settings = {"test_from": self.train_size, "seed": self.context.seed}
        return self.job(
            "evaluate", "grid", "trimrank.study.votes.score:evaluate_grid", settings, votes=votes
        )

    def search(self, where: dict[str, Any], repeats: int | None = None) -> dict[str, Any]:
        """What `select_sets` needs to know."""
        selector = where["selector"]
        repeats = self.context.repeats if repeats is None else min(repeats, self.context.repeats)
        return {
            **{key: where[key] for key in ("selector", "min_support", "selection_ties")},
            "options": self.section["selectors"].get(selector, {}),
            "n_pairs": self.about["n_pairs"],
            "repeats": 1 if selector == "support" else repeats,
            "seed": self.context.seed,
        }

    def job(self, stage: str, label: str, function: str, settings: Any, **inputs: Any) -> Job:
        """A job whose function takes this data set's name and file."""
        name = f"{self.name}-{label}".rstrip("-")
        settings = {"dataset": self.name, **settings}
        return Job(stage, name, function, settings, {"data": self.data, **inputs}, 1, 3000, 90)

    def _sizes(self, smaller: bool) -> list[int]:
        return self.about["train_sizes"][:-1] if smaller else [self.train_size]

    def _pairs(self, where: dict[str, Any], smaller: bool) -> list[Job]:
        search = self.search(
            where, self.cut_repeats if smaller and where["selector"] == "eda" else None
        )
        search["train_sizes"] = self._sizes(smaller)
        label = _label(where) + ("-smaller" if smaller else "")
        shards = {label: search}
        if self.about["large"] and where["selector"] in _SLOW_SELECTORS and search["repeats"] >= 20:
            shards = {f"{label}-{t}": search | {"n_pairs": [t]} for t in search["n_pairs"]}
        function = "trimrank.study.votes.search:select"
        return [self.job("select", name, function, shard) for name, shard in shards.items()]

    def _evaluate(
        self, where: dict[str, Any], label: str, votes: list[Job], smaller: bool = False
    ) -> Job:
        both = label in ("standard", "no-id", "perfect")
        settings = {
            "test_from": self.train_size,
            "tie_orders": ["reverse_label", "mean"] if both else ["reverse_label"],
        }
        function, pairs = "trimrank.study.votes.score:evaluate", self._pairs(where, smaller)
        name = f"{_label(where)}-{label}"
        return self.job("evaluate", name, function, settings, pairs=pairs, votes=votes)


def _label(where: dict[str, Any]) -> str:
    ties = "-mean" if where["selection_ties"] == "mean" else ""
    return f"{where['selector']}-support{where['min_support']}{ties}"


def merge_jobs(groups: Iterable[list[Job]]) -> list[Job]:
    """The jobs of all groups, each once."""
    return list({job.path: job for group in groups for job in group}.values())
