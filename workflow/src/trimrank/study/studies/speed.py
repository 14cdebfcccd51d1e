"""The `speed` target: ours beside a peer, both timed in one job that has all cores to itself."""

from dataclasses import replace
from typing import Any

from trimrank.study.planning.jobs import ALL_CORES, Context, Item, Job
from trimrank.study.planning.thesis import real_design
from trimrank.study.studies import speed_aggregation as aggregation


def plan(section: dict[str, Any], context: Context) -> list[Item]:
    """One table per benchmark."""
    designs = movielens, _ = [real_design(name, context) for name in ("movielens", "omib")]
    data = {design.name: replace(design.data, name=f"speed-{design.name}") for design in designs}
    movies = {"movielens": data["movielens"]}
    sizes = {"train_sizes": {design.name: design.train_size for design in designs}}

    def benchmark(name: str, caption: str, inputs: dict[str, Job], **settings: Any) -> Item:
        function, settings["seed"] = (
            f"trimrank.study.benchmarks.{name.replace('-', '_')}:measure",
            context.seed,
        )
        job = Job("measure", f"speed-{name}", function, settings, inputs, ALL_CORES, 4000)
        table = "trimrank.study.present.speed:as_measured"
        return Item("table", job.name, caption, table, {}, {"timings": job}, "Speed", ("speed",))

    return [
        benchmark(
            "comparators",
            "Comparators of 500 trees, fitted and asked, against a loop of scikit-learn's "
            "ExtraTreesRegressor with the same threads. Both skip constant pairs. Times are per pair.",
            data,
            **sizes,
        ),
        benchmark(
            "full-rpc",
            "Full RPC on MovieLens: every non-empty pair with 500 trees, voting on the test users.",
            movies,
            **sizes,
        ),
        benchmark(
            "selection",
            "One search on MovieLens, against scoring each of its sets from scratch with NumPy "
            "(timed on one set, and multiplied). Set-up is done once for all searches on the same data.",
            movies,
            n_pairs=movielens.about["n_pairs"],
            **sizes,
        ),
        benchmark("latency", "CPU time of `predict` on one thread, with 100 trees a pair.", {}),
        benchmark(
            "scaling",
            "Fitting on the sparse generator (10 ranked labels an object) and predicting for 1,000 "
            "objects. Comparators have 100 trees, and TrimmedRanker has 30 of them. The peak is that "
            "of the whole process.",
            {},
        ),
        *aggregation.plan(context),
    ]
