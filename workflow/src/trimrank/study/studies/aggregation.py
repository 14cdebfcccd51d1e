"""The poster's aggregation experiment on random matrices, and the same methods on LOLIB."""

from pathlib import Path
from typing import Any

from trimrank.study.planning.jobs import Context, Item, Job

_SHOWN: dict[str, Any] = {"section": "Aggregation", "targets": ("aggregation",)}
# Matrices times squared labels for one job: about a minute.
_WORK_PER_JOB = 25_000_000


def plan(section: dict[str, Any], context: Context) -> list[Item | Job]:
    """The tables and figures, and the check of the poster's claims."""
    sizes, n_matrices = sorted(section["labels"]), section["matrices"]
    shared = {
        "n_matrices": n_matrices,
        "exact_labels": section["exact_labels"],
        "seed": context.seed,
    }
    n_jobs = min(len(sizes), 1 + n_matrices * sum(size**2 for size in sizes) // _WORK_PER_JOB)
    scores = [
        Job(
            "evaluate",
            f"aggregation-{part + 1}",
            "trimrank.study.evaluate.aggregators:score_random",
            {"sizes": sizes[part::n_jobs], **shared},
        )
        for part in range(n_jobs)
    ]
    timings = Job(
        "measure",
        "aggregation",
        "trimrank.study.evaluate.aggregators:time_random",
        {"sizes": sizes, **shared},
    )
    on_random = f"on {n_matrices:,} random matrices of each size"
    return [
        Item(
            "figure",
            "AG.1",
            f"The aggregators {on_random}: the margins that an order agrees with, as a share of "
            "those of the best order and of all margins. NearOpt is our reading of the poster's "
            "name, and local search is not in the poster.",
            "trimrank.study.present.aggregation.display:quality_figure",
            inputs={"scores": scores},
            **_SHOWN,
        ),
        Item(
            "figure",
            "AG.2",
            "CPU time per random matrix, in a batch on one thread.",
            "trimrank.study.present.aggregation.display:time_figure",
            inputs={"timings": timings},
            **_SHOWN,
        ),
        Item(
            "table",
            "AG.1",
            f"The aggregators {on_random}, at the largest size with a known optimum and at the "
            "largest of all.",
            "trimrank.study.present.aggregation.display:random_table",
            inputs={"scores": scores, "timings": timings},
            **_SHOWN,
        ),
        *_lolib_items(section, context),
        Job(
            "check",
            "aggregation",
            "trimrank.study.present.aggregation.claims:check",
            inputs={"scores": scores},
        ),
    ]


def _lolib_items(section: dict[str, Any], context: Context) -> list[Item]:
    folder = context.raw_folder / "lolib"
    files = sorted(file for file in folder.glob("[!.]*/[!.]*") if file.is_file())
    settings = {"effort": section["lolib_effort"], "seed": context.seed}
    inputs: dict[str, list[Path]] = {"files": files}
    known = {"best_values": list(folder.glob("best_values.csv"))}
    scores = Job(
        "evaluate",
        "lolib",
        "trimrank.study.evaluate.aggregators:score_lolib",
        settings,
        inputs | known,
    )
    timings = Job(
        "measure", "lolib", "trimrank.study.evaluate.aggregators:time_lolib", settings, inputs
    )
    present = (context.stored / scores.path).exists() if context.stored else files
    if not (section["lolib"] and present):
        return []
    caption = (
        "The aggregators on LOLIB instances (Martí, Reinelt and Duarte): the gap to "
        "the best known value or, where none is listed, to the best found here."
    )
    results = {"scores": scores, "timings": timings}
    return [
        Item(
            "table",
            "AG.2",
            caption,
            "trimrank.study.present.aggregation.display:lolib_table",
            {},
            results,
            **_SHOWN,
        )
    ]
