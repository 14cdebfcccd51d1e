"""The thesis's jobs beyond selecting, training and evaluating on one split."""

from dataclasses import replace
from typing import Any

from trimrank.study.planning.experiments import MAX_FEATURES
from trimrank.study.planning.jobs import ALL_CORES, Job
from trimrank.study.planning.thesis import selectors_of
from trimrank.study.planning.trimming import Design

_NETWORK_RPC_TREES = 100  # Appendix C.4


def redrawn(design: Design) -> tuple[Job, Job]:
    """The statistics and the scores of the tables' experiments, on redrawn samples."""
    count = {"n_samples": design.section["sushi_samples"]}
    function = "trimrank.study.votes.resample:draw_samples"
    data = Job("convert", f"{design.name}-samples", function, design.origin | count, design.raw)
    settings = count | {"test_from": design.train_size}
    changes: list[dict[str, Any]] = [{"selector": name} for name in ("pr", "eda", "rgs", "support")]
    searches = [
        design.search(design.slice(**change), design.section["sample_repeats"])
        for change in [*changes, {"min_support": 0}]
    ]
    experiment = settings | _experiment(design, searches)
    return (
        design.job(
            "describe",
            "samples",
            "trimrank.study.votes.resample:describe_samples",
            settings,
            data=data,
        ),
        design.job(
            "evaluate",
            "samples",
            "trimrank.study.votes.resample:evaluate_samples",
            experiment,
            data=data,
        ),
    )


def folds(design: Design) -> Job:
    """RGS, cross-validated."""
    settings = {"folds": design.section["folds"]} | _experiment(
        design, [design.search(design.slice())]
    )
    return design.job("evaluate", "folds", "trimrank.study.votes.resample:evaluate_folds", settings)


def network(design: Design) -> list[Job]:
    """LRANN and full RPC, cross-validated."""
    common = {"folds": design.section["folds"], "seed": design.context.seed}
    own = {
        "network": {"options": design.section["lrann"]},
        "rpc": {"n_trees": min(_NETWORK_RPC_TREES, design.section["n_trees"])},
    }
    jobs = [
        design.job(
            "evaluate",
            f"folds-{name}",
            f"trimrank.study.evaluate.network:evaluate_{name}",
            common | settings,
        )
        for name, settings in own.items()
    ]
    return [replace(job, threads=ALL_CORES if design.about["large"] else 1) for job in jobs]


def costs(design: Design, two_swaps: bool = False) -> Job:
    """Times of every selector under every setting, or of the two forms of EGS."""
    selectors = ["egs", "egs_two"] if two_swaps else selectors_of(design.name)
    settings = {
        "test_from": design.train_size,
        "settings": one_at_a_time(design)[: 1 if two_swaps else None],
        "selectors": {name: design.section["selectors"].get(name, {}) for name in selectors},
        "n_pairs": design.about["n_pairs"],
        "seed": design.context.seed,
    }
    label = "two-swaps" if two_swaps else "costs"
    return design.job("measure", label, "trimrank.study.votes.costs:measure_costs", settings)


def spearman_times(seed: int) -> Job:
    """Table A.1's times."""
    return Job(
        "measure", "spearman", "trimrank.study.votes.speed_ups:measure_spearman", {"seed": seed}
    )


def speed_ups(design: Design) -> Job:
    """The times of Appendix A's other speed-ups."""
    settings = {"test_from": design.train_size, "seed": design.context.seed}
    function = "trimrank.study.votes.speed_ups:measure_speed_ups"
    return design.job("measure", "speed-ups", function, settings, votes=design.votes("standard"))


def one_at_a_time(design: Design) -> list[dict[str, Any]]:
    """The standard trees, then every setting that departs from them in one parameter."""
    values = {
        "train_size": design.about["train_sizes"],
        "max_features": list(MAX_FEATURES),
        "min_split": design.section["min_splits"],
        "n_trees": design.section["forest_sizes"],
    }
    standard = {column: design.slice()[column] for column in values}
    changed = [standard | {column: value} for column in values for value in values[column]]
    return [standard, *(setting for setting in changed if setting != standard)]


def _experiment(design: Design, searches: list[dict[str, Any]]) -> dict[str, Any]:
    return {"searches": searches, "n_trees": design.section["n_trees"], "seed": design.context.seed}
