"""The poster's aggregation experiment on random matrices, and the same methods on LOLIB."""

from typing import Any

from trimrank.study.planning.experiments import Lolib, RandomMatrices
from trimrank.study.planning.jobs import Context, Item, Job, Section, check
from trimrank.study.present.aggregation import claims, display

_SECTION = Section("Aggregation", ("aggregation",))
# Matrices times squared labels for one job: about a minute.
_WORK_PER_JOB = 25_000_000


def items(section: dict[str, Any], context: Context) -> list[Item]:
    """The tables and figures, and the check of the poster's claims."""
    sizes, n_matrices = sorted(section["labels"]), section["matrices"]
    matrices = RandomMatrices(sizes, n_matrices, section["exact_labels"], context.seed)
    n_jobs = min(len(sizes), 1 + n_matrices * sum(size**2 for size in sizes) // _WORK_PER_JOB)
    scores = [
        Job("aggregate", f"aggregation-{part + 1}", matrices._replace(sizes=sizes[part::n_jobs]))
        for part in range(n_jobs)
    ]
    timings = Job("time_aggregators", "aggregation", matrices._replace(timed=True))
    on_random = f"There are {n_matrices:,} random matrices of each size."
    quality = (
        f"How good an order each aggregator finds. {on_random} The panels show the margins that an "
        "order agrees with, as a share of those of the best order and of all margins. NearOpt is "
        "our reading of the poster's name, and local search is not in the poster."
    )
    times = "How long each aggregator takes. CPU time per random matrix, in a batch on one thread."
    both = (
        "The aggregators in numbers. They are shown at the largest size with a known optimum, and "
        f"at the largest of all. {on_random}"
    )
    return [
        _SECTION.figure("AG.1", quality, display.quality_figure, scores=scores),
        _SECTION.figure("AG.2", times, display.time_figure, timings=timings),
        _SECTION.table("AG.1", both, display.random_table, scores=scores, timings=timings),
        *(
            _lolib(Lolib(section["lolib_effort"], context.seed), context)
            if section["lolib"]
            else []
        ),
        check("aggregation", claims.check, scores=scores),
    ]


def _lolib(experiment: Lolib, context: Context) -> list[Item]:
    folder = context.raw_folder / "lolib"
    files = sorted(file for file in folder.glob("[!.]*/[!.]*") if file.is_file())
    scores = Job("aggregate", "lolib", experiment, [*files, *folder.glob("best_values.csv")])
    timings = Job("time_aggregators", "lolib", experiment._replace(timed=True), files)
    if not ((context.stored / scores.path).exists() if context.stored else files):
        return []
    caption = (
        "The aggregators on the benchmark LOLIB. It is by Martí, Reinelt and Duarte. The gap is to "
        "the best known value or, where none is listed, to the best found here."
    )
    return [_SECTION.table("AG.2", caption, display.lolib_table, scores=scores, timings=timings)]
